"""The searches for rule lists: a beam search, then every short list."""

from certlearn import _sparse
from certlearn.families.problem import Budget, Found, Price, Problem
from certlearn.families.sparse.lists import LONGEST_PATH, ListPrices, ListSearch
from certlearn.families.sparse.objective import Objective
from certlearn.families.sparse.polish import trim
from certlearn.families.sparse.pool import Pool
from certlearn.families.sparse.sample import finite, work_of
from certlearn.models.forms import Form

FOR_NEW_ROWS = ListSearch(LONGEST_PATH, max_length=4, beam=3, softness=0.6, per_nat=0.4)
FOR_THESE_ROWS = ListSearch(LONGEST_PATH, max_length=5, beam=4, softness=0.5, per_nat=0.0)


def propose(problem: Problem, budget: Budget) -> list[Form]:
    return FOR_NEW_ROWS.path(problem, work_of(budget))


def search(problem: Problem, price: Price | None, budget: Budget) -> Found[Form]:
    objective = Objective("rules", problem, price, finite(budget), problem.constant())
    prices = FOR_THESE_ROWS.improve(objective)
    return objective.found(_prove(objective, prices) if prices else objective.cost)


def _prove(objective: Objective, prices: ListPrices) -> float:
    """Try every list of up to 1, 2, ... conditions while within reach. Returns the bound."""
    bound, pool = prices.least(1), Pool(objective)
    depth = sum(prices.least(size) < objective.cost for size in (1, 2, 3))
    if not pool.within_reach(depth) or (native := pool.native()) is None:
        return bound
    parts = prices.per_rule, prices.per_literal, objective.per_bit
    largest = min(objective.exact_size, LONGEST_PATH)
    for size in range(1, largest + 1):
        to_beat = objective.cost - prices.base
        found, finished, size_mattered = _sparse.exact_list(
            native, objective.work, size, *parts, to_beat
        )
        if found is not None:
            trim(pool.rule_list(found), objective)
        if not finished:
            break
        bound = prices.least(size + 1 if size_mattered else largest + 1)
        if bound >= objective.cost or not size_mattered:
            break
    return max(prices.least(1), min(bound, prices.least_with(pool.unlisted)))
