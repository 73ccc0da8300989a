"""Affine halfspaces. Floating point suggests a halfspace; exact integer arithmetic checks it."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from flint import fmpz_mat

from certlearn import bounds
from certlearn.data.columns import Dataset
from certlearn.families.problem import Budget, Found, Price, Problem
from certlearn.lectures.classes.arrangement import (
    MOST_STEPS,
    Arrangement,
    count_regions,
    within_reach,
)
from certlearn.lectures.classes.base import (
    OutOfReach,
    SearchableClass,
    Supremum,
    exactly,
    numbers_of,
    points_of,
)
from certlearn.lectures.classes.projection import Labelling, Projection, distinct_rows
from certlearn.lectures.classes.separation import (
    WORK_PER_CELL,
    BigInts,
    drop_inseparable,
    independent_rows,
    lifted,
    separate,
)
from certlearn.models.decimals import decimal_of, plain, shortest_cut
from certlearn.models.forms import Columns
from certlearn.models.text.values import label_text, name_text
from certlearn.support.arrays import Codes, Floats, Ints, Mask
from certlearn.support.notebook import show_as_text


@dataclass(frozen=True, slots=True)
class Halfspace:
    """Positive when weights·x + offset > 0, exactly, with each x read as its shortest decimal."""

    columns: tuple[str, ...]
    weights: tuple[Decimal, ...]
    offset: Decimal
    labels: tuple[str, ...]

    def contains(self, points: Floats) -> Mask:
        """Which points are positive. One with a missing value is not."""
        weights, offset = np.array(self.weights, float), float(self.offset)
        with np.errstate(all="ignore"):
            scores = points @ weights + offset
            # Far more than rounding and underflow can move a score.
            scale = (np.abs(points) + 1e-290) @ (np.abs(weights) + 1e-290) + abs(offset) + 1e-290
            doubtful = ~(np.abs(scores) > 1e-14 * (len(weights) + 2) * scale)
        inside = scores > 0
        for row in np.flatnonzero(doubtful & ~np.isnan(points).any(axis=1)):
            terms = zip(self.weights, points[row].tolist(), strict=True)
            inside[row] = sum(Fraction(w) * Fraction(repr(x)) for w, x in terms) > -Fraction(
                self.offset
            )
        return inside

    def answers(self, columns: Columns, count: int) -> Codes:
        points = np.column_stack([columns[name].values for name in self.columns])
        return self.contains(points).astype(np.int32)

    _repr_pretty_ = show_as_text

    def __str__(self) -> str:
        total = " ".join(
            f"{'-' if weight < 0 else '+'} {weight.copy_abs()} * {name_text(name)}"
            for weight, name in zip(self.weights, self.columns, strict=True)
            if weight
        )
        negative, positive = map(label_text, self.labels)
        total = total.removeprefix("+ ") or "0"
        return f"if {total} > {plain(self.offset.copy_negate())}: {positive}\nelse: {negative}"


@dataclass(frozen=True)
class Halfspaces(SearchableClass[Halfspace]):
    """Positive on one side of any hyperplane through the space of the columns.

    The search is exact if the rows are separable, or few for their dimension. Otherwise it gives
    a good halfspace and a proven floor, as the problem is NP-hard.
    """

    name = "halfspaces"

    def search(self, problem: Problem, price: Price | None, budget: Budget) -> Found[Halfspace]:
        data, weights = problem.data, problem.row_weights
        points = _Points(points_of(data, self.name))
        signed = np.where(data.target.values == 1, weights, -weights)
        gains = np.bincount(points.copy_of, signed).astype(np.int64)
        # Equal rows with different labels force errors on every halfspace.
        forced = int(weights.sum() - np.abs(gains).sum()) // 2
        if points.within_reach:
            wanted = Arrangement(points.vectors).best(gains)
            normal = separate(points.vectors, wanted).normal
            assert normal is not None
            floor = forced + int(np.abs(gains)[wanted != (gains > 0)].sum())
            models = [points.halfspace(data, normal, np.arange(len(gains)))]
        elif budget.work is not None and budget.work < WORK_PER_CELL * points.distinct.size:
            floor, models = forced, _guesses(data, points.distinct, gains)
        else:
            lost, kept, normal = drop_inseparable(points.vectors, gains, budget)
            floor = forced + lost
            models = [] if normal is None else [points.halfspace(data, normal, kept)]
            if normal is None or lost:
                models += _guesses(data, points.distinct, gains)
        costs = [float(self.scaled_losses(model, data) @ weights) for model in models]
        return Found(models[costs.index(min(costs))], min(costs), float(floor))

    def scaled_losses(self, model: Halfspace, data: Dataset) -> Mask:
        return model.answers(data.by_name, data.count) != data.target.values

    def growth(self, data: Dataset, rows: int) -> tuple[int, bool]:
        return bounds.growth("halfspace", rows, len(data.columns)).value, True

    def vc_limits(self, data: Dataset) -> tuple[int, int]:
        return len(data.columns) + 1, len(data.columns) + 1

    def projection(self, data: Dataset, budget: Budget) -> Projection:
        return _HalfspaceProjection(self, data, budget)

    def supremum(self, data: Dataset) -> Supremum:
        points = _Points(numbers_of(data, self.name))
        points.require_reach()
        arrangement = Arrangement(points.vectors)

        def total(heads: Mask) -> float:
            gains = np.bincount(points.copy_of, 2 * heads - 1).astype(np.int64)
            return gains[arrangement.best(gains)].sum() - gains.sum() / 2

        return exactly(total)


class _Points:
    """Distinct points. They become whole numbers only when needed, as that is slow."""

    def __init__(self, points: Floats) -> None:
        first, self.copy_of = distinct_rows(list(points.T), len(points))
        self.distinct = points[first]

    @cached_property
    def _lifted(self) -> tuple[BigInts, list[int]]:
        return lifted(self.distinct)

    @property
    def vectors(self) -> BigInts:
        return self._lifted[0]

    @cached_property
    def basis(self) -> list[int]:
        """A largest affinely independent set of points. The first few usually hold one."""
        most = self.distinct.shape[1] + 1
        early = independent_rows(lifted(self.distinct[: 4 * most])[0])
        return early if len(early) == most else independent_rows(self.vectors)

    @property
    def within_reach(self) -> bool:
        return within_reach(len(self.distinct), len(self.basis))

    def require_reach(self) -> None:
        if not self.within_reach:
            raise OutOfReach(
                f"Exact work on halfspaces grows as rows to the power of the dimension. "
                f"{len(self.distinct):,} distinct rows in {len(self.basis) - 1} dimensions pass "
                f"the limit of {MOST_STEPS:,} steps (about 1,190 rows in 2 dimensions, 125 in 3)."
            )

    def halfspace(self, data: Dataset, normal: BigInts, rows: Ints) -> Halfspace:
        """A halfspace that labels these points as `normal` does, in short decimals if it can."""
        *weights, offset = (
            plain(_scaled(value, power))
            for value, power in zip(normal, self._lifted[1], strict=True)
        )
        points, wanted = self.distinct[rows], self.vectors[rows] @ normal > 0
        if wanted.all() or not wanted.any():
            return _named(data, [Decimal(0)] * len(weights), Decimal(int(wanted.any())))
        direction = _widest_margin(points, wanted)
        for digits in range(1, 16):
            short = [decimal_of(value, digits) for value in direction]
            with np.errstate(all="ignore"):
                scores = points @ np.array(short, float)
            low, high = float(scores[~wanted].max()), float(scores[wanted].min())
            if -np.inf < low < high < np.inf:
                model = _named(data, short, shortest_cut(low, high).copy_negate())
                if (model.contains(points) == wanted).all():
                    return model
        return _named(data, weights, offset)


def _scaled(value: int, power: int) -> Decimal:
    sign, digits, _ = Decimal(value).as_tuple()
    return Decimal((sign, digits, power))


def _named(data: Dataset, weights: Sequence[Decimal], offset: Decimal) -> Halfspace:
    names = tuple(column.name for column in data.columns)
    return Halfspace(names, tuple(weights), offset, data.schema.labels)


def _standard(points: Floats) -> tuple[Floats, Floats]:
    """The points centred and scaled into [−1, 1], and each column's scale."""
    low, high = points.min(axis=0) / 2, points.max(axis=0) / 2
    scale = np.where(high - low > 1e-300, high - low, 1.0)
    return (points - (low + high)) / scale, scale


def _widest_margin(points: Floats, positive: Mask) -> Floats:
    """A direction that separates with room to spare, or zeros if floating point finds none."""
    from scipy.optimize import linprog

    scaled, scale = _standard(points)
    ones = np.ones((len(points), 1))
    limits = np.hstack([np.where(positive[:, None], -1, 1) * np.hstack([scaled, ones]), ones])
    ranges = [*[(-1, 1)] * len(scale), (None, None), (0, 1)]
    solved = linprog([0] * (len(scale) + 1) + [-1], limits, np.zeros(len(points)), bounds=ranges)
    if not solved.success or not solved.x[:-2].any():
        return np.zeros(len(scale))
    return solved.x[:-2] / scale / np.abs(solved.x[:-2] / scale).max()


def _guesses(data: Dataset, points: Floats, gains: Ints) -> list[Halfspace]:
    """The two constants, and the direction of a logistic regression at its best offset."""
    from sklearn.linear_model import LogisticRegression

    models = [_named(data, [Decimal(0)] * points.shape[1], Decimal(sign)) for sign in (0, 1)]
    if gains.min() < 0 < gains.max():
        scaled, scale = _standard(points)
        fitted = LogisticRegression(C=1e3, solver="liblinear", random_state=0)
        direction = fitted.fit(scaled, gains > 0, np.abs(gains)).coef_[0] / scale
        weights = [decimal_of(value, 4) for value in direction]
        scores, ranks = np.unique(points @ np.array(weights, float), return_inverse=True)
        if len(scores) > 1:
            gap = np.cumsum(np.bincount(ranks, gains))[:-1].argmin()
            cut = shortest_cut(float(scores[gap]), float(scores[gap + 1]))
            models.append(_named(data, weights, cut.copy_negate()))
    return models


class _HalfspaceProjection(Projection):
    """Halfspaces shatter exactly the sets that are affinely independent (Radon's theorem)."""

    def __init__(self, family: Halfspaces, data: Dataset, budget: Budget) -> None:
        self.values = numbers_of(data, family.name)
        super().__init__(family, data, budget)
        self.points = _Points(self.values)

    def gives(self, rows: Any, labels: Any) -> bool:
        vectors = lifted(self.values[list(rows)])[0]
        return separate(vectors, np.array(labels, bool)).normal is not None

    def size(self) -> int:
        self.points.require_reach()
        return count_regions(self.points.vectors)

    def missing(self) -> Labelling | None:
        vectors = lifted(self.values[: self.values.shape[1] + 2])[0]
        kernel, nullity = fmpz_mat(vectors.T.tolist()).nullspace()
        if not nullity:
            return None
        factors = np.array([int(line[0]) for line in kernel.tolist()], object)
        return Labelling.of(np.flatnonzero(factors), factors[factors != 0] > 0)

    def largest_shattered(self, at_most: int) -> tuple[tuple[int, ...], bool]:
        return tuple(self.distinct[self.points.basis].tolist()), True
