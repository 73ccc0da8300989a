"""`mean` and `ratio`: ceilings on the true mean of any loss in [0, 1] (Gaffke's bound).

For losses x_1 … x_n and independent standard exponentials E_0 … E_n, let

    T(u) = P(E_0·(1 − u) + Σ E_i·(x_i − u) > 0).

The ceiling is the least u with T(u) <= δ·2^−bits. It equals the binomial ceiling when every loss
is 0 or 1, and it rises with each loss. Every ceiling here is confirmed by `exceedance`; the search
for it affects tightness only.
"""

import math
from collections.abc import Callable
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from certlearn.bounds.arguments import level, positive, row_count
from certlearn.bounds.balls import Number, above, nats, precise
from certlearn.bounds.estimates import near_mean_upper
from certlearn.bounds.exceedance import Witness, choose_witness, coarsened, log_exceedance
from certlearn.bounds.histograms import (
    complements,
    counted,
    histogram,
    losses_of,
    zero_one_counts,
)
from certlearn.bounds.inverses import binomial_lower, binomial_upper
from certlearn.support.arrays import Floats
from certlearn.support.errors import InputError
from certlearn.support.rounding import rounded_down

Ceiling = tuple[float, Witness | None]

_EXACT_VALUES = 1 << 16
_HIGHEST = 1 - 2.0**-50  # A ceiling above this is given as 1.
_MOST_STEPS = 80


def mean_upper(values: ArrayLike, delta: Number, bits: Number = 0.0) -> float:
    """A ceiling on the true mean of a loss in [0, 1], from its value on each unit.

    Claim (`mean`): with probability at least 1 − delta, no model's true mean loss exceeds its
    ceiling. Assumes that the units are independent and share one true mean. Rounds up.

    Args:
        values: The loss on each unit, in any order. Beyond 65,536 distinct values they are
            rounded up, which widens the margin by about 1%.
        delta: The allowed chance of failure; 0.05 for 95% confidence.
        bits: The model's length in a code fixed before the units were seen: 0 for one fixed
            model, log2(K) for the best of K.

    >>> round(mean_upper([0.125] * 200, 0.05), 6)
    0.138009
    """
    return mean_ceiling(*counted(losses_of(values), _EXACT_VALUES), delta, bits)[0]


def mean_lower(values: ArrayLike, delta: Number, bits: Number = 0.0) -> float:
    """The floor that mirrors `mean_upper`. Rounds down.

    Args:
        values: The loss on each unit, in any order.
        delta: The allowed chance of failure. For a floor and a ceiling that hold together, give
            each half.
        bits: As for `mean_upper`.

    >>> round(mean_lower([0.875] * 200, 0.05), 6)
    0.861991
    """
    rest, counts = counted(complements(losses_of(values)), _EXACT_VALUES)
    if found := zero_one_counts(*histogram(rest, counts)):
        return binomial_lower(found[1] - found[0], found[1], delta, bits)
    return floor_from(mean_ceiling(rest, counts, delta, bits)[0])


def floor_from(ceiling: float) -> float:
    """1 − a ceiling on the complements, rounded down. The decimal that it prints is safe too."""
    return max(math.nextafter(rounded_down(1 - Fraction(ceiling)), 0), 0.0)


def mean_ceiling(
    values: ArrayLike, counts: ArrayLike, delta: Number, bits: Number = 0.0
) -> Ceiling:
    """`mean_upper` from a histogram, whose values are taken as exact, with its witness.

    There is no witness when the ceiling is 1, or when every loss is 0 or 1: then the ceiling is
    `binomial_upper`. The witness also confirms the float just below the ceiling.
    """
    losses, sizes = histogram(values, counts)
    if found := zero_one_counts(losses, sizes):
        return binomial_upper(*found, delta, bits), None
    return _Sample(losses, sizes, np.ones_like(losses), 1.0).ceiling(delta, bits)


def ratio_ceiling(
    values: ArrayLike,
    weights: ArrayLike,
    counts: ArrayLike,
    max_weight: Number,
    delta: Number,
    bits: Number = 0.0,
) -> Ceiling:
    """`ratio`: a ceiling on E[weight·loss]/E[weight], from a histogram of (loss, weight) pairs.

    Assumes independent units from one source, and a `max_weight` W that was declared beforehand.
    The slopes are weight·(loss − u), and W·(1 − u) for the extra unit. There is no witness only
    when the ceiling is 1.
    """
    return _weighted(values, weights, counts, max_weight).ceiling(delta, bits)


def log_mean_p(values: ArrayLike, counts: ArrayLike, target: float) -> float:
    """ln of a p-value against "the true mean is at least `target`": ln T(target), rounded up."""
    losses, sizes = histogram(values, counts)
    if not len(losses) or target <= losses.min():
        return 0.0
    return _Sample(losses, sizes, np.ones_like(losses), 1.0).log_tail(min(target, _HIGHEST))[0]


def surely_passes(
    values: Floats, counts: Floats, target: float, delta: Number, bits: Number = 0.0
) -> bool:
    """Whether `mean_ceiling` is at most `target`, with room for the imprecision of its search."""
    losses, sizes = histogram(values, counts)
    sample, budget = _Sample(losses, sizes, np.ones_like(losses), 1.0), _budget(delta, bits)
    if target <= losses.min():
        return False
    value, _, precision = sample.log_tail(min(target, _HIGHEST))
    return value + 8 * precision + 1e-9 * budget <= -budget


def _weighted(
    values: ArrayLike, weights: ArrayLike, counts: ArrayLike, max_weight: Number
) -> "_Sample":
    most, given = float(positive(max_weight, "max_weight")), np.asarray(weights, float)
    if not 1e-12 <= most <= 1e12:
        raise InputError(f"max_weight must be from 1e-12 to 1e12, got {most:g}. Scale the weights.")
    losses, sizes = histogram(values, counts)
    if given.shape != np.shape(counts) or not ((given >= 0) & (given <= most)).all():
        raise InputError(f"weights must hold one number from 0 to {most:g} for each value.")
    given = given[np.asarray(counts) > 0]
    return _Sample(losses[given > 0], sizes[given > 0], given[given > 0], most)


class _Sample:
    """The units, and after them the extra one, which has loss 1 and the greatest weight."""

    def __init__(self, values: Floats, counts: Floats, weights: Floats, max_weight: float) -> None:
        row_count(math.ceil(counts.sum()), name="the number of units")
        self._values, self._counts = np.append(values, 1.0), np.append(counts, 1.0)
        self._weights = np.append(weights, max_weight)
        # With many values the sum is dear, so it is asked for fewer digits.
        self._precision = 1e-11 if len(values) <= 1000 else 1e-6

    def log_tail(self, u: float, roughly: bool = False) -> tuple[float, Witness, float]:
        """A number at or above ln T(u) (unless `roughly`), its witness, and its precision."""
        slopes = self._weights * (self._values - u)
        few = coarsened(slopes, self._counts)
        witness, precision = choose_witness(*few, len(slopes), self._precision)
        slopes, counts = few if roughly else (slopes, self._counts)
        return log_exceedance(slopes, counts, witness), witness, precision

    def ceiling(self, delta: Number, bits: Number) -> Ceiling:
        """The least u that `log_tail` confirms, to within its precision."""
        budget, lowest = _budget(delta, bits), float(self._values.min())
        if lowest >= _HIGHEST or budget > 40 * self._counts.sum():  # T >= (1 − u)^n.
            return 1.0, None
        u, slope = self._guess(delta, bits)
        if len(self._values) > 1000:
            u, _, slope = _search(lambda x: self.log_tail(x, True), budget, lowest, u, slope)
        u, witness, _ = _search(self.log_tail, budget, lowest, u, slope)
        # One step up keeps the decimal that the float prints as, which is what gets saved, safe.
        return (1.0, None) if witness is None else (math.nextafter(u, 1), witness)

    def _guess(self, delta: Number, bits: Number) -> tuple[float, float]:
        """A first u, and how fast ln T falls there with −ln(1 − u)."""
        values, weights = self._values[:-1], self._weights[:-1] / self._weights[-1]
        mass = self._counts[:-1] * weights
        mean = mass @ values / mass.sum()
        variance = (mass * weights) @ (values - mean) ** 2 / mass.sum()
        near, nearby = near_mean_upper(
            mean, variance, mass.sum(), delta, float(bits) + np.arange(2)
        )
        near, nearby = min(near, _HIGHEST), min(nearby, _HIGHEST)
        distance = math.log1p(-near) - math.log1p(-nearby)
        return float(near), math.log(2) / distance if distance > 0 else float(mass.sum())


@precise
def _budget(delta: Number, bits: Number) -> float:
    return above(nats(*level(delta, bits)))


def _search(
    log_tail: Callable[[float], tuple[float, Witness, float]],
    budget: float,
    lowest: float,
    u: float,
    slope: float,
) -> tuple[float, Witness | None, float]:
    """The least u found with log_tail(u) <= −budget, its witness if there is one, and the slope.

    It is the secant method in −ln(1 − u), along which ln T is nearly straight, kept in a bracket.
    """
    low, high, witness = lowest, 1.0, None
    before: tuple[float, float] | None = None
    u = min(max(u, math.nextafter(low, 1), 1e-300), _HIGHEST)
    for _ in range(_MOST_STEPS):
        value, trial, precision = log_tail(u)
        excess, y = value + budget, -math.log1p(-u)
        window = min(precision, 0.01) + 1e-13 * budget
        if excess > 0:
            low = u
        else:
            high, witness = u, trial
            if excess >= -window:
                break
        if before and y != before[0] and abs(before[1] - excess) > 4 * precision:
            slope = abs((before[1] - excess) / (y - before[0]))
        elif before and excess > 8 * precision:
            slope /= 2  # No progress, so take longer steps.
        before = y, excess
        step = -math.expm1(-min(max(y + (excess + window / 2) / slope, 0), 40))
        if step == u:
            step = math.nextafter(u, 1 if excess > 0 else 0)
        u = min(step, _HIGHEST)
        if not low < u < high:
            u = -math.expm1((math.log1p(-low) + math.log1p(-min(high, _HIGHEST))) / 2)
        if not low < u < high or (high - low) * slope < window * (1 - high) / 4:
            break
    return high, witness, slope
