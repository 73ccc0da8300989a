"""Trees that should predict well, at depths where the exact search is out of reach.

The kernel (native/grow) tries several splits at each node, scores trees by how briefly they
encode the labels, and puts each cut at the median of its posterior. Nothing here is proven:
a ceiling holds however its model was found. docs/ladder.md has the method.
"""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from certlearn import _grow
from certlearn.conditions.condition import Condition
from certlearn.families.family import Budget, Problem
from certlearn.families.forms import Branch, Form, Leaf, Node, merged
from certlearn.families.tree.lookahead_bins import BinnedText, binned
from certlearn.support.arrays import Codes, Ints

Step = tuple[int, int, float, float, bool, list[int]]

DEFAULT_WORK = 200_000_000
MOST_ROWS = 200_000
"""More rows would hardly change a tree this small, so an even sample of them is used."""
MOST_DEPTH, MOST_SPLITS = 64, 255
WEIGHT_UNIT = 16
"""Unequal weights are rounded to sixteenths of their mean."""


def propose_trees(problem: Problem, budget: Budget, *, rivals: int = 0) -> list[Form]:
    """The constant, then the best tree found of each larger size for as long as size helps.

    With `rivals`, trees that are nearly as good follow: that many more series of growing size,
    without repeats.
    """
    data, weights = problem.data, problem.row_weights
    if not (data.columns and weights.any()):
        return [problem.constant()]
    if data.count > MOST_ROWS:
        sample = np.sort(np.random.default_rng(0).choice(data.count, MOST_ROWS, replace=False))
        data, weights = data.take(sample), weights[sample]
    columns = [binned(column) for column in data.columns]
    rounded, unit = _rounded(weights)
    trees = _grow.grow(
        np.stack([column.cells for column in columns]),
        np.array([isinstance(column, BinnedText) for column in columns]),
        np.stack([column.places for column in columns]),
        np.ascontiguousarray(data.target.values, np.int32),
        rounded,
        label_count=len(data.schema.labels),
        unit=unit,
        max_depth=min(problem.max_depth, MOST_DEPTH),
        max_splits=min(problem.max_conditions, MOST_SPLITS),
        rivals=rivals,
        work=DEFAULT_WORK if budget.work is None else min(budget.work, 2**62),
        stopped=budget.stop.is_set,
    )

    @cache
    def condition(column: int, low: float, high: float, missing: bool, *named: int) -> Condition:
        return columns[column].condition(low, high, missing, named)

    def read(steps: Iterator[Step], labels: Sequence[str] = data.schema.labels) -> Node:
        column, label, low, high, missing, named = next(steps)
        if column < 0:
            return Leaf(labels[label])
        return Branch((condition(column, low, high, missing, *named),), read(steps), read(steps))

    return list(dict.fromkeys(merged(read(iter(steps))) for steps in trees))


def _rounded(weights: Ints) -> tuple[Codes, int]:
    """Small whole weights in nearly the same proportions, and the weight of an ordinary row."""
    counts = weights > 0
    if np.all(weights[counts] == weights.max()):
        return counts.astype(np.int32), 1
    scaled = np.rint(weights / weights[counts].mean() * WEIGHT_UNIT)
    return np.maximum(scaled, counts).astype(np.int32), WEIGHT_UNIT
