"""The searches for boxes: a beam search, then branch and bound."""

from certlearn import _sparse
from certlearn.families.problem import Budget, Found, Price, Problem
from certlearn.families.sparse.lists import LONGEST_PATH, ListPrices, ListSearch
from certlearn.families.sparse.objective import Objective
from certlearn.families.sparse.polish import trim
from certlearn.families.sparse.pool import Pool
from certlearn.families.sparse.sample import work_of
from certlearn.models.forms import Form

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
    label = None if inside is None else problem.data.schema.labels[inside]
    prices = FOR_THESE_ROWS.improve(objective, label)
    return objective.found(_prove(objective, prices, inside) if prices else objective.cost)


def _prove(objective: Objective, prices: ListPrices, inside: int | None) -> float:
    """Branch and bound for as long as the work lasts. Returns the bound."""
    if (native := (pool := Pool(objective)).native()) is None:
        return prices.least(1)
    size, fixed = objective.exact_size, prices.base + prices.per_rule
    found, bound = _sparse.exact_box(
        native,
        objective.work,
        -1 if inside is None else inside,
        size,
        prices.per_literal,
        objective.per_bit,
        objective.cost - fixed,
    )
    if found is not None:
        trim(pool.rule_list(found), objective)
    beyond = min(prices.least(size + 1), prices.least_with(pool.unlisted))
    return max(prices.least(1), min(fixed + bound, beyond))
