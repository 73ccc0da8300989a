"""What a bound returns: a number, the result that it comes from, and the sense in which it holds.

None of these converts to a float by itself, so a mean cannot be mistaken for a guarantee.
"""

from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from typing import Any, Literal

from flint import arb

from certlearn.bounds.balls import Number, above, whole_above
from certlearn.support.errors import InputError
from certlearn.support.notebook import show_as_text

Sense = Literal["expectation", "probability", "deterministic"]


@dataclass(frozen=True, slots=True)
class Bound:
    """A ceiling (or, if `side` is "lower", a floor) on `quantity`.

    `value` is rounded to the safe side, and `id` names its theorem in docs/bounds.md. A bound of
    `kind` "probability" holds with probability at least 1 − `delta`; "expectation" holds on average
    over samples and says nothing of any one of them; "deterministic" always holds.
    """

    id: str
    kind: Sense
    quantity: str
    value: float
    delta: float | None = None
    side: Literal["upper", "lower"] = "upper"

    def certified(self) -> float:
        """The value, for use in a claim about one sample. Refused if it only holds on average."""
        if self.kind == "expectation":
            raise InputError(
                f"{self.id} holds on average over samples, so it certifies nothing about this one. "
                "Use a bound that takes delta, or read .value."
            )
        return self.value

    def __str__(self) -> str:
        return self._sentence(str(self.value))

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        """In a notebook, four digits rounded to the safe side."""
        outward = Context(4, ROUND_CEILING if self.side == "upper" else ROUND_FLOOR)
        printer.text(self._sentence(f"{outward.create_decimal(str(self.value)):g}"))

    def _sentence(self, value: str) -> str:
        sense = {
            "expectation": "in expectation",
            "probability": f"except with probability {self.delta}",
            "deterministic": "always",
        }[self.kind]
        sign = "<=" if self.side == "upper" else ">="
        return f"{self.quantity} {sign} {value}, {sense} ({self.id})"


@dataclass(frozen=True, slots=True)
class Interval:
    """Limits `lower` and `upper` that hold together with probability at least 1 − `delta`.

    `id` and `kind` are as for `Bound`.
    """

    id: str
    lower: float
    upper: float
    delta: float
    kind: Sense = "probability"


@dataclass(frozen=True, slots=True)
class SampleSize:
    """`rows` are enough for a guarantee at `delta`; `unrounded` is the formula's own value.

    `id` and `kind` are as for `Bound`.
    """

    id: str
    rows: int
    unrounded: float
    delta: float
    kind: Sense = "probability"

    _repr_pretty_ = show_as_text

    def __str__(self) -> str:
        return f"{self.rows:,} rows are enough, except with probability {self.delta} ({self.id})"


@dataclass(frozen=True, slots=True)
class Count:
    """A class gives so many points at most `value` labellings; `attained` if some points get all.

    `id` and `kind` are as for `Bound`.
    """

    id: str
    value: int
    attained: bool
    kind: Sense = "deterministic"

    _repr_pretty_ = show_as_text

    def __str__(self) -> str:
        # Python refuses to write an integer of some thousands of digits.
        count = f"{self.value:,}" if self.value < 10**30 else f"2^{(self.value - 1).bit_length()}"
        reached = ", and some points get them all" * (self.attained and self.value < 10**30)
        return f"at most {count} labellings{reached} ({self.id})"


def on_average(name: str, quantity: str, value: arb) -> Bound:
    return Bound(name, "expectation", quantity, above(value))


def likely(name: str, quantity: str, value: arb | float, delta: Number) -> Bound:
    rounded = value if isinstance(value, float) else above(value)
    return Bound(name, "probability", quantity, rounded, float(delta))


def sample_size(name: str, rows: arb, delta: Number) -> SampleSize:
    return SampleSize(name, whole_above(rows), float(rows), float(delta))
