"""Names, text and numbers written so that all engines read them alike."""

import json
import math
import re
from decimal import Decimal
from fractions import Fraction

from certlearn.models.decimals import decimal_of
from certlearn.models.text.values import number_text
from certlearn.support.errors import InputError, quoted


def identifier(name: str) -> str:
    _refuse_nul(name)
    return '"' + name.replace('"', '""') + '"'


def plain_string(text: str) -> str:
    _refuse_nul(text)
    return "'" + text.replace("'", "''") + "'"


def string(text: str) -> str:
    """A text literal. The engines share no escapes but those of JSON, so invisible text uses it."""
    _refuse_nul(text)
    if text.isprintable():
        return plain_string(text)
    return f"({plain_string(json.dumps(text))} ->> '$')"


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


def indented(sql: str) -> str:
    """Each line but the first moved right. A line break inside quotes is left as it is."""
    return re.sub(r"""("[^"]*"|'[^']*')|\n""", lambda found: found[1] or "\n  ", sql)


def _refuse_nul(text: str) -> None:
    if "\0" in text:
        raise InputError(f"SQL cannot hold the NUL character in {quoted(text)}. Export to python.")
