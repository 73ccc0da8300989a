"""The families that `fit` can choose from, by name."""

from dataclasses import dataclass, replace

from certlearn.families.box import Box
from certlearn.families.family import Budget, Family, Found, Price, Problem
from certlearn.families.forms import Form
from certlearn.families.linear import Linear
from certlearn.families.rules import Rules
from certlearn.families.score import Scorecard
from certlearn.families.tree.exact import search_tree
from certlearn.families.tree.lookahead import propose_trees


@dataclass(frozen=True, slots=True)
class Trees:
    """Decision trees, no deeper than `max_depth` nor than the problem allows."""

    name: str = "tree"
    max_depth: int = 8

    def search(self, problem: Problem, price: Price | None, budget: Budget) -> Found[Form]:
        return search_tree(self._narrowed(problem), price, budget)

    def propose(self, problem: Problem, budget: Budget) -> list[Form]:
        return propose_trees(self._narrowed(problem), budget)

    def _narrowed(self, problem: Problem) -> Problem:
        return replace(problem, max_depth=min(problem.max_depth, self.max_depth))


FAMILIES: dict[str, Family] = {
    family.name: family
    for family in (Trees(), Trees("stump", 1), Rules(), Box(), Scorecard(), Linear())
}
