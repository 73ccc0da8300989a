"""Quick estimates of a spelled model's errors, bits and ceiling. They certify nothing."""

from fractions import Fraction
from functools import cache
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from certlearn.bounds.estimates import near_ceiling
from certlearn.data.columns import Dataset
from certlearn.models.code import SpelledCode
from certlearn.models.condition import Condition
from certlearn.models.forms import Form, Leaf, Sum, conditions, losses
from certlearn.models.losses import is_binomial
from certlearn.models.model import Model, cheapest_model
from certlearn.models.spelling import bits_of
from certlearn.support.arrays import Mask

MAX_TERMS = 100
"""A longer sum is not itemised or simplified: the work grows with the square of its length."""

_CELLS = 20_000_000  # Rows are thinned so that a sweep over the model reads about this many.
_LEAST_ROWS = 4_000


class RowSource(Protocol):
    """A table of `rows` rows and `units` rows or groups, from which a few can be drawn."""

    @property
    def rows(self) -> int: ...

    @property
    def units(self) -> int: ...

    def thinned(self, most: int) -> Dataset: ...


class Evaluator:
    """Evaluates variants of one model on a bounded set of rows, scaled up to the whole table."""

    def __init__(self, model: Model, sample: RowSource, delta: Fraction) -> None:
        sweep = model.conditions ** (2 if isinstance(model.form, Sum) else 1)
        self.data = sample.thinned(max(_CELLS // max(sweep, 1), _LEAST_ROWS))
        self.columns = self.data.by_name
        self.is_estimate = self.data.count < sample.rows
        groups = self.data.groups
        weights = np.ones(self.data.count) if groups is None else 1 / np.bincount(groups)[groups]
        self.weights = weights * (sample.units / weights.sum())
        self._units, self._delta, self._is_tree = sample.units, delta, model.family == "tree"
        self.condition_bits = cache(self._condition_bits)
        self._codes = [SpelledCode(model.schema)]
        if groups is None and any(c.categories for c in conditions(model.form)):
            self._codes.append(SpelledCode(model.schema, sample.rows))

    def errors(self, form: Form) -> float:
        return self.total(losses(form, self.data))

    def total(self, loss: NDArray[np.generic]) -> float:
        return float(np.sum(self.weights * loss))

    def wrong(self, leaf: Leaf) -> Mask:
        return self.data.target.values != self.data.schema.labels.index(leaf.label)

    def bits(self, form: Form) -> float:
        family = cheapest_model(form, self.data.schema).family
        return min(code.bits(family, form) for code in self._codes)

    def _condition_bits(self, condition: Condition) -> float:
        """What a condition adds to a tree or a rule, apart from the shape and the labels."""
        if self._is_tree:
            return bits_of(max(code.split_mass(condition) for code in self._codes))
        return bits_of(max(code.literal_mass(condition) for code in self._codes) / 2)

    def ceiling(self, errors: float, bits: float) -> float:
        errors, delta = min(errors, self._units), float(self._delta)
        binomial = is_binomial(self.data.schema)
        return float(near_ceiling(errors, self._units, delta, bits, binomial=binomial))
