"""Thresholds and unions of intervals on one column. Running sums search them exactly.

A member cuts the line into stretches, whose labels alternate. Its *shape* is the label of the
lowest stretch (1 is positive) and the number of cuts, and a class is a list of shapes.
"""

import math
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np

from certlearn.data.columns import Dataset
from certlearn.families.problem import Budget, Found, Price, Problem
from certlearn.families.tree.pricing import cheapest_cut, gap_bits
from certlearn.lectures.classes.base import FormClass, Supremum, exactly, numbers_of, points_of
from certlearn.lectures.classes.projection import Labelling, Projection
from certlearn.models.condition import Condition
from certlearn.models.decimals import shortest_cut
from certlearn.models.forms import Branch, Form, Leaf, Node
from certlearn.support.arrays import Floats, Mask
from certlearn.support.errors import InputError, quoted
from certlearn.support.options import one_of, whole

MOST_INTERVALS = 50


class LineClass(FormClass):
    """A class on one column. It holds the two constants too."""

    code = "box"

    @property
    @abstractmethod
    def most_cuts(self) -> tuple[int, int]:
        """For a member whose lowest stretch is negative, and for one whose lowest is positive."""

    def labellings(self, points: int) -> int:
        """How many labellings the class gives so many distinct points."""
        return sum(math.comb(points - 1, k) for most in self.most_cuts for k in range(most + 1))

    def search(self, problem: Problem, price: Price | None, budget: Budget) -> Found[Form]:
        data, weights = problem.data, problem.row_weights
        points_of(data, self.name)
        values, ranks = np.unique(self._values(data), return_inverse=True)
        gains = np.where(data.target.values == 1, weights, -weights)
        # The errors saved by calling positive every row up to each gap between values.
        below = np.cumsum(np.bincount(ranks, gains), dtype=float)[:-1]
        cut_costs = price.per_bit * gap_bits([values])[0] if price else np.zeros(len(below))
        shapes = [
            (lowest, gaps)
            for lowest, most in enumerate(self.most_cuts)
            for gaps in _best_gaps((cut_costs + below, cut_costs - below), lowest, most)
        ]
        cut = cheapest_cut if price else shortest_cut
        forms = [
            _form(data, lowest, [cut(*values[gap : gap + 2].tolist()) for gap in gaps])
            for lowest, gaps in sorted(shapes, key=lambda shape: len(shape[1]))
        ]
        costs = [
            problem.errors(form)
            + (price.per_bit * price.code.bits(self.code, form) if price else 0)
            for form in forms
        ]
        return Found(forms[costs.index(min(costs))], min(costs), min(costs))

    def _values(self, data: Dataset) -> Floats:
        if len(data.columns) > 1:
            raise InputError(
                f"The class of {self.name} works on one column, but there are {len(data.columns)}. "
                f"Name one, as in --column {quoted(data.columns[0].name)}, or use stumps."
            )
        return numbers_of(data, self.name)[:, 0]

    def growth(self, data: Dataset, rows: int) -> tuple[int, bool]:
        return self.labellings(rows), True

    def vc_limits(self, data: Dataset) -> tuple[int, int]:
        """The two labellings that alternate need the most cuts."""
        return min(self.most_cuts) + 1, min(self.most_cuts) + 1

    def projection(self, data: Dataset, budget: Budget) -> Projection:
        return _LineProjection(self, data, budget, self._values(data))

    def supremum(self, data: Dataset) -> Supremum:
        values = self._values(data)
        order = np.argsort(values)
        last_of_value = np.append(np.diff(values[order]) != 0, True)

        def total(heads: Mask) -> float:
            walk = np.cumsum(2 * heads[order].astype(np.int8) - 1)[last_of_value]
            return self._most_rise(np.append(0, walk)) - walk[-1] / 2

        return exactly(total)

    @abstractmethod
    def _most_rise(self, walk: Floats) -> float:
        """The most that a walk from 0 rises, in all, over the positive stretches of one member."""


def _best_gaps(costs: tuple[Floats, Floats], lowest: int, most: int) -> Iterator[list[int]]:
    """For each number of cuts up to `most`, the gaps of least total cost, in rising order.

    `costs[label][gap]` is the cost of ending a stretch of that label at that gap.
    """
    yield []
    totals: list[Floats] = []  # totals[k][gap]: the least cost of k + 1 cuts, the last at that gap.
    for cuts in range(min(most, len(costs[0]))):
        earlier = np.append(np.inf, np.minimum.accumulate(totals[-1])[:-1]) if cuts else 0
        totals.append(costs[(lowest + cuts) % 2] + earlier)
        gaps = [len(costs[0])]
        for total in reversed(totals):
            gaps.insert(0, int(total[: gaps[0]].argmin()))
        yield gaps[:-1]


def _form(data: Dataset, lowest: int, cuts: Sequence[Decimal]) -> Node:
    """One rule for each positive stretch."""
    negative, positive = map(Leaf, data.schema.labels)
    if not cuts:
        return positive if lowest else negative
    ends, name = [*[None] * lowest, *cuts, None], data.columns[0].name
    form: Node = negative
    for low, high in reversed(list(zip(ends[::2], ends[1::2], strict=False))):
        above = [] if low is None else [Condition(name, ">", low)]
        below = [] if high is None else [Condition(name, "<=", high)]
        form = Branch((*above, *below), positive, form)
    return form


@dataclass(frozen=True)
class Thresholds(LineClass):
    """Thresholds on one column.

    Args:
        direction: Where a member is positive: "above" (x > t), "below" (x <= t, as in the
            lectures), or "both" for the class that holds either kind.
    """

    direction: str = "above"

    def __post_init__(self) -> None:
        one_of(self.direction, "direction", ("above", "below", "both"))

    @property
    def name(self) -> str:
        names = {"below": "thresholds (positive below)", "both": "two-way thresholds"}
        return names.get(self.direction, "thresholds")

    @property
    def most_cuts(self) -> tuple[int, int]:
        return int(self.direction != "below"), int(self.direction != "above")

    def _most_rise(self, walk: Floats) -> float:
        above, below = self.most_cuts
        return max(above * (walk[-1] - walk.min()), below * walk.max())


@dataclass(frozen=True)
class Intervals(LineClass):
    """Unions of at most `count` intervals a < x <= b on one column. An end may be open."""

    count: int = 1

    def __post_init__(self) -> None:
        object.__setattr__(self, "count", whole(self.count, "count", 1, MOST_INTERVALS))
        object.__setattr__(self, "code", "box" if self.count == 1 else "rules")

    @property
    def name(self) -> str:
        return "intervals" if self.count == 1 else f"unions of {self.count} intervals"

    @property
    def most_cuts(self) -> tuple[int, int]:
        return 2 * self.count, 2 * self.count - 1

    def _most_rise(self, walk: Floats) -> float:
        best = np.zeros_like(walk)  # The most rise up to each step, with the intervals used so far.
        for _ in range(self.count):
            best = np.maximum.accumulate(np.maximum.accumulate(best - walk) + walk)
        return best[-1]


class _LineProjection(Projection):
    def __init__(self, family: LineClass, data: Dataset, budget: Budget, values: Floats) -> None:
        super().__init__(family, data, budget)
        self.line, self.values = family, values

    def size(self) -> int:
        return self.line.labellings(len(self.distinct))

    def gives(self, rows: Any, labels: Any) -> bool:
        values = self.values[list(rows)]
        order = np.argsort(values)
        ordered = np.array(labels, int)[order]
        changes = np.diff(ordered) != 0
        splits_a_tie = (changes & (np.diff(values[order]) == 0)).any()
        return not splits_a_tie and changes.sum() <= self.line.most_cuts[ordered[0]]

    def missing_on(self, rows: Sequence[int]) -> Labelling | None:
        """The labellings that alternate need the most cuts, so only they are tried."""
        ordered = sorted(rows, key=self.values.__getitem__)
        both = ((np.arange(len(rows)) + lowest) % 2 for lowest in (0, 1))
        return next((Labelling.of(ordered, y) for y in both if not self.gives(ordered, y)), None)

    def _first_missing(self) -> Labelling | None:
        return self.missing_on(range(min(self.data.count, min(self.line.most_cuts) + 2)))
