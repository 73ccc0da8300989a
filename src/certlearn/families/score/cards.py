"""The search for risk cards: the least calibrated log loss with a few conditions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from certlearn import _card
from certlearn.data.columns import Column
from certlearn.families.ordered import as_categories, as_ranks
from certlearn.families.problem import Budget
from certlearn.models.condition import Condition
from certlearn.models.constraints import Constraints
from certlearn.models.decimals import shortest_cut
from certlearn.models.forms import Score, Term
from certlearn.support.arrays import Floats

NO_LIMIT = 2**60


@dataclass(frozen=True, slots=True)
class RiskCard:
    """The log odds of a row are `intercept + scale * points`. No condition takes points away."""

    points: Score
    scale: float
    intercept: float
    loss: float
    """The mean log loss on the training rows, in nats."""


@dataclass(frozen=True, slots=True)
class RiskCardSearch:
    """Which cards are searched, and what they are charged: see native/card/settings.hpp."""

    max_conditions: int = 5
    max_points: int = 5
    breadth: int = 2
    per_slide: float = 0.0
    least_bin: float = 0.0
    ridge: float = 0.0
    per_choice: float = 0.0
    per_set: float = 1.0
    per_turn: float = 0.0

    def cards(
        self,
        columns: Sequence[Column],
        targets: Floats,
        weights: Floats,
        constraints: Constraints,
        budget: Budget,
    ) -> Iterator[RiskCard]:
        """The best card found of each size that beats all smaller ones, the largest first.

        `targets` are from 0 to 1. `weights` are above 0, and a weight of 2 counts as two rows.
        There is no card if a required column offers no condition.
        """
        given = [
            (
                _cells(column),
                column.kind == "text",
                constraints.direction(column.name),
                column.name in constraints.required,
            )
            for column in map(as_ranks, columns)
        ]
        found = _card.search(
            given,
            targets,
            weights,
            max_conditions=min(self.max_conditions, _card.MOST_CONDITIONS),
            max_points=self.max_points,
            breadth=self.breadth,
            per_slide=self.per_slide,
            least_bin=self.least_bin,
            ridge=self.ridge,
            per_choice=self.per_choice,
            per_set=self.per_set,
            per_turn=self.per_turn,
            work=NO_LIMIT if budget.work is None else min(int(budget.work), NO_LIMIT),
            stopped=budget.stop.is_set,
        )
        for terms, scale, intercept, loss in reversed(found):
            ordered = sorted(terms, key=lambda term: term[1:2] + (term[2] or (np.inf,)))
            points = Score(Decimal(0), tuple(_term(term, columns[term[1]]) for term in ordered))
            turned = sum(min(term[0], 0) for term in terms)
            yield RiskCard(points, scale, intercept + scale * turned, loss)


def _cells(column: Column) -> Floats:
    if column.kind != "text":
        return np.ascontiguousarray(column.values)
    return np.where(column.values < 0, np.nan, column.values)


def _term(found: "_card.CardTerm", column: Column) -> Term:
    """A condition that loses points is turned round, so that it earns them.

    Where no training row was missing, a missing value earns none.
    """
    points, _, gap, codes, missing = found
    if points < 0:
        missing = not missing and bool(column.missing.any())
    if gap is None:
        names = tuple(column.categories[int(code)] for code in codes)
        when = Condition(column.name, "in" if points > 0 else "not in", None, names, missing)
    else:
        when = Condition(column.name, "<=" if points > 0 else ">", shortest_cut(*gap), (), missing)
        when = as_categories(when, column)
    return Term(Decimal(abs(points)), when=when)
