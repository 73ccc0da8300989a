"""Ceilings and floors on a true error: the inverses of the binomial tail and of kl.

Each is the root of a function that is concave and falling in the log-odds t. A tangent of such a
function lies above it, so one Newton step from *any* point lands at or above the root. That step
is taken in interval arithmetic and rounded outward: the guess that it starts from, and the number
of steps, affect tightness only.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache

from flint import arb

from certlearn.bounds.arguments import as_written, counts, level, number, row_count
from certlearn.bounds.balls import Number, above, ball, below, nats, precise
from certlearn.bounds.tails import guess_log_tail, log_tail

# Newton's method doubles the correct digits, so after a step this short the rest is rounding.
_SETTLED = 1e-9
_MOST_STEPS = 200


def binomial_upper(errors: int, rows: int, delta: Number, bits: Number = 0.0) -> float:
    """A ceiling on the true error of a model that gets `errors` of `rows` wrong.

    Claim (`binomial`, `occam-binomial`): with probability at least 1 − delta, no model's true
    error exceeds its ceiling, max{p: P(Bin(rows, p) <= errors) >= delta·2^−bits}. Assumes
    independent rows from one source, and that `bits` is the model's length in a code fixed before
    they were seen: 0 for one fixed model, log2(K) for the best of K. Rounds up.

    Args:
        errors: How many of the rows the model gets wrong.
        rows: The number of independent rows.
        delta: The allowed chance of failure; 0.05 for 95% confidence.
        bits: The model's length in a preset code; 0 for one fixed model, log2(K) for the best of K.

    >>> round(binomial_upper(5, 100, 0.05), 6)
    0.102253
    """
    k, n = counts(errors, rows)
    return _binomial_end(k, n, *level(delta, bits), False)


def binomial_lower(errors: int, rows: int, delta: Number, bits: Number = 0.0) -> float:
    """The floor that mirrors `binomial_upper` (`binomial-lower`). Rounds down.

    For a floor and a ceiling that hold together, give each half of delta.

    Args:
        errors: How many of the rows the model gets wrong.
        rows: The number of independent rows.
        delta: The allowed chance of failure; 0.05 for 95% confidence.
        bits: The model's length in a preset code; 0 for one fixed model, log2(K) for the best of K.

    >>> round(binomial_lower(5, 100, 0.025), 6)
    0.016432
    """
    k, n = counts(errors, rows)
    return _binomial_end(n - k, n, *level(delta, bits), True)


@precise
def kl_upper(mean: Number, rows: int, delta: Number, bits: Number = 0.0) -> float:
    """A ceiling on the true mean of a loss in [0, 1] that averages `mean` on `rows` rows.

    Claim (`occam-kl`): as for `binomial_upper`, with the ceiling
    max{p: rows·kl(mean, p) <= bits·ln 2 + ln(1/delta)}. Rounds up.

    Args:
        mean: The model's mean loss on the rows.
        rows: The number of independent rows.
        delta: The allowed chance of failure; 0.05 for 95% confidence.
        bits: The model's length in a preset code; 0 for one fixed model, log2(K) for the best of K.

    >>> round(kl_upper(0.05, 1000, 0.05, bits=20), 6)
    0.100273
    """
    most = max(_readings(mean))
    return ceiling_of(kl_log_odds(most, row_count(rows), nats(*level(delta, bits))))


@precise
def kl_lower(mean: Number, rows: int, delta: Number, bits: Number = 0.0) -> float:
    """The floor that mirrors `kl_upper`. Rounds down.

    Args:
        mean: The model's mean loss on the rows.
        rows: The number of independent rows.
        delta: The allowed chance of failure; 0.05 for 95% confidence.
        bits: The model's length in a preset code; 0 for one fixed model, log2(K) for the best of K.
    """
    least = min(_readings(mean))
    return floor_of(kl_log_odds(1 - least, row_count(rows), nats(*level(delta, bits))))


def ceiling_of(log_odds: arb | None) -> float:
    """The probability with these log-odds, rounded up. None stands for no limit."""
    return 1.0 if log_odds is None else min(1.0, above(1 / (1 + (-log_odds).exp())))


def floor_of(log_odds: arb | None) -> float:
    """1 minus the probability with these log-odds, rounded down, with no cancellation."""
    return 0.0 if log_odds is None else max(0.0, below(1 / (1 + log_odds.exp())))


def binomial_log_odds(k: int, n: int, budget: arb) -> arb | None:
    """Log-odds at or above those of the p with F(k; n, p) = exp(−budget)."""
    if k == n:
        return None

    def step(t: arb) -> arb:
        log_chance, slope = log_tail(k, n, t)
        return (log_chance + budget) / slope

    return _descend(arb(_guess_log_odds(k, n, float(budget))), step)


def kl_log_odds(mean: Fraction, n: int, budget: arb) -> arb | None:
    """Log-odds at or above those of the p >= mean with n·kl(mean, p) = budget."""
    if n == 0 or mean == 1:
        return None
    q, rest, c = ball(mean), ball(1 - mean), budget / n
    allowed = c - rest * rest.log() - (q * q.log() if mean else 0)

    def step(t: arb) -> arb:
        odds = t.exp()
        slope = (rest * odds - q) / (1 + odds)
        cross_entropy = q * (1 / odds).log1p() + rest * odds.log1p()
        return (allowed - cross_entropy) / slope if slope > 0 else arb.nan()

    start = (q + (2 * c * q / rest).sqrt() + c / rest) / rest
    return _descend(start.log().mid(), step)


@lru_cache(maxsize=1 << 14, typed=True)
@precise
def _binomial_end(k: int, n: int, delta: Number, bits: Number, mirrored: bool) -> float:
    log_odds = binomial_log_odds(k, n, nats(delta, bits))
    return floor_of(log_odds) if mirrored else ceiling_of(log_odds)


def _readings(mean: Number) -> tuple[Fraction, Fraction]:
    """A float's binary value and its printed decimal; a bound must be safe for both."""
    share = number(mean, "mean", 0, 1)
    return Fraction(share), as_written(share)


def _descend(start: arb, step: Callable[[arb], arb]) -> arb | None:
    """Newton's method. Every point after the start is proven to be at or above the root."""
    point, proven = start, None
    for _ in range(_MOST_STEPS):
        move = step(point)
        if not move.is_finite():
            break
        point = proven = (point + move).upper()
        if abs(float(move.upper())) < _SETTLED:
            break
    return proven


def _guess_log_odds(k: int, n: int, budget: float) -> float:
    """Newton's method in floats, from a normal approximation. Nothing rests on it."""
    centre = math.log((k + 1) / (n - k))
    spread = min(max(budget - 1.6, budget / 4, 0), 1e100) * (1 / (k + 1) + 1 / (n - k))
    t, tolerance = centre + math.log1p(math.sqrt(2 * spread) + spread / 2), 1e-3
    for _ in range(8):
        log_chance, slope = guess_log_tail(k, n, t, tolerance)
        move = (log_chance + budget) / slope
        if not centre < t + move < 500:
            break
        t += move
        if abs(move) < 1e-6 and tolerance < 1e-8:
            break
        tolerance = min(1e-3, max((move * slope) ** 4, 1e-11))
    return t
