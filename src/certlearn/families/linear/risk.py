"""Logistic models of a few terms: those that the search for labels picks, fitted for risk."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

import numpy as np

from certlearn.data.columns import Column
from certlearn.families.linear.fitted import Fitted, FittedScore, FittedTerm, to_within
from certlearn.families.linear.search import FINE, FOR_NEW_ROWS
from certlearn.families.ordered import as_categories, as_ranks, with_ranks
from certlearn.families.problem import Budget
from certlearn.families.risk.logistic import Logistic
from certlearn.families.risk.problem import RiskProblem
from certlearn.families.sparse.sample import weighted_median, work_of
from certlearn.models.condition import Condition
from certlearn.models.decimals import decimal_of
from certlearn.models.forms import Score, Scored, Sum, mapped, size
from certlearn.support.arrays import Floats

RIDGE = 0.5
_LARGEST = 1e100
"""A column beyond this size, or within its inverse, has no slope that floats can hold safely."""
PER_TERM, NATS = 0.008, 0.25
"""A term must add this share to what the largest model explains, and these nats."""


def scores(problem: RiskProblem, budget: Budget) -> Iterator[list[Scored]]:
    labelled = problem.for_labels()
    _, path = FOR_NEW_ROWS.path(replace(labelled, data=with_ranks(labelled.data)), work_of(budget))
    fits = {}
    for terms in ([], *(fitted.terms for fitted in path)):
        if not budget.stop.is_set():
            form, loss = _refitted(_usable(terms, problem), problem)
            if size(form) <= problem.max_conditions:
                fits[form] = loss
    if fits:
        each = NATS + PER_TERM * (max(fits.values()) - min(fits.values()))
        best = min(fits, key=lambda form: round(fits[form] + each * size(form), 6))
        yield [best, *(form for form in reversed(fits) if size(form) < size(best))]


def _usable(terms: list[FittedTerm], problem: RiskProblem) -> list[FittedTerm]:
    """With a term for each required column, and a cut where ranks or categories have no slope."""
    columns = problem.data.by_name
    used = {term.what if isinstance(term.what, str) else term.what.column for term in terms}
    kept = [t for t in terms if not (isinstance(t.what, str) and columns[t.what].order)]
    added = [term.what for term in terms if term not in kept and isinstance(term.what, str)]
    added += (name for name in problem.constraints.required if name not in used)
    made = (_term_on(columns[name], problem) for name in added)
    return list({term.what: term for term in (*kept, *filter(None, made))}.values())


def _term_on(column: Column, problem: RiskProblem) -> FittedTerm | None:
    """A number's slope, the middle cut of ordered categories, or the most telling category."""
    held = ~column.missing
    values, weights = as_ranks(column).values[held], problem.weights[held]
    if len(levels := np.unique(values)) < 2:
        return None
    if column.kind != "text":
        if not 1 / _LARGEST < np.abs(values).max() < _LARGEST:
            return None
        centre, scale = float(values.mean()), float(values.std())
        return FittedTerm(0, column.name, centre, scale, to_within(centre, scale / 4))
    if column.order:
        when = Condition(
            column.name, "<=", decimal_of(min(weighted_median(values, weights), levels[-2]))
        )
    else:
        excess = np.bincount(values, weights * (problem.smoothed[held] - problem.share))
        when = Condition(column.name, "in", None, (column.categories[np.abs(excess).argmax()],))
    return FittedTerm(0, when, 0, 1, Decimal(0))


def _refitted(terms: list[FittedTerm], problem: RiskProblem) -> tuple[Scored, float]:
    """The model and its loss. A term that goes against its direction is left out."""
    ranked, inputs = with_ranks(problem.data).by_name, np.zeros((problem.data.count, len(terms)))
    for place, term in enumerate(terms):
        inputs[:, place] = _values(term, ranked)
    means = np.average(inputs, axis=0, weights=problem.weights)
    scales = np.array([term.scale if isinstance(term.what, str) else 1.0 for term in terms])
    model = Logistic((inputs - means) / scales, problem.smoothed, problem.weights)
    signs = [_sign(term, problem) for term in terms]
    agreement = model.fitted(np.full(len(terms), RIDGE))[:-1] * signs
    if (agreement < 0).any():
        return _refitted([t for at, t in enumerate(terms) if at != agreement.argmin()], problem)
    fitted = tuple(
        replace(term, weight=float(weight), centre=float(mean))
        for term, weight, mean in zip(terms, model.slopes[:-1] / scales, means, strict=True)
    )
    rounded = Fitted((FittedScore(model.slopes[-1], fitted, None),), None, 1.0).rounded(FINE / 2)
    (score,) = rounded.scores
    scorer = Sum((Score(Decimal(0), tuple(term for term in score.terms if term.weight)),))
    scorer = mapped(scorer, lambda when: as_categories(when, problem.data.by_name[when.column]))
    return problem.scored(scorer, float(score.intercept)), model.loss


def _values(term: FittedTerm, columns: dict[str, Column]) -> Floats:
    if isinstance(term.what, str):
        return np.nan_to_num(columns[term.what].values, nan=float(term.fill))
    return term.what.holds(columns).astype(float)


def _sign(term: FittedTerm, problem: RiskProblem) -> int:
    """That which the term's weight must have, or 0."""
    if isinstance(term.what, str):
        return problem.constraints.direction(term.what)
    rises = {">": 1, "<=": -1}.get(term.what.op, 0)
    return rises * problem.constraints.direction(term.what.column)
