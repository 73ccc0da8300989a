"""How names, labels, numbers and dates are written in a model's text. Each reads back exactly."""

import re
from datetime import UTC, datetime, timedelta
from decimal import Decimal

from certlearn.models.decimals import decimal_of, plain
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
