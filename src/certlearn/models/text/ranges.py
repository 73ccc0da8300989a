"""Reading a range of numbers as papers write one: `up to 2`, `3-6`, `over 6`, `75+`."""

from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from certlearn.models.text.cursor import Cursor

ANY_VALUE = r"any\s+value\b"
_UP_TO = r"up\s+to\b|at\s+most\b|<=|=<|≤"
_UNDER = r"(under|below|less\s+than)\b|<"
_FROM = r"(from|at\s+least)\b|>=|=>|≥"
_OVER = r"(over|above|more\s+than)\b|>"
_OR_MORE = r"(or|and)\s+(more|over|above|higher|older|later)\b|\+(?![\d.])"
_OR_LESS = r"(or|and)\s+(less|fewer|under|below|lower|younger|earlier)\b"


class Edge(NamedTuple):
    """A place between numbers: just `after` the number `at`, or just before it."""

    at: Decimal
    after: bool


class Range(NamedTuple):
    """An end is None if there is no limit on that side."""

    low: Edge | None
    high: Edge | None

    @property
    def is_one_value(self) -> bool:
        return self.low is not None and self.high is not None and self.low.at == self.high.at


def read_range(reader: Cursor, value: Callable[[], Decimal]) -> Range:
    start = reader.place
    if reader.take(_UP_TO):
        return Range(None, Edge(value(), True))
    if reader.take(_UNDER):
        return Range(None, Edge(value(), False))
    is_from = reader.take(_FROM) is not None
    is_over = not is_from and reader.take(_OVER) is not None
    low = Edge(value(), is_over)
    if reader.take(r"(up\s+)?to\b|–|—|(?<!\s\s)-"):
        includes = reader.take(_UP_TO) is not None or reader.take(_UNDER) is None
        high = Edge(value(), includes)
        if high <= low:
            reader.fail("this range is empty. Write its lower end first.", start)
        return Range(low, high)
    if is_from or is_over or reader.take(_OR_MORE):
        return Range(low, None)
    return Range(None if reader.take(_OR_LESS) else low, Edge(low.at, True))


def meet(high: Edge, low: Edge) -> bool:
    """Whether one range goes on from another: at once, or by the next digit, as 60 follows 59."""
    if not high.after or low.after:
        return high == low
    places = max(0, *(-int(edge.at.as_tuple().exponent) for edge in (high, low)))
    return Fraction(low.at) - Fraction(high.at) == Fraction(1, 10**places)
