"""A finite population that stands in for the distribution, so that true error is a plain count."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from certlearn.data.columns import Column, Dataset, Field, Schema
from certlearn.lectures.classes.memory import recalled
from certlearn.lectures.classes.projection import distinct_rows
from certlearn.support.arrays import Floats, Ints

SOURCES = ("threshold", "rectangle", "noise")
_SIDE = 500


def built_in(name: str) -> Dataset:
    """250,000 evenly spread points of [0, 1] or of the unit square, with the labels −1 and 1.

    "threshold" is positive above ½. "rectangle" is positive in [0.214, 0.686] × [0.272, 0.878],
    whose ends are not round, as a learner that likes round cuts would guess them. "noise" holds
    each of its points once with each label, so that every model errs exactly half the time.
    """
    steps = np.arange(_SIDE**2)
    if name == "threshold":
        features = {"x": (steps + 0.5) / _SIDE**2}
        positive = features["x"] > 0.5
    elif name == "rectangle":
        x1, x2 = (steps // _SIDE + 0.5) / _SIDE, (steps % _SIDE + 0.5) / _SIDE
        features = {"x1": x1, "x2": x2}
        positive = (x1 > 0.214) & (x1 < 0.686) & (x2 > 0.272) & (x2 < 0.878)
    else:
        features = {
            "x1": (steps // _SIDE + 0.5) / _SIDE,
            "x2": (steps % _SIDE // 2 * 2 + 1) / _SIDE,
        }
        positive = steps % 2 == 1
    labels = ("-1", "1")
    fields = tuple(Field(feature, "number") for feature in features)
    return Dataset(
        Schema(fields, Field("y", "text"), labels, "integer"),
        tuple(Column(feature, "number", values) for feature, values in features.items()),
        Column("y", "text", positive.astype(np.int32), labels),
    )


@dataclass(frozen=True)
class Population:
    """Each row is equally likely or, with groups, each group is."""

    data: Dataset

    @property
    def units(self) -> int:
        return self.data.group_count or self.data.count

    def draw(self, rng: np.random.Generator, units: int, by_label: bool) -> tuple[Dataset, Ints]:
        """So many rows or groups, with replacement, and the position that each row came from."""
        rows, groups = rng.integers(0, self.units, units), None
        if self.data.groups is not None:
            members = [self._members[group] for group in rows]
            rows = np.concatenate(members)
            groups = np.repeat(np.arange(units), [len(group) for group in members])
        if by_label:
            order = np.argsort(self.data.target.values[rows], kind="stable")
            rows = rows[order]
            groups = None if groups is None else distinct_rows([groups[order]], len(rows))[1]
        return replace(self.data.take(rows), groups=groups), rows

    def true_error(self, losses: NDArray[Any]) -> float:
        return mean_loss(losses, self.data)

    def memorizer_losses(self, rows: Ints) -> NDArray[Any]:
        """The loss on every row of the memorizer that saw these: `Memory`, without the look-ups."""
        labels, names = self.data.target.values, self._names
        answers = recalled(names[rows], labels[rows], len(self.data.schema.labels), len(names))
        return answers[names] != labels

    @cached_property
    def _names(self) -> Ints:
        return distinct_rows([column.values for column in self.data.columns], self.data.count)[1]

    @cached_property
    def _members(self) -> list[Ints]:
        groups = np.asarray(self.data.groups)
        return np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups))[:-1])


def mean_loss(losses: NDArray[Any] | Floats, data: Dataset) -> float:
    """The mean over rows or, with groups, the mean of the groups' means."""
    if data.groups is not None:
        return float(np.mean(np.bincount(data.groups, losses) / np.bincount(data.groups)))
    return float(np.count_nonzero(losses) if losses.dtype == bool else losses.sum()) / len(losses)
