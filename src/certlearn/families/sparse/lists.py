"""Rule lists of growing size by beam search. A box is the case of one rule."""

import math
from dataclasses import dataclass

from certlearn import _sparse
from certlearn.families.family import Problem
from certlearn.families.forms import Form
from certlearn.families.sparse.sample import Sample, chained

LONGEST_PATH = 150
"""More conditions than this are never tried: such a list could not be saved, or read."""


@dataclass(frozen=True, slots=True)
class ListSearch:
    """The shape of the lists, and how they are searched; see native/sparse/grow_lists.hpp."""

    max_rules: int
    max_length: int
    beam: int
    softness: float
    per_nat: float

    def path(self, problem: Problem, work: _sparse.Work, per_bit: float = 0.0) -> list[Form]:
        """The constant, then lists with ever more conditions and ever fewer errors."""
        most = min(problem.max_conditions, LONGEST_PATH)
        scans = self.beam * (most + 1) * (min(most, self.max_rules) + 3)
        sample = Sample(problem, work, scans * (len(problem.data.columns) + 8) * 3)
        forms: list[Form] = [problem.constant()]
        if sample.table is None:
            return forms
        per_nat = max(self.per_nat, per_bit / sample.mean_weight / math.log(2))
        shape = most, self.max_rules, self.max_length
        for rules, default in _sparse.lists(
            sample.table, work, *shape, self.beam, self.softness, per_nat
        ):
            spelled = [([*map(sample.condition, when)], sample.labels[k]) for when, k in rules]
            if spelled:
                forms.append(chained(spelled, sample.labels[default]))
        return forms
