"""The two forms in which every model is saved: a decision structure, or a sum of terms."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any, Literal, TypeVar

import msgspec
import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from certlearn.data.columns import Column, Dataset, Schema, text_key
from certlearn.models.condition import Condition
from certlearn.models.losses import loss_of
from certlearn.support.arrays import Codes, Floats, Mask

Columns = Mapping[str, Column]


class _TaggedForm(
    msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, tag_field="form"
):
    pass


class Leaf(_TaggedForm, frozen=True, tag="leaf"):
    """Answer `label`."""

    label: str


class Branch(_TaggedForm, frozen=True, tag="branch"):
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


class Sum(_TaggedForm, frozen=True, tag="sum"):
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
AnyForm = TypeVar("AnyForm", bound=Form)


def branches(form: Form) -> list[Branch]:
    """The branches in printed order. A sum has none."""
    found, stack = [], [form]
    while stack:
        if isinstance(node := stack.pop(), Branch):
            found.append(node)
            stack += node.otherwise, node.then
    return found


def terms(form: Form) -> list[Term]:
    """The terms in printed order. Only a sum has any."""
    return [term for score in form.scores for term in score.terms] if isinstance(form, Sum) else []


def leaves(node: Node) -> list[Leaf]:
    """The leaves in printed order. A leaf's place in it is its rule index."""
    return [node] if isinstance(node, Leaf) else leaves(node.then) + leaves(node.otherwise)


def depth(form: Form) -> int:
    return 1 + max(depth(form.then), depth(form.otherwise)) if isinstance(form, Branch) else 0


def conditions(form: Form) -> Iterator[Condition]:
    """Every condition, in printed order."""
    yield from (condition for branch in branches(form) for condition in branch.when)
    yield from (term.when for term in terms(form) if term.when)


def size(form: Form) -> int:
    """The number of conditions; a linear term counts as one."""
    return sum(len(branch.when) for branch in branches(form)) + len(terms(form))


def used_columns(form: Form) -> list[str]:
    names = [condition.column for condition in conditions(form)]
    return list(dict.fromkeys(names + [t.column for t in terms(form) if t.column is not None]))


def mapped(form: AnyForm, change: Callable[[Condition], Condition]) -> AnyForm:
    """The form with `change` applied to each condition, in printed order."""
    if isinstance(form, Branch):
        when = tuple(map(change, form.when))
        then, otherwise = mapped(form.then, change), mapped(form.otherwise, change)
        return replace(form, when=when, then=then, otherwise=otherwise)
    if isinstance(form, Sum):
        scores = (
            replace(s, terms=tuple(replace(t, when=t.when and change(t.when)) for t in s.terms))
            for s in form.scores
        )
        return replace(form, scores=tuple(scores))
    return form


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


def failures(when: Sequence[Condition], columns: Columns) -> Codes:
    """How many of the conditions fail on each row. From it, leaving one out costs one more pass."""
    count = np.zeros(len(columns[when[0].column].values), np.int32)
    for condition in when:
        count += ~condition.holds(columns)
    return count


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

    return mapped(form, spelled)
