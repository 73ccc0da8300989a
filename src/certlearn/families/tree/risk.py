"""Trees whose leaves hold risks."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

import numpy as np

from certlearn.families.ordered import as_categories, with_ranks
from certlearn.families.problem import Budget
from certlearn.families.risk.problem import RiskProblem
from certlearn.families.tree.lookahead.search import grown_trees
from certlearn.models.decimals import short_risk
from certlearn.models.forms import Branch, Leaf, Node, Scored, leaves, mapped, merged, route, size
from certlearn.support.arrays import Floats

LEAST_STEP = 32
"""A row's weight is divided between the two labels in so many parts."""
MOST_ROWS = 50_000
SERIES = ((True, 4, 0.3), (False, 1, 5.0))
"""Whether the outcomes are smoothed; a row's evidence, in rows; the nats that a split must save."""
PER_SPLIT = 0.008
"""Besides its nats, a split must add this share to what the largest tree explains."""


def scores(problem: RiskProblem, budget: Budget) -> Iterator[list[Scored]]:
    budget = replace(budget, work=budget.work and budget.work // 3)  # More hardly helps a tree.
    for is_smoothed, evidence, nats in SERIES:
        targets = problem.smoothed if is_smoothed else problem.outcomes
        fits = dict(
            _valued(tree, problem, targets) for tree in _trees(problem, targets, evidence, budget)
        )
        each = (
            nats
            + problem.width_nats * (not is_smoothed)
            + PER_SPLIT * (max(fits.values()) - min(fits.values()))
        )
        fits = {t: x for t, x in fits.items() if problem.constraints.allows(t, problem.data.schema)}
        if fits:
            best = min(fits, key=lambda tree: fits[tree] + each * size(tree))
            smaller = sorted((tree for tree in fits if size(tree) < size(best)), key=size)
            yield [Scored(t, *problem.labels, link="identity") for t in (best, *smaller[::-1])]


def _trees(problem: RiskProblem, targets: Floats, evidence: int, budget: Budget) -> Iterator[Node]:
    """Each row goes to the kernel twice, with each label's part of its weight."""
    data = with_ranks(problem.data)
    rows = np.unique(np.linspace(0, data.count - 1, min(data.count, MOST_ROWS)).astype(np.int64))
    weights = problem.weights[rows] * LEAST_STEP
    # Rounding the running sum keeps the total of risks that are too small to round one by one.
    parts = [np.cumsum(weights * shares[rows]) for shares in (1 - targets, targets)]
    whole = np.diff(np.rint(parts), prepend=0).astype(np.int64).ravel()
    twice = data.take(np.tile(rows, 2))
    target = replace(twice.target, values=np.repeat(np.arange(2, dtype=np.int32), len(rows)))
    doubled = replace(problem.for_labels(), data=replace(twice, target=target), weights=whole)
    columns = problem.data.by_name
    for tree in grown_trees(doubled, LEAST_STEP // evidence, budget, 0, for_risk=True):
        yield mapped(tree, lambda when: as_categories(when, columns[when.column]))


def _valued(tree: Node, problem: RiskProblem, targets: Floats) -> tuple[Node, float]:
    """The tree with risks, and its log loss. Leaves that break a direction are pooled."""
    data, count = problem.data, len(leaves(tree))
    reached = route(tree, data.by_name, data.count)
    totals = np.bincount(reached, problem.weights, count)
    positives = np.bincount(reached, problem.weights * targets, count)
    pools = np.arange(count)
    while True:
        risks = (np.bincount(pools, positives) + 2 * problem.share) / (
            np.bincount(pools, totals) + 2
        )
        risks = risks[pools]
        odds = risks / (1 - risks) * np.exp(problem.to_population)
        values = [short_risk(risk) for risk in (odds / (1 + odds)).tolist()]
        valued = merged(_with_values(tree, iter(values)))
        if not (pair := problem.constraints.falling_leaves(valued, data.schema)):
            loss = -np.sum(positives * np.log(risks) + (totals - positives) * np.log1p(-risks))
            return valued, float(loss)
        pooled = np.array([value in (pair[0].value, pair[1].value) for value in values])
        pools[pooled] = pools[pooled].min()


def _with_values(node: Node, values: Iterator[Decimal]) -> Node:
    if isinstance(node, Leaf):
        return Leaf(value=next(values))
    return Branch(node.when, _with_values(node.then, values), _with_values(node.otherwise, values))
