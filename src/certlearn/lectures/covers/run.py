"""`cover_of`."""

from typing import Any

from certlearn.bounds.arguments import positive
from certlearn.lectures.classes.base import OutOfReach
from certlearn.lectures.classes.listed import FiniteList
from certlearn.lectures.classes.samples import TableRequest
from certlearn.lectures.covers.linear import (
    BallCover,
    IntervalCover,
    NoCover,
    ball_cover,
    checked_gamma,
)
from certlearn.lectures.covers.listed import Distances, ListedCover
from certlearn.support.errors import InputError
from certlearn.support.options import one_of


def cover_of(
    family: Any, gamma: float, dimensions: int = 1, *, table: Any = None, target: Any = None
) -> IntervalCover | BallCover | NoCover | ListedCover:
    """A cover of a class. It has a `size`, and gives the `bound` that follows on so many rows.

    Args:
        family: A `Finite` class or a `LossMatrix`; "linear", for weights in the unit ball; or
            "threshold", to see why it has none.
        gamma: The most by which any member's loss may differ from that of its nearest in the cover.
        dimensions: The number of weights, for "linear".
        table: The points on which a listed class is covered: a file, a frame or an array.
        target: A column's name, or the labels. With none, answers are compared instead of losses.
    """
    if isinstance(family, FiniteList):
        if table is None or dimensions != 1:
            raise InputError("A listed class is covered on some points. Give them as table=.")
        try:
            distances = Distances.of(family, family.read(TableRequest(table, target)))
        except OutOfReach as reason:
            raise InputError(str(reason)) from None
        return ListedCover.of(distances, float(positive(gamma, "gamma")))
    if not isinstance(family, str) or table is not None or target is not None:
        raise InputError(
            'cover_of takes a Finite class or a LossMatrix with a table, or "linear" or '
            '"threshold" with none.'
        )
    if one_of(family, "family", ("linear", "threshold")) == "linear":
        return ball_cover(gamma, dimensions)
    if checked_gamma(gamma) == 1 or dimensions != 1:
        raise InputError("Thresholds have one dimension, and at gamma 1 any one covers the rest.")
    return NoCover(float(gamma))
