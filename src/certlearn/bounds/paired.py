"""Two models on the same items: is one better, and by how much?

Scores of 0 or 1 use the exact results of `paired`. Scores between 0 and 1, such as a group's
mean, use a bet on the differences. Both assume independent draws of items from one source.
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


def betting_p(mean: ArrayLike, square: ArrayLike, units: int, gap: ArrayLike = 0.0) -> Floats:
    """A p-value against "the true mean difference is at most `gap`", rounded up.

    `mean` and `square` are the mean and mean square of differences in [−1, 1], one for each of
    `units` independent draws. Arrays broadcast; `gap` lies in (−1, 1].

    Let y = (difference + 1)/2 and m = (gap + 1)/2. Staking a share λ on each unit multiplies
    wealth by 1 − λ + λy/m, whose expectation is at most 1 under the claim. So does the average
    over preset stakes, and by Markov's inequality 1/wealth is a p-value. Two moments bound the
    wealth from below: ln(1 + cy)/y is convex, so by Jensen's inequality with weights y,
    mean ln(1 + cy) ≥ (ȳ/t)·ln(1 + ct), where t = mean(y²)/ȳ. Models that score alike on most
    items give a small t, which is what pairing is for.
    """
    mean, square = np.asarray(mean, float), np.asarray(square, float)
    stakes = _stakes(row_count(units, least=1))
    # Summing the moments in floats costs at most 2^-52 a unit, and the lines below a few steps
    # more. Moving both moments to the safe side by four times that, and more, outweighs it all.
    margin = (units + 1024) * 2.0**-50
    y = np.maximum((mean + 1) / 2 - margin, 0)[..., None]
    y_square = ((square + 2 * mean + 1) / 4 + margin)[..., None]
    odds = stakes / ((1 - stakes) * (np.asarray(gap, float)[..., None] + 1) / 2)
    gain = y * y / y_square * np.log1p(odds * y_square / np.maximum(y, margin))
    log_wealths = units * (np.log1p(-stakes) + gain)
    log_wealth = np.logaddexp.reduce(log_wealths, axis=-1) - math.log(len(stakes))
    return np.exp(-np.clip(log_wealth, 0, 700))


def betting_gap_lower(mean: ArrayLike, square: ArrayLike, units: int, delta: Number) -> Floats:
    """A floor on the true mean difference: the highest gap that `betting_p` rejects at δ."""
    level = math.nextafter(float(chance(delta)), 0)
    rejected = np.full(np.broadcast(mean, square).shape, -1.0)
    for halvings in range(28):  # Wealth falls as the gap rises, so bisection finds the edge.
        trial = rejected + 2.0**-halvings
        rejected = np.where(betting_p(mean, square, units, trial) <= level, trial, rejected)
    return rejected


def _stakes(units: int) -> Floats:
    """From nearly everything down to 1/√units, below which no stake is ever the best one."""
    steps = math.ceil(math.log(units) / 2 / math.log(1.5))
    return 0.95 / 1.5 ** np.arange(max(steps, 1))
