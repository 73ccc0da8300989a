"""The labellings that a class gives some rows (`projection`), found through its search.

A class that knows a quicker way overrides a method. Rows are named by their position, from 0.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from certlearn.data.columns import Dataset
from certlearn.families.problem import Budget, Problem
from certlearn.lectures.classes.base import OutOfReach, SearchableClass
from certlearn.lectures.classes.samples import relabelled
from certlearn.support.arrays import Ints, Mask

MOST_TRIED_ROWS = 12
"""Every labelling is tried on at most so many distinct rows."""

_MOST_SEARCHES = 4_096
"""A class with few labellings is counted on more rows, if that takes no more searches than this."""

_CANDIDATE_ROWS = 200


@dataclass(frozen=True, slots=True)
class Labelling:
    """Labels (1 is positive) for some of the rows."""

    rows: tuple[int, ...]
    labels: tuple[int, ...]

    @classmethod
    def of(cls, rows: Any, labels: Any) -> "Labelling":
        pairs = sorted(zip(map(int, rows), map(int, labels), strict=True))
        return cls(tuple(row for row, _ in pairs), tuple(label for _, label in pairs))


def distinct_rows(keys: Sequence[Any], count: int) -> tuple[Ints, Ints]:
    """The first of each set of equal rows, in order, and for every row its set's place in that."""
    names = np.zeros(count, np.int64)
    for place, values in enumerate(keys):
        ranks = np.unique(values, return_inverse=True)[1]
        names = np.unique(names * count + ranks, return_inverse=True)[1] if place else ranks
        if names.max() == count - 1:
            return np.arange(count), np.arange(count)
    first = np.full(names.max() + 1, count)
    np.minimum.at(first, names, np.arange(count))
    order = np.argsort(first)
    return first[order], np.argsort(order)[names]


class Projection:
    """Questions about the labellings of fixed rows. Each may raise `OutOfReach`."""

    most_tests = 3_000
    """How many labellings a search for a large shattered set may test."""

    def __init__(self, family: SearchableClass[Any], data: Dataset, budget: Budget) -> None:
        self.family, self.data, self.budget = family, data, budget
        self.distinct, self.copy_of = distinct_rows(self.keys(), data.count)
        self.tests = 0

    def keys(self) -> Sequence[Any]:
        """Arrays on which two rows agree only if no member tells them apart."""
        return [column.values for column in self.data.columns]

    def gives(self, rows: Sequence[int], labels: Sequence[int]) -> bool:
        """Whether some member gives these rows these labels."""
        data = relabelled(self.data.take(np.array(rows)), np.array(labels, bool))
        found = self.family.search(Problem(data), None, self.budget)
        if found.cost > 0 >= found.lower_bound:
            raise OutOfReach(f"A search on {len(rows)} rows ran out of work; raise the work limit.")
        return found.cost == 0

    def member(self, labels: Sequence[int]) -> Any:
        """A member that gives all the rows these labels, which must be one of the `labellings`."""
        data = relabelled(self.data, np.array(labels, bool))
        return self.family.search(Problem(data), None, self.budget).model

    def size(self) -> int:
        """How many labellings there are."""
        count = len(self.distinct)
        growth = self.family.growth(self.data, count) if count <= _CANDIDATE_ROWS else None
        if count > MOST_TRIED_ROWS and not (growth and count * growth[0] <= _MOST_SEARCHES):
            raise OutOfReach(
                f"Counting the labellings of {self.family.name} means trying each one, and the "
                f"limit is {MOST_TRIED_ROWS} distinct rows; here there are {len(self.distinct):,}."
            )
        return len(self.labellings)

    @cached_property
    def labellings(self) -> Mask:
        """Every labelling, one a line, in order. Ask only when `size` is small."""
        rows = self.distinct.tolist()
        found: list[list[int]] = [[]]
        for length in range(1, len(rows) + 1):
            longer = [[*labels, label] for labels in found for label in (0, 1)]
            found = [labels for labels in longer if self.gives(rows[:length], labels)]
        return np.array(found, bool)[:, self.copy_of]

    def missing_on(self, rows: Sequence[int]) -> Labelling | None:
        """A labelling of these few rows that no member gives; None if they are shattered."""
        for labels in _scrambled_labellings(len(rows)):
            self.tests += 1
            if not self.gives(rows, labels):
                return Labelling.of(rows, labels)
        return None

    def missing(self) -> Labelling | None:
        """A labelling of a few rows that no member gives; None if all rows are shattered."""
        count = self.data.count
        if len(self.distinct) < count:
            copy = int(np.flatnonzero(self.distinct[self.copy_of] != np.arange(count))[0])
            return self._shrunk(Labelling.of((self.distinct[self.copy_of[copy]], copy), (0, 1)))
        found = self._first_missing()
        return found and self._shrunk(found)

    def _first_missing(self) -> Labelling | None:
        count = self.data.count
        if count <= MOST_TRIED_ROWS:
            return self.missing_on(range(count))
        rng = np.random.default_rng(0)
        for length in (8, 12, 16, 24, 32, 48, 64, 128, 256):
            rows = range(min(length, count))
            for labels in rng.integers(0, 2, (8, len(rows))).tolist():
                if not self.gives(rows, labels):
                    return Labelling.of(rows, labels)
        raise OutOfReach(
            f"Every labelling tried could be had, and the limit for trying them all is "
            f"{MOST_TRIED_ROWS} rows; here there are {count:,}."
        )

    def _shrunk(self, missing: Labelling) -> Labelling:
        """Without the rows that the impossibility does not need."""
        for row in reversed(missing.rows):
            kept = [
                pair for pair in zip(missing.rows, missing.labels, strict=True) if pair[0] != row
            ]
            try:
                if kept and not self.gives(*zip(*kept, strict=True)):
                    missing = Labelling.of(*zip(*kept, strict=True))
            except OutOfReach:
                break
        return missing

    def largest_shattered(self, at_most: int) -> tuple[tuple[int, ...], bool]:
        """A large shattered set, and whether none is larger. `at_most` is a proven ceiling.

        Subsets of a shattered set are shattered, so sets grow a row at a time, depth first.
        """
        pool = self.distinct[:_CANDIDATE_ROWS].tolist()
        best: list[int] = []
        last_test = self.tests + self.most_tests

        def grow(chosen: list[int], first: int) -> None:
            nonlocal best
            best = max(best, chosen, key=len)
            for place in range(first, len(pool)):
                if len(best) >= min(at_most, len(chosen) + len(pool) - place):
                    return
                if self.tests > last_test:
                    raise OutOfReach
                if self._shatters(longer := [*chosen, pool[place]]):
                    grow(longer, place + 1)

        try:
            grow([], 0)
        except OutOfReach:
            return tuple(best), False
        return tuple(best), len(best) >= at_most or len(pool) == len(self.distinct)

    def _shatters(self, rows: Sequence[int]) -> bool:
        try:
            return self.missing_on(rows) is None
        except OutOfReach:
            if self.family.exact:
                raise
            return False  # An inexact routine may do better on other rows.


def _scrambled_labellings(length: int) -> Iterator[list[int]]:
    """Each labelling once. Irregular ones come early, as they are the likeliest to be missing."""
    for step in range(1, 2**length + 1):
        number = step * 0x9E3779B97F4A7C15 % 2**length
        yield [number >> place & 1 for place in range(length)]
