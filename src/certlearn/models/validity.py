"""Which forms make sense for a table, and which of them a code can spell."""

import math
from decimal import Decimal

from certlearn.data.columns import Field, Schema, text_key
from certlearn.models.condition import Condition
from certlearn.models.forms import (
    Form,
    Sum,
    branches,
    conditions,
    depth,
    rule_labels,
    size,
    terms,
)
from certlearn.support.errors import quoted

MAX_DEPTH = 200
MAX_SIZE = 5_000
MAX_DIGITS = 800
MAX_POINTS = 1_000_000


def fault(form: Form, schema: Schema) -> str | None:
    """Why a form cannot be run on tables of this schema, or None if it can."""
    if depth(form) > MAX_DEPTH:
        return f"it is nested more than {MAX_DEPTH} deep"
    if size(form) > MAX_SIZE:
        return f"it has more than {MAX_SIZE:,} conditions"
    if unknown := [label for label in rule_labels(form) if label not in schema.labels]:
        return f"it answers {quoted(unknown[0])}, which is not one of the labels"
    fields = {field.name: field for field in schema.columns if field.kind != "dropped"}
    for condition in conditions(form):
        if not _condition_is_sound(condition, fields.get(condition.column)):
            return f"a condition on {quoted(condition.column)} does not suit that column"
    if isinstance(form, Sum):
        return _sum_fault(form, schema, fields)
    return "a branch has no condition" if not all(b.when for b in branches(form)) else None


def belongs(code: str, form: Form) -> bool:
    """Whether a form has the shape that a code spells. Every code spells a constant."""
    if isinstance(form, Sum):
        return code == "linear" or (code == "score" and _is_card(form))
    forks = branches(form)
    is_tree = all(len(branch.when) == 1 for branch in forks)
    return {
        "tree": is_tree,
        "stump": is_tree and len(forks) <= 1,
        "rules": True,
        "box": len(forks) <= 1,
    }.get(code, not forks)


def _is_number(number: Decimal) -> bool:
    short = len(number.as_tuple().digits) <= MAX_DIGITS and abs(number.adjusted()) <= MAX_DIGITS
    return number.is_finite() and short and math.isfinite(float(number))


def _condition_is_sound(condition: Condition, field: Field | None) -> bool:
    if field is None:
        return False
    if condition.op not in ("in", "not in"):
        compares = condition.cut is not None and _is_number(condition.cut)
        return compares and field.kind != "text" and not condition.categories
    if condition.asks_if_missing:
        return condition.missing == (condition.op == "in")
    keys = {text_key(category, field.exact_case) for category in condition.categories}
    distinct = len(keys) == len(condition.categories) and "" not in keys
    return condition.cut is None and field.kind == "text" and distinct


def _sum_fault(form: Sum, schema: Schema, fields: dict[str, Field]) -> str | None:
    labels = rule_labels(form)
    if schema.is_regression:
        if len(form.scores) != 1:
            return "a regression model has exactly one sum"
    elif not form.scores or len(set(labels)) != len(form.scores) + 1:
        return "each sum needs a label of its own, and one more is needed for the other rows"
    numbers = [score.intercept for score in form.scores]
    if not all(map(_is_number, numbers + [x for t in terms(form) for x in (t.weight, t.fill)])):
        return "a coefficient is not a usable number"
    for term in terms(form):
        if term.when is not None:
            if term.column is not None or term.fill:
                return "a term has both a condition and a column"
        elif term.column not in fields or fields[term.column].kind == "text":
            return f"a term multiplies {quoted(str(term.column))}, which is not a number column"
    return None


def _is_card(form: Sum) -> bool:
    for score in form.scores:
        points = [abs(term.weight) for term in score.terms if term.when is not None]
        if not points or len(points) < len(score.terms) or abs(score.intercept) > sum(points):
            return False
        if not all(0 < point <= MAX_POINTS and point == int(point) for point in points):
            return False
    return all(score.intercept == int(score.intercept) for score in form.scores)
