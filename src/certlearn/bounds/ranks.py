"""From tests of every pair of models to ranks that hold for all of them at once (`ranks`)."""

import numpy as np

from certlearn.bounds.arguments import chance
from certlearn.bounds.balls import Number
from certlearn.support.arrays import Floats, Ints, Mask

# SciPy's tails are good to about 1e-12 of their value, until they underflow. A p-value must
# clear its level by a thousand times that.
_MARGIN = 1e-9
_UNDERFLOW = 1e-290


def holm(p_values: Floats, delta: Number) -> Mask:
    """Which of these claims to reject, so that any false rejection has chance at most δ.

    Holm's step-down procedure. It holds however the tests depend on each other.

    Args:
        p_values: One p-value for each claim.
        delta: The allowed chance of failure; 0.05 for 95% confidence.
    """
    order = np.argsort(p_values, kind="stable")
    levels = float(chance(delta)) / np.arange(len(order), 0, -1)
    clears = np.maximum(p_values[order], _UNDERFLOW) * (1 + _MARGIN) <= levels
    rejected = np.empty(len(order), bool)
    rejected[order] = np.logical_and.accumulate(clears)
    return rejected


def proven_wins(p_values: Floats, delta: Number) -> Mask:
    """`wins[i, j]`: model i is truly better than j. With chance 1 − δ, all of these are right.

    `p_values[i, j]` tests "i is no better than j"; the diagonal is ignored.

    Args:
        p_values: A square matrix, with a row and a column for each model.
        delta: The allowed chance of failure; 0.05 for 95% confidence.
    """
    pairs = ~np.eye(len(p_values), dtype=bool)
    wins = np.zeros_like(pairs)
    wins[pairs] = holm(p_values[pairs], delta)
    return wins


def rank_intervals(wins: Mask) -> Ints:
    """Each model's best and worst possible rank (1 is the top), however true ties are broken.

    Args:
        wins: The matrix that `proven_wins` returns.
    """
    return np.column_stack([1 + wins.sum(axis=0), len(wins) - wins.sum(axis=1)])
