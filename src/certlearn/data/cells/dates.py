"""Dates as people write them, turned into days since 1970-01-01 UTC."""

import numpy as np
import polars as pl

from certlearn.data.columns import Written
from certlearn.support.arrays import Floats

STYLES: tuple[Written, ...] = ("day first", "month first")

_MICROS_A_DAY = 86_400_000_000
# Left to guess, polars knows no month names or short years, and its %Y reads the version 1.2.10
# as the year 10. So it is given a format for each shape of cell.
_CLEAR = {
    r"\d{4}[-/.]\d\d?[-/.]\d\d?": "%Y %m %d",
    r"\d\d?(st|nd|rd|th|\.)?[- /][a-z]{3,9}\.?,?[- /]\d{4}": "%d %B %Y",
    r"\d\d?(st|nd|rd|th|\.)?[- /][a-z]{3,9}\.?,?[- /]\d\d": "%d %B %y",
    r"[a-z]{3,9}\.? \d\d?(st|nd|rd|th)?,? \d{4}": "%B %d %Y",
    r"[a-z]{3,9}\.?[- /]\d{4}": "%B %Y %d",
    r"\d\d\.\d\d\.\d\d": "%d %m %y",
}
# 1.2.10 is a version and 10-12-14 a size as often as they are dates, so they are not among these.
_ORDERED: dict[Written, dict[str, str]] = {
    "day first": {r"\d\d?[-/.]\d\d?[-/.]\d{4}": "%d %m %Y", r"\d\d?/\d\d?/\d\d": "%d %m %y"},
    "month first": {r"\d\d?[-/]\d\d?[-/]\d{4}": "%m %d %Y", r"\d\d?/\d\d?/\d\d": "%m %d %y"},
}
LOOKS_LIKE_A_DATE = (
    r"^(?:\d+[A-Za-z.]{0,2}[-/. ]\w+[-/., ]+\d|[A-Za-z]{3,9}\.?[- /](?:\d.* )?\d{4})"
)
_ENDINGS = r"(\d)(?:st|nd|rd|th)|(jan|feb|mar|apr|aug|sep|oct|nov|dec)[urcitoe]\b"  # 1st, Sept
_CLOCK = r"(?:t|,? +)(\d\d?:\d\d.*)$"
_CLOCKS = [
    f"%F {time}{zone}"
    for zone in ("", " %#z")
    for time in ("%H:%M:%S%.f", "%H:%M", "%I:%M:%S%.f %p", "%I:%M %p")
]


def read_dates(cells: pl.Series) -> dict[Written, Floats]:
    """Each cell's value in each of the `STYLES`, or NaN. A time with no zone is taken as UTC.

    A month, such as `Dec-2011`, is its first day.
    """
    values = {style: np.full(len(cells), np.nan) for style in STYLES}
    if len(rows := cells.str.contains(LOOKS_LIKE_A_DATE).arg_true()):
        lower = cells.gather(rows).str.to_lowercase()
        times: pl.Series | int
        days, times = lower, 0
        if lower.str.contains(":", literal=True).any():
            days, times = lower.str.replace(_CLOCK, ""), _times(lower.str.extract(_CLOCK))
        found = days.unique()
        unknown = pl.repeat(None, len(found), dtype=pl.Int64, eager=True)
        clear = _midnights(found, _CLEAR, unknown)
        for style in STYLES:
            midnights = days.replace_strict(found, _midnights(found, _ORDERED[style], clear))
            micros = (midnights + times).cast(pl.Float64).to_numpy()
            values[style][rows.to_numpy()] = micros / _MICROS_A_DAY
    return values


def with_short_years(cells: pl.Series) -> pl.Series:
    """Of cells that are dates, those whose century is not written."""
    return cells.filter(~cells.str.contains(r"^[^:]*\d{4}"))


def days_of(series: pl.Series) -> Floats:
    """The values of a column that has a date or time type of its own."""
    return series.dt.epoch("us").cast(pl.Float64).to_numpy() / _MICROS_A_DAY


def _midnights(days: pl.Series, formats: dict[str, str], known: pl.Series) -> pl.Series:
    """Microseconds since 1970 by these `formats`, or else as `known`, which may be null."""
    micros = known.clone()
    for shape, layout in formats.items():
        if not micros.has_nulls():
            break
        if len(rows := days.str.contains(f"^{shape}$").arg_true()):
            words = days.gather(rows).str.replace_all(_ENDINGS, "$1$2")
            words = words.str.replace_all(r"[-/., ]+", " ").str.replace(r"^\D+\d+$", "$0 1")
            dates = words.str.to_date(layout, strict=False)
            if "%y" in layout:  # polars ends its century in 2069, and POSIX in 2068.
                dates = dates.dt.offset_by("-100y").zip_with(dates.dt.year() == 2069, dates)
            micros.scatter(rows, dates.dt.epoch("us"))
    return micros


def _times(clocks: pl.Series) -> pl.Series:
    """Microseconds since midnight UTC: 0 where there is no time, and null where it is wrong."""
    micros = clocks.is_null().replace_strict(True, 0, default=None, return_dtype=pl.Int64)
    plain = clocks.str.replace_many(["utc", "gmt", ","], ["z", "z", "."])
    plain = "1970-01-01 " + plain.str.replace(r"^00?(:.*m)", "12$1")
    for layout in _CLOCKS:
        if len(rows := micros.is_null().arg_true()):
            times = plain.gather(rows).str.to_datetime(layout, time_unit="us", strict=False)
            micros.scatter(rows, times.dt.epoch("us"))
    return micros
