"""Short decimals: the cuts and coefficients that a person reads."""

import math
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

import numpy as np

from certlearn.support.arrays import Floats


@lru_cache(maxsize=1 << 14)
def shortest_cut(low: float, high: float) -> Decimal:
    """The roundest decimal c with low <= float(c) < high; among equals, the nearest the middle.

    Roundest means a multiple of the largest power of ten. A tie goes to the lower one.
    """
    if low <= 0 < high:
        return Decimal(0)
    middle = (Fraction(low) + Fraction(high)) / 2
    # This power of ten is wider than the gap, which so holds at most one multiple of it. Any
    # rounder cut is that same multiple.
    power = math.floor(math.log10(high / 2 - low / 2 or 5e-324)) + 2
    while True:
        scaled = middle / Fraction(10) ** power
        floor = math.floor(scaled)
        for digits in (floor, floor + 1) if scaled - floor <= 0.5 else (floor + 1, floor):
            if low <= float(cut := Decimal(f"{digits}e{power}")) < high:
                return plain(cut)
        power -= 1


def shortest_cuts(values: Floats) -> Floats:
    """`float(shortest_cut(a, b))` for each pair of neighbours in sorted distinct values.

    Vectorised, so it may break a tie differently; every result still lies in its gap.
    """
    return shortest_cuts_between(values[:-1], values[1:])


def shortest_cuts_between(low: Floats, high: Floats) -> Floats:
    """As `shortest_cuts`, for the gaps from each of `low` up to the matching one of `high`."""
    cuts = np.where((low <= 0) & (high > 0), 0.0, np.nan)
    half_gap = np.maximum(high / 2 - low / 2, 5e-324)
    power = np.floor(np.log10(half_gap)).astype(np.int64) + 2
    for _ in range(4):
        # A whole number below 2^53 times or over 10^22 or less rounds once, as reading text does.
        todo = np.flatnonzero(np.isnan(cuts) & (np.abs(power) <= 22))
        up, down = _POWERS[np.maximum(power[todo], 0)], _POWERS[np.maximum(-power[todo], 0)]
        scaled = (low[todo] / 2 + high[todo] / 2) * down / up
        nearest = np.ceil(scaled - 0.5)
        for digits in (np.where(nearest > scaled, nearest - 1, nearest + 1), nearest):
            cut = digits * up / down
            fits = (low[todo] <= cut) & (cut < high[todo]) & (np.abs(digits) < 2.0**53)
            cuts[todo[fits]] = cut[fits]
        power -= 1
    for gap in np.flatnonzero(np.isnan(cuts)):
        cuts[gap] = float(shortest_cut(float(low[gap]), float(high[gap])))
    return cuts


_POWERS = np.array([float(10**power) for power in range(23)])


def decimal_of(value: float, digits: int | None = None) -> Decimal:
    """The shortest decimal that reads back as `value`, or `value` to so many significant digits."""
    return plain(Decimal(repr(float(value)) if digits is None else f"{value:.{digits - 1}e}"))


def short_risk(risk: float) -> Decimal:
    """A risk as it is printed: to two digits, counted from the nearer of 0 and 1. It is neither."""
    near = decimal_of(max(min(risk, 1 - risk), 1e-9), 2)
    return near if risk <= 0.5 else 1 - near


def plain(number: Decimal) -> Decimal:
    """The same number in its one spelling: no padding zeros, and an exponent only when extreme."""
    if not number:
        return Decimal(0)
    sign, digits, exponent = number.as_tuple()
    kept = "".join(map(str, digits)).rstrip("0")
    exponent = int(exponent) + len(digits) - len(kept)
    if 0 < exponent < 16:
        kept, exponent = kept + "0" * exponent, 0
    return Decimal(f"{'-' * sign}{kept}e{exponent}")
