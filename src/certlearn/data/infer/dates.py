"""Dates as people write them, turned into days since 1970-01-01 UTC."""

import numpy as np
import polars as pl

from certlearn.data.columns import Written
from certlearn.support.arrays import Floats

STYLES: tuple[Written, ...] = ("day first", "month first")

_MICROS_A_DAY = 86_400_000_000
_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july", "august", "september"),
    *("october", "november", "december"),
)
_MONTH_NUMBERS = {
    spelling: str(number)
    for number, name in enumerate(_MONTHS, 1)
    for spelling in (name, name[:3], name[:4])
}
_CLOCK = (
    r"(?:(?:t|,? +)(?P<hour>[0-9]{1,2}):(?P<minute>[0-5][0-9])"
    r"(?::(?P<second>[0-5][0-9])(?:[.,](?P<fraction>[0-9]{1,9}))?)? ?(?P<half>am|pm)?"
    r" ?(?:z|utc|gmt|(?P<zone>[-+])(?P<zone_hour>[0-9]{2})(?::?(?P<zone_minute>[0-9]{2}))?)?)?"
)
_DAY, _MONTH, _NAME = "(?P<day>[0-9]{1,2})", "(?P<month>[0-9]{1,2})", "(?P<month>[a-z]{3,9})"
_YEAR, _ANY_YEAR = "(?P<year>[0-9]{4})", "(?P<year>[0-9]{4}|[0-9]{2})"
_CLEAR = (
    rf"{_YEAR}[-/.]{_MONTH}[-/.]{_DAY}",
    rf"{_DAY}(?:st|nd|rd|th|\.)?[- /]{_NAME}\.?,?[- /]{_ANY_YEAR}",
    rf"{_NAME}\.? {_DAY}(?:st|nd|rd|th)?,? {_YEAR}",
)
# A short year needs slashes: 1.2.10 is a version and 10-12-14 a size as often as they are dates.
_ORDERED: dict[Written, tuple[str, ...]] = {
    "day first": (rf"{_DAY}[-/.]{_MONTH}[-/.]{_YEAR}", rf"{_DAY}/{_MONTH}/{_ANY_YEAR}"),
    "month first": (rf"{_MONTH}[-/]{_DAY}[-/]{_YEAR}", rf"{_MONTH}/{_DAY}/{_ANY_YEAR}"),
}
_LOOKS_LIKE_A_DATE = (
    r"^(?:[0-9]{1,4}[a-z.]{0,2}[-/. ][0-9a-z]+[-/., ]+[0-9]"
    rf"|(?:{'|'.join(month[:3] for month in _MONTHS)})[a-z]*\.? [0-9])"
)


def read_dates(cells: pl.Series) -> dict[Written, Floats]:
    """Each cell's value in each of the `STYLES`, or NaN. A time with no zone is taken as UTC."""
    lower = cells.str.to_lowercase()
    likely = lower.str.contains(_LOOKS_LIKE_A_DATE).fill_null(False).to_numpy()

    def completed(days: Floats, patterns: tuple[str, ...]) -> Floats:
        days = days.copy()
        for pattern in patterns:
            if len(todo := np.flatnonzero(likely & np.isnan(days))):
                days[todo] = _days(lower.gather(todo), pattern)
        return days

    clear = completed(np.full(len(cells), np.nan), _CLEAR)
    return {style: completed(clear, _ORDERED[style]) for style in STYLES}


def days_of(series: pl.Series) -> Floats:
    """The values of a column that has a date or time type of its own."""
    return series.dt.epoch("us").cast(pl.Float64).to_numpy() / _MICROS_A_DAY


def _days(cells: pl.Series, pattern: str) -> Floats:
    def number(name: str) -> pl.Expr:
        return pl.col(name).cast(pl.Int64).fill_null(0)

    century = pl.when(number("year") < 69).then(pl.lit("20")).otherwise(pl.lit("19"))
    year = pl.when(pl.col("year").str.len_bytes() == 2).then(century + pl.col("year"))
    date = pl.concat_str(
        year.otherwise("year"), pl.col("month").replace(_MONTH_NUMBERS), "day", separator="-"
    ).str.to_date("%Y-%m-%d", strict=False)
    hour = (
        pl.when(pl.col("half").is_null() & (number("hour") < 24))
        .then(number("hour"))
        .when(number("hour") <= 12)
        .then(number("hour") % 12 + 12 * (pl.col("half") == "pm").cast(pl.Int64))
    )
    east = pl.when(pl.col("zone") == "-").then(-1).otherwise(1)
    minutes = (
        hour * 60 + number("minute") - east * (number("zone_hour") * 60 + number("zone_minute"))
    )
    micros = pl.col("fraction").str.pad_end(6, "0").str.slice(0, 6).cast(pl.Int64).fill_null(0)
    total = date.dt.epoch("us") + (minutes * 60 + number("second")) * 1_000_000 + micros
    parts = cells.str.extract_groups(f"^{pattern}{_CLOCK}$").struct.unnest()
    return parts.select(total.cast(pl.Float64)).to_series().to_numpy() / _MICROS_A_DAY
