"""The searches for boxes: a beam search, then branch and bound."""

from certlearn import _sparse
from certlearn.families.family import Budget, Found, Price, Problem
from certlearn.families.sparse.lists import LONGEST_PATH, ListPrices, ListSearch
from certlearn.families.sparse.objective import Objective
from certlearn.families.sparse.polish import polish, trim
from certlearn.families.sparse.pool import Pool
from certlearn.families.sparse.sample import work_of
from certlearn.models.forms import Branch, Form, Leaf

FOR_NEW_ROWS = ListSearch(1, max_length=LONGEST_PATH, beam=3, softness=0.6, per_nat=0.3)
FOR_THESE_ROWS = ListSearch(1, max_length=LONGEST_PATH, beam=8, softness=0.4, per_nat=0.0)


def propose(problem: Problem, budget: Budget) -> list[Form]:
    return FOR_NEW_ROWS.path(problem, work_of(budget))


def search(
    problem: Problem, price: Price | None, budget: Budget, inside: int | None = None
) -> Found[Form]:
    """`inside` is the index of the label inside the box; by default it may be any.

    Without a limit on work this runs until it has a proof, which on noisy rows in many columns
    may be never.
    """
    objective = Objective("box", problem, price, budget, problem.constant())
    if objective.only_constants:
        return objective.found(objective.cost)
    prices = ListPrices(objective)
    if prices.least(1) >= objective.cost:
        return objective.found(objective.cost)
    path = FOR_THESE_ROWS.path(problem, objective.work, objective.per_bit)
    if inside is not None:
        answer = Leaf(problem.data.schema.labels[inside])
        path = [form for form in path if isinstance(form, Branch) and form.then == answer]
    for form in objective.shortlist(path):
        polish(form, objective)
    return objective.found(_prove(objective, prices, -1 if inside is None else inside))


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
