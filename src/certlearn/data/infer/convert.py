"""Turning a piece's cells into typed values, once it is decided how each column is read."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from certlearn.data.cells import dates, numerals
from certlearn.data.cells.text import blanked, distinct, shown
from certlearn.data.columns import Column, ColumnKind, Written, text_key
from certlearn.data.read.raw import Piece, cell_error
from certlearn.support.arrays import Codes, Floats
from certlearn.support.errors import InputError


@dataclass(frozen=True, slots=True)
class Converter:
    """How the source's column `source` becomes the typed column `name`.

    `codes` takes each tidied spelling in a text column to its index in `categories`, or to -1.
    `missing` has the spellings that the user gave for a missing cell.
    """

    source: str
    name: str
    kind: ColumnKind
    style: Written = ""
    categories: tuple[str, ...] = ()
    codes: Mapping[str, int] = field(default_factory=dict)
    exact_case: bool = False
    missing: tuple[str, ...] = ()

    def column(self, series: pl.Series, piece: Piece, rows: pl.Series | None = None) -> Column:
        """Convert the cells of one piece, or only those of `rows`."""
        series = blanked(series if rows is None else series.gather(rows), self.missing)
        if self.kind == "text":
            return Column(self.name, "text", self._codes(series), self.categories, self.exact_case)
        if series.null_count() == len(series):
            return Column(self.name, self.kind, np.full(len(series), np.nan))
        values = (
            _numbers(series, self.style) if self.kind == "number" else _days(series, self.style)
        )
        if (infinite := np.isinf(values)).any():
            at = int(infinite.argmax())
            problem = f"{shown(str(series[at]))} is infinite or too large. Fix or empty the cell."
            raise cell_error(piece, at if rows is None else rows[at], self.source, problem)
        return Column(self.name, self.kind, values)

    def _codes(self, series: pl.Series) -> Codes:
        found = distinct(series)
        try:
            codes = [-1 if cell is None else self.codes[cell] for cell in found.cells.to_list()]
        except KeyError:
            raise InputError("The table changed while it was being read. Run this again.") from None
        return np.array(codes, np.int32).take(found.codes)


def text_column(name: str, series: pl.Series, exact_case: bool) -> Column:
    """A text column with just the categories of these cells, which needs no survey."""
    found = distinct(series)
    places: dict[str, int] = {}
    codes = [
        -1 if cell is None else places.setdefault(text_key(cell, exact_case), len(places))
        for cell in found.cells.to_list()
    ]
    values = np.array(codes, np.int32).take(found.codes)
    return Column(name, "text", values, tuple(places), exact_case)


def _numbers(series: pl.Series, style: Written) -> Floats:
    if series.dtype == pl.Duration:
        return series.dt.total_microseconds().cast(pl.Float64).to_numpy() / 1e6
    if series.dtype.is_integer() or series.dtype == pl.Float64:
        return series.cast(pl.Float64).to_numpy() + 0.0  # A copy, and -0 becomes 0.
    # A float32 or a decimal goes by its digits, so that it equals its copy in a CSV.
    plain = cells = series.cast(pl.String)
    if style == "decimal comma" and not series.dtype.is_numeric():
        plain = cells.str.replace(".", "?", literal=True).str.replace(",", ".", literal=True)
    parsed = plain.cast(pl.Float64, strict=False)
    values = parsed.to_numpy() + 0.0
    if parsed.null_count() > cells.null_count():
        rows = (parsed.is_null() & cells.is_not_null()).arg_true()
        rest = distinct(cells.gather(rows))
        values[rows.to_numpy()] = (
            numerals.read_numbers(rest.cells)[style].to_numpy()[rest.codes] + 0.0
        )
    return values


def _days(series: pl.Series, style: Written) -> Floats:
    if series.dtype in (pl.Date, pl.Datetime):
        return dates.days_of(series)
    found = distinct(series)
    return dates.read_dates(found.cells)[style][found.codes]
