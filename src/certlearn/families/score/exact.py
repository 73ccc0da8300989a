"""The exact search for small cards between two labels, and the bound on all cards."""

import math
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from itertools import product

import numpy as np

from certlearn import _sparse
from certlearn.families.sparse.objective import Objective
from certlearn.families.sparse.polish import trim
from certlearn.families.sparse.pool import Pool
from certlearn.models.condition import Condition
from certlearn.models.forms import Score, Sum, Term

LARGEST = 4
POINTS = (1, -1, 2, -2, 3, -3)
"""On up to four conditions, these give every answer that any points give, in the fewest bits."""


@dataclass(frozen=True, slots=True)
class CardPoints:
    """A card without its conditions."""

    points: tuple[int, ...]
    intercept: int

    def card(self, conditions: list[Condition], labels: tuple[str, ...]) -> Sum:
        terms = [Term(Decimal(p), when=c) for p, c in zip(self.points, conditions, strict=True)]
        return Sum((Score(Decimal(self.intercept), tuple(terms), labels[1]),), labels[0])


@cache
def truth_tables(size: int) -> dict[int, CardPoints]:
    """The smallest points for each way that a card can depend on all of `size` conditions.

    Bit c of a key is the answer in cell c, and bit j of c is whether condition j holds.
    """
    cells = np.arange(2**size)
    holds = cells[:, None] >> np.arange(size) & 1
    flipped = cells[:, None] ^ 1 << np.arange(size)
    tables: dict[int, CardPoints] = {}
    for points in sorted(product(POINTS, repeat=size), key=lambda points: sum(map(abs, points))):
        totals = holds @ points
        cuts = np.arange(totals.min(), totals.max())
        answers = totals > cuts[:, None]
        matter = (answers[:, flipped] != answers[:, :, None]).any(axis=1).all(axis=1)
        for table, cut in zip(answers[matter] @ (1 << cells), cuts[matter], strict=True):
            tables.setdefault(int(table), CardPoints(points, -int(cut)))
    return tables


def prove_cards(objective: Objective) -> float:
    """Try every card of 1, 2, ... conditions while that is within reach. Returns the bound."""
    labels = objective.problem.data.schema.labels
    open_sizes = [
        size
        for size in range(1, min(LARGEST, objective.exact_size) + 1)
        if least_cost(objective, size) < objective.cost
    ]
    if len(labels) > 2 or not open_sizes:
        return least_cost(objective, 1)
    pool = Pool(objective, one_sided=True)
    if not pool.within_reach(min(open_sizes[-1], 3)) or (native := pool.native()) is None:
        return least_cost(objective, 1)
    done = 0
    for size in open_sizes:
        priced = _priced_tables(objective, size)
        tables = sorted(priced, key=priced.__getitem__)
        prices = [priced[table] for table in tables]
        found, finished = _sparse.exact_card(
            native, objective.work, size, tables, prices, objective.cost
        )
        if found is not None:
            weights = truth_tables(size)[tables[found[1]]]
            trim(weights.card([*map(pool.condition, found[0])], labels), objective)
        if not finished:
            break
        done = size
        if least_cost(objective, size + 1) >= objective.cost:
            break
    unlisted = objective.unavoidable + _overhead(objective, (1,)) + pool.unlisted
    return max(least_cost(objective, 1), min(least_cost(objective, done + 1), unlisted))


def _priced_tables(objective: Objective, size: int) -> dict[int, float]:
    sizes = {
        table: tuple(sorted(map(abs, weights.points)))
        for table, weights in truth_tables(size).items()
    }
    charges = {points: _overhead(objective, points) for points in set(sizes.values())}
    return {table: charges[points] for table, points in sizes.items()}


def _overhead(objective: Objective, points: tuple[int, ...]) -> float:
    """The charge for a card with these points, less that for each of its conditions."""
    schema = objective.problem.data.schema
    tests = [Condition(schema.columns[0].name, "<=", Decimal(cut)) for cut in range(len(points))]
    card = CardPoints(points, 0).card(tests, schema.labels)
    return objective.charge(card) - sum(map(objective.literal_charge, tests))


def least_cost(objective: Objective, size: int) -> float:
    """A bound on the cost of every card of `size` conditions or more, within the problem."""
    if size > objective.problem.max_conditions:
        return math.inf
    literals = size * objective.literal_charge(objective.cheapest_literal)
    return objective.unavoidable + _overhead(objective, (1,) * size) + literals
