"""The lectures' learners: least training loss, MDL, the closure box and the memorizer."""

import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from certlearn import bounds
from certlearn.bounds.arguments import number
from certlearn.data.columns import Dataset
from certlearn.families.problem import Budget, Problem
from certlearn.lectures.classes.base import FormClass, SearchableClass
from certlearn.lectures.classes.boxes import ClosedBox
from certlearn.lectures.classes.countable import Countable
from certlearn.lectures.classes.listed import Listed
from certlearn.lectures.classes.memory import Memory
from certlearn.lectures.classes.names import class_of
from certlearn.lectures.classes.samples import TableRequest, labelled, names_of
from certlearn.lectures.learners.bounds import FittedMember, closure_bounds, in_units, occam
from certlearn.lectures.learners.mdl import ScoredModel, least_score, scored, scorer
from certlearn.lectures.learners.result import Learned
from certlearn.support.errors import InputError
from certlearn.support.options import Share, delta_of, one_of, rate, whole

DEFAULT_WORK = 5_000_000_000


def erm(
    table: Any,
    target: Any = None,
    *,
    family: Any,
    positive: object = None,
    drop: Sequence[str] = (),
    confidence: Share = 0.95,
    work: int | None = DEFAULT_WORK,
) -> Learned:
    """The member of `family` with the least training loss, and its excess-risk guarantee.

    Args:
        table: The rows: a file, a frame, a dict of columns or an array.
        target: A column's name, or the labels themselves. A loss matrix needs none.
        family: A name such as "interval", a class from `certlearn.classes`, or a scikit-learn
            classifier. What cannot be had of your own class is None, and `reasons` says why.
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
    ceilings = fitted.ceilings(delta)
    excess = None if fitted.reasons else fitted.excess(delta)
    table = {"excess": excess, **ceilings} if excess else ceilings
    if excess and found.optimal:  # An unfinished search's gap is random, and its mean is unknown.
        table["erm-gap"] = bounds.erm_gap(fitted.expected_gap())
    return Learned(
        learner="erm",
        **_facts(fitted),
        delta=delta,
        error_upper=next((bound.certified() for bound in ceilings.values()), None),
        excess_upper=excess.certified() if excess else None,
        bounds=table,
        optimal=found.optimal,
        gap=(found.cost - found.lower_bound) / data.count * chosen.loss.width,
        reasons=fitted.reasons,
    )


def mdl(
    table: Any,
    target: Any = None,
    *,
    family: Any,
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

    `family` may be a list of classes, of which the rule chooses one (structural risk minimisation).
    Each is fitted by least training error, and its member's length is log₂ of the number of classes
    plus log₂ of its growth function on 2n rows. A lone class with no code is a list of one.

    `table`, `target`, `positive`, `drop`, `confidence` and `work` are as for `erm`.
    """
    if rule is not None and one_of(rule, "rule", ("tight", "lecture")) == "lecture":
        constant = 1 if constant is None else constant
    elif rule is not None and constant is not None:
        raise InputError('The tight rule has no constant. Leave it out, or use rule="lecture".')
    weight = None if constant is None else float(number(constant, "constant", 0))
    delta, budget, is_list = delta_of(confidence), _budget(work), isinstance(family, list | tuple)
    if not (classes := [*map(class_of, family if is_list else [family])]):
        raise InputError("The list of classes is empty. Give at least one.")
    chosen, request = classes[0], _request(table, target, positive, drop, classes[0])
    if is_list or not isinstance(chosen, Listed | FormClass):
        return _best_class(classes, request, delta, budget, weight)
    data = chosen.read(request)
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


def _best_class(
    classes: Sequence[SearchableClass[Any]],
    request: TableRequest,
    delta: Fraction,
    budget: Budget,
    constant: float | None,
) -> Learned:
    """Each class gets an equal share of δ, so its VC ceiling holds whichever is chosen."""
    results = []
    for family in classes:
        if isinstance(family, Countable) or not family.loss.counts_errors:
            raise InputError(
                f"Here MDL needs a code or a VC dimension, and the class of {family.name} has "
                "neither. Use erm, or list some of its members in one Finite or Countable class."
            )
        data = family.read(request)
        found = family.search(Problem(data), None, budget)
        fitted = FittedMember(family, data, found.model)
        result = Learned(learner="mdl", **_facts(fitted), delta=delta, constant=constant)
        if (growth := family.safe_growth(data, 2 * data.count)) is None:
            reason = fitted.reasons["error_upper"]
            if len(classes) > 1:
                raise InputError(f"MDL cannot price the {family.name}. {reason}")
            return replace(result, reasons={"error_upper": reason})
        ceiling = bounds.vc(fitted.mean, data.count, delta / len(classes), labellings=growth)
        bits, score = math.log2(len(classes) * growth), ceiling.value
        if constant is not None:
            score = bounds.mdl_score(fitted.mean, data.count, bits, constant)
        ceiling = in_units(replace(ceiling, delta=float(delta)), family.loss)
        result = replace(result, error_upper=ceiling.certified(), bounds={"vc-relative": ceiling})
        results.append(replace(result, optimal=found.optimal, bits=bits, score=score))
    tried = [
        ScoredModel(result.training_loss, result.bits or 0, result.score or 0, family.name)
        for family, result in zip(classes, results, strict=True)
    ]
    best = min(results, key=lambda result: result.score or 0)
    return replace(best, tried=tuple(tried), optimal=all(result.optimal for result in results))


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
