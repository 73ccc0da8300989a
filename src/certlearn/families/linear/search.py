"""The linear family: its quick path, and its search for the least errors + λ·bits."""

import math
from collections.abc import Iterator
from decimal import Decimal

import numpy as np
from msgspec.structs import replace

from certlearn.families.linear.fitted import Fitted, LineSearch
from certlearn.families.problem import Budget, Found, Price, Problem
from certlearn.families.sparse.objective import Objective
from certlearn.families.sparse.polish import best_cut, polish
from certlearn.families.sparse.sample import weighted_median, work_of
from certlearn.families.sparse.sums import distinct_sums
from certlearn.models.decimals import decimal_of, plain
from certlearn.models.forms import Form, Score, Sum, Term, score_values

FOR_NEW_ROWS = LineSearch(value_ridge=0.05, literal_ridge=0.5, per_nat=1.0, tempering=0.1)
FOR_THESE_ROWS = LineSearch(value_ridge=0.01, literal_ridge=0.1, per_nat=2.0, tempering=0.2)
FOR_REGRESSION = LineSearch(value_ridge=1.0, literal_ridge=2.0, per_nat=1.0, tempering=0.0)
FINE, COARSE = 0.04, 0.5
"""Tolerances for rounding: one that keeps the answers, and one that saves digits."""


def propose(problem: Problem, budget: Budget) -> list[Form]:
    if problem.data.schema.is_regression:
        _, path = FOR_REGRESSION.path(problem, work_of(budget))
        return [_level(problem, 4), *(fitted.rounded(FINE / 4) for fitted in path)]
    sample, path = FOR_NEW_ROWS.path(problem, work_of(budget))
    return distinct_sums((fitted.rounded(FINE) for fitted in path), sample.data, problem)


def search(problem: Problem, price: Price | None, budget: Budget) -> Found[Form]:
    regression = problem.data.schema.is_regression
    constant = _level(problem, None) if regression else problem.constant()
    objective = Objective("linear", problem, price, budget, constant)
    if regression and objective.price is not None:
        for digits in (4, 3, 2, 1):
            objective.offer(_level(problem, digits))
    bound = _lower_bound(objective)
    if bound >= objective.cost:
        return objective.found(bound)
    _, path = (FOR_REGRESSION if regression else FOR_THESE_ROWS).path(problem, objective.work)
    by_form: dict[Form, Fitted] = {fitted.rounded(FINE): fitted for fitted in path}
    for form in objective.shortlist(by_form):
        _round_well(by_form[form], objective)
    return objective.found(bound)


def _level(problem: Problem, digits: int | None) -> Sum:
    """The best regression model that asks nothing, to so many digits of the range."""
    assert problem.data.schema.range is not None
    low, high = problem.data.schema.range
    values = problem.data.target.values
    median = weighted_median(values, problem.row_weights) if len(values) else low
    if digits is not None:
        median = round(median, digits - 1 - math.floor(math.log10(high - low)))
    return Sum((Score(decimal_of(median), ()),))


def _lower_bound(objective: Objective) -> float:
    """Unavoidable errors and the fewest bits, for constants and for models with a term.

    `objective` must so far have been shown only constants.
    """
    schema = objective.problem.data.schema
    bound, label, otherwise = objective.cost, None, None
    if schema.is_regression:  # No constant errs less than the median, or is shorter than 0.
        bound = objective.problem.errors(_level(objective.problem, None))
        bound += objective.charge(Sum((Score(Decimal(0), ()),)))
    elif len(schema.labels) > 1:
        label, otherwise = schema.labels[:2]
    if objective.only_constants:
        return bound
    # Asking for a condition takes more bits than naming a column, and no weight beats 1.
    term = Term(Decimal(1), schema.columns[0].name)
    shortest = Sum((Score(Decimal(0), (term,), label),), otherwise)
    return min(bound, objective.unavoidable + objective.charge(shortest))


def _round_well(fitted: Fitted, objective: Objective) -> None:
    """Offer roundings of one model, and then tune the cuts of the best of them."""
    costs: dict[Sum, float] = {}
    tolerances = (FINE,) if objective.price is None else (COARSE, 4 * FINE, FINE)
    for factor in _factors(fitted, objective):
        for tolerance in tolerances:
            form = fitted.rounded(tolerance, factor)
            if form not in costs and not objective.work.exhausted():
                costs[form] = objective.offer(_with_best_intercept(form, objective))
    if costs:
        polish(_with_best_intercept(min(costs, key=costs.__getitem__), objective), objective)


def _factors(fitted: Fitted, objective: Objective) -> Iterator[float]:
    """Scalings change no class. These make a leading weight exactly a power of ten, and bring the
    weights near 1, where numbers are shortest.
    """
    if fitted.otherwise is None or objective.price is None:
        yield 1.0
        return
    middle = np.median([math.log10(abs(term.weight)) for term in fitted.terms])
    for term in sorted(fitted.terms, key=lambda term: -abs(term.weight) * term.scale)[:2]:
        yield 10 ** round(math.log10(abs(term.weight)) - middle) / abs(term.weight)


def _with_best_intercept(form: Sum, objective: Objective) -> Sum:
    """With one score between two labels, the intercept is a cut on the sum of the terms."""
    data = objective.problem.data
    if form.otherwise is None or len(form.scores) > 1:
        return form
    (score,) = form.scores
    totals = score_values(replace(score, intercept=Decimal(0)), data.by_name, data.count)
    above, below = (
        data.target.values == data.schema.labels.index(str(label))
        for label in (score.label, form.otherwise)
    )
    extra_below = (above.astype(float) - below) * objective.problem.row_weights
    cut = best_cut(totals, extra_below, objective.per_bit)
    objective.work.spend(300_000 + 200 * data.count)
    return form if cut is None else replace(form, scores=(replace(score, intercept=plain(-cut)),))
