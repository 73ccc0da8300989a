"""Risk cards that should do well on new rows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from msgspec import structs

from certlearn.families.family import Budget
from certlearn.families.risk.problem import RiskProblem
from certlearn.families.score.cards import Card, CardSearch
from certlearn.models.condition import Condition
from certlearn.models.forms import Scored, Sum, mapped
from certlearn.support.arrays import Floats

MOST_POINTS = range(5, 10)
"""For one condition. A card of many conditions needs finer steps."""
LEAST_BIN, ENOUGH_ROWS = 0.03, 100
"""A bin holds this share of the rows, or so many, or a quarter as many as the rarer outcome."""
PER_CONDITION = 0.008
"""Besides its nats, a condition must add this share to what the largest card explains."""


@dataclass(frozen=True, slots=True)
class Series:
    """One way to search for cards. `nats` is what a condition must save of the log loss."""

    search: CardSearch
    nats: float

    def cards(self, problem: RiskProblem, targets: Floats, budget: Budget) -> list[Card]:
        """The card to keep, then each smaller one."""
        total = float(problem.weights.sum())
        search = replace(
            self.search,
            max_conditions=problem.max_conditions,
            max_points=min(max(problem.max_conditions - 2, MOST_POINTS[0]), MOST_POINTS[-1]),
            least_bin=min(LEAST_BIN * total, ENOUGH_ROWS, max(problem.events / 4, 5)),
        )
        columns, constraints = problem.data.columns, problem.constraints
        if not (
            cards := list(search.cards(columns, targets, problem.weights, constraints, budget))
        ):
            return []
        each = self.nats / total + PER_CONDITION * (cards[-1].loss - cards[0].loss)
        return cards[np.argmin([card.loss + each * len(card.points.terms) for card in cards]) :]


TAUGHT = Series(
    CardSearch(every_cut=False, breadth=3, ridge=2.5, per_choice=0.05, per_turn=2), 0.12
)
PLAIN = Series(CardSearch(every_cut=False, ridge=3, per_choice=0.3, per_turn=4), 1.2)


def scores(problem: RiskProblem, budget: Budget) -> Iterator[list[Scored]]:
    for series, targets in ((TAUGHT, problem.smoothed), (PLAIN, problem.outcomes)):
        yield [_model(card, problem) for card in series.cards(problem, targets, budget)]


def _model(card: Card, problem: RiskProblem) -> Scored:
    columns = problem.data.by_name

    def with_missing(condition: Condition) -> Condition:
        """Where no row was missing, a missing value goes with most rows, not with the safest."""
        if columns[condition.column].missing.any():
            return condition
        is_usual = np.average(condition.holds(columns), weights=problem.weights) > 0.5
        return structs.replace(condition, missing=bool(is_usual))

    return problem.scored(mapped(Sum((card.points,)), with_missing), card.intercept, card.scale)
