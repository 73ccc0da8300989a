"""Figures and users' text as they appear in sentences and tables."""

import math
from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Literal

from rich.cells import cell_len

from certlearn.support.errors import inert

Side = Literal["up", "down", "nearest"]
_ROUND: dict[Side, Callable[[Fraction], int]] = {
    "up": math.ceil,
    "down": math.floor,
    "nearest": round,
}


def rounded(value: float | Fraction, side: Side, digits: int = 3) -> str:
    """`value` to so many significant digits. Round a ceiling up and a floor down."""
    if not value:
        return "0"
    places = max(0, digits - 1 - Decimal(repr(float(value))).adjusted())
    exact = value if isinstance(value, Fraction) else Fraction(repr(float(value)))
    return f"{Decimal(_ROUND[side](exact * 10**places)).scaleb(-places):,f}"


def percent(share: float | Fraction, side: Side = "nearest") -> str:
    """A share as a percentage of three significant digits, rounded to the given side."""
    exact = share if isinstance(share, Fraction) else Fraction(repr(float(share)))
    return rounded(exact * 100, side) + "%"


def exact_percent(share: float | Fraction) -> str:
    """A share that the user gave, such as a confidence or a target, with every digit."""
    return f"{(Decimal(repr(float(share))) * 100).normalize():f}%"


def plural(count: int, noun: str, many: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else many or noun + 's'}"


def capitalised(text: str) -> str:
    """With its first letter a capital, and the rest as they are."""
    return text[:1].upper() + text[1:]


def columns(rows: Sequence[Sequence[str]], align: str) -> list[str]:
    """Lay rows out as aligned lines. `align` has `<` or `>` for each column."""
    cells = [[inert(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]

    def padded(cell: str, width: int, side: str) -> str:
        space = " " * (width - cell_len(cell))
        return cell + space if side == "<" else space + cell

    return ["  ".join(map(padded, row, widths, align)).rstrip() for row in cells]
