"""Thresholds and intervals on one column. Running sums search them exactly."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from certlearn import bounds
from certlearn.data.columns import Dataset
from certlearn.families.family import Budget, Found, Price, Problem
from certlearn.families.tree.pricing import cheapest_cut, gap_bits
from certlearn.lectures.classes.base import FormClass, Supremum, exactly, numbers_of, points_of
from certlearn.lectures.classes.projection import Projection
from certlearn.models.condition import Condition, Operator
from certlearn.models.decimals import shortest_cut
from certlearn.models.forms import Branch, Form, Leaf
from certlearn.support.arrays import Floats, Mask
from certlearn.support.errors import InputError, quoted


class LineClass(FormClass):
    """Members say "positive" on a stretch of the line; the empty and the whole line count too."""

    code = "box"
    ends: int
    """How many ends of the stretch are free: 1 for a threshold, 2 for an interval."""

    def count(self, points: int) -> int:
        """The labellings of so many distinct points."""
        return bounds.sauer(self.ends, points).value

    def search(self, problem: Problem, price: Price | None, budget: Budget) -> Found[Form]:
        data, weights = problem.data, problem.row_weights
        points_of(data, self.name)
        values, ranks = np.unique(self._values(data), return_inverse=True)
        gains = np.where(data.target.values == 1, weights, -weights)
        # The errors saved by calling positive every row up to each gap between values.
        below = np.cumsum(np.bincount(ranks, gains), dtype=float)[:-1]
        cut_costs = price.per_bit * gap_bits(values) if price else np.zeros(len(below))

        def side(op: Operator, gap: int | None) -> list[Condition]:
            if gap is None:
                return []
            cut = (cheapest_cut if price else shortest_cut)(*values[gap : gap + 2].tolist())
            return [Condition(data.columns[0].name, op, cut)]

        negative, positive = map(Leaf, data.schema.labels)
        forms: list[Form] = [negative, positive]
        for low, high in self._stretches(below, cut_costs):
            forms.append(Branch((*side(">", low), *side("<=", high)), positive, negative))
        costs = [
            problem.errors(form) + (price.per_bit * price.code.bits("box", form) if price else 0)
            for form in forms
        ]
        return Found(forms[costs.index(min(costs))], min(costs), min(costs))

    def _stretches(self, below: Floats, cut_costs: Floats) -> list[tuple[int | None, int | None]]:
        """For each shape of stretch, the gaps at which the best one starts and ends."""
        if not len(below):
            return []
        opening, closing = below + cut_costs, below - cut_costs
        stretches: list[tuple[int | None, int | None]] = [(int(opening.argmin()), None)]
        if self.ends == 2:
            stretches.append((None, int(closing.argmax())))
        if self.ends == 2 and len(below) > 1:
            high = int((closing[1:] - np.minimum.accumulate(opening)[:-1]).argmax()) + 1
            stretches.append((int(opening[:high].argmin()), high))
        return stretches

    def _values(self, data: Dataset) -> Floats:
        if len(data.columns) > 1:
            raise InputError(
                f"The class of {self.name} works on one column, but there are {len(data.columns)}. "
                f"Name one, as in --column {quoted(data.columns[0].name)}, or use stumps."
            )
        return numbers_of(data, self.name)[:, 0]

    def growth(self, data: Dataset, rows: int) -> tuple[int, bool]:
        return self.count(rows), True

    def vc_limits(self, data: Dataset) -> tuple[int, int]:
        return self.ends, self.ends

    def projection(self, data: Dataset, budget: Budget) -> Projection:
        return _LineProjection(self, data, budget, self._values(data))

    def supremum(self, data: Dataset) -> Supremum:
        values = self._values(data)
        order = np.argsort(values)
        last_of_value = np.append(np.diff(values[order]) != 0, True)

        def total(heads: Mask) -> float:
            """The signs, in order of value, make a random walk. A stretch gains the walk's rise."""
            walk = np.cumsum(2 * heads[order].astype(np.int8) - 1)[last_of_value]
            rises = walk - np.minimum(np.minimum.accumulate(walk), 0)
            return (rises.max() if self.ends == 2 else rises[-1]) - walk[-1] / 2

        return exactly(total)


@dataclass(frozen=True)
class Thresholds(LineClass):
    """One-way thresholds on one column: positive when x > t."""

    name = "thresholds"
    ends = 1


@dataclass(frozen=True)
class Intervals(LineClass):
    """Intervals on one column: positive when a < x <= b. Either end may be open."""

    name = "intervals"
    ends = 2


class _LineProjection(Projection):
    def __init__(self, family: LineClass, data: Dataset, budget: Budget, values: Floats) -> None:
        super().__init__(family, data, budget)
        self.line, self.values = family, values

    def size(self) -> int:
        return self.line.count(len(self.distinct))

    def gives(self, rows: Any, labels: Any) -> bool:
        values, positive = self.values[list(rows)], np.array(labels, bool)
        low = values[positive].min(initial=np.inf)
        high = values[positive].max(initial=-np.inf) if self.line.ends == 2 else np.inf
        return not ((low <= values) & (values <= high) & ~positive).any()
