"""The best tree of a given depth, with a proven lower bound.

The search ranges over every tree whose conditions are `column <= cut` for any real cut,
`column = category`, each with missing values sent either way, and `column is missing`. It does
not range over sets of several categories.
"""

import numpy as np

from certlearn import _tree
from certlearn.data.columns import Dataset
from certlearn.families.problem import Budget, Found, Price, Problem
from certlearn.families.tree.encoding import Encoding
from certlearn.families.tree.pricing import cheapest_cut, split_bits
from certlearn.models.code import SpelledCode
from certlearn.models.decimals import shortest_cut
from certlearn.models.forms import Form, Leaf
from certlearn.support.arrays import Floats, Ints
from certlearn.support.errors import InputError

COARSEST_UNIT = 2**14
"""Prices are rounded down to whole steps, of which one error has at least this many."""


class TreeSearch:
    """Columns sorted once, for searches with other labels, weights, depths or values of λ.

    Threads may share one.
    """

    def __init__(self, data: Dataset) -> None:
        self._columns = data.columns
        self._encoding = Encoding.of_columns(data.columns, data.count)
        self._bits: dict[SpelledCode, list[Floats]] = {}

    def search(
        self,
        problem: Problem,
        price: Price | None,
        budget: Budget,
        *,
        instructions: str | None = None,
    ) -> Found[Form]:
        """The best tree found within the budget; with no work at all, a greedy one.

        The tree keeps to `max_conditions`. The lower bound holds for every tree of `max_depth`;
        with a price, for those within `max_conditions`. Without a price it is exact. With one, a
        finished search calls its tree optimal, which is so to 1/COARSEST_UNIT errors a split.
        """
        data = problem.data
        if data.columns != self._columns:
            raise ValueError("The problem must have the very columns that were prepared.")
        weights = problem.weights
        if weights is not None:
            weights = np.ascontiguousarray(weights, np.int64)
        depth, unit, base, cut_costs = problem.max_depth, 1, 0, list[Ints]()
        if price is not None:
            depth = min(depth, problem.max_conditions)
            total = data.count if weights is None else int(weights.sum())
            if whole := self._whole_prices(price, max(total, 1), budget):
                unit, base, cut_costs = whole
            else:  # Stopped before the splits had prices: a greedy tree, with nothing proven.
                found = self.search(problem, None, budget)
                paid = price.per_bit * price.code.bits("tree", found.model)
                return Found(found.model, found.cost + paid, 0.0)

        tree, lower, _ = self._encoding.table.search(
            np.ascontiguousarray(data.target.values, np.int32),
            len(data.schema.labels),
            min(depth, _tree.DEEPEST),
            weights=weights,
            unit=unit,
            base=base,
            cut_costs=cut_costs,
            most_splits=min(problem.max_conditions, 2**31),
            work=0 if budget.stop.is_set() else budget.work,
            instructions=instructions,
            poll=lambda _cost, _lower: budget.stop.is_set(),
        )
        if depth > _tree.DEEPEST:
            lower = min(lower, base * (_tree.DEEPEST + 1))
        labels = data.schema.labels
        form, leaves = self._encoding.decode(tree, labels, cheapest_cut if price else shortest_cut)
        if price is None:
            return Found(form, float(tree.cost), float(lower))
        errors = int(leaves.sum() - leaves.max(axis=1).sum())
        cost = errors + price.per_bit * price.code.bits("tree", form)
        bound = lower / unit + price.per_bit * price.code.bits("tree", Leaf(labels[0]))
        return Found(form, cost, cost if lower >= tree.cost else min(cost, bound))

    def _whole_prices(
        self, price: Price, total: int, budget: Budget
    ) -> tuple[int, int, list[Ints]] | None:
        """The cost of a unit of error, of the cheapest split, and of each split beyond that.

        None if the budget is stopped before they are known.
        """
        if price.per_bit == 0:
            return 1, 0, []
        unit = (2**30 - 1) // total  # Fits 32-bit lanes.
        if unit < COARSEST_UNIT:
            unit = min(2**30, _tree.LARGEST_COST // total)
        if unit < COARSEST_UNIT:
            raise InputError(
                f"The weights add up to {total:,}, too much to price. Scale them down."
            )
        if price.code not in self._bits:
            if (found := split_bits(self._encoding, price.code, budget.stop.is_set)) is None:
                return None
            self._bits[price.code] = found
        # A split that costs as much as getting every row wrong is never made.
        prices = [
            (np.minimum(bits * price.per_bit, total) * unit).astype(np.int64)
            for bits in self._bits[price.code]
        ]
        base = min((int(along.min()) for along in prices), default=0)
        return unit, base, [along - base for along in prices]
