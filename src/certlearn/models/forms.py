"""The forms in which models are saved: a decision structure, a sum, or a score of either."""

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
from certlearn.support.arrays import Codes, Floats, Ints, Mask

Columns = Mapping[str, Column]
Link = Literal["none", "identity", "logistic", "bands"]

REFER = ""
"""In place of a label: the model gives no answer. No label is empty."""


class _TaggedForm(
    msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, tag_field="form"
):
    pass


class Leaf(_TaggedForm, frozen=True, tag="leaf"):
    """Answer `label`, or with none refer the row to a person. In a scorer, give `value`."""

    label: str = REFER
    value: Decimal | None = None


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
    """A model known by a `column` of predictions or scores, by its losses, or by counts."""

    known_by: Literal["predictions", "scores", "losses", "counts"]
    column: str | None = None


class Scored(_TaggedForm, frozen=True, tag="scored"):
    """A score for two labels, higher for `positive`, and what is read off it.

    Attributes:
        scorer: A sum of one score, a tree whose leaves have values, or a column of scores.
        threshold: Answer `positive` at or above it. With none, answer the likelier label, if the
            model has risks.
        refer_from: Give no answer from here up to the threshold.
        link: How a score becomes a risk: not at all (`none`), as it is, kept within 0 to 1
            (`identity`), by 1/(1 + exp(−(`intercept` + `slope` × score))) (`logistic`), or by the
            entry of `risks` for its band (`bands`).
        edges: The lowest score of each band but the first, in increasing order.
        risks: The risk printed for each band. A mere ranking has none.
    """

    scorer: Leaf | Branch | Sum | BlackBox
    positive: str
    otherwise: str
    threshold: Decimal | None = None
    refer_from: Decimal | None = None
    link: Link = "none"
    intercept: Decimal = Decimal(0)
    slope: Decimal = Decimal(1)
    edges: tuple[Decimal, ...] = ()
    risks: tuple[Decimal, ...] = ()

    @property
    def has_answers(self) -> bool:
        return self.threshold is not None or self.link != "none"

    def bands_at(self, scores: Floats) -> Ints:
        return np.searchsorted([float(edge) for edge in self.edges], scores, "right")

    def risks_at(self, scores: Floats) -> Floats:
        if self.link == "bands":
            return np.array([float(risk) for risk in self.risks])[self.bands_at(scores)]
        if self.link == "identity":
            return np.clip(scores, 0.0, 1.0)
        with np.errstate(over="ignore"):
            log_odds = float(self.intercept) + float(self.slope) * scores
        return 1 / (1 + np.exp(-np.clip(log_odds, -700, 700)))

    def rules_at(self, scores: Floats) -> Codes:
        """Rule 0 answers `positive`, rule 1 `otherwise`, and rule 2 refers."""
        if self.threshold is None:
            return (~(self.risks_at(scores) > 0.5)).astype(np.int32)
        rules = (scores < float(self.threshold)).astype(np.int32)
        if self.refer_from is not None:
            rules[(rules == 1) & (scores >= float(self.refer_from))] = 2
        return rules


Node = Leaf | Branch
Form = Leaf | Branch | Sum
"""What a family's search gives."""
AnyForm = Leaf | Branch | Sum | Scored | BlackBox
SameForm = TypeVar("SameForm", bound=AnyForm)


def core_of(form: AnyForm) -> Form | BlackBox:
    """The part of a model that reads the columns."""
    return form.scorer if isinstance(form, Scored) else form


def branches(form: AnyForm) -> list[Branch]:
    """The branches in printed order. A sum has none."""
    found, stack = [], [core_of(form)]
    while stack:
        if isinstance(node := stack.pop(), Branch):
            found.append(node)
            stack += node.otherwise, node.then
    return found


def terms(form: AnyForm) -> list[Term]:
    """The terms in printed order. Only a sum has any."""
    form = core_of(form)
    return [term for score in form.scores for term in score.terms] if isinstance(form, Sum) else []


def leaves(node: Node) -> list[Leaf]:
    """The leaves in printed order. A leaf's place in it is its rule index."""
    return [node] if isinstance(node, Leaf) else leaves(node.then) + leaves(node.otherwise)


def depth(form: AnyForm) -> int:
    form = core_of(form)
    return 1 + max(depth(form.then), depth(form.otherwise)) if isinstance(form, Branch) else 0


def conditions(form: AnyForm) -> Iterator[Condition]:
    """Every condition, in printed order."""
    yield from (condition for branch in branches(form) for condition in branch.when)
    yield from (term.when for term in terms(form) if term.when)


def size(form: AnyForm) -> int:
    """The number of conditions; a linear term counts as one."""
    return sum(len(branch.when) for branch in branches(form)) + len(terms(form))


def used_columns(form: AnyForm) -> list[str]:
    if isinstance(core := core_of(form), BlackBox):
        return [] if core.column is None else [core.column]
    names = [condition.column for condition in conditions(form)]
    return list(dict.fromkeys(names + [t.column for t in terms(form) if t.column is not None]))


def mapped(form: SameForm, change: Callable[[Condition], Condition]) -> SameForm:
    """The form with `change` applied to each condition, in printed order."""
    if isinstance(form, Scored):
        return replace(form, scorer=mapped(form.scorer, change))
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


def rule_labels(form: Form | Scored) -> list[str]:
    """The label of each rule. A sum has one rule a label: its scores, then `otherwise`."""
    if isinstance(form, Scored):
        return [form.positive, form.otherwise, *[REFER] * (form.refer_from is not None)]
    if isinstance(form, Sum):
        labels = [*(score.label for score in form.scores), form.otherwise]
        return [label for label in labels if label is not None]
    return [leaf.label for leaf in leaves(form)]


def label_codes(form: AnyForm, labels: Sequence[str]) -> Codes:
    """Each rule's answer as an index into the labels, or -1 if it gives none.

    A column of predictions has one rule a label, and one more for any other value.
    """
    given = [*labels, REFER] if isinstance(form, BlackBox) else rule_labels(form)
    return np.array([-1 if label == REFER else labels.index(label) for label in given], np.int32)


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


def scores_of(scorer: Form | BlackBox, columns: Columns, count: int) -> Floats:
    """Each row's score. One that is not a number, being missing or an overflow, is -∞."""
    if isinstance(scorer, BlackBox):
        return np.fmax(columns[str(scorer.column)].values, -np.inf)
    if isinstance(scorer, Sum):
        return np.fmax(score_values(scorer.scores[0], columns, count), -np.inf)
    values = np.array([float(leaf.value or 0) for leaf in leaves(scorer)])
    return values[route(scorer, columns, count)]


def route(form: Form | Scored, columns: Columns, count: int) -> Codes:
    """The index of the rule that answers each row."""
    if isinstance(form, Scored):
        return form.rules_at(scores_of(form.scorer, columns, count))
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


def answers(form: Form | Scored, schema: Schema, columns: Columns, count: int) -> NDArray[Any]:
    """Each row's answer: an index into the labels (-1 to refer), or a number inside the range."""
    if isinstance(form, Sum) and schema.is_regression:
        numbers = scores_of(form, columns, count)
        return numbers if schema.range is None else np.clip(numbers, *schema.range)
    return label_codes(form, schema.labels)[route(form, columns, count)]


def losses(form: Form | Scored, data: Dataset) -> NDArray[Any]:
    """Each row's loss in [0, 1]: whether it is wrong, or its absolute error over the range."""
    found = answers(form, data.schema, data.by_name, data.count)
    return loss_of(data.schema).of(found, data.target.values)


def respelled(form: SameForm, columns: Columns) -> SameForm:
    """The same model, with each category in the letter case that these columns give it."""

    def spelled(condition: Condition) -> Condition:
        if not condition.categories:
            return condition
        column = columns[condition.column]
        by_key = {text_key(text, column.exact_case): text for text in column.categories}
        texts = (by_key.get(text_key(t, column.exact_case), t) for t in condition.categories)
        return replace(condition, categories=tuple(texts))

    return mapped(form, spelled)
