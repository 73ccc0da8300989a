"""The scores that a rung's design rows put forward, for a risk or for a threshold."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

import numpy as np

from certlearn.certificate.spec import ClaimSpec
from certlearn.data.columns import Dataset
from certlearn.families.family import Family, Proposal
from certlearn.families.problem import Budget
from certlearn.families.registry import FAMILIES
from certlearn.families.risk.problem import RiskProblem
from certlearn.models.decimals import plain
from certlearn.models.forms import Score, Scored, Sum
from certlearn.tasks.fit.options import FitOptions

WORK_A_CELL, LEAST_WORK, MOST_WORK = 5_000, 50_000_000, 1_500_000_000
"""Each search's default budget."""
_STEADIER = 0.4
"""In the units of `Family.optimism`: the lead of a model that was fitted to a teacher's risks."""


@dataclass(frozen=True, slots=True)
class ScoreSeries:
    """What one search found: the model that it would keep, then smaller and smaller ones.

    Each has a link to its risk, but no threshold and no bands.
    """

    family: Family
    forms: tuple[Scored, ...]


def risk_problem(design: Dataset, options: FitOptions, spec: ClaimSpec) -> RiskProblem | None:
    """The rows as a search for scores sees them, or None if none has weight.

    Each group weighs the same. A column of weights weighs its rows, and no model may read it.
    """
    weights = np.ones(design.count)
    if spec.weight is not None:
        weights = design.by_name[spec.weight].values
        columns = tuple(column for column in design.columns if column.name != spec.weight)
        design, weights = replace(design, columns=columns).take(weights > 0), weights[weights > 0]
    if not design.count:
        return None
    if design.groups is not None:  # A group tells more than one row, and less than all its rows.
        sizes = np.bincount(design.groups)
        weights = np.sqrt(sizes[sizes > 0].mean()) / sizes[design.groups]
    else:  # Their sum becomes Kish's effective number of rows.
        weights = np.maximum(weights / weights.max(), 1e-9)
        weights *= weights.sum() / np.sum(weights**2)
    return RiskProblem(
        design,
        spec.positive or design.schema.labels[1],
        weights,
        options.depth_limit,
        options.max_conditions,
        options.constraints(design.schema),
        None if spec.prevalence is None else float(spec.prevalence),
    )


def proposed_scores(
    problem: RiskProblem, families: Sequence[str], budget: Budget
) -> Iterator[ScoreSeries]:
    """The series of those of these families that have scores, less any that break a constraint.

    A family's steadiest series comes first. `budget.work` is for each search.
    """
    data = problem.data
    if budget.work is None:
        cells = data.count * len(data.columns)
        budget = replace(budget, work=min(max(WORK_A_CELL * cells, LEAST_WORK), MOST_WORK))
    for family in (FAMILIES[name] for name in families):
        if "risk" in family.tasks and data.columns:
            for forms in family.scores(problem, budget):
                if allowed := [f for f in forms if problem.constraints.allows(f, data.schema)]:
                    yield ScoreSeries(family, tuple(allowed))


def cut_at_even_risk(problem: RiskProblem, family: str, budget: Budget) -> Iterator[Proposal]:
    """A family's cards or linear scores, as models that answer the likelier label."""
    for place, series in enumerate(proposed_scores(problem, [family], budget)):
        for form in series.forms:
            assert isinstance(form.scorer, Sum)
            (score,) = form.scorer.scores
            if family == "score":  # For a whole total, total + b > 0 just if total + ceil(b) > 0.
                reach = sum(abs(term.weight) for term in score.terms)
                start = math.ceil(score.intercept + form.intercept / form.slope)
                intercept = Decimal(min(max(start, -reach), reach))
            else:
                intercept = plain(score.intercept + form.intercept)
            if score.terms:
                cut = Sum((Score(intercept, score.terms, form.positive),), form.otherwise)
                yield Proposal(series.family, cut, 0.0 if place else -_STEADIER)
