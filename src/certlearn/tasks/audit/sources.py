"""A finite population that stands in for the distribution, so that true error is a plain count."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from certlearn.data.columns import Column, Dataset, Field, Schema
from certlearn.lectures.classes.ball import LinearBall
from certlearn.lectures.classes.base import SearchableClass
from certlearn.lectures.classes.boxes import Boxes
from certlearn.lectures.classes.listed import Finite, LossMatrix
from certlearn.lectures.classes.memory import recalled
from certlearn.lectures.classes.projection import distinct_rows
from certlearn.lectures.classes.samples import Given
from certlearn.lectures.classes.trees import Stumps
from certlearn.support.arrays import Floats, Ints

SOURCES = ("threshold", "noisy-threshold", "rectangle", "noise", "coins", "line", "ball")


def built_in(name: str, side: int = 500) -> Dataset:
    """A source by its name; docs/audit.md lists them. One with labels has `side`² rows.

    The rectangle's ends are not round, as a learner that likes round cuts would guess them.
    """
    if name in ("coins", "line", "ball"):
        return _of_losses(name)
    steps = np.arange(side**2)
    if name == "threshold":
        features = {"x": (steps + 0.5) / side**2}
        positive = features["x"] > 0.5
    elif name == "noisy-threshold":  # Each point stands ten times, once with the wrong label.
        features = {"x": (steps // 10 * 10 + 5) / side**2}
        positive = (features["x"] > 0.3) ^ (steps % 10 == 0)
    elif name == "rectangle":
        x1, x2 = (steps // side + 0.5) / side, (steps % side + 0.5) / side
        features = {"x1": x1, "x2": x2}
        positive = (x1 > 0.214) & (x1 < 0.686) & (x2 > 0.272) & (x2 < 0.878)
    else:  # Each point stands once with each label.
        features = {"x1": (steps // side + 0.5) / side, "x2": (steps % side // 2 * 2 + 1) / side}
        positive = steps % 2 == 1
    labels = ("-1", "1")
    fields = tuple(Field(feature, "number") for feature in features)
    return Dataset(
        Schema(fields, Field("y", "text"), labels, "integer"),
        tuple(Column(feature, "number", values) for feature, values in features.items()),
        Column("y", "text", positive.astype(np.int32), labels),
    )


def _of_losses(name: str) -> Given:
    """The sources for losses other than right or wrong."""
    rng = np.random.default_rng(0)
    if name == "coins":  # Each row stands with its negative, so every column's mean is exactly 0.
        coins = rng.choice(np.array([-1, 1], np.int8), (2_000, 1_024))
        return Given.of(np.vstack([coins, -coins]), None)
    if name == "line":
        x = np.linspace(-1, 1, 4_000)
        return Given.of(x[:, None], 0.6 * x + rng.uniform(-0.4, 0.4, len(x)))
    points = rng.normal(size=(4_000, 5))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    return Given.of(points, np.sign(points[:, 0] + rng.normal(0, 0.3, len(points))))


def usual_class(source: str | None) -> SearchableClass[Any]:
    """The class that statements are audited on by default. A table of the user's has no name."""
    if source in ("threshold", "noisy-threshold"):
        # The 2^(j−1) cuts at odd multiples of 2^−j share the prior weight 2^−j.
        cuts = {odd / 2**j: 2 * j - 1 for j in range(1, 7) for odd in range(1, 2**j, 2)}
        models = {f"x > {cut}": partial(np.less, cut) for cut in cuts}
        return Finite(models, bits=list(cuts.values()))
    others: dict[str | None, SearchableClass[Any]] = {
        "rectangle": Boxes(),
        "coins": LossMatrix(-1, 1),
        "line": LinearBall(loss="absolute"),
        "ball": LinearBall(),
    }
    return others.get(source, Stumps())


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
