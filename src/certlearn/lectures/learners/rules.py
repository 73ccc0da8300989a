"""The lectures' learners: least training loss, MDL, the closure box and the memorizer."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np

from certlearn import bounds
from certlearn.bounds import Bound
from certlearn.data.columns import Dataset
from certlearn.families.family import Budget, Price, Problem
from certlearn.families.hull import Hull, Point, Score, walk_hull
from certlearn.lectures.classes.base import FormClass, HypothesisClass, points_of
from certlearn.lectures.classes.boxes import ClosedBox
from certlearn.lectures.classes.countable import Countable
from certlearn.lectures.classes.listed import Listed
from certlearn.lectures.classes.losses import Loss
from certlearn.lectures.classes.memory import Memory
from certlearn.lectures.learners.bounds import Fitted, in_units, occam
from certlearn.models.code import SpelledCode
from certlearn.models.forms import Form
from certlearn.support.errors import InputError

_MOST_SOLVES = 16
_PICTURE_WORK = 100_000_000


@dataclass(frozen=True, slots=True)
class Tried:
    """A model that MDL weighed: its training loss, its length, and the rule's score for it."""

    training_loss: float
    bits: float
    score: float


@dataclass(frozen=True, kw_only=True, eq=False)
class Learning:
    """What a learner found. Each of `bounds` holds by itself; together they need δ shared.

    `error_upper` is the one ceiling on true loss that was chosen before the rows were seen, and
    `excess_upper` bounds true loss minus the least in the class. `gap` is how far an unfinished
    search may be from the least training loss.
    """

    learner: str
    model: Any
    description: str
    rows: int
    training_loss: float
    errors: int | None
    delta: Fraction
    error_upper: float | None = None
    excess_upper: float | None = None
    bounds: Mapping[str, Bound] = field(default_factory=dict)
    optimal: bool | None = None
    gap: float | None = None
    bits: float | None = None
    score: float | None = None
    constant: float | None = None
    tried: tuple[Tried, ...] = ()
    max_error: Fraction | None = None
    rows_needed: int | None = None
    family: HypothesisClass[Any] | None = field(default=None, repr=False)
    data: Dataset = field(repr=False)


def erm(family: HypothesisClass[Any], data: Dataset, delta: Fraction, budget: Budget) -> Learning:
    """The member with the least training loss."""
    if isinstance(family, Countable):
        raise InputError(
            "The least training loss in an endless class guarantees nothing, as the class may hold "
            "a memorizer. Use mdl, or make a Finite class of its first models."
        )
    found = family.search(Problem(data), None, budget)
    fitted = Fitted(family, data, found.model, found.lower_bound)
    ceilings, excess = fitted.ceilings(delta), fitted.excess(delta)
    expected = bounds.erm_gap(fitted.expected_gap())
    return Learning(
        learner="erm",
        **_facts(fitted),
        delta=delta,
        error_upper=next(iter(ceilings.values())).certified(),
        excess_upper=excess.certified(),
        # An unfinished search's gap is random, and its mean is unknown.
        bounds={"excess": excess, **ceilings, **({"erm-gap": expected} if found.optimal else {})},
        optimal=found.optimal,
        gap=(found.cost - found.lower_bound) / data.count * family.loss.width,
    )


def mdl(
    family: HypothesisClass[Any],
    data: Dataset,
    delta: Fraction,
    budget: Budget,
    constant: float | None,
) -> Learning:
    """The member with the least ceiling or, given a `constant` c, the least loss + c·pen."""
    loss, rows = family.loss, data.count
    score = _scorer(loss, rows, delta, constant)
    hull = _least_score(family, Problem(data), score, budget)
    fitted = Fitted(family, data, hull.best.model)
    ceiling = in_units(occam(loss, fitted.total, rows, delta, hull.best.bits), loss)
    return Learning(
        learner="mdl",
        **_facts(fitted),
        delta=delta,
        error_upper=ceiling.certified(),
        bounds={ceiling.id: ceiling},
        optimal=hull.proven,
        bits=hull.best.bits,
        score=score(hull.best.errors, hull.best.bits),
        constant=constant,
        tried=tuple(_tried(point, loss, rows, score) for point in hull.points),
    )


def passed_over(result: Learning) -> list[Tried]:
    """For a picture, longer models that fit better: those that `mdl` ruled out without a look."""
    family, data = result.family, result.data
    if not isinstance(family, FormClass):
        return []
    score = _scorer(family.loss, data.count, result.delta, result.constant)
    solve = _solver(family, Problem(data), Budget(_PICTURE_WORK))
    return [_tried(solve(2.0**-step), family.loss, data.count, score) for step in range(7)]


def _scorer(loss: Loss, rows: int, delta: Fraction, constant: float | None) -> Score:
    stretch = max(1.0, loss.width / 2)  # The lecture's penalty is for a range of width 2.

    @cache
    def score(total: float, bits: float) -> float:
        if constant is None:
            return in_units(occam(loss, total, rows, delta, bits), loss).value
        return bounds.mdl_score(loss.mean(total, rows), rows, bits, constant * stretch)

    return score


def _tried(point: Point[Any], loss: Loss, rows: int, score: Score) -> Tried:
    return Tried(loss.mean(point.errors, rows), point.bits, score(point.errors, point.bits))


def _solver(family: FormClass, problem: Problem, budget: Budget) -> Callable[[float], Point[Form]]:
    code, search = SpelledCode(problem.data.schema), family.searcher(problem.data)

    def solve(per_bit: float) -> Point[Form]:
        found = search(problem, Price(per_bit, code), budget)
        bits = family.bits(found.model, problem.data)
        return Point(found.model, problem.errors(found.model), bits, found.optimal)

    return solve


def _least_score(
    family: HypothesisClass[Any],
    problem: Problem,
    score: Score,
    budget: Budget,
) -> Hull[Any]:
    if isinstance(family, Listed):
        scan = family.scan(problem, score, budget)
        points = tuple(Point(entry, total, entry.bits) for entry, total in scan.tried)
        best = points[scan.best]
        return Hull(points, best, scan.lower_bound >= score(best.errors, best.bits), solves=1)
    if not isinstance(family, FormClass):
        raise InputError(
            f"MDL needs a code, and the class of {family.name} has none. "
            "Use erm, or list some of its members in a Finite or Countable class."
        )
    constant = problem.constant()
    simplest = Point(constant, problem.errors(constant), family.bits(constant, problem.data))
    solve = _solver(family, problem, Budget(budget.work and budget.work // _MOST_SOLVES))
    return walk_hull(solve, simplest, score, _MOST_SOLVES)


def closure(data: Dataset, delta: Fraction, max_error: Fraction) -> Learning:
    """The smallest closed box around the positives.

    If it holds a negative then no box fits, and the results that assume one does are left out.
    """
    points = points_of(data, "boxes")
    (rows, dimensions), positives = points.shape, points[data.target.values == 1]
    box = ClosedBox(
        tuple(column.name for column in data.columns),
        tuple(positives.min(axis=0, initial=np.inf).tolist()),
        tuple(positives.max(axis=0, initial=-np.inf).tolist()),
        data.schema.labels,
    )
    errors = _errors(box, data)  # Never on a kept row: those are positives on the box's faces.
    kept = len({*positives.argmin(axis=0), *positives.argmax(axis=0)}) if len(positives) else 0
    found = [
        bounds.compression(errors, rows, kept, 2 * dimensions, delta),
        bounds.closure_tight(dimensions, rows, delta),
    ]
    if not errors:
        slabs = bounds.closure_error(dimensions, rows, delta)
        found.append(replace(slabs, quantity="if some box is never wrong, true error"))
    return Learning(
        learner="closure",
        **_counted(box, errors, data),
        delta=delta,
        error_upper=found[0].certified(),
        bounds={bound.id: bound for bound in found},
        max_error=max_error,
        rows_needed=None if errors else bounds.closure_rows(dimensions, max_error, delta).rows,
    )


def memorizer(data: Dataset, delta: Fraction) -> Learning:
    """The model that repeats its rows. No bound applies to it."""
    memory = Memory(data)
    return Learning(
        learner="memorizer", **_counted(memory, _errors(memory, data), data), delta=delta
    )


def _errors(model: ClosedBox | Memory, data: Dataset) -> int:
    return int(np.count_nonzero(model.answers(data.by_name, data.count) != data.target.values))


def _counted(model: ClosedBox | Memory, errors: int, data: Dataset) -> dict[str, Any]:
    return {
        "model": model,
        "description": str(model),
        "rows": data.count,
        "training_loss": errors / data.count,
        "errors": errors,
        "data": data,
    }


def _facts(fitted: Fitted) -> dict[str, Any]:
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
