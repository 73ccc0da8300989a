"""Operating points: the same model, made more or less ready to answer the positive label."""

from collections.abc import Iterator
from decimal import Decimal

import numpy as np
from msgspec.structs import replace

from certlearn.data.columns import Dataset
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

# Cut-offs are tried at these quantiles of the scores of each class.
_TAIL = (
    np.array([0, 0.5, 1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 18, 21, 25, 30, 35, 40, 50, 60, 75]) / 100
)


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

    def labelled(node: Node, answers: Iterator[int]) -> Node:
        if isinstance(node, Leaf):
            return Leaf(labels[next(answers)])
        return Branch(node.when, labelled(node.then, answers), labelled(node.otherwise, answers))

    for turned in range(1, count):
        yield merged(labelled(tree, iter(np.where(ranks < turned, positive, rows.argmax(1)))))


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
