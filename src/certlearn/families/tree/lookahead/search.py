"""Trees that should predict well, at depths where the exact search is out of reach.

The kernel (native/grow) tries several splits at each node, scores trees by how briefly they
encode the labels, and puts each cut at the median of its posterior. Nothing here is proven:
a ceiling holds however its model was found. docs/ladder.md has the method.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np

from certlearn import _grow
from certlearn.data.columns import Dataset
from certlearn.families.problem import Budget, Problem
from certlearn.families.tree.lookahead.bins import BinnedTable, small_weights
from certlearn.families.tree.lookahead.synthetic import DISTILLED_ROWS, joined
from certlearn.models.condition import Condition
from certlearn.models.forms import Branch, Form, Leaf, Node, merged, size

NativeNode = tuple[int, int, float, float, bool, list[int]]

DEFAULT_WORK = 200_000_000
MOST_ROWS = 200_000
"""More rows would hardly change a tree this small, so a random sample of them is used."""
MOST_DEPTH, MOST_SPLITS = 64, 255
SYNTHETIC_WEIGHT = 4
REAL_SHARE = 0.5
"""The weight of the real rows together, over that of the synthetic rows."""
DISTILLED_WORTH = 6
"""Real and synthetic rows together count as so many times the real rows' evidence."""
SET_CHARGE = 3
"""Synthetic rows repeat the noise in each category, so a set of them is charged more."""
WORK_A_SYNTHETIC_CELL = 60
RIVALS = 3
RIVAL_PENALTY, UNDISTILLED_PENALTY = 0.28, 0.1
"""In the units of `Family.optimism`."""


def menu_trees(
    problem: Problem, budget: Budget, synthetic: Dataset | None
) -> Iterator[tuple[Form, float]]:
    """Trees for a menu, each with its `Proposal.penalty`. Those distilled come first."""

    def series(forms: list[Form], penalty: float) -> Iterator[tuple[Form, float]]:
        is_rival, last = False, -1
        for form in forms:
            is_rival, last = is_rival or size(form) <= last, size(form)
            yield form, RIVAL_PENALTY * is_rival + penalty

    if problem.data.count < DISTILLED_ROWS.stop:  # On few rows, a long look-ahead finds only noise.
        budget = replace(budget, work=(budget.work or DEFAULT_WORK) // 4)
    if synthetic is not None:
        cells = synthetic.count * len(synthetic.columns)
        longer = replace(budget, work=(budget.work or 0) + WORK_A_SYNTHETIC_CELL * cells)
        yield from series(distilled_trees(problem, synthetic, longer, rivals=RIVALS), 0.0)
    rivals = RIVALS if problem.data.count >= DISTILLED_ROWS.stop else 0
    penalty = 0.0 if synthetic is None else UNDISTILLED_PENALTY
    yield from series(propose_trees(problem, budget, rivals=rivals), penalty)


def propose_trees(problem: Problem, budget: Budget, *, rivals: int = 0) -> list[Form]:
    """The constant, then the best tree found of each larger size for as long as size helps.

    With `rivals`, trees that are nearly as good follow: that many more series of growing size,
    without repeats.
    """
    data = problem.data
    if not (data.columns and problem.row_weights.any()):
        return [problem.constant()]
    if data.count > MOST_ROWS:
        sample = np.sort(np.random.default_rng(0).choice(data.count, MOST_ROWS, replace=False))
        sampled = replace(problem, data=data.take(sample), weights=problem.row_weights[sample])
        return propose_trees(sampled, budget, rivals=rivals)
    weights, unit = small_weights(problem.row_weights)
    small = replace(problem, weights=weights.astype(np.int64))
    return _grown(small, unit, budget, rivals, _inflation(problem))


def distilled_trees(
    problem: Problem, synthetic: Dataset, budget: Budget, *, rivals: int = 0
) -> list[Form]:
    """As `propose_trees`, but grown on the real rows together with `synthetic_rows` of them."""
    data, weights = problem.data, problem.row_weights
    real = np.rint(weights * (REAL_SHARE * SYNTHETIC_WEIGHT * synthetic.count / weights.sum()))
    both = np.concatenate([real, np.full(synthetic.count, SYNTHETIC_WEIGHT)]).astype(np.int64)
    unit = max(1, round(both.sum() / (DISTILLED_WORTH * data.count)))
    columns = tuple(map(joined, data.columns, synthetic.columns))
    rows = Dataset(data.schema, columns, joined(data.target, synthetic.target))
    set_charge = SET_CHARGE * _inflation(problem)
    return _grown(replace(problem, data=rows, weights=both), unit, budget, rivals, set_charge)


def _inflation(problem: Problem) -> float:
    """How much unequal weights swell a lucky gain."""
    weights = problem.row_weights[problem.row_weights > 0].astype(float)
    return float(np.mean(weights**2) / weights.mean() ** 2)


def _grown(
    problem: Problem, unit: int, budget: Budget, rivals: int, set_charge: float
) -> list[Form]:
    """If columns are required, trees that start with them follow those that were free to."""
    grown = partial(grown_trees, problem, unit, budget, set_charge=set_charge)
    trees = grown(rivals)
    if required := problem.constraints.required:
        trees += grown(0, first_columns=required)
    return list(dict.fromkeys(map(merged, trees)))


def grown_trees(
    problem: Problem,
    unit: int,
    budget: Budget,
    rivals: int,
    *,
    for_risk: bool = False,
    first_columns: Sequence[str] = (),
    set_charge: float = 1,
) -> list[Node]:
    """Run the kernel. The weights are small, and `unit` of them is one row's worth of evidence.

    `for_risk` charges nothing for errors, and so keeps splits that change no answer.
    """
    table = BinnedTable(problem.data.columns, problem.data.target.values.astype(np.int32))
    labels = problem.data.schema.labels
    names, constraints = list(problem.data.by_name), problem.constraints
    trees = _grow.grow(
        *table.arrays,
        problem.row_weights.astype(np.int32),
        label_count=len(labels),
        unit=unit,
        for_risk=for_risk,
        directions=[constraints.direction(name) for name in names],
        positive=labels.index(constraints.positive or labels[0]),
        first_columns=[names.index(name) for name in first_columns if name in names],
        set_charge=set_charge,
        max_depth=min(problem.max_depth, MOST_DEPTH),
        max_splits=min(problem.max_conditions, MOST_SPLITS),
        rivals=rivals,
        work=DEFAULT_WORK if budget.work is None else min(budget.work, 2**62),
        stopped=budget.stop.is_set,
    )

    @cache
    def condition(column: int, low: float, high: float, missing: bool, *named: int) -> Condition:
        return table.columns[column].condition(low, high, missing, named)

    def read(steps: Iterator[NativeNode]) -> Node:
        column, label, low, high, missing, named = next(steps)
        if column < 0:
            return Leaf(labels[label])
        return Branch((condition(column, low, high, missing, *named),), read(steps), read(steps))

    return [read(iter(steps)) for steps in trees]
