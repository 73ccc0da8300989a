"""Decision trees and stumps as hypothesis classes, over the exact tree search."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from certlearn.data.columns import Dataset
from certlearn.families.problem import Budget, Found, Price, Problem
from certlearn.families.tree.exact import TreeSearch
from certlearn.lectures.classes.base import FormClass, OutOfReach, Search
from certlearn.lectures.classes.projection import Projection
from certlearn.models.forms import Form
from certlearn.support.arrays import Floats, Ints
from certlearn.support.options import whole

MOST_DEPTH = 8
MOST_STEPS = 300_000_000


@dataclass(frozen=True)
class Trees(FormClass):
    """Trees of at most `max_depth`, over every cut of a number and every single category."""

    max_depth: int = 2
    code = "tree"
    many_labels = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "max_depth", whole(self.max_depth, "max_depth", 1, MOST_DEPTH))

    @property
    def name(self) -> str:
        return "stumps" if self.max_depth == 1 else f"trees of depth {self.max_depth} or less"

    def search(self, problem: Problem, price: Price | None, budget: Budget) -> Found[Form]:
        return self.searcher(problem.data)(problem, price, budget)

    def searcher(self, data: Dataset) -> Search[Form]:
        return _Prepared(data, self.max_depth)

    def growth(self, data: Dataset, rows: int) -> tuple[int, bool]:
        if not _plain_numbers(data):
            return self._labellings(2 * rows * len(data.columns), 2, rows), False
        two_way_thresholds = self.max_depth == len(data.columns) == 1
        return self._labellings((rows - 1) * len(data.columns), 2, rows), two_way_thresholds

    def safe_growth(self, data: Dataset, rows: int) -> int:
        """A column splits n rows in at most 2n ways, as missing values may go to either side."""
        return self._labellings(2 * rows * len(data.columns), len(data.schema.labels), rows)

    def _labellings(self, splits: int, labels: int, rows: int) -> int:
        """A tree is a leaf, or a split over two shallower trees that differ."""
        count = labels
        for _ in range(self.max_depth):
            count += splits * count * (count - 1)
        return min(count, labels**rows) if rows < count.bit_length() else count

    def vc_limits(self, data: Dataset) -> tuple[int, int]:
        if _plain_numbers(data) and len(data.columns) == 1:
            return 2**self.max_depth, 2**self.max_depth
        if _plain_numbers(data) and self.max_depth == 1:
            # Exact, by "Decision trees as partitioning machines" (NeurIPS): a column gives
            # only two of the middle-sized subsets of a shattered set.
            most = max(v for v in range(64) if math.comb(v, v // 2) <= 2 * len(data.columns))
            return most, most
        most = 1
        while self.growth(data, most + 1)[0] >= 2 ** (most + 1):
            most += 1
        return 2**self.max_depth if any(c.kind != "text" for c in data.columns) else 1, most

    def projection(self, data: Dataset, budget: Budget) -> Projection:
        counted = self.max_depth == 1 and _plain_numbers(data)
        return (_StumpProjection if counted else Projection)(self, data, budget)


@dataclass(frozen=True)
class Stumps(Trees):
    """Trees of one split."""

    max_depth: int = field(default=1, init=False, repr=False)


@dataclass(frozen=True)
class _Prepared:
    data: Dataset
    depth: int

    def __call__(self, problem: Problem, price: Price | None, budget: Budget) -> Found[Form]:
        whole_class = replace(problem, max_depth=self.depth, max_conditions=2**self.depth - 1)
        return self._sorted.search(whole_class, price, budget)

    @cached_property
    def _sorted(self) -> TreeSearch:
        return TreeSearch(self.data)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Prepared, (self.data, self.depth)  # Another process sorts the columns again.


def _plain_numbers(data: Dataset) -> bool:
    return not any(column.kind == "text" or column.missing.any() for column in data.columns)


class _StumpProjection(Projection):
    def size(self) -> int:
        """Two constants, and two labellings for each split that no earlier column makes."""
        columns = [column.values[self.distinct] for column in self.data.columns]
        if len(columns) ** 2 * len(self.distinct) > MOST_STEPS:
            raise OutOfReach(
                f"Counting the labellings of stumps takes columns² × rows steps, and the limit "
                f"is {MOST_STEPS:,}."
            )
        sizes, splits = np.arange(1, len(self.distinct)), 0
        earlier: list[Ints] = []
        for values in columns:
            first = np.argsort(values)[:-1]
            new = (at_most := _rows_at_most(values))[first] == sizes
            for other in earlier:
                new &= np.maximum.accumulate(other[first]) != sizes
            splits += int(new.sum())
            earlier += [at_most, _rows_at_most(-values)]
        return 2 + 2 * splits


def _rows_at_most(values: Floats) -> Ints:
    _, ranks, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.cumsum(counts)[ranks]
