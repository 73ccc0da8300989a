"""Minimum description length: the search for the member with the least score of loss and bits."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any

from certlearn import bounds
from certlearn.data.columns import Dataset
from certlearn.families.hull import Criterion, Hull, Point, walk_hull
from certlearn.families.problem import Budget, Price, Problem
from certlearn.lectures.classes.base import FormClass
from certlearn.lectures.classes.listed import Listed
from certlearn.lectures.classes.losses import Loss
from certlearn.lectures.learners.bounds import in_units, occam
from certlearn.models.code import SpelledCode
from certlearn.models.forms import Form

_MOST_SOLVES = 16
_PICTURE_WORK = 100_000_000


@dataclass(frozen=True, slots=True)
class ScoredModel:
    """A model that MDL weighed: its training loss, its length, and the rule's score for it."""

    training_loss: float
    bits: float
    score: float
    name: str = ""
    """Its class, if MDL chose among several."""


def passed_over(family: FormClass, data: Dataset, score: Criterion) -> list[ScoredModel]:
    """For a picture, longer models that fit better: those that `mdl` ruled out without a look."""
    solve = _solver(family, Problem(data), Budget(_PICTURE_WORK))
    return [scored(solve(2.0**-step), family.loss, data.count, score) for step in range(7)]


def scorer(loss: Loss, rows: int, delta: Fraction, constant: float | None) -> Criterion:
    stretch = max(1.0, loss.width / 2)  # The lecture's penalty is for a range of width 2.

    @cache
    def score(total: float, bits: float) -> float:
        if constant is None:
            return in_units(occam(loss, total, rows, delta, bits), loss).value
        return bounds.mdl_score(loss.mean(total, rows), rows, bits, constant * stretch)

    return score


def scored(point: Point[Any], loss: Loss, rows: int, score: Criterion) -> ScoredModel:
    return ScoredModel(loss.mean(point.errors, rows), point.bits, score(point.errors, point.bits))


def _solver(family: FormClass, problem: Problem, budget: Budget) -> Callable[[float], Point[Form]]:
    code, search = SpelledCode(problem.data.schema), family.searcher(problem.data)

    def solve(per_bit: float) -> Point[Form]:
        found = search(problem, Price(per_bit, code), budget)
        bits = family.bits(found.model, problem.data)
        return Point(found.model, problem.errors(found.model), bits, found.optimal)

    return solve


def least_score(
    family: Listed | FormClass, problem: Problem, score: Criterion, budget: Budget
) -> Hull[Any]:
    if isinstance(family, Listed):
        return family.scan(problem, score, budget)
    constant = problem.constant()
    simplest = Point(constant, problem.errors(constant), family.bits(constant, problem.data))
    solve = _solver(family, problem, Budget(budget.work and budget.work // _MOST_SOLVES))
    return walk_hull(solve, simplest, score, _MOST_SOLVES)
