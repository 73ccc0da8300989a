"""Boxes: one conjunction."""

from dataclasses import dataclass

from certlearn.families.family import Budget, Found, Price, Problem
from certlearn.families.forms import Form
from certlearn.families.sparse.cuts import move_cuts
from certlearn.families.sparse.lists import LONGEST_PATH, ListSearch
from certlearn.families.sparse.objective import Objective
from certlearn.families.sparse.sample import work_of

FOR_NEW_ROWS = ListSearch(1, max_length=LONGEST_PATH, beam=3, softness=0.8, per_nat=0.3)
FOR_THESE_ROWS = ListSearch(1, max_length=LONGEST_PATH, beam=3, softness=0.4, per_nat=0.0)


@dataclass(frozen=True, slots=True)
class Box:
    """One label where up to `max_conditions` conditions all hold, another elsewhere."""

    name: str = "box"

    def propose(self, problem: Problem, budget: Budget) -> list[Form]:
        return FOR_NEW_ROWS.path(problem, work_of(budget))

    def search(self, problem: Problem, price: Price | None, budget: Budget) -> Found[Form]:
        objective = Objective(self.name, problem, price, budget, problem.constant())
        if objective.only_constants:
            return objective.found(objective.cost)
        for form in objective.shortlist(
            FOR_THESE_ROWS.path(problem, objective.work, objective.per_bit)
        ):
            move_cuts(form, objective)
        return objective.found(objective.forced)
