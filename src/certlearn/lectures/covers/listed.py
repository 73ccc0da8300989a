"""γ-covers of a listed class on given points, chosen greedily."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from certlearn import bounds
from certlearn.bounds import Bound
from certlearn.data.columns import Dataset
from certlearn.display.result import Result
from certlearn.display.words import columns, plural, rounded
from certlearn.lectures.classes.base import OutOfReach
from certlearn.lectures.classes.listed import FiniteList
from certlearn.lectures.classes.samples import given
from certlearn.support.arrays import Floats

MOST_MODELS, MOST_STEPS = 4_096, 2 * 10**10
LEAST_GAMMA = 1e-9
"""It stands for γ = 0 in a bound, and is added to every γ for the rounding of losses."""


@dataclass(frozen=True, eq=False)
class Distances:
    """How far apart each pair of members is: their largest difference on any of the points.

    `values` has a line a member: its losses or, if not `of_losses`, its answers. They lie in a
    range of this `width`.
    """

    names: tuple[str, ...]
    values: Floats
    matrix: Floats
    width: float
    of_losses: bool
    data: Dataset

    @classmethod
    def of(cls, family: FiniteList, data: Dataset) -> "Distances":
        from scipy.spatial.distance import pdist, squareform

        names, loss = tuple(entry.name for entry in family.entries(data)), family.loss
        if len(names) > MOST_MODELS or len(names) ** 2 * data.count > MOST_STEPS:
            raise OutOfReach(
                f"A cover compares every pair of models on every point. The limits are "
                f"{MOST_MODELS:,} models, and {MOST_STEPS:,} for models² × points."
            )
        of_losses = given(data).targets is not None or not family.needs_target
        values = np.ascontiguousarray(family.values(data) * loss.width)
        if of_losses:
            values += loss.low + loss.width / 2
        width = max(loss.width, float(np.ptp(values)))
        return cls(names, values, squareform(pdist(values, "chebyshev")), width, of_losses, data)

    def cover(self, gamma: float) -> list[int]:
        """Each step takes the member that is within γ of the most members not yet covered."""
        near = self.matrix <= gamma + LEAST_GAMMA / 2
        counts, left, chosen = near.sum(axis=1), np.ones(len(near), bool), []
        while left.any():
            chosen.append(int(counts.argmax()))
            covered = near[chosen[-1]] & left
            counts, left = counts - near[covered].sum(axis=0), left & ~covered
        return sorted(chosen)

    def sizes(self) -> list[tuple[float, int]]:
        """(γ, size) from γ = 0 to the γ at which one member is enough, wherever the size falls."""
        radius, distinct = float(self.matrix.max(axis=1).min()), np.unique(self.matrix)
        wanted = np.append(radius * 2.0 ** -np.arange(10, -0.25, -0.25), 0)
        found: list[tuple[float, int]] = []
        # Only at a distance between two members can the size change.
        for gamma in np.unique(distinct[np.searchsorted(distinct, wanted, "right") - 1]).tolist():
            size = len(self.cover(gamma))
            if not found or size < found[-1][1]:
                found.append((gamma + LEAST_GAMMA, size))
        return found


@dataclass(frozen=True, eq=False)
class ListedCover(Result):
    """Some `members` of a class, by name, such that each other one is within `gamma` of one.

    Attributes:
        places: The members' positions in the class.
        sizes: (γ, size) of the covers found for a range of γ. Each size is a ceiling on N(γ).
    """

    gamma: float
    members: tuple[str, ...]
    places: tuple[int, ...] = field(repr=False)
    sizes: tuple[tuple[float, int], ...] = field(repr=False)
    distances: Distances = field(repr=False)

    @classmethod
    def of(cls, distances: Distances, gamma: float) -> "ListedCover":
        """A cover for a smaller γ is one for this γ too, and the greedy choice may favour it."""
        sizes = distances.sizes()
        finer = [finer for finer, _ in sizes if finer - LEAST_GAMMA <= gamma][-1] - LEAST_GAMMA
        places = min(distances.cover(gamma), distances.cover(finer), key=len)
        members = tuple(distances.names[place] for place in places)
        return cls(gamma, members, tuple(places), tuple(sizes), distances)

    @property
    def size(self) -> int:
        return len(self.members)

    @property
    def rademacher(self) -> Bound:
        """R <= γ + r·√(ln N/(2n)) on these n points, whatever others there may be (Massart)."""
        return self.rademacher_at(self.gamma, self.size)

    def rademacher_at(self, gamma: float, size: int) -> Bound:
        finite = bounds.massart(size, self.distances.data.count)
        value = gamma + LEAST_GAMMA + self.distances.width * finite.value
        return replace(finite, id="cover", value=value)

    def bound(self, rows: int) -> Bound:
        """The `cover` bound on a sample of so many `rows`, drawn from among these very points."""
        return bounds.cover(self.size, self.gamma + LEAST_GAMMA, rows, self.distances.width)

    def to_dict(self) -> dict[str, Any]:
        return {
            "gamma": self.gamma,
            "size": self.size,
            "members": list(self.members),
            "rademacher": self.rademacher.value,
            "sizes": [{"gamma": gamma, "size": size} for gamma, size in self.sizes],
        }

    def text(self, verbose: bool = False) -> str:
        distances, points = self.distances, self.distances.data.count
        lines = [
            f"{self.size:,} of the {plural(len(distances.names), 'model')} come within "
            f"{self.gamma:g} of every one's {'loss' if distances.of_losses else 'answer'}, on each "
            f"of {plural(points, 'point')}.",
            f"  On these points, Rademacher complexity is at most "
            f"{rounded(self.rademacher.value, 'up')}.",
            f"  If no other point can occur, the gap on {plural(points, 'row')} is at most "
            f"{rounded(self.bound(points).value, 'up')} on average.",
        ]
        if verbose:
            table = [["γ", "Size", "Rademacher at most"]]
            for gamma, size in self.sizes[:: -(-len(self.sizes) // 12)]:
                ceiling = rounded(self.rademacher_at(gamma, size).value, "up")
                table.append([rounded(round(gamma, 8), "up"), f"{size:,}", ceiling])
            lines += ["  " + line for line in columns(table, ">>>")]
        return "\n".join(lines)
