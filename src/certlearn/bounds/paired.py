"""Two models on the same items: is one better, and by how much?

Each result assumes independent draws of items from one source.
"""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betainc

from certlearn.bounds.arguments import as_written, chance, counts, row_count
from certlearn.bounds.balls import Number, above, ball, precise
from certlearn.bounds.inverses import binomial_lower, binomial_upper
from certlearn.support.arrays import Floats
from certlearn.support.errors import InputError


def mcnemar_p(only_a_wrong: ArrayLike, only_b_wrong: ArrayLike) -> Floats:
    """The exact one-sided p-value against "A is no better than B" (`paired`). Arrays broadcast.

    If A is no better, then each item on which the two disagree is A's error with chance at
    least one half. Good to about 12 digits; `ranks.holm` allows for that.

    Args:
        only_a_wrong: The number of items that A gets wrong and B gets right.
        only_b_wrong: The number that B gets wrong and A gets right.

    >>> float(2 * mcnemar_p(0, 8))
    0.0078125
    """
    a, b = np.asarray(only_a_wrong, float), np.asarray(only_b_wrong, float)
    if not np.all((a >= 0) & (b >= 0) & (a % 1 == 0) & (b % 1 == 0)):
        raise InputError("Counts of items must be whole numbers of at least 0.")
    return np.where(b > 0, betainc(np.maximum(b, 1), a + 1, 0.5), 1.0)


@precise
def gap_upper(only_a_wrong: int, only_b_wrong: int, rows: int, delta: Number) -> float:
    """A ceiling on A's true error minus B's (`paired`), rounded up.

    The gap is P(only A errs) − P(only B errs), and each term gets a binomial limit at δ/2.
    `mean_upper` on (difference + 1)/2, which `compare` uses, is tighter.

    Args:
        only_a_wrong: The number of items that A gets wrong and B gets right.
        only_b_wrong: The number that B gets wrong and A gets right.
        rows: The number of items in all.
        delta: The allowed chance of failure; 0.05 for 95% confidence.

    >>> round(gap_upper(0, 0, 30, 0.05), 6)
    0.115703
    """
    (a, n), (b, _) = counts(only_a_wrong, rows), counts(only_b_wrong, rows)
    counts(a + b, n)
    half = as_written(chance(delta)) / 2
    return min(1.0, above(ball(binomial_upper(a, n, half)) - ball(binomial_lower(b, n, half))))


def moment_p(mean: ArrayLike, square: ArrayLike, units: int, rounding: float = 0.0) -> Floats:
    """A number at or above the `mean` bound's p-value against "the true difference is at most 0".

    `mean` and `square` are the mean and mean square of differences in [−1, 1], one for each of
    `units` independent draws, and each right to within `rounding`. Arrays broadcast.

    Let y = (difference + 1)/2. By Chernoff's bound, the p-value is at most 1/Π(1 − λ + 2λy) for
    any stake λ from 0 to 1. Two moments bound that product from below: ln(1 + cy)/y is convex, so
    by Jensen's inequality with weights y, mean ln(1 + cy) ≥ (ȳ/t)·ln(1 + ct), where t = mean(y²)/ȳ.
    """
    mean, square = np.asarray(mean, float), np.asarray(square, float)
    stakes = _stakes(row_count(units, least=1))
    # Summing the moments in floats costs at most 2^-52 a unit, and the lines below a few steps
    # more. Moving both moments to the safe side by four times that, and more, outweighs it all.
    margin = (units + 1024) * 2.0**-50 + 2 * rounding
    y = np.maximum((mean + 1) / 2 - margin, 0)[..., None]
    y_square = ((square + 2 * mean + 1) / 4 + margin)[..., None]
    odds = 2 * stakes / (1 - stakes)
    gain = y * y / y_square * np.log1p(odds * y_square / np.maximum(y, margin))
    return np.exp(-np.clip(units * (np.log1p(-stakes) + gain).max(axis=-1), 0, 700))


def _stakes(units: int) -> Floats:
    """From nearly everything down to 1/√units, below which no stake is ever the best one."""
    steps = math.ceil(math.log(units) / 2 / math.log(1.5))
    return 0.95 / 1.5 ** np.arange(max(steps, 1))
