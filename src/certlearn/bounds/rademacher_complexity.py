"""Rademacher complexity: R = E sup (1/n)·Σ σ_i·loss_i over fair signs σ, with no factor of 2."""

from flint import arb

from certlearn.bounds.arguments import chance, number, row_count
from certlearn.bounds.balls import Number, above, ball, nats, precise
from certlearn.bounds.finite import expected_maximum, log_size
from certlearn.bounds.results import Bound, likely, on_average
from certlearn.support.options import whole

_COMPLEXITY = "Rademacher complexity"


@precise
def symmetrization(complexity: Number) -> Bound:
    """`symmetrization`: E gap <= 2·E R, given E R or a ceiling on it.

    Args:
        complexity: The Rademacher complexity R.
    """
    return on_average("symmetrization", "gap", 2 * ball(number(complexity, "complexity", 0)))


@precise
def massart(count: int, rows: int, norm: Number | None = None) -> Bound:
    """`massart`: R <= ρ·√(2·ln M)/n for M loss vectors of Euclidean norm at most ρ.

    With no `norm` the loss is in [0, 1], and R <= √(ln M/(2n)).

    Args:
        count: M, the number of distinct loss vectors.
        rows: The number of independent rows.
        norm: ρ, the greatest length of any of them.
    """
    n = row_count(rows, 1)
    value = expected_maximum(log_size(count, "count"), n)
    if norm is not None:
        value *= 2 * ball(number(norm, "norm", 0)) / arb(n).sqrt()
    return Bound("massart", "deterministic", _COMPLEXITY, above(value))


@precise
def threshold_rademacher(rows: int) -> Bound:
    """R exactly, for one-way thresholds on n distinct points: a random walk's mean maximum over n.

    By reflection that mean is E|S_n| − P(S_n > 0).

    Args:
        rows: n, the number of points.
    """
    n = row_count(rows, 1)
    half = n // 2
    log_ways = arb(2 * half + 1).lgamma() - 2 * arb(half + 1).lgamma()
    level_walk = (log_ways - 2 * half * arb.const_log2()).exp()  # P(S = 0) after 2·half steps.
    positive = arb(1) / 2 if n % 2 else (1 - level_walk) / 2
    return Bound("massart", "deterministic", _COMPLEXITY, above(level_walk - positive / n))


@precise
def rademacher(mean: Number, complexity: Number, rows: int, draws: int, delta: Number) -> Bound:
    """`rademacher`: every model's true loss is <= mean + 2·R_T + √(2·(1 + 1/T)·ln(1/δ)/n).

    The loss is in [0, 1]. `complexity` is R_T, the average over T = `draws` fresh sign vectors of
    sup (1/n)·Σ σ_i·(loss_i − ½). T is preset, and the probability is over rows and signs. Each
    supremum must be exact or too high: a heuristic fit understates it and voids the bound.

    Args:
        mean: The model's mean loss on the rows.
        complexity: R_T, the average of the T suprema.
        rows: The number of independent rows.
        draws: T, the number of sign vectors.
        delta: The allowed chance of failure; 0.05 for 95% confidence.
    """
    spread = 2 * (1 + arb(1) / whole(draws, "draws", 1)) * nats(chance(delta)) / row_count(rows, 1)
    value = ball(number(mean, "mean", 0, 1)) + 2 * ball(number(complexity, "complexity", -0.5))
    return likely("rademacher", "true error", value + spread.sqrt(), delta)
