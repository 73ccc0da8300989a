"""Operating points: the same model, made readier to answer the positive label, or to refer."""

from collections.abc import Iterator
from decimal import Decimal

import numpy as np
from msgspec.structs import replace

from certlearn.certificate.spec import ClaimSpec
from certlearn.data.columns import Dataset
from certlearn.models.decimals import plain, shortest_cut
from certlearn.models.forms import (
    REFER,
    Branch,
    Form,
    Leaf,
    Node,
    Sum,
    label_codes,
    leaves,
    merged,
    route,
    score_values,
)
from certlearn.models.validity import belongs
from certlearn.support.arrays import Floats, Ints, Mask

# Cut-offs are tried at these quantiles of the scores of each class.
_TAIL = (
    np.array([0, 0.5, 1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 18, 21, 25, 30, 35, 40, 50, 60, 75]) / 100
)


def operating_points(family: str, form: Form, data: Dataset, spec: ClaimSpec) -> list[Form]:
    """The model itself, then its variants in the same family. None of those is a constant."""
    if "answered error" in spec.goals:
        variants = iter(()) if isinstance(form, Sum) else _referring(form, data)
    else:
        positive = data.schema.labels.index(str(spec.positive))
        is_sum = isinstance(form, Sum)
        variants = (_shifted if is_sum else _relabelled)(form, data, positive)  # type: ignore[arg-type]
    points = (point for point in variants if belongs(family, point) and not isinstance(point, Leaf))
    return list(dict.fromkeys([form, *points]))


def _relabelled(tree: Node, data: Dataset, positive: int) -> Iterator[Form]:
    """Leaves turn positive one by one, in order of their share of positive rows."""
    rows = _rows_by_leaf(tree, data)
    shares = (rows[:, positive] + 0.5) / (rows.sum(1) + 1)
    rows[:, positive] = -1
    others = [data.schema.labels[label] for label in rows.argmax(1)]
    return _turned(tree, others, -shares, data.schema.labels[positive])


def _referring(tree: Node, data: Dataset) -> Iterator[Form]:
    """Leaves refer one by one, the least often right first."""
    rows, answers = _rows_by_leaf(tree, data), [leaf.label for leaf in leaves(tree)]
    right = rows[np.arange(len(rows)), label_codes(tree, data.schema.labels)]
    return _turned(tree, answers, (right + 0.5) / (rows.sum(1) + 1), REFER)


def _rows_by_leaf(tree: Node, data: Dataset) -> Ints:
    """For each leaf, its rows of each label."""
    labels, count = len(data.schema.labels), len(leaves(tree))
    cells = route(tree, data.by_name, data.count) * labels + data.target.values
    return np.bincount(cells, minlength=count * labels).reshape(count, -1)


def _turned(tree: Node, answers: list[str], keys: Floats, to: str) -> Iterator[Form]:
    """The tree with these answers, as one more leaf at a time, lowest key first, answers `to`."""

    def labelled(node: Node, labels: Iterator[str]) -> Node:
        if isinstance(node, Leaf):
            return Leaf(next(labels))
        return Branch(node.when, labelled(node.then, labels), labelled(node.otherwise, labels))

    for leaf in np.argsort(keys, kind="stable")[:-1]:
        answers[leaf] = to
        yield merged(labelled(tree, iter(answers)))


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
