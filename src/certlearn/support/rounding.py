"""Exact fractions as floats, rounded to the side that keeps a claim true."""

import math
from fractions import Fraction


def rounded_up(value: Fraction) -> float:
    """The least float that is not below `value`."""
    near = float(value)
    return near if near >= value else math.nextafter(near, math.inf)


def rounded_down(value: Fraction) -> float:
    """The greatest float that is not above `value`."""
    return 0.0 - rounded_up(-value)
