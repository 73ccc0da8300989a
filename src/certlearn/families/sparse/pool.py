"""Every condition that an exact search may use, in chains of nested ones, with their prices."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import combinations, product

import numpy as np
from msgspec.structs import replace

from certlearn import _sparse
from certlearn.data.columns import Column
from certlearn.families.sparse.objective import Objective
from certlearn.families.sparse.sample import chained
from certlearn.models.condition import Condition
from certlearn.models.decimals import shortest_cut, shortest_cuts
from certlearn.models.forms import Node
from certlearn.models.spelling import number_bits
from certlearn.support.arrays import Codes, Floats

MOST_SETS = 255
"""Sets listed for one text column: all of them up to 8 categories, else the smaller ones."""
MOST_ENTRIES = 50_000_000
"""Rows times chains. A larger pool would take too much memory, and could not be searched."""


@dataclass(frozen=True, slots=True, eq=False)
class Chain:
    """Nested conditions, from level 1, the loosest, up. A row passes the levels up to its reach.

    A chain of cuts has the column's distinct `values`; any other is its one `condition`.
    """

    condition: Condition
    reach: Codes
    prices: Floats
    values: Floats | None = None

    def at(self, level: int) -> Condition:
        if self.values is None:
            return self.condition
        gap = level - 1 if self.condition.op == ">" else len(self.values) - 1 - level
        return replace(self.condition, cut=shortest_cut(*map(float, self.values[gap : gap + 2])))


class Pool:
    """The conditions that part the distinct rows of a problem, each in its cheapest spelling.

    `one_sided` keeps only one of a condition and its opposite. Large sets of categories are left
    out; none of those costs less than `unlisted`, which is infinite if the pool is complete.
    Nothing is built until `native` is called, so that a caller can first weigh `literals`.
    """

    def __init__(self, objective: Objective, *, one_sided: bool = False) -> None:
        self.objective, self.one_sided = objective, one_sided
        self.rows = len(objective.cells[0])
        self.columns = [c.take(objective.cells[0]) for c in objective.problem.data.columns]
        self.values = [np.unique(column.values[~column.missing]) for column in self.columns]
        objective.work.spend(len(self.columns) * (30_000 + 30 * self.rows))
        self.cuts = self.sets = 0
        for column, values in zip(self.columns, self.values, strict=True):
            if column.kind == "text":
                self.sets += sum(math.comb(len(values), size) for size in _set_sizes(len(values)))
            else:
                self.cuts += max(len(values) - 1, 0)
        self.chains: list[Chain] = []
        self.unlisted = math.inf

    @property
    def literals(self) -> int:
        return (self.cuts + self.sets) * (1 if self.one_sided else 2)

    def within_reach(self, size: int) -> bool:
        """Whether trying every choice of `size` conditions might fit in the work left."""
        choices = self.literals ** (size - 1) / math.factorial(size)
        work = choices * (self.sets + len(self.columns)) * self.rows * 10
        return work <= self.objective.work.left

    def native(self) -> _sparse.LiteralPool | None:
        """The pool for the kernels, or None if building it would take over half the work left."""
        work, priced = self.objective.work, self.objective.price is not None
        entries = (4 * len(self.columns) + 2 * self.sets) * self.rows
        cost = (
            30 * entries + (5_000 * self.cuts + 100_000 * self.sets) * priced + 40_000 * self.sets
        )
        if entries > MOST_ENTRIES or 2 * cost > work.left or work.exhausted():
            return None
        work.spend(cost)
        for column, values in zip(self.columns, self.values, strict=True):
            conditions = [Condition.is_missing(column.name)]
            if column.kind == "text":
                conditions += self._sets(column, [column.categories[code] for code in values])
            elif len(values) > 1:
                self.chains += self._cut_chains(column, values)
            self.chains += self._single_chains(column, conditions)
        reach = np.array([chain.reach for chain in self.chains], np.int32).reshape(-1, self.rows)
        prices = [chain.prices for chain in self.chains]
        return _sparse.LiteralPool(self.objective.class_weights, reach, prices)

    def condition(self, pick: tuple[int, int]) -> Condition:
        return self.chains[pick[0]].at(pick[1])

    def rule_list(self, picked: "_sparse.Picked") -> Node:
        labels = self.objective.problem.data.schema.labels
        rules = [([*map(self.condition, picks)], labels[label]) for picks, label in picked[0]]
        return chained(rules, labels[picked[1]])

    def _cut_chains(self, column: Column, values: Floats) -> Iterator[Chain]:
        top, absent, per_bit = len(values) - 1, column.missing, self.objective.per_bit
        rank = np.searchsorted(values, column.values).astype(np.int32)
        above_zero = np.zeros(top)
        if per_bit:
            above_zero = per_bit * (number_bits(shortest_cuts(values)) - number_bits(np.zeros(1)))
        # Letting missing values pass costs more, and only mirrors the other direction.
        passes = (False, True) if absent.any() and not self.one_sided else (False,)
        for missing in passes:
            above = Condition(column.name, ">", Decimal(0), missing=missing)
            prices = above_zero + self.objective.literal_charge(above)
            yield Chain(above, np.where(absent, top * missing, rank), prices, values)
            if absent.any() or not self.one_sided:
                reach = np.where(absent, top * missing, top - rank)
                yield Chain(replace(above, op="<="), reach, prices[::-1].copy(), values)

    def _sets(self, column: Column, categories: list[str]) -> list[Condition]:
        sizes, charge = _set_sizes(len(categories)), self.objective.literal_charge
        # Without a price, a set and the other categories part the rows alike.
        if len(sizes) < (len(categories) if self.objective.price else len(categories) // 2):
            # A set gets dearer with each category, so the cheapest left out is the shortest.
            alone = sorted(
                categories, key=lambda c: charge(Condition(column.name, "in", None, (c,)))
            )
            next_set = Condition(column.name, "in", None, tuple(alone[: len(sizes) + 1]))
            self.unlisted = min(self.unlisted, charge(next_set))
        sets = (members for size in sizes for members in combinations(categories, size))
        passes = (False, True) if column.missing.any() else (False,)
        return [Condition(column.name, "in", None, *rest) for rest in product(sets, passes)]

    def _single_chains(self, column: Column, conditions: list[Condition]) -> Iterable[Chain]:
        """These conditions and their `not in` twins; of those alike on the rows, the cheapest."""
        twins = [c.negated() if c.asks_if_missing else replace(c, op="not in") for c in conditions]
        chains: dict[bytes, Chain] = {}
        for condition in sorted(conditions + twins, key=lambda c: len(c.categories)):
            holds = condition.holds({column.name: column})
            if holds.any() and not holds.all():
                key = (holds ^ holds[0] if self.one_sided else holds).tobytes()
                price = self.objective.literal_charge(condition)
                if key not in chains or price < chains[key].prices[0]:
                    chains[key] = Chain(condition, holds.astype(np.int32), np.array([price]))
        return chains.values()


def _set_sizes(categories: int) -> range:
    """The sizes of set that are listed in full."""
    size = sets = 0
    while size < categories and (sets := sets + math.comb(categories, size + 1)) <= MOST_SETS:
        size += 1
    return range(1, size + 1)
