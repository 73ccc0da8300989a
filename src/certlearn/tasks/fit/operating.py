"""Menus for class targets and costs: each model at several operating points."""

from collections.abc import Iterator
from dataclasses import replace as with_fields
from decimal import Decimal

import numpy as np
from msgspec.structs import replace

from certlearn.certificate.menu import MENU_TOTAL, MenuEntry
from certlearn.certificate.tally import Tally, tally_of
from certlearn.data.columns import Dataset
from certlearn.families.family import Budget
from certlearn.models.decimals import plain, shortest_cut
from certlearn.models.forms import (
    Branch,
    Form,
    Leaf,
    Node,
    Sum,
    leaves,
    merged,
    route,
    score_values,
)
from certlearn.models.validity import belongs
from certlearn.support.arrays import Floats, Mask
from certlearn.tasks.fit.menus.build import build_menu
from certlearn.tasks.fit.objective import FitObjective
from certlearn.tasks.fit.options import FitOptions
from certlearn.tasks.fit.weights import ClassWeights, problem_of

_MODELS_PER_WEIGHTING = 8
_USUAL_BITS = 7.0
# A model does better on its design rows than on new ones, so the menu holds the best point for
# each of several slacks (see `FitObjective.class_orders`). The values are shares of its weight.
_SLACKS = {0.7: 3, 1.0: 3, 0.4: 2, 1.4: 1, 0.15: 1}
# For `_safer_points`: the part of the other class's right answers to keep, and a share of weight.
_KEPT = {0.95: 3, 0.8: 3, 0.6: 2, 0.3: 2}
# Cut-offs are tried at these quantiles of the scores of each class.
_TAIL = (
    np.array([0, 0.5, 1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 18, 21, 25, 30, 35, 40, 50, 60, 75]) / 100
)


def class_weightings(data: Dataset, objective: FitObjective) -> list[ClassWeights]:
    """The class weights worth searching under."""
    label, goals = data.schema.labels.index(str(objective.spec.positive)), objective.spec.goals
    positives = int((data.target.values == label).sum())
    balanced = (data.count - positives + 1) / (positives + 1)
    ratios = [] if objective.cost is None else [objective.cost]
    if "precision" in goals:
        ratios.append(min(float((1 - goals["precision"]) / goals["precision"]) * 2, balanced))
    elif goals.keys() == {"sensitivity"}:
        ratios.append(balanced * 4)
    elif goals.keys() == {"specificity"}:
        ratios.append(balanced / 4)
    return [ClassWeights(label, ratio) for ratio in ([balanced, *ratios] if goals else ratios)]


def target_menu(
    design: Dataset, objective: FitObjective, options: FitOptions, counted: int, budget: Budget
) -> list[MenuEntry]:
    """A menu of the operating points that the design rows expect to meet the targets."""
    families = options.families(design.schema)
    objective = with_fields(objective, scale=counted / max(design.group_count or design.count, 1))
    everyone = np.ones(design.count, bool)
    shares: dict[tuple[str, Form], float] = {}
    for class_weights in class_weightings(design, objective):
        menu = build_menu(problem_of(design, options, class_weights), families, counted, budget)
        for entry in menu[:_MODELS_PER_WEIGHTING]:
            points = operating_points(entry.family, entry.form, design, class_weights.label)
            tallies = [tally_of(point, design, everyone) for point in points]
            bits = np.full(len(points), _USUAL_BITS)
            orders = objective.class_orders(tallies, bits, list(_SLACKS))
            picks = [*zip((order[0] for order in orders), _SLACKS.values(), strict=True)]
            for place, share in picks + _safer_points(
                orders[-1][0], tallies, objective, class_weights.label
            ):
                key = (entry.family, points[place])
                shares[key] = shares.get(key, 0) + entry.weight * share
    ranked = sorted(shares, key=lambda key: -shares[key])
    spare = (MENU_TOTAL - len(ranked)) / sum(shares.values())
    weights = [1 + int(shares[key] * spare) for key in ranked]
    weights[0] += MENU_TOTAL - sum(weights)
    return [MenuEntry(*key, weight) for key, weight in zip(ranked, weights, strict=True)]


def _safer_points(
    start: int, tallies: list[Tally], objective: FitObjective, positive: int
) -> list[tuple[int, int]]:
    """Still safer points, and their shares, if `start` makes no mistake on the target's class.

    A target may be finer than the design rows can resolve. All that they can then show is how
    much of the other class a point gives up.
    """
    held, other = Tally.of_class, Tally.of_rest
    if "sensitivity" not in objective.spec.goals:
        held, other = other, held
    if not objective.spec.goals or held(tallies[start], positive).errors:
        return []
    right = np.array([c.rows - c.errors for c in (other(tally, positive) for tally in tallies)])
    return [
        (int(np.abs(right - kept * right[start]).argmin()), share) for kept, share in _KEPT.items()
    ]


def operating_points(family: str, form: Form, data: Dataset, positive: int) -> list[Form]:
    """The model itself, then its variants in the same family. None of those is a constant."""
    variants = _shifted if isinstance(form, Sum) else _relabelled
    points = [point for point in variants(form, data, positive) if belongs(family, point)]  # type: ignore[arg-type]
    return list(dict.fromkeys([form, *(point for point in points if not isinstance(point, Leaf))]))


def _relabelled(tree: Node, data: Dataset, positive: int) -> Iterator[Form]:
    """Leaves turn positive one by one, in order of their share of positive rows."""
    labels, count = data.schema.labels, len(leaves(tree))
    cells = route(tree, data.by_name, data.count) * len(labels) + data.target.values
    rows = np.bincount(cells, minlength=count * len(labels)).reshape(count, -1)
    ranks = np.argsort(np.argsort(-(rows[:, positive] + 0.5) / (rows.sum(1) + 1), kind="stable"))
    rows[:, positive] = -1

    def with_labels(node: Node, answers: Iterator[int]) -> Node:
        if isinstance(node, Leaf):
            return Leaf(labels[next(answers)])
        return Branch(
            node.when, with_labels(node.then, answers), with_labels(node.otherwise, answers)
        )

    for turned in range(1, count):
        yield merged(with_labels(tree, iter(np.where(ranks < turned, positive, rows.argmax(1)))))


def _shifted(form: Sum, data: Dataset, positive: int) -> Iterator[Form]:
    """The positive label's cut-off moves through the tails of both classes."""
    label = data.schema.labels[positive]
    own = [score for score in form.scores if score.label == label]
    if not own and form.otherwise != label:
        return
    totals = {s.label: score_values(s, data.by_name, data.count) for s in form.scores}
    totals[form.otherwise] = np.zeros(data.count)
    lead = totals.pop(label) - np.max(list(totals.values()), axis=0)
    for cut in _cut_offs(lead, data.target.values == positive):
        moved = own or form.scores  # Its own score falls, or all the others rise.
        step = -cut if own else cut
        scores = [
            replace(score, intercept=plain(score.intercept + step)) if score in moved else score
            for score in form.scores
        ]
        yield replace(form, scores=tuple(scores))


def _cut_offs(lead: Floats, is_positive: Mask) -> Iterator[Decimal]:
    usable = np.isfinite(lead)
    values = np.unique(lead[usable])
    for inside, shares, side in ((is_positive, _TAIL, 0), (~is_positive, 1 - _TAIL, 1)):
        if (inside & usable).any():
            marks = np.quantile(lead[inside & usable], shares, method="nearest")
            for place in np.unique(np.searchsorted(values, marks) + side):
                if 0 < place < len(values):
                    low, high = float(values[place - 1]), float(values[place])
                    yield shortest_cut(low, high)
                    yield -shortest_cut(-high, -low)  # A tie goes to `otherwise`, whichever it is.
