"""Scales with round ticks, for bars and charts."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from certlearn.display.html.blocks import Axis


@dataclass(frozen=True, slots=True)
class Scale:
    low: float
    high: float
    step: float

    @classmethod
    def around(cls, least: float, most: float, finest: float = 0.0) -> "Scale":
        """At most six round steps that span these values, none smaller than `finest`."""
        rough = max((most - least) / 5, finest) or abs(most) or 1.0
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(size * power for size in (1, 2, 5, 10, 20) if size * power >= rough)
        first = math.floor(least / step)
        return cls(first * step, max(math.ceil(most / step), first + 1) * step, step)

    def place(self, value: float) -> float:
        return min(max((value - self.low) / (self.high - self.low), 0.0), 1.0)

    def axis(self, title: str, label: Callable[[float], str]) -> Axis:
        steps = round((self.high - self.low) / self.step)
        return Axis(title, [(n / steps, label(self.low + n * self.step)) for n in range(steps + 1)])


def percent_tick(share: float) -> str:
    return f"{100 * share:g}%"


def number_tick(value: float) -> str:
    return f"{value:,g}"
