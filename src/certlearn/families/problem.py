"""The one question that every family answers: which member has the least errors + λ·bits?"""

import threading
from dataclasses import dataclass, field
from typing import Generic, TypeVar

import numpy as np

from certlearn.data.columns import Dataset
from certlearn.models.code import SpelledCode
from certlearn.models.constraints import Constraints
from certlearn.models.forms import Form, Leaf, losses
from certlearn.support.arrays import Ints

Member = TypeVar("Member", covariant=True)


@dataclass(frozen=True, slots=True, eq=False)
class Problem:
    """Rows to learn from, what a mistake on each costs, and how large a model may be.

    Weights are whole numbers, so that costs compare exactly; None weighs each row 1. The quick
    paths steer by `constraints`, but only `Constraints.allows` says that a model keeps them.
    """

    data: Dataset
    weights: Ints | None = None
    max_depth: int = 8
    max_conditions: int = 15
    constraints: Constraints = field(default_factory=Constraints)

    @property
    def row_weights(self) -> Ints:
        return np.ones(self.data.count, np.int64) if self.weights is None else self.weights

    def errors(self, form: Form) -> float:
        """The weighted loss of a model on these rows."""
        return float(np.sum(losses(form, self.data) * self.row_weights))

    def constant(self) -> Leaf:
        """The best classifier that asks nothing."""
        labels = self.data.schema.labels
        totals = np.bincount(self.data.target.values, self.row_weights, len(labels))
        return Leaf(labels[int(totals.argmax())])


@dataclass(frozen=True, slots=True)
class Price:
    """λ, in weighted errors per bit of `code`."""

    per_bit: float
    code: SpelledCode


@dataclass(frozen=True, slots=True)
class Budget:
    """How much a search may do.

    `work` is counted, not timed, so equal input gives an equal answer; a unit is very roughly a
    nanosecond, and None is no limit. Setting `stop` ends a search within moments; its answer is
    still a valid model and bound, but no longer repeatable.
    """

    work: int | None = None
    stop: threading.Event = field(default_factory=threading.Event, compare=False)

    def __reduce__(self) -> tuple[type["Budget"], tuple[int | None]]:
        return Budget, (self.work,)  # An event cannot travel to another process.


@dataclass(frozen=True, slots=True)
class Found(Generic[Member]):
    """The best member found, its cost, and a proven lower bound on the cost of every member."""

    model: Member
    cost: float
    lower_bound: float

    @property
    def optimal(self) -> bool:
        return self.lower_bound >= self.cost
