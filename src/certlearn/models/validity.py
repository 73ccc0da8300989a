"""Which forms make sense for a table, and which of them a code can spell."""

import math
from decimal import Decimal
from itertools import pairwise

from certlearn.data.columns import Field, Schema, text_key
from certlearn.models.condition import Condition
from certlearn.models.forms import (
    REFER,
    BlackBox,
    Form,
    Scored,
    Sum,
    branches,
    conditions,
    depth,
    leaves,
    rule_labels,
    size,
    terms,
)
from certlearn.support.errors import quoted

MAX_DEPTH = 200
MAX_SIZE = 5_000
MAX_DIGITS = 800
MAX_POINTS = 1_000_000


def fault(form: Form | Scored, schema: Schema) -> str | None:
    """Why a form cannot be run on tables of this schema, or None if it can."""
    if depth(form) > MAX_DEPTH:
        return f"it is nested more than {MAX_DEPTH} deep"
    if size(form) > MAX_SIZE:
        return f"it has more than {MAX_SIZE:,} conditions"
    answerable = {*schema.labels, *[REFER] * (not isinstance(form, Sum))}
    if unknown := [label for label in rule_labels(form) if label not in answerable]:
        return f"it answers {quoted(unknown[0])}, which is not one of the labels"
    fields = {field.name: field for field in schema.columns if field.kind != "dropped"}
    for condition in conditions(form):
        if not _condition_is_sound(condition, fields.get(condition.column)):
            return f"a condition on {quoted(condition.column)} does not suit that column"
    if not all(branch.when for branch in branches(form)):
        return "a branch has no condition"
    if isinstance(form, Scored):
        return _scorer_fault(form.scorer, fields) or _scored_fault(form, schema)
    if isinstance(form, Sum):
        return _sum_fault(form, schema, fields)
    has_values = any(leaf.value is not None for leaf in leaves(form))
    return "a leaf has a value in place of a label" if has_values else None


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
    return _terms_fault(form, fields)


def _scorer_fault(scorer: Form | BlackBox, fields: dict[str, Field]) -> str | None:
    if isinstance(scorer, BlackBox):
        field = fields.get(str(scorer.column))
        is_column = scorer.known_by == "scores" and field is not None and field.kind == "number"
        return None if is_column else "its scores are not a number column"
    if isinstance(scorer, Sum):
        if len(scorer.scores) != 1 or rule_labels(scorer):
            return "a score is one sum, with no label"
        return _terms_fault(scorer, fields)
    valued = all(
        x.value is not None and _is_number(x.value) and not x.label for x in leaves(scorer)
    )
    return None if valued else "each leaf of a score needs a number, and no label"


def _scored_fault(form: Scored, schema: Schema) -> str | None:
    if sorted((form.positive, form.otherwise)) != sorted(schema.labels):
        return "a score is for exactly two labels"
    cuts = [cut for cut in (form.refer_from, form.threshold) if cut is not None]
    if not all(map(_is_number, (*cuts, form.intercept, form.slope, *form.edges, *form.risks))):
        return "a threshold, band or risk is not a usable number"
    if form.refer_from is not None and (form.threshold is None or cuts[0] > cuts[-1]):
        return "the scores that it refers must lie below its threshold"
    if any(float(low) >= float(high) for low, high in pairwise(form.edges)) or form.slope <= 0:
        return "its bands and its risks must rise with the score"
    wanted = (0,) if form.link == "none" else (len(form.edges) + 1, *[0] * (form.link != "bands"))
    if len(form.risks) not in wanted or not all(0 <= risk <= 1 for risk in form.risks):
        return "each band needs one risk, from 0 to 1"
    return None


def _terms_fault(form: Sum, fields: dict[str, Field]) -> str | None:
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
