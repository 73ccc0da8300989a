"""A model as text. The text is the whole model: `parser` reads it back."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from rich.cells import cell_len

from certlearn.data.columns import Schema
from certlearn.models.card import card_of
from certlearn.models.condition import Condition
from certlearn.models.decimals import decimal_of
from certlearn.models.forms import BlackBox, Branch, Form, Leaf, Node, Score, Scored, Sum, Term
from certlearn.models.text.scored_printing import card_lines, reading_paragraphs, score_name
from certlearn.models.text.values import (
    answer_text,
    label_text,
    name_text,
    number_text,
    ranks_of,
    value_text,
)
from certlearn.support.errors import inert, quoted

INDENT = "    "


class _Printed(NamedTuple):
    text: str
    is_rule: bool = False


def model_text(
    form: Form | Scored,
    schema: Schema,
    notes: Sequence[str] = (),
    *,
    half_width: Decimal | None = None,
    beside_bands: Sequence[Sequence[str]] = (),
) -> str:
    """The model, with no final line break.

    `notes` has one comment a rule, in rule order. `beside_bands` has more cells for the heading
    and each row of a band table. Neither is part of the model, and the parser skips both.
    """
    if isinstance(form, Scored):
        card = card_of(form, schema)
        reading = reading_paragraphs(form, schema, card, beside_bands)
        return "\n\n".join(map("\n".join, (scorer_lines(form, schema), *reading)))
    lines = list(_sum_lines(form, schema) if isinstance(form, Sum) else _node_lines(form, schema))
    if half_width is not None:
        lines.append(_Printed(f"give or take {number_text(half_width)}"))
    rules = [place for place, line in enumerate(lines) if line.is_rule]
    noted = {place: note for place, note in zip(rules, notes, strict=False) if note}
    texts = [line.text for line in lines]
    width = max((cell_len(texts[place]) for place in noted), default=0)
    for place, note in noted.items():
        gap = " " * (width - cell_len(texts[place]))
        texts[place] += f"{gap}  # {inert(note)}"
    return "\n".join(texts)


def scorer_lines(form: Scored, schema: Schema) -> list[str]:
    """How a row gets its score."""
    scorer = form.scorer
    if card := card_of(form, schema):
        constant = [f"score = {number_text(card.start)}"]
        return list(card_lines(card, schema)) if card.columns else constant
    if isinstance(scorer, BlackBox):
        return [f"score = {name_text(str(scorer.column))}"]
    if isinstance(scorer, Branch):
        return ["score:", *(line.text for line in _node_lines(scorer, schema, INDENT))]
    score = scorer.scores[0] if isinstance(scorer, Sum) else Score(scorer.value or Decimal(0), ())
    terms = (INDENT + term_text(term, schema) for term in score.terms)
    return [f"score = {number_text(score.intercept)}", *terms]


def leaf_text(leaf: Leaf, schema: Schema) -> str:
    return answer_text(leaf.label, schema) if leaf.value is None else number_text(leaf.value)


def condition_text(condition: Condition, schema: Schema) -> str:
    """One condition, such as `months <= 22 (or missing)`."""
    name, negated = name_text(condition.column), condition.op == "not in"
    if condition.cut is not None:
        test = f"{condition.op} {_value_text(condition.cut, condition.column, schema)}"
    elif condition.asks_if_missing and condition.missing != negated:
        return f"{name} is not missing" if negated else f"{name} is missing"
    elif len(condition.categories) == 1:
        test = f"{'!=' if negated else '='} {quoted(condition.categories[0])}"
    elif top := _top_of_cut(condition, schema):
        test = f"{'>' if negated else '<='} {quoted(top)}"
    else:
        test = f"{condition.op} {{{', '.join(map(quoted, condition.categories))}}}"
    return f"{name} {test}{' (or missing)' if condition.missing else ''}"


def term_text(term: Term, schema: Schema) -> str:
    """One term of a sum, such as `+ 2 if age > 60` or `- 0.5 * area`."""
    weight = f"{'-' if term.weight < 0 else '+'} {number_text(term.weight.copy_abs())}"
    if term.when is not None:
        return f"{weight} if {condition_text(term.when, schema)}"
    column = str(term.column)
    fill = f" ({_value_text(term.fill, column, schema)} if missing)" if term.fill else ""
    return f"{weight} * {name_text(column)}{fill}"


def rule_texts(form: Form | Scored, schema: Schema) -> list[str]:
    """For each rule, the rows that it answers, in words that stand alone and without its label."""
    if isinstance(form, Scored):
        return _scored_regions(form, score_name(card_of(form, schema)))
    if not isinstance(form, Sum):
        return list(_regions(form, schema, ()))
    if schema.is_regression:
        return ["every row"]
    if len(form.scores) == 1:
        name, cutoff = _threshold(form.scores[0])
        return [f"{name} > {cutoff}", f"{name} <= {cutoff}"]
    wins = [f"score for {label_text(str(s.label))} is highest and > 0" for s in form.scores]
    return [*wins, "no score > 0"]


def adds_whole_points(score: Score) -> bool:
    """Whether a score is a points card: small whole numbers, which add exactly in any order."""
    numbers = [score.intercept, *(term.weight for term in score.terms)]
    whole = all(n.copy_abs() < 10**9 and n == n.to_integral_value() for n in numbers)
    return whole and bool(score.terms) and all(term.when for term in score.terms)


def _value_text(value: Decimal, column: str, schema: Schema) -> str:
    field = next((field for field in schema.columns if field.name == column), None)
    return number_text(value) if field is None else value_text(value, field)


def _top_of_cut(condition: Condition, schema: Schema) -> str | None:
    """The highest of its categories, if they are the lowest few of an ordered column."""
    for field in schema.columns:
        if field.order and field.name == condition.column:
            ranks = ranks_of(condition.categories, field)
            return field.order[ranks[-1]] if ranks and ranks[-1] == len(ranks) - 1 else None
    return None


def _all_text(when: Sequence[Condition], schema: Schema) -> str:
    return " and ".join(condition_text(condition, schema) for condition in when)


def _node_lines(node: Node, schema: Schema, indent: str = "") -> Iterator[_Printed]:
    if isinstance(node, Leaf):
        yield _Printed(leaf_text(node, schema), is_rule=True)
        return
    word = "if"
    while isinstance(node, Branch):
        head = f"{indent}{word} {_all_text(node.when, schema)}:"
        if isinstance(node.then, Leaf):
            yield _Printed(f"{head}  {leaf_text(node.then, schema)}", is_rule=True)
        else:
            yield _Printed(head)
            yield from _node_lines(node.then, schema, indent + INDENT)
        node, word = node.otherwise, "elif"
    yield _Printed(f"{indent}else:  {leaf_text(node, schema)}", is_rule=True)


def _threshold(score: Score) -> tuple[str, str]:
    """A lone score's name and cut-off. A card reads best with its intercept as the cut-off."""
    if adds_whole_points(score):
        return "points", number_text(score.intercept.copy_negate())
    return "score", "0"


def _sum_lines(form: Sum, schema: Schema) -> Iterator[_Printed]:
    def terms(score: Score) -> list[_Printed]:
        return [_Printed(INDENT + term_text(term, schema)) for term in score.terms]

    first = form.scores[0]
    if schema.is_regression:
        yield _Printed(f"{name_text(schema.target.name)} = {number_text(first.intercept)}")
        yield from terms(first)
        if schema.range is not None:
            low, high = (number_text(decimal_of(end)) for end in schema.range)
            yield _Printed(f"kept between {low} and {high}", is_rule=True)
        return
    if len(form.scores) == 1:
        name, cutoff = _threshold(first)
        yield _Printed("points:" if name == "points" else f"score = {number_text(first.intercept)}")
        yield from terms(first)
        yield _Printed(f"if {name} > {cutoff}:  {label_text(str(first.label))}", is_rule=True)
    else:
        for score in form.scores:
            head = f"score for {label_text(str(score.label))} = {number_text(score.intercept)}"
            yield _Printed(head, is_rule=True)
            yield from terms(score)
        yield _Printed("if highest score > 0:  its label")
    yield _Printed(f"else:  {label_text(str(form.otherwise))}", is_rule=True)


def _scored_regions(form: Scored, name: str) -> list[str]:
    if form.threshold is None:
        return ["risk > 50%", "risk <= 50%"]
    high = number_text(form.threshold)
    if form.refer_from is None:
        return [f"{name} >= {high}", f"{name} < {high}"]
    low = number_text(form.refer_from)
    return [f"{name} >= {high}", f"{name} < {low}", f"{low} <= {name} < {high}"]


def _regions(node: Node, schema: Schema, path: tuple[Condition | str, ...]) -> Iterator[str]:
    if isinstance(node, Leaf):
        steps = [s if isinstance(s, str) else condition_text(s, schema) for s in _needed(path)]
        yield " and ".join(steps) or "every row"
        return
    yield from _regions(node.then, schema, path + node.when)
    failed = node.when[0].negated() if len(node.when) == 1 else None
    step = failed or f"not ({_all_text(node.when, schema)})"
    yield from _regions(node.otherwise, schema, (*path, step))


def _needed(path: Sequence[Condition | str]) -> list[Condition | str]:
    """The steps of a path, less each cut that a later one implies."""
    needed: list[Condition | str] = []
    later: dict[tuple[str, str], list[Condition]] = {}
    for step in reversed(path):
        if isinstance(step, Condition) and step.cut is not None:
            alike = later.setdefault((step.column, step.op), [])
            if any(_implies(other, step) for other in reversed(alike)):
                continue
            alike.append(step)
        needed.append(step)
    return needed[::-1]


def _implies(strong: Condition, weak: Condition) -> bool:
    """For two cuts on one column, in one direction."""
    assert strong.cut is not None and weak.cut is not None
    tighter = strong.cut <= weak.cut if strong.op.startswith("<") else strong.cut >= weak.cut
    return tighter and strong.missing <= weak.missing
