"""The lectures' learners: least training loss, MDL, the closure box and the memorizer."""

from collections.abc import Sequence
from typing import Any

from certlearn import bounds
from certlearn.bounds.arguments import number
from certlearn.data.columns import Dataset
from certlearn.families.family import Budget, Problem
from certlearn.lectures.classes.base import SearchableClass
from certlearn.lectures.classes.boxes import ClosedBox
from certlearn.lectures.classes.countable import Countable
from certlearn.lectures.classes.memory import Memory
from certlearn.lectures.classes.names import class_of
from certlearn.lectures.classes.samples import TableRequest, labelled, names_of
from certlearn.lectures.learners.bounds import FittedMember, closure_bounds, in_units, occam
from certlearn.lectures.learners.mdl import least_score, scored, scorer
from certlearn.lectures.learners.result import Learned
from certlearn.support.errors import InputError
from certlearn.support.options import Share, delta_of, one_of, rate, whole

DEFAULT_WORK = 5_000_000_000


def erm(
    table: Any,
    target: Any = None,
    *,
    family: str | SearchableClass[Any],
    positive: object = None,
    drop: Sequence[str] = (),
    confidence: Share = 0.95,
    work: int | None = DEFAULT_WORK,
) -> Learned:
    """The member of `family` with the least training loss, and its excess-risk guarantee.

    Args:
        table: The rows: a file, a frame, a dict of columns or an array.
        target: A column's name, or the labels themselves. A loss matrix needs none.
        family: A name such as "interval", or a class from `certlearn.classes`.
        positive: The positive label; by default the last in order, such as 1 or "yes".
        drop: Columns to leave out.
        confidence: How sure each bound must be.
        work: The limit on the search; a unit is very roughly a nanosecond, and None is no limit.
            If it runs out, the proven `gap` to the least training loss is added to `excess_upper`.
    """
    chosen, delta, budget = class_of(family), delta_of(confidence), _budget(work)
    data = chosen.read(_request(table, target, positive, drop, chosen))
    if isinstance(chosen, Countable):
        raise InputError(
            "The least training loss in an endless class guarantees nothing, as the class may hold "
            "a memorizer. Use mdl, or make a Finite class of its first models."
        )
    found = chosen.search(Problem(data), None, budget)
    fitted = FittedMember(chosen, data, found.model, found.lower_bound)
    ceilings, excess = fitted.ceilings(delta), fitted.excess(delta)
    expected = bounds.erm_gap(fitted.expected_gap())
    return Learned(
        learner="erm",
        **_facts(fitted),
        delta=delta,
        error_upper=next(iter(ceilings.values())).certified(),
        excess_upper=excess.certified(),
        # An unfinished search's gap is random, and its mean is unknown.
        bounds={"excess": excess, **ceilings, **({"erm-gap": expected} if found.optimal else {})},
        optimal=found.optimal,
        gap=(found.cost - found.lower_bound) / data.count * chosen.loss.width,
    )


def mdl(
    table: Any,
    target: Any = None,
    *,
    family: str | SearchableClass[Any],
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
    constant chooses that rule. `error_upper` holds under either `rule`.

    `table`, `target`, `positive`, `drop`, `confidence` and `work` are as for `erm`.
    """
    if rule is not None and one_of(rule, "rule", ("tight", "lecture")) == "lecture":
        constant = 1 if constant is None else constant
    elif rule is not None and constant is not None:
        raise InputError('The tight rule has no constant. Leave it out, or use rule="lecture".')
    weight = None if constant is None else float(number(constant, "constant", 0))
    chosen, delta, budget = class_of(family), delta_of(confidence), _budget(work)
    data = chosen.read(_request(table, target, positive, drop, chosen))
    loss, rows = chosen.loss, data.count
    score = scorer(loss, rows, delta, weight)
    hull = least_score(chosen, Problem(data), score, budget)
    fitted = FittedMember(chosen, data, hull.best.model)
    ceiling = in_units(occam(loss, fitted.total, rows, delta, hull.best.bits), loss)
    return Learned(
        learner="mdl",
        **_facts(fitted),
        delta=delta,
        error_upper=ceiling.certified(),
        bounds={ceiling.id: ceiling},
        optimal=hull.proven,
        bits=hull.best.bits,
        score=score(hull.best.errors, hull.best.bits),
        constant=weight,
        tried=tuple(scored(point, loss, rows, score) for point in hull.points),
    )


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

    `table`, `target`, `positive`, `drop` and `confidence` are as for `erm`.
    """
    delta, goal = delta_of(confidence), rate(max_error, "max_error")
    data = labelled(_request(table, target, positive, drop))
    box = ClosedBox.around_positives(data)
    facts, found = _counted(box, data), closure_bounds(data, delta)
    needed = bounds.closure_rows(len(box.columns), goal, delta).rows
    return Learned(
        learner="closure",
        **facts,
        delta=delta,
        error_upper=found["compression"].certified(),
        bounds=found,
        max_error=goal,
        rows_needed=None if facts["errors"] else needed,
    )


def memorizer(
    table: Any,
    target: Any,
    *,
    positive: object = None,
    drop: Sequence[str] = (),
    confidence: Share = 0.95,
) -> Learned:
    """Repeat the labels seen, and call every other row positive: no error here, no guarantee.

    `table`, `target`, `positive`, `drop` and `confidence` are as for `erm`.
    """
    data = labelled(_request(table, target, positive, drop))
    return Learned(learner="memorizer", **_counted(Memory(data), data), delta=delta_of(confidence))


def _budget(work: int | None) -> Budget:
    return Budget(None if work is None else whole(work, "work", 1))


def _request(
    table: Any,
    target: Any,
    positive: object,
    drop: Sequence[str],
    family: SearchableClass[Any] | None = None,
) -> TableRequest:
    if target is None and (family is None or family.needs_target):
        raise InputError("Learning needs a target: the name of a column, or the labels themselves.")
    return TableRequest(table, target, positive, names_of(drop))


def _counted(model: ClosedBox | Memory, data: Dataset) -> dict[str, Any]:
    errors = int((model.answers(data.by_name, data.count) != data.target.values).sum())
    return {
        "model": model,
        "description": str(model),
        "rows": data.count,
        "training_loss": errors / data.count,
        "errors": errors,
        "data": data,
    }


def _facts(fitted: FittedMember) -> dict[str, Any]:
    family, data = fitted.family, fitted.data
    return {
        "model": family.shown(fitted.model, data),
        "description": family.describe(fitted.model, data),
        "rows": data.count,
        "training_loss": family.loss.mean(fitted.total, data.count),
        "errors": round(fitted.total) if family.loss.counts_errors else None,
        "family": family,
        "data": data,
    }
