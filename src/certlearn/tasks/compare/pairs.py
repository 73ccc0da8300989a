"""Every pair of models on the same units: which is better, and by how much.

Each claim is the `mean` bound on (1 − difference)/2, a loss from 0 to 1. At a lead of 0, and for
scores of 0 or 1, its tail is the exact McNemar p-value.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from statistics import NormalDist

import numpy as np

from certlearn.bounds.histograms import counted
from certlearn.bounds.mean import log_mean_p, mean_ceiling
from certlearn.bounds.paired import mcnemar_p, moment_p
from certlearn.bounds.ranks import proven_wins
from certlearn.support.arrays import Floats, Mask
from certlearn.support.errors import InputError, quoted, suggestion
from certlearn.tasks.compare.units import Units

EXACT_VALUES = 2048
"""Losses with more distinct values than this are rounded up a little, for speed."""


@dataclass(frozen=True, slots=True)
class Gap:
    """The lead of `first` over `second`: how much better it scores.

    `p_value` is two-sided, for this pair alone; `separated` pays for every pair. For scores of
    0 or 1, `only_first` counts the items that only `first` is known to get right.
    """

    first: str
    second: str
    gap: float
    lower: float
    upper: float
    separated: bool
    p_value: float
    only_first: int | None
    only_second: int | None


class Pairs:
    """The tests of every pair, from its least possible differences. Models are in the order read.

    `width` is that of the scores' range. `wins[i, j]` says that i is shown to beat j.
    """

    def __init__(
        self, names: tuple[str, ...], units: Units, width: Fraction, delta: Fraction
    ) -> None:
        self.names, self.units, self.width, self.delta = names, units, width, delta
        low, high = units.low, units.high
        # The sum of each pair's differences, and of their squares: whole numbers if `binary`.
        self.total = low.sum(axis=1)[:, None] - high.sum(axis=1)
        squares = np.einsum("ij,ij->i", low, low)[:, None] + np.einsum("ij,ij->i", high, high)
        self.square = squares - 2 * (low @ high.T)
        self.level = delta / max(len(names) * (len(names) - 1), 1)
        self.wins: Mask = proven_wins(self._p_values_for_holm(), delta)

    def gap(self, first: str, second: str) -> Gap:
        """Each limit pays for all ordered pairs, so a pair may be chosen after looking."""
        a, b = self.place(first), self.place(second)
        if a == b:
            raise InputError(f"A gap needs two models, but both are {quoted(first)}.")
        lead, binary = self.lead(a, b), self.units.binary
        ahead = (a, b) if self.total[a, b] >= self.total[b, a] else (b, a)
        return Gap(
            first,
            second,
            lead,
            self.floor(a, b, self.level),
            0.0 - self.floor(b, a, self.level),
            bool(self.wins[a, b] or self.wins[b, a]),
            min(1.0, 2 * self._p_value(*ahead)),
            self._won_and_lost(a, b)[0] if binary else None,
            self._won_and_lost(b, a)[0] if binary else None,
        )

    def place(self, name: str) -> int:
        if name not in self.names:
            raise InputError(f"There is no model {quoted(name)}. {suggestion(name, self.names)}")
        return self.names.index(name)

    def lead(self, a: int, b: int) -> float:
        """How much better a scores than b, in the scores' own units."""
        return float((self.units.means[a] - self.units.means[b]) * self.width)

    def floor(self, a: int, b: int, level: Fraction) -> float:
        """A lower limit on the true lead of a over b. It is never above the lead seen."""
        if self.units.binary:
            ceiling = _three_point_ceiling(*self._won_and_lost(a, b), self.units.count, level)
        else:
            ceiling = mean_ceiling(*self.losses(a, b), level)[0]
        share = max(1 - 2 * (Fraction(ceiling) + Fraction(self.units.rounding)), Fraction(-1))
        return min(outward(share * self.width, -math.inf), self.lead(a, b))

    def losses(self, a: int, b: int) -> tuple[Floats, Floats]:
        """The histogram of (1 − a's lead over b)/2, by unit."""
        return counted((1 - (self.units.low[a] - self.units.high[b])) / 2, EXACT_VALUES)

    def _won_and_lost(self, a: int, b: int) -> tuple[int, int]:
        total, square = self.total[a, b], self.square[a, b]
        return int(square + total) // 2, int(square - total) // 2

    def _p_value(self, a: int, b: int) -> float:
        """Against "a is no better than b"."""
        if self.units.binary:
            return float(mcnemar_p(*self._won_and_lost(a, b)[::-1]))
        return math.exp(max(log_mean_p(*self.losses(a, b), 0.5 - self.units.rounding), -700))

    def _p_values_for_holm(self) -> Floats:
        """Numbers at or above each `_p_value`, which equal it wherever it may matter.

        At most one direction of a pair is rejected, so Holm's procedure never gets past twice its
        first level. A p-value far from those levels needs only the two moments.
        """
        if self.units.binary:
            return mcnemar_p((self.square - self.total) / 2, (self.square + self.total) / 2)
        n, level = self.units.count, float(self.level)
        rows = zip(self.total / n, self.square / n, strict=True)
        rough = np.array([moment_p(mean, square, n, self.units.rounding) for mean, square in rows])
        deviations = -NormalDist().inv_cdf(min(max(2 * level, 1e-300), 0.5))
        promising = self.total > 0.7 * deviations * np.sqrt(np.maximum(self.square, 0))
        for a, b in np.argwhere(promising & (rough > level / 2)):
            rough[a, b] = self._p_value(a, b)
        return rough


def outward(limit: Fraction, side: float) -> float:
    """A limit as a float, rounded towards `side`."""
    return float(limit) if float(limit) == limit else math.nextafter(float(limit), side)


@lru_cache(maxsize=1 << 12)
def _three_point_ceiling(won: int, lost: int, units: int, level: Fraction) -> float:
    return mean_ceiling([0, 0.5, 1], [won, units - won - lost, lost], level)[0]
