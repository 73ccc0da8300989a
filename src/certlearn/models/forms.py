"""The two forms in which every model is saved: a decision structure, or a sum of terms."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any, Literal

import msgspec
import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from certlearn.data.columns import Column, Dataset, Schema, text_key
from certlearn.models.condition import Condition
from certlearn.models.losses import loss_of
from certlearn.support.arrays import Codes, Floats, Mask

Columns = Mapping[str, Column]


class _Part(
    msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, tag_field="form"
):
    pass


class Leaf(_Part, frozen=True, tag="leaf"):
    """Answer `label`."""

    label: str


class Branch(_Part, frozen=True, tag="branch"):
    """Go to `then` if every condition of `when` holds, else to `otherwise`.

    A tree has one condition a branch; a rule list has a leaf at every `then`; a box is one rule.
    """

    when: tuple[Condition, ...]
    then: "Leaf | Branch"
    otherwise: "Leaf | Branch"


class Term(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """`weight` times a column (`fill` when missing), or `weight` if the condition `when` holds."""

    weight: Decimal
    column: str | None = None
    fill: Decimal = Decimal(0)
    when: Condition | None = None


class Score(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The intercept plus each term, added from left to right in float64."""

    intercept: Decimal
    terms: tuple[Term, ...]
    label: str | None = None


class Sum(_Part, frozen=True, tag="sum"):
    """The label of the first highest score, or `otherwise` if none is above 0.

    For regression there is one score and no label, and the answer is clipped to the range.
    """

    scores: tuple[Score, ...]
    otherwise: str | None = None


class BlackBox(
    msgspec.Struct, frozen=True, forbid_unknown_fields=True, tag_field="form", tag="black box"
):
    """A model known only by a `column` of predictions, by its losses (the target), or by counts."""

    known_by: Literal["predictions", "losses", "counts"]
    column: str | None = None


Node = Leaf | Branch
Form = Leaf | Branch | Sum


def leaves(node: Node) -> list[Leaf]:
    """The leaves in printed order. A leaf's place in it is its rule index."""
    return [node] if isinstance(node, Leaf) else leaves(node.then) + leaves(node.otherwise)


def depth(node: Node) -> int:
    return 0 if isinstance(node, Leaf) else 1 + max(depth(node.then), depth(node.otherwise))


def conditions(form: Form) -> Iterator[Condition]:
    """Every condition, in printed order."""
    if isinstance(form, Branch):
        yield from form.when
        yield from conditions(form.then)
        yield from conditions(form.otherwise)
    elif isinstance(form, Sum):
        yield from (term.when for score in form.scores for term in score.terms if term.when)


def size(form: Form) -> int:
    """The number of conditions; a linear term counts as one."""
    if isinstance(form, Sum):
        return sum(len(score.terms) for score in form.scores)
    return sum(1 for _ in conditions(form))


def used_columns(form: Form) -> list[str]:
    names = [condition.column for condition in conditions(form)]
    if isinstance(form, Sum):
        names += [t.column for score in form.scores for t in score.terms if t.column is not None]
    return list(dict.fromkeys(names))


def rule_labels(form: Form) -> list[str]:
    """The label of each rule. A sum has one rule a label: its scores, then `otherwise`."""
    if isinstance(form, Sum):
        labels = [*(score.label for score in form.scores), form.otherwise]
        return [label for label in labels if label is not None]
    return [leaf.label for leaf in leaves(form)]


def merged(node: Node) -> Node:
    """The same function, without any branch whose two sides are alike."""
    if isinstance(node, Leaf):
        return node
    then, otherwise = merged(node.then), merged(node.otherwise)
    return then if then == otherwise else Branch(node.when, then, otherwise)


def all_hold(when: Sequence[Condition], columns: Columns) -> Mask:
    holds = when[0].holds(columns)
    for condition in when[1:]:
        holds &= condition.holds(columns)
    return holds


def score_values(score: Score, columns: Columns, count: int) -> Floats:
    total = np.full(count, float(score.intercept))
    with np.errstate(over="ignore", invalid="ignore"):
        for term in score.terms:
            if term.when is not None:
                values = term.when.holds(columns)
            else:
                values = columns[str(term.column)].values
                values = np.where(np.isnan(values), float(term.fill), values)
            total += float(term.weight) * values
    return total


def route(form: Form, columns: Columns, count: int) -> Codes:
    """The index of the rule that answers each row."""
    if isinstance(form, Sum):
        rule, best = np.full(count, len(form.scores), np.int32), np.zeros(count)
        for index, score in enumerate(form.scores):
            values = score_values(score, columns, count)
            wins = values > best
            rule, best = np.where(wins, np.int32(index), rule), np.where(wins, values, best)
        return rule
    rule = np.zeros(count, np.int32)

    def descend(node: Node, reached: Mask) -> int:
        """Rows that take `otherwise` skip the leaves of `then`. Returns the leaves below."""
        if isinstance(node, Leaf):
            return 1
        taken = reached & all_hold(node.when, columns)
        rest = reached ^ taken
        skipped = descend(node.then, taken)
        np.add(rule, rest * np.int32(skipped), out=rule)
        return skipped + descend(node.otherwise, rest)

    descend(form, np.ones(count, bool))
    return rule


def answers(form: Form, schema: Schema, columns: Columns, count: int) -> NDArray[Any]:
    """Each row's answer: an index into the schema's labels, or a number inside its range."""
    if schema.range is not None:
        assert isinstance(form, Sum)
        low, high = schema.range  # fmax turns an overflow's NaN into the low end.
        return np.minimum(np.fmax(score_values(form.scores[0], columns, count), low), high)
    codes = np.array([schema.labels.index(label) for label in rule_labels(form)], np.int32)
    return codes[route(form, columns, count)]


def losses(form: Form, data: Dataset) -> NDArray[Any]:
    """Each row's loss in [0, 1]: whether it is wrong, or its absolute error over the range."""
    found = answers(form, data.schema, data.by_name, data.count)
    return loss_of(data.schema).of(found, data.target.values)


def respelled(form: Form, columns: Columns) -> Form:
    """The same model, with each category in the letter case that these columns give it."""

    def spelled(condition: Condition) -> Condition:
        if not condition.categories:
            return condition
        column = columns[condition.column]
        by_key = {text_key(text, column.exact_case): text for text in column.categories}
        texts = (by_key.get(text_key(t, column.exact_case), t) for t in condition.categories)
        return replace(condition, categories=tuple(texts))

    def term(old: Term) -> Term:
        return old if old.when is None else replace(old, when=spelled(old.when))

    def node(old: Node) -> Node:
        if isinstance(old, Leaf):
            return old
        return Branch(tuple(map(spelled, old.when)), node(old.then), node(old.otherwise))

    if not isinstance(form, Sum):
        return node(form)
    scores = (replace(score, terms=tuple(map(term, score.terms))) for score in form.scores)
    return replace(form, scores=tuple(scores))
