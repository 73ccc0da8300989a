"""Boxes: one label where every one of a few conditions holds, and another elsewhere."""

from dataclasses import dataclass

from certlearn import _sparse
from certlearn.families.family import Budget, Found, Price, Problem
from certlearn.families.sparse.lists import LONGEST_PATH, ListPrices, ListSearch
from certlearn.families.sparse.objective import Objective
from certlearn.families.sparse.polish import polish, trim
from certlearn.families.sparse.pool import Pool
from certlearn.families.sparse.sample import work_of
from certlearn.models.forms import Branch, Form, Leaf
from certlearn.support.errors import InputError, quoted, suggestion

FOR_NEW_ROWS = ListSearch(1, max_length=LONGEST_PATH, beam=3, softness=0.6, per_nat=0.3)
FOR_THESE_ROWS = ListSearch(1, max_length=LONGEST_PATH, beam=8, softness=0.4, per_nat=0.0)


@dataclass(frozen=True, slots=True)
class Box:
    """Constants, and conjunctions of up to `max_conditions` conditions.

    `inside` fixes the label inside the box; by default it may be any. Without a limit on work,
    `search` runs until it has a proof, which on noisy rows in many columns may be never.
    """

    inside: str | None = None
    name: str = "box"

    def propose(self, problem: Problem, budget: Budget) -> list[Form]:
        return self._members(FOR_NEW_ROWS.path(problem, work_of(budget)))

    def search(self, problem: Problem, price: Price | None, budget: Budget) -> Found[Form]:
        labels = problem.data.schema.labels
        if self.inside is not None and self.inside not in labels:
            raise InputError(
                f"There is no label {quoted(self.inside)}. {suggestion(self.inside, labels)}"
            )
        objective = Objective(self.name, problem, price, budget, problem.constant())
        if objective.only_constants:
            return objective.found(objective.cost)
        prices = ListPrices(objective)
        if prices.least(1) >= objective.cost:
            return objective.found(objective.cost)
        path = FOR_THESE_ROWS.path(problem, objective.work, objective.per_bit)
        for form in objective.shortlist(self._members(path)):
            polish(form, objective)
        inside = -1 if self.inside is None else labels.index(self.inside)
        return objective.found(_prove(objective, prices, inside))

    def _members(self, forms: list[Form]) -> list[Form]:
        if self.inside is None:
            return forms
        return [f for f in forms if not isinstance(f, Branch) or f.then == Leaf(self.inside)]


def _prove(objective: Objective, prices: ListPrices, inside: int) -> float:
    """Branch and bound for as long as the work lasts. Returns the bound."""
    if prices.least(1) >= objective.cost or (native := (pool := Pool(objective)).native()) is None:
        return prices.least(1)
    size, fixed = objective.exact_size, prices.base + prices.per_rule
    found, bound = _sparse.exact_box(
        native,
        objective.work,
        inside,
        size,
        prices.per_literal,
        objective.per_bit,
        objective.cost - fixed,
    )
    if found is not None:
        trim(pool.rule_list(found), objective)
    beyond = min(prices.least(size + 1), prices.least_with(pool.unlisted))
    return max(prices.least(1), min(fixed + bound, beyond))
