"""What `complexity` returns."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from fractions import Fraction
from typing import Any

from certlearn.data.columns import Dataset
from certlearn.display.result import Result
from certlearn.lectures.classes.base import SearchableClass
from certlearn.lectures.complexity.bounds import BoundTable
from certlearn.lectures.complexity.rademacher import Draws
from certlearn.lectures.complexity.shattering import Shattering
from certlearn.tasks.complexity.text import complexity_text

_MOST_BITS_WRITTEN = 1000
"""A longer count would overflow the floats that JSON readers use; `growth_bits` gives its size."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Complexity(Shattering, Result):
    """How rich a class is on some rows. `reasons` says why a figure is None, under its name.

    `rademacher` is in the units of the loss, and is a ceiling if some `draws` were cut short.
    """

    family: SearchableClass[Any]
    rows: int
    rademacher: float | None
    draws: Draws | None
    comparison: BoundTable | None
    delta: Fraction
    reasons: Mapping[str, str]
    data: Dataset = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        plain = ("rows", *(figure.name for figure in fields(Shattering)), "rademacher")
        growth, missing = self.growth, self.missing_labelling
        return {
            "family": self.family.name,
            **{name: getattr(self, name) for name in plain},
            "missing_labelling": missing and asdict(missing),
            "growth": growth if growth and growth.bit_length() <= _MOST_BITS_WRITTEN else None,
            "growth_bits": growth and math.log2(growth),
            "draws": self.draws and asdict(self.draws),
            "comparison": self.comparison and asdict(self.comparison),
            "confidence": float(1 - self.delta),
            "reasons": dict(self.reasons),
            "notices": list(self.data.notices),
        }

    def text(self, verbose: bool = False) -> str:
        return complexity_text(self, verbose)
