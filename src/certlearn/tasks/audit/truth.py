"""What is true of a whole class: on the source, and between the source and a sample of it.

L is a member's true loss and L̂ its mean loss on the sample, both in the units of the loss.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from certlearn import bounds
from certlearn.data.columns import Dataset
from certlearn.families.problem import Budget, Found, Problem
from certlearn.lectures.classes.base import Limits, OutOfReach, SearchableClass
from certlearn.lectures.classes.countable import Countable
from certlearn.lectures.classes.listed import FiniteList
from certlearn.lectures.learners.bounds import FittedMember
from certlearn.support.arrays import Floats, Ints

TRIAL_WORK, SOURCE_WORK = 300_000_000, 5_000_000_000
"""The limits on each search in a trial, and on the one search of the whole source."""


class ClassOnSource:
    """A class and the source's rows. A `Countable` class stands for its first `limit` models."""

    def __init__(self, family: SearchableClass[Any], source: Dataset) -> None:
        if source.groups is not None:
            raise OutOfReach("It is about independent rows. Leave out --group.")
        self.data = family.converted(source)
        self.family = family.first(self.data) if isinstance(family, Countable) else family

    def losses(self, member: Any) -> Floats:
        """A member's loss on every row of the source."""
        loss = self.family.loss
        return loss.low + loss.width * self.family.scaled_losses(member, self.data)

    @cached_property
    def best(self) -> Found[Any]:
        return self.family.search(Problem(self.data), None, Budget(SOURCE_WORK))

    @property
    def least_error(self) -> Limits:
        self.require_exact()
        mean, rows = self.family.loss.mean, self.data.count
        return mean(self.best.lower_bound, rows), mean(self.best.cost, rows)

    @cached_property
    def true_shares(self) -> Floats:
        """Each listed member's true loss, scaled to [0, 1]."""
        family = self.listed
        entries = family.entries(self.data)
        return np.array([family.scaled_losses(entry, self.data).mean() for entry in entries])

    @property
    def listed(self) -> FiniteList:
        if not isinstance(self.family, FiniteList):
            raise OutOfReach("It needs a listed class: Finite, LossMatrix or Countable.")
        return self.family

    def require_exact(self) -> None:
        if not self.family.exact:
            raise OutOfReach("It is about the whole class, which needs an exact routine.")


@dataclass(frozen=True)
class ClassOnSample:
    """A sample, as its positions `rows` in the source. `seed` draws its ghost sample and signs."""

    source: ClassOnSource
    rows: Ints
    seed: int

    @cached_property
    def data(self) -> Dataset:
        return self.source.data.take(self.rows)

    @cached_property
    def erm(self) -> FittedMember:
        found = self.source.family.search(Problem(self.data), None, Budget(TRIAL_WORK))
        return FittedMember(self.source.family, self.data, found.model, found.lower_bound)

    @cached_property
    def gap(self) -> Limits:
        """sup (L − L̂)."""
        return self._gap(1)

    @property
    def deviation(self) -> Limits:
        """sup |L − L̂|."""
        (low, high), (other_low, other_high) = self.gap, self._gap(-1)
        return max(low, other_low), max(high, other_high)

    def beyond_penalty(self, weight: float = 1) -> Limits:
        """sup (|L − L̂| − weight·pen), where pen is the MDL penalty."""
        entries = self.source.listed.entries(self.data)
        lengths, places = np.unique([entry.bits for entry in entries], return_inverse=True)
        penalties = np.array([bounds.mdl_penalty(bits, len(self.rows)) for bits in lengths])
        value = float((np.abs(self._listed_gaps) - weight * penalties[places]).max())
        return value, value

    @cached_property
    def ghost_gap(self) -> Limits:
        """sup (L̂′ − L̂), where L̂′ is on the ghost sample: as many rows, drawn afresh."""
        return self._paired(np.ones(len(self.rows), np.int64))

    @cached_property
    def swapped_gap(self) -> Limits:
        """The same, after each row has changed places with its ghost on the toss of a coin."""
        return self._paired(self._signs)

    @cached_property
    def rademacher(self) -> Limits:
        """sup (1/n)·Σ σ·loss, for one draw of the signs σ. Its mean is E R."""
        return self._signed(self.rows, -self._signs)

    @property
    def ghost_rademacher(self) -> Limits:
        return self._signed(self._ghost, self._signs)

    @cached_property
    def _ghost(self) -> Ints:
        rng = np.random.default_rng([self.seed, 0])
        return rng.integers(0, self.source.data.count, len(self.rows))

    @cached_property
    def _signs(self) -> Ints:
        return np.random.default_rng([self.seed, 1]).choice([-1, 1], len(self.rows))

    @cached_property
    def _listed_gaps(self) -> Floats:
        family = self.source.listed
        seen = family.loss_matrix(self.data).mean(axis=1)
        return (self.source.true_shares - seen) * family.loss.width

    def _gap(self, sign: int) -> Limits:
        if isinstance(self.source.family, FiniteList):
            value = float((sign * self._listed_gaps).max())
            return value, value
        # L − L̂ weighs each row of the source by 1/size, less 1/count for each time it was drawn.
        size, count = self.source.data.count, len(self.rows)
        unit = math.lcm(size, count)
        weights = unit // size - unit // count * np.bincount(self.rows, minlength=size)
        return self._largest(self.source.data, sign * weights, unit)

    def _paired(self, signs: Ints) -> Limits:
        return self._signed(np.append(self._ghost, self.rows), np.append(signs, -signs))

    def _signed(self, rows: Ints, signs: Ints) -> Limits:
        return self._largest(self.source.data.take(rows), signs, len(self.rows))

    def _largest(self, data: Dataset, weights: Ints, unit: int) -> Limits:
        """sup Σ weight·(loss − its mid-range), over `unit`."""
        self.source.require_exact()
        family, middle = self.source.family, float(weights.sum()) / 2
        low, high = family.largest_sum(data, weights, Budget(TRIAL_WORK))
        return (low - middle) * family.loss.width / unit, (high - middle) * family.loss.width / unit
