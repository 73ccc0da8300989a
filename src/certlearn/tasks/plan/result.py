"""What `plan` is asked, and what it returns. A plan makes no claim, so it is always `ok`."""

from dataclasses import asdict, dataclass, fields
from fractions import Fraction
from typing import Any

from certlearn.display.result import Result
from certlearn.tasks.plan.models import AssumedModel
from certlearn.tasks.plan.text import plan_text

USUAL_DISAGREEMENT = Fraction(1, 5)


@dataclass(frozen=True, slots=True)
class Question:
    """What was asked. `rows` is set for the reverse question, and `gap` for a comparison.

    A comparison with a `margin` is a release gate, and its `gap` is the new model's true lead.
    """

    delta: Fraction
    power: Fraction
    model: AssumedModel
    max_error: Fraction | None = None
    true_error: Fraction = Fraction(0)
    rows: int | None = None
    sequential: bool = False
    gap: Fraction | None = None
    disagreement: Fraction = USUAL_DISAGREEMENT
    models: int = 2
    margin: Fraction | None = None
    lot_size: int | None = None


@dataclass(frozen=True, slots=True)
class Alternative:
    """The same question put to another result, which `bound` names, or under another assumption."""

    bound: str
    rows: int
    error_upper: float | None = None
    disagreement: float | None = None


@dataclass(frozen=True, slots=True)
class Plan(Result):
    """`rows` show the target with probability `chance`, allowing up to `max_errors` errors.

    Every size from `rows_stable` up has the power too. `rows_by_errors[k]` show the target with k
    errors, and `chance_clean` is the chance of making none on `rows_by_errors[0]`. For given rows,
    `error_upper` is the ceiling reached with the power asked for. A sequential test stops after
    `rows_median` labels at the median, and after `rows_expected` on average, which is
    also its `rows` unless those were given.
    """

    question: Question
    rows: int
    max_errors: int | None
    chance: float
    alternatives: tuple[Alternative, ...]
    rows_stable: int | None = None
    rows_by_errors: tuple[int, ...] = ()
    chance_clean: float | None = None
    error_upper: float | None = None
    rows_median: int | None = None
    rows_expected: int | None = None

    def to_dict(self) -> dict[str, Any]:
        question = self.question
        asked: dict[str, Any] = {"confidence": 1 - question.delta, "power": question.power}
        asked |= {"margin": question.margin, "lot_size": question.lot_size}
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
