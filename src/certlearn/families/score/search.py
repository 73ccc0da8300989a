"""The searches for points cards: a logistic fit on conditions, rounded to whole points."""

from dataclasses import dataclass
from decimal import Decimal

from certlearn import _sparse
from certlearn.families.problem import Budget, Found, Price, Problem
from certlearn.families.score.exact import least_cost, prove_cards
from certlearn.families.sparse.objective import Objective
from certlearn.families.sparse.polish import polish
from certlearn.families.sparse.sample import TrainingRows, finite, work_of
from certlearn.families.sparse.sums import MOST_TERMS, distinct_sums, row_cost
from certlearn.models.forms import Form, Score, Sum, Term


@dataclass(frozen=True, slots=True)
class CardSearch:
    """How cards are searched; see native/sparse/sums/selection.hpp and round_card.hpp."""

    ridge: float
    per_nat: float
    tempering: float
    trust: float
    per_point: float

    def path(self, problem: Problem, work: _sparse.WorkBudget) -> list[Form]:
        """The constant, then cards of growing size."""
        sample = TrainingRows(problem, work, row_cost(problem))
        if sample.table is None:
            return [problem.constant()]
        most = min(problem.max_conditions, MOST_TERMS)
        settings = self.ridge, self.per_nat, self.tempering, self.trust, self.per_point
        cards = (_card(sample, card) for card in _sparse.cards(sample.table, work, most, *settings))
        return distinct_sums(cards, sample.data, problem)


FOR_NEW_ROWS = CardSearch(ridge=0.5, per_nat=0.5, tempering=0.15, trust=0.7, per_point=0.01)
FOR_THESE_ROWS = CardSearch(ridge=0.1, per_nat=0.5, tempering=0.2, trust=0.0, per_point=0.01)


def propose(problem: Problem, budget: Budget) -> list[Form]:
    return FOR_NEW_ROWS.path(problem, work_of(budget))


def search(problem: Problem, price: Price | None, budget: Budget) -> Found[Form]:
    objective = Objective("score", problem, price, finite(budget), problem.constant())
    if objective.only_constants or least_cost(objective, 1) >= objective.cost:
        return objective.found(objective.cost)
    for form in objective.shortlist(FOR_THESE_ROWS.path(problem, objective.work)):
        polish(form, objective)
    return objective.found(prove_cards(objective))


def _card(sample: TrainingRows, card: "_sparse.FoundScores") -> Sum:
    """The saved form. With two labels, a cut is turned so that it earns points, not loses them."""
    found, intercepts, otherwise = card
    two_labels = len(sample.labels) == 2
    terms: dict[int, list[Term]] = {}
    for score, points, literal, _, _ in sorted(found, key=lambda term: (term[0], -abs(term[1]))):
        assert not isinstance(literal, int)
        index, gap, codes, negated, missing = literal
        if two_labels and gap and points < 0:
            literal = (
                index,
                gap,
                codes,
                not negated,
                sample.has_missing[index] and not missing,
            )
            intercepts[score] += points
            points = -points
        term = Term(Decimal(int(points)), when=sample.condition(literal))
        terms.setdefault(score, []).append(term)
    scores = (
        Score(Decimal(int(intercepts[score])), tuple(own), sample.labels[score + two_labels])
        for score, own in terms.items()
    )
    return Sum(tuple(scores), sample.labels[otherwise])
