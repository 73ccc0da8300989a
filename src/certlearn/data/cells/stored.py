"""Types of Parquet and Arrow that stand for plain text or dates."""

import json
from contextlib import suppress

import polars as pl

_UUID = r"^(.{8})(.{4})(.{4})(.{4})"
_PERIODS = {
    "Y-DEC": (12, 0, "mo"),
    "A-DEC": (12, 0, "mo"),
    "Q-DEC": (3, 0, "mo"),
    "M": (1, 0, "mo"),
    "W-SUN": (7, -10, "d"),
    "D": (1, 0, "d"),
    "h": (1, 0, "h"),
    "min": (1, 0, "m"),
}
"""For each of pandas' frequencies: a period's length, the start of period 0, and their unit."""


def plain_series(series: pl.Series) -> pl.Series:
    """A period as its first moment, a time at a fixed offset in UTC, and bytes as text or UUID."""
    if isinstance(dtype := series.dtype, pl.BaseExtension):
        series = series.ext.storage()
        if dtype.ext_name() == "pandas.period":
            return _starts(series, json.loads(dtype.ext_metadata() or "{}").get("freq"))
    if isinstance(dtype, pl.Datetime) and (dtype.time_zone or "").startswith(("+", "-")):
        return series.to_physical().cast(pl.Datetime(dtype.time_unit, "UTC"))
    if series.dtype == pl.Binary:
        if (series.bin.size() == 16).all():
            return series.bin.encode("hex").str.replace(_UUID, "$1-$2-$3-$4-")
        with suppress(pl.exceptions.PolarsError):
            return series.cast(pl.String)
    return series


def _starts(periods: pl.Series, frequency: str) -> pl.Series:
    if frequency not in _PERIODS:
        return periods
    length, first, unit = _PERIODS[frequency]
    offsets = (periods * length + first).cast(pl.String) + unit
    return (periods * 0).cast(pl.Datetime("us")).dt.offset_by(offsets)
