"""`plan`: how many rows to label, before labelling any."""

from dataclasses import asdict, dataclass, fields
from fractions import Fraction
from typing import Any

from certlearn.bounds.arguments import row_count
from certlearn.display.result import Result
from certlearn.support.errors import InputError
from certlearn.support.options import Share, delta_of, rate, whole
from certlearn.tasks.plan import models as plan_models
from certlearn.tasks.plan.sizes import USUAL_DISAGREEMENT, Plan, Question, make_plan
from certlearn.tasks.plan.text import plan_text

# Beyond these, floats can no longer tell a rate from 0 or a chance from 1.
_LEAST_RATE = Fraction(1, 10**12)
_LEAST_DELTA = Fraction(1, 10**100)
_POWERS = Fraction(1, 100), Fraction(999_999, 10**6)


@dataclass(frozen=True, slots=True)
class PlanResult(Plan, Result):
    """A plan, with its text and JSON. It makes no claim, so it is always `ok`."""

    def to_dict(self) -> dict[str, Any]:
        question = self.question
        asked: dict[str, Any] = {"confidence": 1 - question.delta, "power": question.power}
        if question.gap is None:
            asked |= {"max_error": question.max_error, "true_error": question.true_error}
            asked |= {"sequential": question.sequential, "model": asdict(question.model)}
        else:
            asked |= {name: getattr(question, name) for name in ("gap", "disagreement", "models")}
        answer = {f.name: getattr(self, f.name) for f in fields(self) if f.name != "question"}
        answer["rows_by_errors"] = list(self.rows_by_errors)
        answer["alternatives"] = [asdict(alternative) for alternative in self.alternatives]
        return answer | {k: float(v) if isinstance(v, Fraction) else v for k, v in asked.items()}

    def text(self, verbose: bool = False) -> str:
        return plan_text(self, verbose)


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
) -> PlanResult:
    """Rows needed to show that true error is at most `max_error`, or what `rows` rows can show.

    A model whose error is `true_error` (default 0) passes with probability `power`. One chosen on
    the same rows pays `bits`, or for being the best of `class_size`, or as a typical member of
    `family` with so many `conditions` on so many `columns`. `sequential` plans for looking after
    every label. `gap` plans instead for `compare`: the items that separate two of `models` models,
    which differ on a share `disagreement` of items.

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
    if gap is not None:
        others = {
            "max_error": max_error,
            "true_error": true_error,
            "sequential": sequential or None,
        }
        _refuse("is about one model, and gap about two; leave one out", **others, **sizes)
        question = _comparison(delta, goal, count, gap, disagreement, models)
        return PlanResult._of(make_plan(question))
    _refuse("is about comparing models; give gap too", disagreement=disagreement, models=models)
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
    question = Question(delta, goal, model, target, expected, count, bool(sequential))
    return PlanResult._of(make_plan(question))


def _comparison(
    delta: Fraction,
    power: Fraction,
    rows: int | None,
    gap: Share,
    disagreement: Share | None,
    models: int | None,
) -> Question:
    apart = _rate(gap, "gap")
    if disagreement is None:
        differ = min(max(USUAL_DISAGREEMENT, 2 * apart), Fraction(1))
    elif (differ := _rate(disagreement, "disagreement", closed=True)) < apart:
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
        gap=apart,
        disagreement=differ,
        models=count,
    )


def _rate(value: Share, name: str, closed: bool = False) -> Fraction:
    share = rate(value, name, closed=closed)
    if 0 < min(share, 1 - share) < _LEAST_RATE:
        raise InputError(f"{name} is too close to {round(share)} to plan for; stay 1e-12 away.")
    return share


def _refuse(reason: str, **options: object) -> None:
    for name, value in options.items():
        if value is not None:
            raise InputError(f"{name} {reason}.")
