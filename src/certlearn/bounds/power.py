"""`plan`: the rows at which a model with a given true error is likely to be certified.

Power is a saw-tooth in the rows: it jumps when one more error is allowed and sinks in between. So
it is never bisected. Only its monotone envelopes are, and the stretch between them is walked.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from statistics import NormalDist

from flint import arb

from certlearn.bounds.arguments import MOST_ROWS, as_written, chance, level, number, row_count
from certlearn.bounds.balls import Number, ball, nats, precise
from certlearn.bounds.results import Sense
from certlearn.bounds.sizes import plan_zero, shows
from certlearn.bounds.steps import Boundary
from certlearn.bounds.tails import log_cdf
from certlearn.support.errors import InputError

# The walk takes about the square root of this many steps.
_MOST_ERRORS = 10**7


@dataclass(frozen=True, slots=True)
class PowerPlan:
    """`rows` first reach the power asked for, passing with up to `max_errors` errors.

    `power` is the chance of that. Every size from `rows_stable` up reaches it too. `id` and `kind`
    are as for `Bound`.
    """

    rows: int
    max_errors: int
    power: float
    rows_stable: int
    id: str = "plan"
    kind: Sense = "probability"


@precise
def divergence(q: Fraction, p: Fraction) -> float:
    """kl(q, p), in nats a row."""
    return float(sum(ball(a) * ball(a / b).log() for a, b in ((q, p), (1 - q, 1 - p)) if a))


def reachable(true_error: Number, max_error: Number) -> tuple[Fraction, Fraction]:
    """The two rates as fractions, if the first is below the second."""
    p = as_written(number(true_error, "true_error", 0, 1))
    target = as_written(chance(max_error, "max_error"))
    if p >= target:
        raise InputError(
            f"true_error ({float(p):g}) must be below max_error ({float(target):g}): "
            "no number of rows can be expected to show a target that the model does not beat."
        )
    return p, target


def out_of_reach(rows: float) -> InputError:
    size = f"around {rows:.0e} rows" if rows < MOST_ROWS else f"over {MOST_ROWS:.0e} rows"
    return InputError(
        f"A plan of {size} is too large to work out. "
        "Choose a target that is easier to reach, or a smaller model."
    )


@precise
def chance_of_at_most(errors: int, rows: int, true_error: Fraction) -> float:
    """P(Bin(rows, true_error) <= errors), to the nearest float."""
    if errors < 0 or true_error in (0, 1):
        return float(errors >= rows * true_error)
    return float(log_cdf(errors, rows, true_error).exp())


@precise
def allowed_errors(rows: int, max_error: Number, delta: Number, bits: Number = 0) -> int | None:
    """The most errors on `rows` rows that still certify `max_error`; None if not even 0 do."""
    target = as_written(chance(max_error, "max_error"))
    n, budget = row_count(rows), nats(*level(delta, bits))
    near = _normal_count(n, target, -math.sqrt(2 * min(float(budget), n)))
    allowed = _too_many(target, budget)(n, near) - 1
    return None if allowed < 0 else allowed


@precise
def likely_errors(rows: int, true_error: Fraction, power: Fraction) -> int:
    """The least error count that is not exceeded with probability `power`."""
    if true_error in (0, 1):
        return int(rows * true_error)
    near = _normal_count(rows, true_error, NormalDist().inv_cdf(float(power)))
    return _quantile(true_error, power)(rows, near)


@precise
def plan(
    true_error: Number, max_error: Number, delta: Number, power: Number = 0.8, bits: Number = 0
) -> PowerPlan:
    """Rows at which `binomial_upper` certifies `max_error` with probability at least `power`.

    Args:
        true_error: The model's true error.
        max_error: ε, the true error to be shown.
        delta: The allowed chance of failure; 0.05 for 95% confidence.
        power: The chance of passing that is wanted.
        bits: The model's length in a preset code; 0 for one fixed model, log2(K) for the best of K.

    >>> found = plan(0.05, 0.1, 0.05)
    >>> found.rows, found.max_errors, found.rows_stable
    (179, 11, 203)
    """
    p, target = reachable(true_error, max_error)
    goal, budget = as_written(chance(power, "power")), nats(*level(delta, bits))
    if not p:
        rows = plan_zero(target, delta, bits).rows
        if rows > MOST_ROWS:
            raise out_of_reach(rows)
        return PowerPlan(rows, 0, 1.0, rows)
    start, end = _stretch(p, target, goal, budget)
    likely = _quantile(p, goal)
    rows_for = Boundary(
        lambda k, n: shows(k, n, target, budget), lambda _: MOST_ROWS, float(1 / target)
    )
    start, stable = both_ends(lambda n: rows_for(likely(n)), start, end)
    allowed = _too_many(target, budget)(start) - 1
    return PowerPlan(start, allowed, chance_of_at_most(allowed, start, p), stable)


def both_ends(needed: Callable[[int], int], start: int, end: int) -> tuple[int, int]:
    """The first size from `start` that has the power, and the one after the last to `end` without.

    `needed(n)` is the rows that the errors likely on n rows need. n rows have the power exactly if
    needed(n) <= n, and that map never falls. So no size between n and its image differs from n, and
    both walks may jump there.
    """
    while (rows := needed(start)) > start:
        start = rows
    while (rows := needed(end)) <= end:
        end = rows - 1
    return start, end + 1


def horizon(p: Fraction, target: Fraction, power: Fraction, budget: arb) -> float:
    """A size from which the power is always reached, by Chernoff's bound on both tails."""
    middle = (p + target) / 2
    rates = divergence(middle, target), divergence(middle, p)
    costs = float(budget), -float(ball(1 - power).log())
    return max(c / r if r > 0 else math.inf for c, r in zip(costs, rates, strict=True))


def _normal_count(n: int, p: Fraction, deviations: float) -> float:
    """Where to start a search: a tail is slowest to work out at the mean."""
    return float(n * p) + deviations * math.sqrt(n * p * (1 - p))


def _too_many(target: Fraction, budget: arb) -> Boundary:
    return Boundary(lambda n, k: not shows(k, n, target, budget), lambda n: n, float(target))


def _quantile(p: Fraction, goal: Fraction) -> Boundary:
    log_goal = ball(goal).log()
    return Boundary(lambda n, k: not log_cdf(k, n, p) < log_goal, lambda n: n, float(p))


def _stretch(p: Fraction, target: Fraction, goal: Fraction, budget: arb) -> tuple[int, int]:
    """Sizes before which the power is never reached, and after which it always is.

    The best *randomised* test's power never falls with the rows (Neyman-Pearson). Ours is at most
    that, and at least that less the chance of the likeliest count, which never rises.
    """
    ample = horizon(p, target, goal, budget)
    if ample > MOST_ROWS or ample * target > _MOST_ERRORS:
        raise out_of_reach(ample)
    last, too_many = math.ceil(ample) + 1, _too_many(target, budget)

    def cdf(k: int, n: int, rate: Fraction) -> arb:
        return log_cdf(k, n, rate).exp() if k >= 0 else arb(0)

    def randomised(n: int) -> arb:
        k = too_many(n)
        size, power = cdf(k - 1, n, target), cdf(k - 1, n, p)
        share = ((-budget).exp() - size) / (cdf(k, n, target) - size)
        return power + share * (cdf(k, n, p) - power)

    def surely_enough(n: int) -> bool:
        mode = math.floor((n + 1) * p)
        return randomised(n) - (cdf(mode, n, p) - cdf(mode - 1, n, p)) > ball(goal)

    def edge(beyond: Callable[[int], bool]) -> tuple[int, int]:
        low, high = 0, last
        while (high - low) * target > 1:  # Within one tooth is near enough.
            half = (low + high) // 2
            low, high = (low, half) if beyond(half) else (half, high)
        return low, high

    return edge(lambda n: not randomised(n) < ball(goal))[0] + 1, edge(surely_enough)[1]
