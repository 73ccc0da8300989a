"""Trees: the exact search, and look-ahead for depths that it cannot reach."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from certlearn.families.family import Family, Proposal

if TYPE_CHECKING:
    from certlearn.data.columns import Dataset
    from certlearn.families.family import SearchFunction
    from certlearn.families.problem import Budget, Found, Price, Problem
    from certlearn.models.forms import Form


class DecisionTree(Family):
    """Decision trees, no deeper than the problem allows."""

    name = code = noun = "tree"
    tasks: tuple[str, ...] = ("classification", "risk")
    optimism = (0.0, 0.09)
    spelled_below = 600

    def propose(self, problem: Problem, budget: Budget) -> list[Form]:
        from certlearn.families.tree.lookahead.search import propose_trees

        return propose_trees(self._narrowed(problem), budget)

    def search(self, problem: Problem, price: Price | None, budget: Budget) -> Found[Form]:
        return self.prepared(problem.data)(problem, price, budget)

    def prepared(self, data: Dataset) -> SearchFunction:
        from certlearn.families.tree.exact import TreeSearch

        trees = TreeSearch(data)  # Sorts and prices the columns once.
        return lambda problem, price, budget: trees.search(self._narrowed(problem), price, budget)

    def synthetic_rows(self, problem: Problem) -> Dataset | None:
        from certlearn.families.tree.lookahead.synthetic import rows_to_distil

        return None if self.max_depth == 1 else rows_to_distil(problem)

    def proposals(
        self, problem: Problem, budget: Budget, synthetic: Dataset | None
    ) -> Iterator[Proposal]:
        from certlearn.families.tree.lookahead.search import menu_trees

        trees = menu_trees(self._narrowed(problem), budget, synthetic)
        return (Proposal(self, form, penalty) for form, penalty in trees)

    def _narrowed(self, problem: Problem) -> Problem:
        if self.max_depth is None:
            return problem
        return replace(problem, max_depth=min(problem.max_depth, self.max_depth))


class Stump(DecisionTree):
    """Trees of one condition."""

    name = code = noun = "stump"
    tasks = ("classification",)
    in_auto = False
    max_depth = 1
