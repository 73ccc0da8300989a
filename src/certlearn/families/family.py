"""What a family of models is. Importing this, or any family, loads no search and no NumPy."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from certlearn.data.columns import Dataset
    from certlearn.families.problem import Budget, Found, Price, Problem
    from certlearn.families.risk.problem import RiskProblem
    from certlearn.models.forms import Form, Scored

    SearchFunction = Callable[[Problem, Price | None, Budget], Found[Form]]


@dataclass(frozen=True, slots=True)
class Proposal:
    """A model for a menu. `penalty` is added to its family's `optimism`, for how it was found."""

    family: Family
    form: Form
    penalty: float = 0.0


class Family:
    """A kind of model that `fit` can search.

    A family is a subclass, in the `__init__` of its folder. Its searches are the functions
    `propose` and `search` of that folder's `search` module, which is imported on first use.
    """

    name: str
    """As `--family` takes it."""
    noun: str
    code: str
    """The key of `models.code.CODE_OF_FAMILY` under which its members are priced and saved."""
    size_unit = "condition"
    tasks: tuple[str, ...] = ("classification",)
    in_auto = True
    subset_of: str | None = None
    """A family that includes this one. A menu that draws on that family does not ask this one."""
    max_depth: int | None = None
    optimism = (0.28, 0.09)
    """How much better a member looks on its training rows than it is, in standard deviations of
    the count of errors: for any member, and for each of its conditions."""
    spelled_below = 30
    """With fewer units than this, a ladder also searches under the spelled code."""

    def propose(self, problem: Problem, budget: Budget) -> list[Form]:
        """Quickly, members of growing size that should do well on new rows. Nothing is proven."""
        return import_module(".search", self.__module__).propose(problem, budget)

    def search(self, problem: Problem, price: Price | None, budget: Budget) -> Found[Form]:
        """Minimise weighted errors + λ·bits (errors alone without a price), on one thread."""
        return import_module(".search", self.__module__).search(problem, price, budget)

    def scores(self, problem: RiskProblem, budget: Budget) -> Iterator[list[Scored]]:
        """For each way of searching: the score that it would keep, then smaller and smaller ones.

        A family whose `tasks` include "risk" has this function in its `risk` module.
        """
        return import_module(".risk", self.__module__).scores(problem, budget)

    def prepared(self, data: Dataset) -> SearchFunction:
        """`search`, for many problems that all have the columns of `data`."""
        return self.search

    def synthetic_rows(self, problem: Problem) -> Dataset | None:
        """Rows labelled by a stronger model of `problem`, if this family learns from such rows."""
        return None

    def proposals(
        self, problem: Problem, budget: Budget, synthetic: Dataset | None
    ) -> Iterator[Proposal]:
        """The models to put on a menu. `synthetic` is what `synthetic_rows` gave, if anything."""
        return (Proposal(self, form) for form in self.propose(problem, budget))
