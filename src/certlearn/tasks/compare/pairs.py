"""Every pair of models on the same units: which is better, and by how much."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from certlearn.bounds.paired import betting_gap_lower, betting_p, gap_upper, mcnemar_p
from certlearn.support.arrays import Floats, Mask
from certlearn.support.errors import InputError, quoted, suggestion


@dataclass(frozen=True, slots=True)
class Gap:
    """How far `first` scores above `second`.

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


@dataclass(frozen=True, slots=True, eq=False)
class Pairs:
    """For each ordered pair, the sum and the sum of squares of its least possible differences."""

    total: Floats
    square: Floats
    units: int
    binary: bool

    @classmethod
    def of(cls, low: Floats, high: Floats, binary: bool) -> "Pairs":
        """From one matrix product. For scores of 0 or 1, every figure is an exact whole number."""
        total = low.sum(axis=1)[:, None] - high.sum(axis=1)
        square = np.einsum("ij,ij->i", low, low)[:, None] + np.einsum("ij,ij->i", high, high)
        return cls(total, square - 2 * (low @ high.T), low.shape[1], binary)

    def wins_and_losses(self, first: int, second: int) -> tuple[int, int]:
        total, square = self.total[first, second], self.square[first, second]
        return int(square + total) // 2, int(square - total) // 2

    def p_values(self) -> Floats:
        """Against "the row's model is no better than the column's"."""
        if self.binary:
            return mcnemar_p((self.square - self.total) / 2, (self.square + self.total) / 2)
        rows = zip(self.total / self.units, self.square / self.units, strict=True)
        return np.array([betting_p(mean, square, self.units) for mean, square in rows])

    def floor(self, first: int, second: int, delta: Fraction) -> float:
        """A lower limit on the first model's true score minus the second's."""
        if self.binary:
            wins, losses = self.wins_and_losses(first, second)
            return 0.0 - gap_upper(losses, wins, self.units, delta)
        mean, square = (sums[first, second] / self.units for sums in (self.total, self.square))
        return float(betting_gap_lower(mean, square, self.units, delta))


@dataclass(frozen=True, slots=True, eq=False)
class PairTests:
    """Enough to bound the gap of any pair. Models are in the order read."""

    names: tuple[str, ...]
    means: Floats
    pairs: Pairs
    p_values: Floats
    wins: Mask
    width: Fraction
    delta: Fraction

    def gap(self, first: str, second: str) -> Gap:
        """Each limit pays for all ordered pairs, so a pair may be chosen after looking."""
        a, b = self._place(first), self._place(second)
        if a == b:
            raise InputError(f"A gap needs two models, but both are {quoted(first)}.")
        level = self.delta / (len(self.names) * (len(self.names) - 1))
        pairs = self.pairs
        return Gap(
            first,
            second,
            float((self.means[a] - self.means[b]) * self.width),
            outward(pairs.floor(a, b, level), 0, self.width, -math.inf),
            outward(0.0 - pairs.floor(b, a, level), 0, self.width, math.inf),
            bool(self.wins[a, b] or self.wins[b, a]),
            min(1.0, 2 * float(min(self.p_values[a, b], self.p_values[b, a]))),
            pairs.wins_and_losses(a, b)[0] if pairs.binary else None,
            pairs.wins_and_losses(b, a)[0] if pairs.binary else None,
        )

    def _place(self, name: str) -> int:
        if name not in self.names:
            raise InputError(f"There is no model {quoted(name)}. {suggestion(name, self.names)}")
        return self.names.index(name)


def outward(share: float, bottom: Fraction | int, width: Fraction, side: float) -> float:
    """A limit in the scores' own units, rounded towards `side`."""
    exact = bottom + width * Fraction(share)
    return float(exact) if float(exact) == exact else math.nextafter(float(exact), side)
