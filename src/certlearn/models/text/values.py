"""How names, labels, numbers and dates are written in a model's text. Each reads back exactly."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from decimal import Decimal

from certlearn.data.columns import Field, Schema, text_key
from certlearn.models.decimals import decimal_of, plain
from certlearn.models.forms import REFER
from certlearn.support.errors import quoted

_KEYWORD = re.compile(
    r"(and|elif|else|for|highest|if|in|is|its|kept|missing|not|or|otherwise|points|score|then)\b",
    re.IGNORECASE,
)
_NAME = re.compile(r"[^\W\d]\w*")
_LABEL = re.compile(r"[^\W\d][\w.-]*|[+-]?[0-9]+(\.[0-9]+)?")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_DAY = 86_400_000_000.0


def name_text(name: str) -> str:
    """A column's name, quoted unless it is one plain word."""
    return name if _NAME.fullmatch(name) and not _KEYWORD.match(name) else quoted(name)


def label_text(label: str) -> str:
    """A label, quoted unless it is one plain word or number."""
    return label if _LABEL.fullmatch(label) and not _KEYWORD.match(label) else quoted(label)


def answer_text(label: str, schema: Schema) -> str:
    """A label, or `refer` for no answer, in brackets if that word is a label too."""
    if label != REFER:
        return label_text(label)
    return "(refer)" if "refer" in map(text_key, schema.labels) else "refer"


def value_text(value: Decimal, field: Field) -> str:
    return date_text(value) if field.kind == "date" else number_text(value)


def ranks_of(categories: Iterable[str], field: Field) -> list[int] | None:
    """The categories' places in an ordered column, lowest first. None unless all have one."""
    places = {text_key(name, field.exact_case): at for at, name in enumerate(field.order)}
    keys = [text_key(name, field.exact_case) for name in categories]
    return sorted(map(places.__getitem__, keys)) if keys and places.keys() >= {*keys} else None


def shifted(number: Decimal, places: int) -> Decimal:
    """Times 10^places, with no digit lost."""
    sign, digits, exponent = number.as_tuple()
    return plain(Decimal((sign, digits, int(exponent) + places)))


def percent_text(share: Decimal) -> str:
    return f"{number_text(shifted(share, 2))}%"


def number_text(number: Decimal) -> str:
    """Every digit, since a rounded number would be another model."""
    number = plain(number)
    if -5 < number.adjusted() < 16:
        return f"{number:f}"
    digits, _, exponent = f"{number:e}".partition("e")
    return f"{digits.rstrip('0').rstrip('.') if '.' in digits else digits}e{int(exponent)}"


def days_of(moment: datetime) -> Decimal:
    """A moment as a date column holds it. Without a time zone it is taken as UTC."""
    aware = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return decimal_of(float((aware - _EPOCH) // _MICROSECOND) / _DAY)


def date_text(days: Decimal) -> str:
    """A date, with its time unless that is midnight; the number of days if no date is exact."""
    try:
        moment = _EPOCH + round(float(days) * _DAY) * _MICROSECOND
    except OverflowError:
        return number_text(days)
    if days_of(moment) != days:
        return number_text(days)
    return moment.replace(tzinfo=None).isoformat().removesuffix("T00:00:00")
