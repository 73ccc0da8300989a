"""The rungs of each method: which rows shape a code, and what part of δ it gets.

All of it depends on the number of units, the method and the split's seed alone, never on a unit's
own values or label. It is part of the saved format, and the checker has its own copy.
"""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from certlearn.support.arrays import Ints, Mask

Method = Literal["ladder", "occam", "holdout", "fixed", "reserved", "sequential"]
Code = Literal["spelled", "menu", "single"]

Ladders = tuple[tuple[float, int, tuple[tuple[int, int], ...]], ...]
"""For tables of fewer units than the first number: the weight of the spelled code, then the share
of design rows and the weight of each rung. Shares are in hundredths, weights in 64ths."""
HOLDOUT_SHARE = Fraction(1, 2)
RESERVED_SHARE = Fraction(1, 8)
"""The part of the rows that places the bands and the cuts of a score that was made elsewhere."""
DESIGN_UNITS = 100_000
"""Shares are shares of the table, or of this many units if it has more."""
DESIGN_ROWS = 131_072
"""Of a rung's design rows, only so many, the first, shape its code. Large groups can reach it."""


@dataclass(frozen=True, slots=True)
class Rung:
    """A code, the share of units set aside to shape it, and its part of δ.

    Hashes lie on a circle, and the design units are an arc of it, from `start`. A ladder spaces
    its arcs evenly, so that its rungs learn from different rows and are lucky on different rows.
    """

    code: Code
    share: Fraction
    weight: Fraction
    start: Fraction = Fraction(0)

    def designs(self, hashes: NDArray[np.uint64]) -> Mask:
        """Which of the units with these hashes are design rows. The subtraction wraps round."""
        return hashes - np.uint64(int(self.start * 2**64)) < np.uint64(int(self.share * 2**64))


def rungs_of(method: Method, units: int, ladders: Ladders) -> tuple[Rung, ...]:
    """The rungs for a table of so many units (rows, or groups if it is grouped)."""
    none, whole = Fraction(0), Fraction(1)
    scale = Fraction(DESIGN_UNITS, max(units, DESIGN_UNITS))
    if method == "ladder":
        spelled, steps = next(ladder[1:] for ladder in ladders if units < ladder[0])
        menus = (
            Rung("menu", Fraction(s, 100) * scale, Fraction(w, 64), Fraction(place, len(steps)))
            for place, (s, w) in enumerate(steps)
        )
        return Rung("spelled", none, Fraction(spelled, 64)), *menus
    if method in ("holdout", "reserved"):
        share = HOLDOUT_SHARE if method == "holdout" else RESERVED_SHARE
        return (Rung("single", share * scale, whole),)
    return (Rung("spelled" if method == "occam" else "single", none, whole),)


def unit_hashes(seed: int, units: Ints) -> NDArray[np.uint64]:
    """SplitMix64 of each unit's position, in the stream that the seed names."""
    stream = _mixed(np.array([seed], np.uint64))
    return _mixed(stream + (units.astype(np.uint64) + 1) * np.uint64(0x9E3779B97F4A7C15))


def _mixed(state: NDArray[np.uint64]) -> NDArray[np.uint64]:
    state = (state ^ (state >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> 27)) * np.uint64(0x94D049BB133111EB)
    return state ^ (state >> np.uint64(31))
