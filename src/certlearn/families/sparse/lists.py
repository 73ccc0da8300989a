"""Rule lists of growing size by beam search, and their prices. A box is a list of one rule."""

import math
from dataclasses import dataclass

from certlearn import _sparse
from certlearn.families.problem import Problem
from certlearn.families.sparse.objective import Objective
from certlearn.families.sparse.polish import polish
from certlearn.families.sparse.sample import TrainingRows, chained
from certlearn.models.condition import Condition
from certlearn.models.forms import Form, rule_labels

LONGEST_PATH = 150
"""More conditions than this are never tried: such a list could not be saved, or read."""


@dataclass(frozen=True, slots=True)
class ListSearch:
    """The shape of the lists, and how they are searched; see native/sparse/lists/beam_search.hpp.

    `beam` is narrowed to what the work allows.
    """

    max_rules: int
    max_length: int
    beam: int
    softness: float
    per_nat: float

    def path(self, problem: Problem, work: _sparse.WorkBudget, per_bit: float = 0.0) -> list[Form]:
        """The constant, then lists with ever more conditions and ever fewer errors."""
        most = min(problem.max_conditions, LONGEST_PATH)
        scans = (most + 1) * (min(most, self.max_rules) + 3)
        row_cost = scans * (len(problem.data.columns) + 8) * 5 // 2
        sample = TrainingRows(problem, work, row_cost)
        forms: list[Form] = [problem.constant()]
        if sample.table is None:
            return forms
        per_nat = max(
            self.per_nat, per_bit * sample.data.count / problem.row_weights.sum() / math.log(2)
        )
        # A scan has a fixed cost too, which is about that of 200 rows for every two labels.
        affordable = work.left // (row_cost * (sample.data.count + 100 * len(sample.labels)))
        beam = min(max(affordable, 1), self.beam)
        shape = most, self.max_rules, self.max_length
        for rules, default in _sparse.lists(
            sample.table, work, *shape, beam, self.softness, per_nat
        ):
            spelled = [([*map(sample.condition, when)], sample.labels[k]) for when, k in rules]
            if spelled:
                forms.append(chained(spelled, sample.labels[default]))
        return forms

    def improve(self, objective: Objective, inside: str | None = None) -> "ListPrices | None":
        """Offer the best lists found. Returns None if that proves the best model optimal.

        `inside` keeps only lists whose first rule gives that label.
        """
        if objective.only_constants or (prices := ListPrices(objective)).least(1) >= objective.cost:
            return None
        path = self.path(objective.problem, objective.work, objective.per_bit)
        if inside is not None:
            path = [form for form in path if rule_labels(form)[0] == inside]
        for form in objective.shortlist(path):
            polish(form, objective)
        return prices if prices.least(1) < objective.cost else None


class ListPrices:
    """The charge for a rule list in parts, read off the code by pricing three small lists.

    It is `base`, plus `per_rule` for each rule, `per_literal` and its own charge for each
    condition, less λ·log2(k!) for each rule of k conditions.
    """

    def __init__(self, objective: Objective) -> None:
        self.objective = objective
        schema = objective.problem.data.schema
        test, label = Condition.is_missing(schema.columns[0].name), schema.labels[0]
        own = objective.literal_charge(test)
        none, one, two = (
            objective.charge(chained([(when, label)] if when else [], label))
            for when in ([], [test], [test, test.negated()])
        )
        self.base = none
        self.per_literal = two - one - own + objective.per_bit
        self.per_rule = one - none - own - self.per_literal

    def least(self, size: int) -> float:
        """A bound on the cost of every list of `size` conditions or more, within the problem."""
        if size > self.objective.problem.max_conditions:
            return math.inf
        literals = self.objective.least_literals(size) + size * self.per_literal
        return self.objective.unavoidable + self.base + self.per_rule + literals

    def least_with(self, literal_charge: float) -> float:
        """A bound on the cost of every list with a condition that is charged at least so much."""
        return (
            self.objective.unavoidable
            + self.base
            + self.per_rule
            + self.per_literal
            + literal_charge
        )
