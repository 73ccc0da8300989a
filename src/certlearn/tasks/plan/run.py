"""`plan`: how many rows to label, before labelling any."""

from fractions import Fraction

from certlearn.bounds.arguments import row_count
from certlearn.support.errors import InputError
from certlearn.support.options import Share, delta_of, exact_number, rate, whole
from certlearn.tasks.plan import models as plan_models
from certlearn.tasks.plan.result import USUAL_DISAGREEMENT, Plan, Question
from certlearn.tasks.plan.sizes import make_plan

# Beyond these, floats can no longer tell a rate from 0 or a chance from 1.
_LEAST_RATE = Fraction(1, 10**12)
_LEAST_DELTA = Fraction(1, 10**100)
_POWERS = Fraction(1, 100), Fraction(999_999, 10**6)


def plan(
    max_error: Share | None = None,
    *,
    true_error: Share | None = None,
    power: Share = 0.8,
    confidence: Share = 0.95,
    bits: float | None = None,
    class_size: int | None = None,
    family: str | None = None,
    conditions: int | None = None,
    columns: int | None = None,
    rows: int | None = None,
    sequential: bool = False,
    gap: Share | None = None,
    disagreement: Share | None = None,
    models: int | None = None,
    margin: Share | None = None,
    lot_size: int | None = None,
) -> Plan:
    """Rows needed to show that true error is at most `max_error`, or what `rows` rows can show.

    Args:
        max_error: The true error to show: 0.02 or "2%".
        true_error: The error that you expect the model to have; 0 by default.
        power: How often such a model should pass.
        confidence: How sure the claim must be.
        bits: The length of a model that is chosen on the same rows.
        class_size: The model will be the best of this many preset ones.
        family: Price a typical tree, rules, box, stump, score or linear model.
        conditions: With `family`, the model's size.
        columns: With `family`, the table's columns; 10 by default.
        rows: Ask what this many rows can show.
        sequential: Plan for looking after every label.
        gap: Plan for `compare` to separate two models that are this far apart. With `margin`, it
            is the new model's true lead, 0 by default.
        disagreement: The share of items that just one of two models gets right; 20% by default.
        models: With `gap` or `margin`, how many models are compared; 2 by default.
        margin: Plan for the release gate of `compare`, with this margin.
        lot_size: The rows are drawn from a lot of this many items, and the claim is about the lot.

    >>> plan(max_error=0.02).rows
    149
    """
    if (delta := delta_of(confidence)) < _LEAST_DELTA:
        raise InputError("A plan needs a confidence of at most 1 - 1e-100.")
    goal = rate(power, "power")
    if not _POWERS[0] <= goal <= _POWERS[1]:
        raise InputError(f"power must be from 0.01 to 0.999999, got {power}. Try 0.8.")
    count = None if rows is None else row_count(rows, 1)
    sizes = {"bits": bits, "class_size": class_size, "family": family}
    if family is None:
        _refuse("describes the model of a family; give family too", conditions=conditions)
        _refuse("describes the table for a family; give family too", columns=columns)
    if gap is not None or margin is not None:
        paired = "margin" if gap is None else "gap"
        _refuse(
            f"is about one model, and {paired} about two; leave one out",
            max_error=max_error,
            true_error=true_error,
            sequential=sequential or None,
            lot_size=lot_size,
            **sizes,
        )
        return make_plan(_comparison(delta, goal, count, gap, margin, disagreement, models))
    _refuse(
        "is about comparing models; give gap too, or margin",
        disagreement=disagreement,
        models=models,
    )
    lot = _lot(lot_size, count, sequential=sequential or None, family=family)
    if max_error is None and (count is None or sequential):
        instead = "" if sequential else " Or give --rows, or --gap to compare two models."
        raise InputError(f"Give the true error to be shown, such as --max-error 2%.{instead}")
    if len(given := [name for name, value in sizes.items() if value is not None]) > 1:
        raise InputError(f"{' and '.join(given)} each set the model's size. Give only one.")
    if family is not None:
        model = plan_models.of_family(family, conditions, columns)
    elif class_size is not None:
        model = plan_models.of_class(class_size)
    else:
        model = plan_models.of_bits(0 if bits is None else bits)
    target = None if max_error is None else _rate(max_error, "max_error")
    expected = _rate(0 if true_error is None else true_error, "true_error", closed=True)
    question = Question(delta, goal, model, target, expected, count, bool(sequential), lot_size=lot)
    return make_plan(question)


def _comparison(
    delta: Fraction,
    power: Fraction,
    rows: int | None,
    gap: Share | None,
    margin: Share | None,
    disagreement: Share | None,
    models: int | None,
) -> Question:
    if margin is None:
        allowed, lead = None, _rate(gap or 0, "gap")
    else:
        allowed, lead = _rate(margin, "margin", closed=True), exact_number(gap or 0, "gap", "0.5%")
        if not -allowed < lead <= 1 or allowed == 1:
            raise InputError(
                f"margin must be below 1, and gap above minus the margin and at most 1; got "
                f"{margin} and {gap or 0}. A model outside the margin cannot be expected to pass."
            )
    if disagreement is None:
        differ = min(max(USUAL_DISAGREEMENT, 2 * abs(lead)), Fraction(1))
    elif (differ := _rate(disagreement, "disagreement", closed=True)) < abs(lead):
        raise InputError(
            f"disagreement must be at least the gap, got {disagreement} and {gap}: "
            "models that far apart differ on at least that share of items."
        )
    count = whole(2 if models is None else models, "models", 2, 10**6)
    return Question(
        delta,
        power,
        plan_models.of_bits(0),
        rows=rows,
        gap=lead,
        margin=allowed,
        disagreement=differ,
        models=count,
    )


def _lot(lot_size: int | None, rows: int | None, **others: object) -> int | None:
    if lot_size is None:
        return None
    _refuse("is for an endless source, so leave it or lot_size out", **others)
    if (size := row_count(lot_size, 1, "lot_size")) < (rows or 0):
        raise InputError(f"A sample of {rows:,} rows cannot come from a lot of {size:,}.")
    return size


def _rate(value: Share, name: str, closed: bool = False) -> Fraction:
    share = rate(value, name, closed=closed)
    if 0 < min(share, 1 - share) < _LEAST_RATE:
        raise InputError(f"{name} is too close to {round(share)} to plan for; stay 1e-12 away.")
    return share


def _refuse(reason: str, **options: object) -> None:
    for name, value in options.items():
        if value is not None:
            raise InputError(f"{name} {reason}.")
