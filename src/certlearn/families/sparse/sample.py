"""A problem's rows as the native heuristics take them, and their answers as conditions."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from certlearn import _sparse
from certlearn.data.columns import Column
from certlearn.families.problem import Budget, Problem
from certlearn.models.condition import Condition
from certlearn.models.decimals import shortest_cut
from certlearn.models.forms import Branch, Leaf, Node
from certlearn.support.arrays import Floats, Ints

NativeLiteral: TypeAlias = tuple[int, tuple[float, float] | None, tuple[int, ...], bool, bool]
"""A column's index, a cut's gap, categories' codes, whether negated, and if missing values pass."""

NO_LIMIT = 2**62
FEWEST_ROWS = 500
"""A small budget thins the rows, but not below this; it then ends the search early instead."""


def work_of(budget: Budget) -> _sparse.WorkBudget:
    limit = NO_LIMIT if budget.work is None else min(int(budget.work), NO_LIMIT)
    return _sparse.WorkBudget(limit, budget.stop.is_set)


def finite(budget: Budget) -> Budget:
    """For an enumeration, which on most tables would never end: no limit means about 20 seconds."""
    return budget if budget.work is not None else Budget(20_000_000_000, budget.stop)


def weighted_median(values: Floats, weights: Floats | Ints) -> float:
    order = np.argsort(values, kind="stable")
    reached = np.cumsum(weights[order])
    return float(values[order[np.searchsorted(reached, reached[-1] / 2)]])


def chained(rules: Sequence[tuple[Sequence[Condition], str]], default: str) -> Node:
    """A rule list as a form, from each rule's conditions and label."""
    node: Node = Leaf(default)
    for when, label in reversed(rules):
        node = Branch(tuple(when), Leaf(label), node)
    return node


class TrainingRows:
    """The rows that carry weight, thinned evenly if `work` cannot pay `row_cost` for each.

    `labels` are those that the rows hold; native classes index them. A regression target goes in
    as (target - `centre`) / `spread`. `table` is None when there is nothing to learn.
    """

    def __init__(self, problem: Problem, work: _sparse.WorkBudget, row_cost: int) -> None:
        weights = problem.row_weights
        rows = _thinned(np.flatnonzero(weights), max(FEWEST_ROWS, work.left // row_cost))
        data = self.data = problem.data if len(rows) == len(weights) else problem.data.take(rows)
        self.table: _sparse.TrainingTable | None = None
        self.labels: list[str] = []
        self.centre, self.spread = 0.0, 1.0
        self._conditions: dict[NativeLiteral, Condition] = {}
        if not (len(rows) and data.columns and problem.max_conditions > 0):
            return
        shares = weights[rows] / weights[rows].mean()
        if not data.schema.is_regression:
            held, target = np.unique(data.target.values, return_inverse=True)
            self.labels = [data.schema.labels[code] for code in held]
            if len(held) < 2:
                return
        else:
            self.centre = weighted_median(data.target.values, shares)
            self.spread = float(
                np.sum(np.abs(data.target.values - self.centre) / len(rows) * shares)
            )
            if not 0 < self.spread < np.inf:
                return
            target = (data.target.values - self.centre) / self.spread
        cells = np.stack([_as_floats(column) for column in data.columns])
        self.has_missing = [bool(np.isnan(values).any()) for values in cells]
        kept = problem.constraints
        ordered = {field.name for field in data.schema.columns if field.order}
        traits = [
            (
                c.kind == "text",
                c.name not in ordered,
                kept.direction(c.name),
                c.name in kept.required,
            )
            for c in data.columns
        ]
        positive = self.labels.index(str(kept.positive)) if kept.positive in self.labels else 0
        self.table = _sparse.TrainingTable(
            cells, traits, target.astype(float), len(self.labels), positive, shares
        )
        work.spend(60 * cells.size)

    def condition(self, literal: NativeLiteral) -> Condition:
        if literal not in self._conditions:
            index, gap, codes, negated, missing = literal
            column = self.data.columns[index]
            if gap is not None:
                cut = shortest_cut(*gap)
                made = Condition(column.name, ">" if negated else "<=", cut, missing=missing)
            else:
                names = tuple(column.categories[code] for code in codes)
                made = Condition(column.name, "not in" if negated else "in", None, names, missing)
            self._conditions[literal] = made
        return self._conditions[literal]


def _as_floats(column: Column) -> Floats:
    return (
        np.where(column.values < 0, np.nan, column.values)
        if column.kind == "text"
        else column.values
    )


def _thinned(rows: Ints, most: int) -> Ints:
    """About `most` of the rows. Steps of the golden ratio match no period that a file may have."""
    if len(rows) <= most:
        return rows
    return rows[np.arange(len(rows)) * 0.6180339887498949 % 1 < most / len(rows)]
