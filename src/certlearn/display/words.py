"""Figures and users' text as they appear in sentences and tables."""

import math
from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Literal

from rich.cells import cell_len

from certlearn.support.errors import inert

Side = Literal["up", "down", "nearest"]
Table = list[list[str]]
"""A heading row, and then the others. It is empty if there is nothing to show."""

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


def percent(share: float | Fraction, side: Side = "nearest", digits: int = 3) -> str:
    """A share as a percentage of so many significant digits, or more to tell it from 100%."""
    exact = share if isinstance(share, Fraction) else Fraction(repr(float(share)))
    digits = _telling(exact, digits) if side == "nearest" else digits
    return rounded(exact * 100, side, digits) + "%"


def whole_percent(share: float | Fraction) -> str:
    """To the nearest point, unless that would show a few as none, or nearly all as all."""
    points = round(100 * share)
    return f"{points}%" if 0 < points < 100 else percent(share, digits=1)


def proportion(share: float, side: Side = "nearest", digits: int = 2) -> str:
    """A figure from 0 to 1 that is not a percentage, such as an AUC."""
    return rounded(share, side, _telling(Fraction(repr(float(share))), digits))


def digits_of(value: float) -> int:
    """The significant digits of a number that the user gave."""
    return len(Decimal(repr(float(value))).normalize().as_tuple().digits)


def _telling(share: Fraction, digits: int) -> int:
    """The fewest digits, from these up, at which a share below 1 does not round to 1."""
    while share < 1 and digits < 12 and round(share * 10**digits) == 10**digits:
        digits += 1
    return digits


def exact_percent(share: float | Fraction) -> str:
    """A share that the user gave, such as a confidence or a target, with every digit."""
    return f"{(Decimal(repr(float(share))) * 100).normalize():f}%"


def plural(count: int, noun: str, many: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else many or noun + 's'}"


def listed(items: Sequence[str]) -> str:
    """Such as "a, b and c"."""
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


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
