"""Checks of the arguments that the bounds share. Each returns a plain Python number."""

import math
from decimal import Decimal
from fractions import Fraction
from numbers import Rational, Real

from certlearn.bounds.balls import Number
from certlearn.support.errors import InputError
from certlearn.support.options import whole

MOST_ROWS = 10**15


def number(value: object, name: str, least: float = -math.inf, most: float = math.inf) -> Number:
    """A finite number within closed limits. Fractions and decimals stay exact."""
    found: Number | None = None
    if isinstance(value, float):
        found = float(value)
    elif isinstance(value, Rational) and not isinstance(value, bool):
        found = Fraction(int(value.numerator), int(value.denominator))
    elif isinstance(value, Real) and not isinstance(value, bool):
        found = float(value)
    elif isinstance(value, Decimal) and value.is_finite():
        found = Fraction(value)
    if found is None or (isinstance(found, float) and not math.isfinite(found)):
        raise InputError(f"{name} must be a finite number, got {value!r}.")
    if not least <= found <= most:
        span = f"at least {least:g}" if most == math.inf else f"from {least:g} to {most:g}"
        raise InputError(f"{name} must be {span}, got {value}.")
    return found


def positive(value: object, name: str) -> Number:
    """A finite number above 0."""
    found = number(value, name)
    if found <= 0:
        raise InputError(f"{name} must be above 0, got {value}.")
    return found


def chance(value: object, name: str = "delta") -> Number:
    """A number strictly between 0 and 1."""
    found = number(value, name)
    if not 0 < found < 1:
        hint = "For 95% confidence, use 0.05." if name == "delta" else "Write 2% as 0.02."
        raise InputError(f"{name} must be above 0 and below 1, got {value}. {hint}")
    return found


def row_count(rows: object, least: int = 0, name: str = "rows") -> int:
    return whole(rows, name, least, MOST_ROWS)


def counts(errors: object, rows: object) -> tuple[int, int]:
    """An error count and the rows that it was counted on."""
    k, n = whole(errors, "errors"), row_count(rows)
    if k > n:
        raise InputError(f"errors cannot exceed rows, got {k:,} errors on {n:,} rows.")
    return k, n


def level(delta: object, bits: object) -> tuple[Number, Number]:
    """The two parts of the level δ·2^−bits."""
    return chance(delta), number(bits, "bits", 0)


def as_written(value: Number) -> Fraction:
    """The decimal that a float prints as: 0.1 is one tenth."""
    return Fraction(repr(value)) if isinstance(value, float) else Fraction(value)
