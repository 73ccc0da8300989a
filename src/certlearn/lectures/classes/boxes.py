"""Axis-aligned boxes that are positive inside, and the smallest one around some points."""

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any

import numpy as np

from certlearn import bounds
from certlearn.data.columns import Dataset
from certlearn.families.box.search import search as search_boxes
from certlearn.families.problem import Budget, Found, Price, Problem
from certlearn.lectures.classes.base import FormClass, OutOfReach, numbers_of, points_of
from certlearn.lectures.classes.projection import Labelling, Projection
from certlearn.models.condition import Condition
from certlearn.models.decimals import shortest_cut
from certlearn.models.forms import Branch, Columns, Form, Leaf
from certlearn.models.text.values import label_text, name_text
from certlearn.support.arrays import Codes, Floats, Mask
from certlearn.support.notebook import show_as_text

MOST_STEPS = 3_000_000


def enclosed(points: Floats, chosen: Any) -> Mask:
    """Which points lie in the smallest closed box around the chosen ones."""
    low = points[chosen].min(axis=0, initial=np.inf)
    high = points[chosen].max(axis=0, initial=-np.inf)
    return ((low <= points) & (points <= high)).all(axis=1)


@dataclass(frozen=True, slots=True)
class ClosedBox:
    """Positive when low <= x <= high in every column. The empty box has low = ∞, high = −∞."""

    columns: tuple[str, ...]
    low: tuple[float, ...]
    high: tuple[float, ...]
    labels: tuple[str, ...]

    @classmethod
    def around_positives(cls, data: Dataset) -> "ClosedBox":
        positives = points_of(data, "boxes")[data.target.values == 1]
        low, high = positives.min(axis=0, initial=np.inf), positives.max(axis=0, initial=-np.inf)
        names = tuple(column.name for column in data.columns)
        return cls(names, tuple(low.tolist()), tuple(high.tolist()), data.schema.labels)

    def answers(self, columns: Columns, count: int) -> Codes:
        inside = np.ones(count, bool)
        for name, low, high in zip(self.columns, self.low, self.high, strict=True):
            inside &= (low <= columns[name].values) & (columns[name].values <= high)
        return inside.astype(np.int32)

    _repr_pretty_ = show_as_text

    def __str__(self) -> str:
        negative, positive = map(label_text, self.labels)
        if self.low[0] > self.high[0]:
            return f"always {negative}"
        sides = zip(self.low, map(name_text, self.columns), self.high, strict=True)
        inside = " and ".join(f"{low} <= {name} <= {high}" for low, name, high in sides)
        return f"if {inside}: {positive}\nelse: {negative}"


@dataclass(frozen=True)
class Boxes(FormClass):
    """Boxes in as many dimensions as there are columns, positive inside. A side may be open.

    If some box fits the rows, the search is at once exact. Otherwise it is branch and bound.
    """

    name = "boxes"
    code = "box"

    def search(self, problem: Problem, price: Price | None, budget: Budget) -> Found[Form]:
        data, weights = problem.data, problem.row_weights
        points, positive = points_of(data, self.name), data.target.values == 1
        inside = enclosed(points, positive & (weights > 0))
        if price is None and not weights[inside & ~positive].any():
            return Found(_around(data, points, inside), 0, 0)
        every_side = replace(problem, max_conditions=2 * points.shape[1])
        found = search_boxes(every_side, price, budget, inside=1)
        if price is None:  # Costs are whole numbers, and no box fits.
            return replace(found, lower_bound=max(math.ceil(found.lower_bound - 1e-6), 1))
        return found

    def growth(self, data: Dataset, rows: int) -> tuple[int, bool]:
        count = bounds.growth("box", rows, len(data.columns))
        return count.value, count.attained

    def vc_limits(self, data: Dataset) -> tuple[int, int]:
        return 2 * len(data.columns), 2 * len(data.columns)

    def projection(self, data: Dataset, budget: Budget) -> Projection:
        return _BoxProjection(self, data, budget)


def _around(data: Dataset, points: Floats, inside: Mask) -> Form:
    """A box that holds exactly these rows, with round cuts and no needless side."""
    negative, positive = map(Leaf, data.schema.labels)
    if inside.all() or not inside.any():
        return positive if inside.any() else negative
    sides = []
    for column, values in zip(data.columns, points.T, strict=True):
        low, high = float(values[inside].min()), float(values[inside].max())
        if len(under := values[values < low]):
            sides.append(Condition(column.name, ">", shortest_cut(float(under.max()), low)))
        if len(over := values[values > high]):
            sides.append(Condition(column.name, "<=", shortest_cut(high, float(over.min()))))
    shuts_out = {side: ~side.holds(data.by_name) for side in sides}
    times_shut_out = np.sum(list(shuts_out.values()), axis=0)
    for side in sorted(sides, key=lambda side: shuts_out[side].sum()):
        if (times_shut_out[shuts_out[side]] > 1).all():
            times_shut_out -= shuts_out[side]
            sides.remove(side)
    return Branch(tuple(sides), positive, negative)


class _BoxProjection(Projection):
    """A set is shattered when no point of it lies in the box around the others."""

    most_tests = 20_000

    def __init__(self, family: Boxes, data: Dataset, budget: Budget) -> None:
        self.points = numbers_of(data, family.name)
        super().__init__(family, data, budget)

    def gives(self, rows: Sequence[int], labels: Sequence[int]) -> bool:
        positive = np.array(labels, bool)
        return bool((enclosed(self.points[list(rows)], positive) == positive).all())

    def missing_on(self, rows: Sequence[int]) -> Labelling | None:
        self.tests += 1
        points = self.points[list(rows)]
        faces = np.hstack([points == points.min(axis=0), points == points.max(axis=0)])
        alone_on_a_face = faces[:, faces.sum(axis=0) == 1].any(axis=1)
        if alone_on_a_face.all():
            return None
        return Labelling.of(rows, np.arange(len(rows)) != alone_on_a_face.argmin())

    def _first_missing(self) -> Labelling | None:
        return self.missing_on(range(min(self.data.count, 2 * self.points.shape[1] + 1)))

    def size(self) -> int:
        """Sets of points, as bits of an integer, are cut by one face after another."""
        points = self.points[self.distinct]
        if points.shape[1] == 1:
            return bounds.growth("interval", len(points)).value
        sets = {2 ** len(points) - 1}
        for values in (*points.T, *-points.T):
            if max(len(sets), len(points)) * len(points) > MOST_STEPS:
                raise OutOfReach(
                    f"Counting the labellings of boxes on {len(points):,} distinct rows in "
                    f"{points.shape[1]} dimensions passes the limit of {MOST_STEPS:,} steps "
                    "(about 70 rows in 2 dimensions)."
                )
            layers = [
                sum(1 << row for row in np.flatnonzero(values == value).tolist())
                for value in np.unique(values)
            ]
            halves = list(accumulate(layers, operator.or_, initial=0))
            sets = {held & half for held in sets for half in halves}
        return len(sets)
