"""Interval arithmetic. A *ball* is a range of reals that is proven to hold the true value.

A comparison of balls is true only when it is certain, so `not a <= b` does not mean `a > b`.
"""

import math
import threading
from collections.abc import Callable
from fractions import Fraction
from functools import wraps
from typing import ParamSpec, TypeVar

from flint import arb, ctx

Number = int | float | Fraction
PRECISION = 128

_Arguments = ParamSpec("_Arguments")
_Value = TypeVar("_Value")
_precision_lock = threading.RLock()


def precise(function: Callable[_Arguments, _Value]) -> Callable[_Arguments, _Value]:
    """Run at our own precision. FLINT has one setting a process, so threads take turns."""

    @wraps(function)
    def wrapper(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Value:
        with _precision_lock:
            before, ctx.prec = ctx.prec, PRECISION
            try:
                return function(*args, **kwargs)
            finally:
                ctx.prec = before

    return wrapper


def ball(value: Number) -> arb:
    """A ball around a number. For a float it holds the binary value and the decimal it prints."""
    if isinstance(value, float):
        return arb(value).union(arb(repr(value)))
    return arb(value.numerator) / value.denominator


def nats(delta: Number, bits: Number = 0) -> arb:
    """ln(1/level) for the level δ·2^−bits, which itself may be too small for a float."""
    return ball(bits) * arb.const_log2() - ball(delta).log()


def above(value: arb) -> float:
    """A float above the whole ball, by a full step unless the ball is exactly that float.

    The step keeps the decimal that the float prints as, which is what gets saved, safe too.
    """
    if not value.is_finite():
        return math.inf
    result = float(value.upper())
    if value == arb(result) and value == arb(repr(result)):
        return result
    while not (arb(result) >= value or result == math.inf):
        result = math.nextafter(result, math.inf)
    return math.nextafter(result, math.inf)


def below(value: arb) -> float:
    """The mirror image of `above`."""
    return 0.0 - above(-value)


def whole_above(value: arb) -> int:
    """The least whole number that is certainly at or above the ball."""
    mantissa, exponent = value.upper().man_exp()
    return math.ceil(int(mantissa) * Fraction(2) ** int(exponent))
