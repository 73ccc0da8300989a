"""Where a value lies along a bar."""

import math
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Scale:
    low: float
    high: float

    @classmethod
    def around(cls, least: float, most: float) -> "Scale":
        """A scale with round ends that spans these values."""
        rough = (most - least) / 5 or abs(most) or 1.0
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(size * power for size in (1, 2, 5, 10, 20) if size * power >= rough)
        first = math.floor(least / step)
        return cls(first * step, max(math.ceil(most / step), first + 1) * step)

    def place(self, value: float) -> float:
        return min(max((value - self.low) / (self.high - self.low), 0.0), 1.0)
