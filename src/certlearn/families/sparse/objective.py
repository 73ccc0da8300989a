"""What a search minimises, the best model so far, and a bound that holds for every family."""

import math
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from certlearn.data.columns import Dataset
from certlearn.families.problem import Budget, Found, Price, Problem
from certlearn.families.sparse.sample import work_of
from certlearn.models.condition import Condition
from certlearn.models.forms import Form, size
from certlearn.models.losses import loss_of
from certlearn.models.spelling import bits_of
from certlearn.models.validity import MAX_SIZE
from certlearn.support.arrays import Floats, Ints

ROUNDING = 1e-11
"""Costs this close, relatively, are one cost added up in two orders."""


class Objective:
    """Weighted errors + λ·bits of one family's models. It keeps the cheapest that it is shown."""

    def __init__(
        self, family: str, problem: Problem, price: Price | None, budget: Budget, constant: Form
    ) -> None:
        self.family, self.problem = family, problem
        self.price = price if price is not None and price.per_bit > 0 else None
        self.per_bit = 0.0 if self.price is None else self.price.per_bit
        self.work = work_of(budget)
        self._costs: dict[Form, float] = {}
        self.best, self.cost = constant, math.inf
        self.offer(constant)

    def charge(self, form: Form) -> float:
        """λ·bits of a model."""
        if self.price is None:
            return 0.0
        self.work.spend(30_000 * (size(form) + 1))
        return self.per_bit * self.price.code.bits(self.family, form)

    def literal_charge(self, condition: Condition) -> float:
        if self.price is None:
            return 0.0
        return self.per_bit * bits_of(self.price.code.literal_mass(condition))

    def offer(self, form: Form) -> float:
        """The model's cost. It becomes `best` if it is cheaper, or as cheap and smaller."""
        if form not in self._costs:
            self._costs[form] = self.problem.errors(form) + self.charge(form)
            self.work.spend((2 * self.problem.data.count + 5_000) * (size(form) + 3))
        cost = self._costs[form]
        if cost < self.cost or (cost == self.cost and size(form) < size(self.best)):
            self.best, self.cost = form, cost
        return cost

    def shortlist(self, path: Iterable[Form]) -> list[Form]:
        """The two cheapest of a path of growing models, read until bits alone cost too much."""
        costs: dict[Form, float] = {}
        for form in path:
            if size(form):
                costs[form] = self.offer(form)
                if costs[form] - self.problem.errors(form) > 2 * self.cost:
                    break
        return sorted(costs, key=costs.__getitem__)[:2]

    @cached_property
    def cells(self) -> tuple[Ints, Ints]:
        """One row of each set of rows equal in every column, and each row's set."""
        self.work.spend(self.problem.data.count * 150)
        return _equal_rows(self.problem.data)

    @cached_property
    def class_weights(self) -> Floats:
        """The weight of each label in each of `cells`."""
        data, (first, cell) = self.problem.data, self.cells
        labels = len(data.schema.labels)
        places = cell * labels + data.target.values
        totals = np.bincount(places, self.problem.row_weights, len(first) * labels)
        return totals.reshape(-1, labels).astype(float)

    @cached_property
    def unavoidable(self) -> float:
        """The loss that no model avoids, since equal rows get one answer."""
        data = self.problem.data
        if not data.schema.is_regression:
            return float(np.sum(self.class_weights.sum(axis=1) - self.class_weights.max(axis=1)))
        spread = _deviation(data.target.values, self.problem.row_weights, self.cells[1])
        return spread / float(loss_of(data.schema).width)

    @cached_property
    def cheapest_literal(self) -> Condition:
        """No condition has fewer bits: any cut has more than asking if a value is missing."""
        name = self.problem.data.schema.columns[0].name
        rivals = [Condition.is_missing(name)]
        if self.price is not None and 0 < self.price.code.rows < 16:  # Pointers are then cheap.
            texts = [column for column in self.problem.data.columns if column.kind == "text"]
            rivals += [Condition(c.name, "in", None, (x,)) for c in texts for x in c.categories]
        return min(rivals, key=self.literal_charge)

    def least_literals(self, count: int) -> float:
        """The least charge for a set of `count` conditions, and so for any larger set too.

        A set is priced at its conditions less log2(count!) bits. Taking the dearest condition out
        of a set never raises that, as `count` conditions at least as cheap share a mass of 1.
        """
        each = self.literal_charge(self.cheapest_literal)
        return count * each - self.per_bit * math.lgamma(count + 1) / math.log(2)

    @property
    def exact_size(self) -> int:
        """The size up to which one more condition surely costs more, as exact searches assume."""
        if self.price is None:
            return min(self.problem.max_conditions, MAX_SIZE)
        sure = 1 / self.price.code.literal_mass(self.cheapest_literal)
        return min(self.problem.max_conditions, int(sure))

    @property
    def only_constants(self) -> bool:
        """Whether no model can tell any two rows apart, or needs to."""
        one_label = len(self.problem.data.schema.labels) == 1
        return one_label or self.problem.max_conditions < 1 or len(self.cells[0]) < 2

    def found(self, lower_bound: float) -> Found[Form]:
        """The best model, given a bound on the cost of every model that is cheaper, if any is."""
        proven = lower_bound >= self.cost * (1 - ROUNDING)
        return Found(self.best, self.cost, self.cost if proven else lower_bound * (1 - ROUNDING))


def _equal_rows(data: Dataset) -> tuple[Ints, Ints]:
    first, cell = np.zeros(min(data.count, 1), np.int64), np.zeros(data.count, np.int64)
    for column in data.columns:
        if len(first) == data.count:
            break
        levels, rank = np.unique(column.values, return_inverse=True)  # All NaNs are one level.
        _, first, cell = np.unique(
            cell * len(levels) + rank, return_index=True, return_inverse=True
        )
    return first, cell


def _deviation(values: Floats, weights: Ints, cell: Ints) -> float:
    """The weighted absolute distance of the values from the weighted median of their own cell."""
    order = np.lexsort((values, cell))
    values, weights, cell = values[order], weights[order], cell[order]
    totals = np.bincount(cell, weights)
    before = np.cumsum(weights) - (np.cumsum(totals) - totals)[cell]
    # The gap between two neighbours is crossed by the lighter side of it.
    lighter = np.minimum(before, totals[cell] - before)[:-1]
    return float(np.sum(np.diff(values) * lighter))
