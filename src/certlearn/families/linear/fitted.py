"""A linear model with real weights, and its rounding to short decimals."""

import math
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from certlearn import _sparse
from certlearn.families.problem import Problem
from certlearn.families.sparse.sample import TrainingRows
from certlearn.families.sparse.sums import MOST_TERMS, row_cost
from certlearn.models.condition import Condition
from certlearn.models.decimals import decimal_of
from certlearn.models.forms import Score, Sum, Term

MOST_DIGITS = 3


@dataclass(frozen=True, slots=True)
class FittedTerm:
    """`weight` times (a column - `centre`), or a condition; either varies by about `scale`."""

    weight: float
    what: str | Condition
    centre: float
    scale: float
    fill: Decimal


@dataclass(frozen=True, slots=True)
class FittedScore:
    intercept: float
    terms: tuple[FittedTerm, ...]
    label: str | None


@dataclass(frozen=True, slots=True)
class Fitted:
    """Scores in which `unit` is a difference that matters: one logit, or the target's spread."""

    scores: tuple[FittedScore, ...]
    otherwise: str | None
    unit: float

    @property
    def terms(self) -> list[FittedTerm]:
        return [term for score in self.scores for term in score.terms]

    def rounded(self, tolerance: float, factor: float = 1.0) -> Sum:
        """The model times `factor`, each number off by under `tolerance` units on a typical row.

        A weight keeps from one to `MOST_DIGITS` digits. The intercept makes up for the rounding
        of the weights at the centre of the rows, which matters for a column far from zero.
        """
        slack = 2 * tolerance * self.unit * factor
        scores = []
        for score in self.scores:
            intercept, terms = score.intercept * factor, []
            for term in score.terms:
                weight = to_within(term.weight * factor, slack / term.scale, MOST_DIGITS)
                intercept -= float(weight) * term.centre
                if isinstance(term.what, str):
                    terms.append(Term(weight, term.what, term.fill))
                else:
                    terms.append(Term(weight, when=term.what))
            level = to_within(intercept, slack) if abs(intercept) > slack / 2 else Decimal(0)
            scores.append(Score(level, tuple(terms), score.label))
        return Sum(tuple(scores), self.otherwise)


def to_within(value: float, step: float, most_digits: int = 17) -> Decimal:
    """`value` as a multiple of the largest power of ten up to `step`, with at least one digit."""
    if not value:
        return Decimal(0)
    digits = math.floor(math.log10(abs(value))) - math.floor(math.log10(step)) + 1
    return decimal_of(value, min(max(digits, 1), most_digits))


@dataclass(frozen=True, slots=True)
class LineSearch:
    """How linear models are searched; see native/sparse/sums/selection.hpp."""

    value_ridge: float
    literal_ridge: float
    per_nat: float
    tempering: float

    def path(self, problem: Problem, work: _sparse.WorkBudget) -> tuple[TrainingRows, list[Fitted]]:
        """The rows used, and models with 1, 2, ... terms."""
        sample = TrainingRows(problem, work, row_cost(problem))
        if sample.table is None:
            return sample, []
        most = min(problem.max_conditions, MOST_TERMS)
        settings = self.value_ridge, self.literal_ridge, self.per_nat, self.tempering
        lines = _sparse.lines(sample.table, work, most, *settings)
        return sample, [fitted for line in lines if _fits_in_floats(fitted := _read(sample, line))]


def _read(sample: TrainingRows, line: "_sparse.FoundScores") -> Fitted:
    found, intercepts, otherwise = line
    terms: dict[int, list[FittedTerm]] = {}
    for score, weight, what, centre, scale in sorted(found, key=_place):
        fill = Decimal(0)
        if isinstance(what, int) and sample.has_missing[what]:
            fill = to_within(centre, scale / 4)
        named = sample.data.columns[what].name if isinstance(what, int) else sample.condition(what)
        if slope := weight * sample.spread / scale:
            terms.setdefault(score, []).append(FittedTerm(slope, named, centre, scale, fill))
    # Two labels share the second one's score, and a regression score has no label.
    labels: list[str | None] = [*sample.labels[len(sample.labels) == 2 :]] or [None]
    scores = (
        FittedScore(sample.centre + intercepts[score] * sample.spread, tuple(own), labels[score])
        for score, own in terms.items()
    )
    return Fitted(tuple(scores), sample.labels[otherwise] if sample.labels else None, sample.spread)


def _place(term: "_sparse.FoundTerm") -> tuple[int, int, bool]:
    score, _, what, _, _ = term
    return (score, what, False) if isinstance(what, int) else (score, what[0], True)


def _fits_in_floats(fitted: Fitted) -> bool:
    """Whether there is a term, and room to scale and round every number without overflow."""
    sizes = np.abs([(term.weight, fitted.unit / term.scale) for term in fitted.terms])
    reach = sum(abs(term.weight * term.centre) for term in fitted.terms)
    return bool(sizes.size and np.all((sizes > 1e-300) & (sizes < 1e300)) and reach < 1e300)
