"""Columns as the look-ahead kernel sees them, one byte a cell, and its splits as conditions."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
from numpy.typing import NDArray

from certlearn import _grow
from certlearn.data.columns import Column
from certlearn.models.condition import Condition
from certlearn.models.decimals import shortest_cut
from certlearn.support.arrays import Codes, Floats, Ints

BINS, MISSING, UNNAMED = 256, 255, 254
"""As in native/grow/table.hpp."""

WEIGHT_UNIT = 16
"""Unequal weights are rounded to sixteenths of their mean."""


@dataclass(frozen=True, slots=True, eq=False)
class BinnedText:
    """A bin for each of the commonest categories. The others are never named in a condition."""

    name: str
    cells: NDArray[np.uint8]
    places: Floats
    categories: tuple[str, ...]

    def condition(self, low: float, high: float, missing: bool, named: Sequence[int]) -> Condition:
        categories = tuple(sorted(self.categories[index] for index in named))
        return Condition(self.name, "in", categories=categories, missing=missing)


@dataclass(frozen=True, slots=True, eq=False)
class BinnedNumbers:
    """Bins of neighbouring values. Gap `i` runs from `tops[i]` up to `bottoms[i + 1]`."""

    name: str
    cells: NDArray[np.uint8]
    places: Floats
    bottoms: Floats
    tops: Floats
    whole: bool

    def condition(self, low: float, high: float, missing: bool, named: Sequence[int]) -> Condition:
        if low < 0:
            return Condition.is_missing(self.name)
        return Condition(self.name, "<=", self._cut(low, high), missing=missing)

    def _cut(self, low: float, high: float) -> Decimal:
        """The roundest decimal between two places."""
        low, high = self._value_at(low), self._value_at(high)
        if self.whole:  # Among whole numbers, `<= 22` says the same as `<= 22.5`.
            low, high = float(math.floor(low)), math.floor(high) + 0.5
        return shortest_cut(low, max(high, math.nextafter(low, math.inf)))

    def _value_at(self, place: float) -> float:
        gap = min(int(self.places.searchsorted(place, "right")), len(self.tops) - 1) - 1
        start, end = self.places[gap : gap + 2].tolist()
        share = (place - start) / (end - start)
        low, high = float(self.tops[gap]), float(self.bottoms[gap + 1])
        return min(max(low * (1 - share) + high * share, low), math.nextafter(high, low))


class BinnedTable:
    """Bins made from these columns' own rows, and from nothing else."""

    def __init__(self, columns: Sequence[Column], labels: Codes) -> None:
        self.columns = [
            _bin_text(c) if c.kind == "text" else _bin_numbers(c, labels) for c in columns
        ]
        self.arrays = (
            np.stack([column.cells for column in self.columns]),
            np.array([column.kind == "text" for column in columns]),
            np.stack([column.places for column in self.columns]),
            labels,
        )


def small_weights(weights: Ints) -> tuple[Codes, int]:
    """Small whole weights in nearly the same proportions, and the weight of an ordinary row."""
    counts = weights > 0
    if np.all(weights[counts] == weights.max()):
        return counts.astype(np.int32), 1
    scaled = np.rint(weights / weights[counts].mean() * WEIGHT_UNIT)
    return np.maximum(scaled, counts).astype(np.int32), WEIGHT_UNIT


def is_whole(values: Floats) -> bool:
    """Whether every value that is not missing is a whole number of modest size."""
    return not np.any((np.abs(values - np.rint(values)) > 0) | (np.abs(values) > 2.0**50))


def _bin_text(column: Column) -> BinnedText:
    column = column.compacted()
    counts = np.bincount(column.values + 1, minlength=len(column.categories) + 1)[1:]
    kept = np.argsort(-counts, kind="stable")[:UNNAMED]
    bins = np.full(len(counts) + 1, UNNAMED, np.uint8)
    bins[kept], bins[-1] = np.arange(len(kept)), MISSING
    categories = tuple(column.categories[code] for code in kept)
    return BinnedText(column.name, bins[column.values], np.zeros(BINS), categories)


def _bin_numbers(column: Column, labels: Codes) -> BinnedNumbers:
    numbers = np.ascontiguousarray(column.values, np.float64)
    return BinnedNumbers(column.name, *_grow.bin_numbers(numbers, labels))
