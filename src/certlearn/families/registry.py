"""The families that `fit` can choose from, by name."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from certlearn.data.columns import Dataset
from certlearn.families.box.search import Box
from certlearn.families.family import Budget, Family, Found, Price, Problem
from certlearn.families.linear import Linear
from certlearn.families.rules.search import Rules
from certlearn.families.score import Scorecard
from certlearn.families.tree.exact import TreeSearch, search_tree
from certlearn.families.tree.lookahead.search import propose_trees
from certlearn.models.forms import Form


@dataclass(frozen=True, slots=True)
class Trees:
    """Decision trees, no deeper than `max_depth` nor than the problem allows."""

    name: str = "tree"
    max_depth: int = 8

    def search(self, problem: Problem, price: Price | None, budget: Budget) -> Found[Form]:
        return search_tree(self.narrowed(problem), price, budget)

    def propose(self, problem: Problem, budget: Budget) -> list[Form]:
        return propose_trees(self.narrowed(problem), budget)

    def narrowed(self, problem: Problem) -> Problem:
        return replace(problem, max_depth=min(problem.max_depth, self.max_depth))


FAMILIES: dict[str, Family] = {
    family.name: family
    for family in (Trees(), Trees("stump", 1), Rules(), Box(), Scorecard(), Linear())
}


def prepared(name: str, data: Dataset) -> Callable[[Problem, Price | None, Budget], Found[Form]]:
    """A family's search, for many calls on the same columns. Trees sort and price them once."""
    family = FAMILIES[name]
    if not isinstance(family, Trees):
        return family.search
    trees = TreeSearch(data)
    return lambda problem, price, budget: trees.search(family.narrowed(problem), price, budget)
