"""Risk cards that should do well on new rows. benchmarks/README.md says what the constants gain."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from msgspec import structs

from certlearn.families.problem import Budget
from certlearn.families.risk.problem import RiskProblem
from certlearn.families.score.cards import RiskCard, RiskCardSearch
from certlearn.models.card import from_zero
from certlearn.models.condition import Condition
from certlearn.models.forms import Scored, Sum, mapped
from certlearn.support.arrays import Floats

FEW_POINTS, MOST_POINTS = 5, 9
"""For one condition. A card has the larger steps only if they are worth a condition."""
LEAST_BIN, ENOUGH_ROWS = 0.03, 100
"""A bin holds this share of the rows, or so many, or a quarter as many as the rarer outcome."""
PER_CONDITION = 0.008
"""Besides its nats, a condition must add this share to what the largest card explains."""
SHORT, NATS_BEYOND = 7, 0.35
"""Each condition beyond so many must save these further nats."""


@dataclass(frozen=True, slots=True)
class Series:
    """One way to search for cards. `nats` is what a condition must save of the log loss."""

    search: RiskCardSearch
    nats: float

    def cards(self, problem: RiskProblem, targets: Floats, budget: Budget) -> list[RiskCard]:
        """The card to keep, then each smaller one."""
        total = float(problem.weights.sum())
        least_bin = min(LEAST_BIN * total, ENOUGH_ROWS, max(problem.events / 4, 5))

        def found(conditions: int, points: int) -> list[RiskCard]:
            search = replace(
                self.search, max_conditions=conditions, max_points=points, least_bin=least_bin
            )
            given = problem.data.columns, targets, problem.weights, problem.constraints
            return list(search.cards(*given, budget))

        if not (fine := found(problem.max_conditions, MOST_POINTS)):
            return []
        each = self.nats + PER_CONDITION * total * (fine[-1].loss - fine[0].loss)

        def cost(card: RiskCard) -> float:
            points = [term.weight for term in card.points.terms]
            is_fine = max(points, default=0) > FEW_POINTS
            beyond = NATS_BEYOND * max(len(points) - SHORT, 0)
            return total * card.loss + each * (len(points) + is_fine) + beyond

        coarse = found(len(min(fine, key=cost).points.terms), FEW_POINTS)
        best = min(coarse + fine, key=cost)
        return [best, *(card for card in coarse if len(card.points.terms) < len(best.points.terms))]


TAUGHT = Series(
    RiskCardSearch(breadth=3, per_slide=5, ridge=2.5, per_choice=0.05, per_set=0.1, per_turn=2),
    0.12,
)
PLAIN = Series(RiskCardSearch(per_slide=4, ridge=0.1, per_choice=0.5, per_turn=4), 3.5)


def scores(problem: RiskProblem, budget: Budget) -> Iterator[list[Scored]]:
    plain = replace(PLAIN, nats=PLAIN.nats + problem.width_nats)
    for series, targets in ((TAUGHT, problem.smoothed), (plain, problem.outcomes)):
        yield [_model(card, problem) for card in series.cards(problem, targets, budget)]


def _model(card: RiskCard, problem: RiskProblem) -> Scored:
    columns = problem.data.by_name

    def with_missing(condition: Condition) -> Condition:
        """Where no row was missing, a missing value goes with most rows, not with the safest."""
        if columns[condition.column].missing.any():
            return condition
        is_usual = np.average(condition.holds(columns), weights=problem.weights) > 0.5
        return structs.replace(condition, missing=bool(is_usual))

    step = math.gcd(*(int(term.weight) for term in card.points.terms)) or 1
    terms = tuple(structs.replace(term, weight=term.weight / step) for term in card.points.terms)
    scorer = mapped(Sum((structs.replace(card.points, terms=terms),)), with_missing)
    return from_zero(problem.scored(scorer, card.intercept, card.scale * step), problem.data.schema)
