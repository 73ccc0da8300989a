"""`erm`, `mdl`, `closure` and `memorizer`.

Each takes rows (a file, a frame, a dict of columns or an array) and a target (a column's name, or
the labels themselves). With two labels the positive one is the last in order, such as 1 or "yes",
unless `positive` names it.
"""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from numpy.typing import NDArray

from certlearn.bounds.arguments import number
from certlearn.display.result import Result
from certlearn.families.family import Budget
from certlearn.lectures.classes.base import HypothesisClass
from certlearn.lectures.classes.names import class_of
from certlearn.lectures.classes.samples import Reading, labelled, table_answers
from certlearn.lectures.learners import rules as learners
from certlearn.lectures.learners.text import learning_text
from certlearn.support.errors import InputError
from certlearn.support.options import Share, delta_of, one_of, rate, whole

DEFAULT_WORK = 5_000_000_000


class Learned(learners.Learning, Result):
    """A learner's model, with what is guaranteed of it."""

    def predict(self, table: Any) -> NDArray[Any]:
        """The model's answer for each row."""
        if self.family is None:
            return table_answers(self.model, self.data.schema, table)
        return self.family.predict(self.model, self.data, table)

    def to_dict(self) -> dict[str, Any]:
        plain = ("learner", "rows", "training_loss", "errors", "error_upper", "excess_upper")
        search = ("optimal", "gap", "bits", "score", "rows_needed")
        return {
            "model": self.description,
            **{name: getattr(self, name) for name in (*plain, *search)},
            "confidence": float(1 - self.delta),
            "bounds": {name: asdict(bound) for name, bound in self.bounds.items()},
            "notices": list(self.data.notices),
        }

    def text(self, verbose: bool = False) -> str:
        return learning_text(self, verbose)


def erm(
    table: Any,
    target: Any = None,
    *,
    family: str | HypothesisClass[Any],
    positive: object = None,
    drop: Sequence[str] = (),
    confidence: Share = 0.95,
    work: int | None = DEFAULT_WORK,
) -> Learned:
    """The member of `family` with the least training loss, and its excess-risk guarantee.

    `work` limits the search (a unit is very roughly a nanosecond; None is no limit). If it runs
    out, the proven `gap` to the least training loss is added to `excess_upper`.
    """
    chosen, delta, budget = class_of(family), delta_of(confidence), _budget(work)
    data = chosen.read(_reading(table, target, positive, drop, chosen))
    return Learned._of(learners.erm(chosen, data, delta, budget))


def mdl(
    table: Any,
    target: Any = None,
    *,
    family: str | HypothesisClass[Any],
    rule: str | None = None,
    constant: float | None = None,
    positive: object = None,
    drop: Sequence[str] = (),
    confidence: Share = 0.95,
    work: int | None = DEFAULT_WORK,
) -> Learned:
    """The member of `family` that best trades training loss against length in bits.

    The "tight" rule, the default, minimises the certified ceiling itself. The "lecture" rule
    minimises loss + c·√((ln n + 2·bits·ln 2)/n), where c is `constant` (default 1); giving a
    constant chooses that rule. `error_upper` holds under either.
    """
    if rule is not None and one_of(rule, "rule", ("tight", "lecture")) == "lecture":
        constant = 1 if constant is None else constant
    elif rule is not None and constant is not None:
        raise InputError('The tight rule has no constant. Leave it out, or use rule="lecture".')
    weight = None if constant is None else float(number(constant, "constant", 0))
    chosen, delta, budget = class_of(family), delta_of(confidence), _budget(work)
    data = chosen.read(_reading(table, target, positive, drop, chosen))
    return Learned._of(learners.mdl(chosen, data, delta, budget, weight))


def closure(
    table: Any,
    target: Any,
    *,
    max_error: Share = 0.1,
    positive: object = None,
    drop: Sequence[str] = (),
    confidence: Share = 0.95,
) -> Learned:
    """The smallest closed box around the positive rows.

    `error_upper` holds for any source, noisy or not. If the box makes no error, `rows_needed` is
    the sample size that ensures `max_error` provided some box is never wrong; otherwise it is None.
    """
    delta, goal = delta_of(confidence), rate(max_error, "max_error")
    data = labelled(_reading(table, target, positive, drop))
    return Learned._of(learners.closure(data, delta, goal))


def memorizer(
    table: Any,
    target: Any,
    *,
    positive: object = None,
    drop: Sequence[str] = (),
    confidence: Share = 0.95,
) -> Learned:
    """Repeat the labels seen, and call every other row positive: no error here, no guarantee."""
    data = labelled(_reading(table, target, positive, drop))
    return Learned._of(learners.memorizer(data, delta_of(confidence)))


def _budget(work: int | None) -> Budget:
    return Budget(None if work is None else whole(work, "work", 1))


def _reading(
    table: Any,
    target: Any,
    positive: object,
    drop: Sequence[str],
    family: HypothesisClass[Any] | None = None,
) -> Reading:
    if target is None and (family is None or family.needs_target):
        raise InputError("Learning needs a target: the name of a column, or the labels themselves.")
    return Reading(table, target, positive, (drop,) if isinstance(drop, str) else drop)
