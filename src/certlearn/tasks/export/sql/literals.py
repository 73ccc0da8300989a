"""Names, text and numbers written so that SQLite and DuckDB read them alike."""

import json
import math
from decimal import Decimal
from fractions import Fraction

from certlearn.models.decimals import decimal_of
from certlearn.models.text.values import number_text
from certlearn.support.errors import InputError, quoted


def identifier(name: str) -> str:
    _refuse_nul(name)
    return '"' + name.replace('"', '""') + '"'


def string(text: str) -> str:
    """A text literal. The engines share no escapes but those of JSON, so invisible text uses it."""
    _refuse_nul(text)
    literal = "'" + (text if text.isprintable() else json.dumps(text)).replace("'", "''") + "'"
    return literal if text.isprintable() else f"({literal} ->> '$')"


def double(number: Decimal | float) -> str:
    """A literal for the float64 nearest to `number`.

    Without an exponent DuckDB would read a DECIMAL. SQLite can round a decimal wrongly when it
    lies near the middle of two floats, so such a one is replaced by 19 digits of the float itself.
    """
    value = float(number)
    text = number_text(decimal_of(value))
    step = abs(value - math.nextafter(value, 0))
    if abs(Fraction(text) - Fraction(value)) > Fraction(step) * Fraction(48, 100):
        return f"{value:.18e}"
    return text if "e" in text else f"{text}e0"


def _refuse_nul(text: str) -> None:
    if "\0" in text:
        raise InputError(f"SQL cannot hold the NUL character in {quoted(text)}. Export to python.")
