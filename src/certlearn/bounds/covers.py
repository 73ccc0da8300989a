"""Infinite classes, in expectation, through a finite γ-cover.

A γ-cover has, for every model, one whose loss is within γ of it at every row. Each result bounds
the expected gap, and so (`erm_gap`) the expected excess error.
"""

import math

from flint import arb

from certlearn.bounds.arguments import as_written, positive, row_count
from certlearn.bounds.balls import Number, ball, precise
from certlearn.bounds.finite import expected_maximum, log_size
from certlearn.bounds.results import Bound, on_average
from certlearn.support.options import whole


def _covered(name: str, log_count: arb, gamma: Number, rows: int, width: Number) -> Bound:
    gap = 2 * ball(gamma) + ball(width) * expected_maximum(log_count, row_count(rows, 1))
    return on_average(name, "gap", gap)


@precise
def cover(cover_size: int, gamma: Number, rows: int, loss_range: Number = 1) -> Bound:
    """`cover`: E gap <= 2γ + r·√(ln N(γ)/(2n)), for a loss whose range has width r.

    Args:
        cover_size: N(γ), the number of models in the cover.
        gamma: γ, the radius of the cover.
        rows: The number of independent rows.
        loss_range: r, the width of the range of the loss.
    """
    gamma, width = positive(gamma, "gamma"), positive(loss_range, "loss_range")
    return _covered("cover", log_size(cover_size, "cover_size"), gamma, rows, width)


@precise
def cover_linear_1d(gamma: Number, rows: int) -> Bound:
    """`cover-linear-1d`: E gap <= 2γ + √(2·ln⌈1/γ⌉/n), for |wx − y| with w, x, y in [−1, 1].

    Args:
        gamma: γ, the radius of the cover.
        rows: The number of independent rows.
    """
    step = as_written(positive(gamma, "gamma"))
    return _covered("cover-linear-1d", log_size(math.ceil(1 / step)), step, rows, 2)


@precise
def cover_linear_d(dimensions: int, gamma: Number, rows: int) -> Bound:
    """`cover-linear-d`: E gap <= 2γ + √(2d·ln(1 + 2/γ)/n).

    The loss is −y·(w·x), with w and x in the unit ball and |y| <= 1.

    Args:
        dimensions: d, the number of coordinates of a point.
        gamma: γ, the radius of the cover.
        rows: The number of independent rows.
    """
    gamma = positive(gamma, "gamma")
    log_count = whole(dimensions, "dimensions", 1) * (2 / ball(gamma)).log1p()
    return _covered("cover-linear-d", log_count, gamma, rows, 2)


@precise
def linear_ball(rows: int) -> Bound:
    """`linear-ball`: E gap <= 1/√n for the class of `cover_linear_d`, in any dimension.

    Args:
        rows: The number of independent rows.
    """
    return on_average("linear-ball", "gap", 1 / arb(row_count(rows, 1)).sqrt())
