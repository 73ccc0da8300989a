"""The spelled code for numbers and text: lengths fixed before any row is seen.

Each function gives a *mass*, 2^-bits as an exact fraction. The masses of all the things that a
function can be given sum to at most 1 (Kraft's inequality). They are part of the saved format.
"""

import math
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

import numpy as np

from certlearn.support.arrays import Floats, Ints

ZERO, POSITIVE, NEGATIVE = Fraction(1, 16), Fraction(11, 16), Fraction(4, 16)
_TENS = np.array([float(f"1e{power}") for power in range(-323, 309)])


def bits_of(mass: Fraction) -> float:
    """-log2(mass), near enough to guide a search. A claim rounds its own bits up."""
    return math.log2(mass.denominator) - math.log2(mass.numerator)


def product(*masses: Fraction, times: int = 1, over: int = 1) -> Fraction:
    """Several masses multiplied, and reduced only once: searches price many models."""
    for mass in masses:
        times, over = times * mass.numerator, over * mass.denominator
    return Fraction(times, over)


@lru_cache(maxsize=1 << 8)
def count_mass(count: int) -> Fraction:
    """A whole number from 1 up, with a heavy tail."""
    return Fraction(1, count * (count + 1))


@lru_cache(maxsize=1 << 12)
def number_mass(number: Decimal) -> Fraction:
    """A decimal: its sign, the place of its first digit, how many digits, and which."""
    if not number:
        return ZERO
    length = len("".join(map(str, number.as_tuple().digits)).rstrip("0"))
    place = abs(number.adjusted())
    spellings = 9 if length == 1 else 81 * 10 ** (length - 2)
    sign = POSITIVE if number > 0 else NEGATIVE
    return product(sign, times=6, over=5 * (place + 2) * (place + 3) * 2**length * spellings)


def number_bits(values: Floats) -> Floats:
    """`bits_of(number_mass(decimal_of(value)))` for each value, without the fractions."""
    length, first = _digits(values)
    place = np.abs(first)
    spellings = np.where(length == 1, 9.0, 81 * 10.0 ** (length - 2))
    sign = np.where(values > 0, float(POSITIVE), float(NEGATIVE))
    mass = sign * 6 / (5 * (place + 2) * (place + 3) * 2.0**length * spellings)
    return -np.log2(np.where(values == 0, float(ZERO), mass))


def _digits(values: Floats) -> tuple[Ints, Ints]:
    """For each value's shortest decimal: how many digits it has, and the place of the first."""
    sizes = np.abs(values)
    first = np.searchsorted(_TENS, sizes, side="right") - 324
    # Up to 15 digits over a power of ten up to 10^22 round once, as reading text does.
    scale = _TENS[np.clip(14 - first, 0, 22) + 323]
    whole = np.rint(np.minimum(sizes, 1e15) * scale)
    short = (whole / scale == sizes) & (first <= 14) & (first >= -8)
    length = 15 - (whole.astype(np.int64)[:, None] % 10 ** np.arange(1, 15) == 0).sum(axis=1)
    for at in np.flatnonzero(~short):
        number = Decimal(repr(float(sizes[at]))).normalize()
        length[at], first[at] = len(number.as_tuple().digits), number.adjusted()
    return length, first


def text_mass(text: str) -> Fraction:
    """Text that is not empty: its length in UTF-8 bytes, then each byte."""
    data = text.encode()
    common = sum(byte in b"abcdefghijklmnopqrstuvwxyz0123456789 -_." for byte in data)
    return count_mass(len(data)) * Fraction(1, 48) ** common / (6 * 216) ** (len(data) - common)
