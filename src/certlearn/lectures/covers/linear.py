"""γ-covers of the unit ball of weights: finite sets with a member within γ of every point.

For rows in the unit ball, weights within γ of each other have absolute and linear losses within γ
of each other, so these are covers in the lectures' sense too.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from certlearn import bounds
from certlearn.bounds import Bound
from certlearn.bounds.arguments import as_written, number, row_count
from certlearn.display.words import plural
from certlearn.support.arrays import Floats
from certlearn.support.errors import InputError
from certlearn.support.notebook import show_as_text
from certlearn.support.options import whole

NORM_SLACK = 1e-12
"""Dividing a vector by its length may leave it this much too long."""

MOST_LISTED = 10**7
_LEAST_GAMMA = 1e-9


def checked_gamma(gamma: float) -> float:
    return float(number(gamma, "gamma", _LEAST_GAMMA, 1))


def _in_ball(weights: ArrayLike, dimensions: int) -> Floats:
    vectors = np.asarray(weights, float)
    if dimensions > 1 and vectors.shape[-1:] != (dimensions,):
        raise InputError(f"The cover is for {dimensions} weights, got shape {vectors.shape}.")
    lengths = np.abs(vectors) if dimensions == 1 else np.linalg.norm(vectors, axis=-1)
    if not (lengths <= 1 + NORM_SLACK).all():
        raise InputError(f"The cover is of the unit ball, but weights have length {lengths.max()}.")
    return vectors


@dataclass(frozen=True, slots=True)
class IntervalCover:
    """The smallest γ-cover of [−1, 1]: the midpoints of ⌈1/γ⌉ equal steps."""

    gamma: float

    @property
    def size(self) -> int:
        return math.ceil(1 / as_written(self.gamma))

    @property
    def points(self) -> Floats:
        if self.size > MOST_LISTED:
            raise InputError(f"Only grids of up to {MOST_LISTED:,} points are listed. Use round.")
        return (2 * np.arange(self.size) + 1) / self.size - 1

    def round(self, weights: ArrayLike) -> Floats:
        """The nearest point of the cover to each weight."""
        steps = np.floor((_in_ball(weights, 1) + 1) / 2 * self.size)
        return (2 * np.clip(steps, 0, self.size - 1) + 1) / self.size - 1

    def bound(self, rows: int) -> Bound:
        """The `cover` bound on so many `rows`, for a loss of width 2."""
        return bounds.cover(self.size, self.gamma, rows, 2)

    _repr_pretty_ = show_as_text

    def __str__(self) -> str:
        return f"A {self.gamma:g}-cover of [−1, 1], with {plural(self.size, 'point')}."


@dataclass(frozen=True, slots=True)
class BallCover:
    """A γ-cover of the unit ball that need not be listed: a cubic lattice, pulled into the ball."""

    gamma: float
    dimensions: int

    @property
    def step(self) -> float:
        """The side of a cube whose corners are γ from its centre."""
        return 2 * self.gamma / math.sqrt(self.dimensions)

    @property
    def size(self) -> int:
        """A ceiling on the number of points: their cubes fit in the ball of radius 1 + 2γ."""
        d = self.dimensions
        log_volume = d / 2 * math.log(math.pi) - math.lgamma(d / 2 + 1)
        log_cubes = log_volume + d * math.log((1 + 2 * self.gamma) / self.step)
        bits = log_cubes / math.log(2) * (1 + 1e-9) + 1e-9  # Far more than rounding can lose.
        shift = max(0, math.floor(bits) - 40)
        return math.ceil(2 ** (bits - shift)) << shift

    @property
    def points(self) -> Floats:
        """Every point that `round` can give: one for each cube that meets the ball."""
        reach = math.floor(1 / self.step + 0.5 + 1e-9)
        if self.dimensions * math.log(2 * reach + 1) > math.log(MOST_LISTED / self.dimensions):
            raise InputError("This cover is too large to list. Use round, or a larger gamma.")
        cubes = np.indices([2 * reach + 1] * self.dimensions).reshape(self.dimensions, -1).T - reach
        nearest = np.linalg.norm(np.maximum(np.abs(cubes) - 0.5, 0), axis=1) * self.step
        return np.unique(_pulled_in(cubes[nearest <= 1 + 1e-9] * self.step), axis=0)

    def bound(self, rows: int) -> Bound:
        """The `cover` bound on so many `rows`, for a loss of width 2."""
        return bounds.cover(self.size, self.gamma, rows, 2)

    _repr_pretty_ = show_as_text

    def __str__(self) -> str:
        ball = f"the unit ball in {self.dimensions} dimensions"
        return f"A {self.gamma:g}-cover of {ball}, with at most {plural(self.size, 'point')}."

    def round(self, weights: ArrayLike) -> Floats:
        """A point of the cover within γ. Pulling into the ball brings it no further away."""
        return _pulled_in(np.rint(_in_ball(weights, self.dimensions) / self.step) * self.step)


def _pulled_in(lattice: Floats) -> Floats:
    return lattice / np.maximum(np.linalg.norm(lattice, axis=-1, keepdims=True), 1)


@dataclass(frozen=True, slots=True)
class NoCover:
    """Thresholds on [−1, 1] have no finite γ-cover for γ < 1, though their VC dimension is 1."""

    gamma: float
    size: float = math.inf

    def escape(self, cuts: Any) -> tuple[float, list[float]]:
        """A threshold that none of these covers, and for each a point where the two disagree."""
        listed = np.asarray(cuts, float).reshape(-1)
        ends = np.unique(np.clip(np.append(listed, (-1, 1)), -1, 1))
        widest = int(np.diff(ends).argmax())
        missed = float(ends[widest] + ends[widest + 1]) / 2
        return missed, ((np.clip(listed, -1, 1) + missed) / 2).tolist()

    _repr_pretty_ = show_as_text

    def __str__(self) -> str:
        return (
            f"Thresholds have no finite {self.gamma:g}-cover: any two disagree at some point, "
            "where their losses differ by 1. Their VC dimension is 1, so use the VC bound."
        )


def ball_cover(gamma: float, dimensions: int) -> IntervalCover | BallCover:
    gamma, dimensions = checked_gamma(gamma), whole(dimensions, "dimensions", 1)
    return IntervalCover(gamma) if dimensions == 1 else BallCover(gamma, dimensions)


@lru_cache(maxsize=64)
def choose_gamma(rows: int, dimensions: int = 1, loss_range: float = 2) -> float:
    """The γ, to two digits, that makes the `cover` bound least for the cover built here.

    That is on so many `rows`, with so many `dimensions`, and a loss of width `loss_range`.
    """
    row_count(rows, 1)

    def gap(gamma: float) -> float:
        return bounds.cover(ball_cover(gamma, dimensions).size, gamma, rows, loss_range).value

    return min([1.0, *(float(f"{k}e-{e}") for e in range(2, 11) for k in range(10, 100))], key=gap)
