"""Turning a piece's cells into typed values, once it is decided how each column is read."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import polars as pl

from certlearn.data import limits
from certlearn.data.cells import dates, numerals
from certlearn.data.cells.rules import CellRules
from certlearn.data.cells.text import shown, unpadded
from certlearn.data.columns import Column, ColumnKind, Written, text_key
from certlearn.data.infer.request import Request
from certlearn.data.labels import label_key, label_places
from certlearn.data.read.raw import Piece, cell_error
from certlearn.support.arrays import Codes, Floats
from certlearn.support.errors import InputError, quoted


@dataclass(frozen=True, slots=True)
class Converter:
    """How the source's column `source` becomes the typed column `name`.

    `codes` takes each tidied spelling in a text column to its index in `categories`, or to -1.
    `largest_share` is set if percentages come without their sign: none may be above it.
    """

    source: str
    name: str
    kind: ColumnKind
    rules: CellRules
    style: Written = ""
    largest_share: float | None = None
    categories: tuple[str, ...] = ()
    codes: Mapping[str, int] = field(default_factory=dict)
    exact_case: bool = False
    order: tuple[str, ...] = ()

    def column(self, series: pl.Series, piece: Piece, rows: pl.Series | None = None) -> Column:
        """Convert the cells of one piece, or only those of `rows`."""
        series = self.rules.prepared(series if rows is None else series.gather(rows))
        if self.kind == "text":
            codes = self._codes(series)
            return Column(self.name, "text", codes, self.categories, self.exact_case, self.order)
        if series.null_count() == len(series):
            return Column(self.name, self.kind, np.full(len(series), np.nan))
        values = self._numbers(series) if self.kind == "number" else self._days(series)
        wrong, problem = np.isinf(values), "is infinite or too large. Fix or empty the cell."
        if self.largest_share is not None and not wrong.any():
            wrong = np.abs(values) > self.largest_share
            problem = (
                "has no % sign, but the model learned this column in percent. Add the sign, or "
                "write 6.5% as the share 0.065."
            )
        if wrong.any():
            at = int(wrong.argmax())
            row = at if rows is None else rows[at]
            raise cell_error(piece, row, self.source, f"{shown(str(series[at]))} {problem}")
        return Column(self.name, self.kind, values)

    def _codes(self, series: pl.Series) -> Codes:
        found = self.rules.distinct(series)
        try:
            codes = [-1 if cell is None else self.codes[cell] for cell in found.cells.to_list()]
        except KeyError:
            raise InputError("The table changed while it was being read. Run this again.") from None
        return np.array(codes, np.int32).take(found.codes)

    def _numbers(self, series: pl.Series) -> Floats:
        if series.dtype == pl.Duration:
            return series.dt.total_microseconds().cast(pl.Float64).to_numpy() / 1e6
        if series.dtype.is_integer() or series.dtype == pl.Float64:
            return series.cast(pl.Float64).to_numpy() + 0.0  # A copy, and -0 becomes 0.
        # A float32 or a decimal goes by its digits, so that it equals its copy in a CSV.
        plain = cells = unpadded(series.cast(pl.String))
        if self.style == "decimal comma" and not series.dtype.is_numeric():
            plain = cells.str.replace(".", "?", literal=True).str.replace(",", ".", literal=True)
        parsed = plain.cast(pl.Float64, strict=False)
        values = parsed.to_numpy() + 0.0
        if parsed.null_count() > cells.null_count():
            rows = (parsed.is_null() & cells.is_not_null()).arg_true()
            rest = self.rules.distinct(cells.gather(rows))
            numbers = numerals.read_numbers(rest.cells)[self.style].to_numpy()
            values[rows.to_numpy()] = numbers[rest.codes] + 0.0
        return values

    def _days(self, series: pl.Series) -> Floats:
        if series.dtype in (pl.Date, pl.Datetime):
            return dates.days_of(series)
        found = self.rules.distinct(series)
        return dates.read_dates(found.cells)[self.style][found.codes]


def category_keys(request: Request) -> Callable[[str], str]:
    """A function that gives the `text_key` of the category that a tidied cell stands for.

    A cell that the model's table lacked may be another spelling of one that it held, as with
    labels: `1.0` of `1`, or `1` of `True`.
    """
    own = partial(text_key, exact_case=(exact := request.declared.exact_case))
    if not (request.seen and request.seen.categories):
        return own
    held = [*request.seen.categories, *map(str, request.declared.categories or ())]
    keys, places = set(map(own, held)), label_places(held, exact)

    def key_of(cell: str) -> str:
        if (key := own(cell)) in keys or (place := places.get(label_key(cell, exact))) is None:
            return key
        return own(held[place])

    return key_of


def text_column(request: Request, rules: CellRules, series: pl.Series, piece: Piece) -> Column:
    """A text column with just the categories of these cells, which needs no survey."""
    check_cells(series := rules.prepared(series), request.source, piece, request.saved)
    found, key_of, exact = (
        rules.distinct(series),
        category_keys(request),
        request.declared.exact_case,
    )
    places: dict[str, int] = {}
    categories, codes = [], []
    for cell in found.cells.to_list():
        if cell is not None and (key := key_of(cell)) not in places:
            places[key] = len(places)
            categories.append(cell if text_key(cell, exact) == key else key)
        codes.append(-1 if cell is None else places[key])
    values = np.array(codes, np.int32).take(found.codes)
    order = tuple(map(str, request.declared.categories or ()))
    return Column(request.name, "text", values, tuple(categories), exact, order)


def check_cells(series: pl.Series, name: str, piece: Piece, needed: bool) -> None:
    """Refuse cells that are not single values, or are too long to be meant."""
    if series.dtype.is_nested() or series.dtype in (pl.Object, pl.Binary):
        problem = "cells must be numbers, dates or text, not lists, bytes or other objects. "
        problem += or_drop(needed, "Split the column into plain ones")
        if len(rows := series.is_not_null().arg_true()):
            raise cell_error(piece, rows[0], name, problem)
        raise InputError(f"Column {quoted(name)}: {problem}")
    if series.dtype != pl.String or series.estimated_size() <= limits.CELL_BYTES:
        return
    if len(rows := (series.str.len_bytes() > limits.CELL_BYTES).arg_true()):
        problem = f"the cell is longer than the limit of {limits.CELL_BYTES:,} bytes. "
        advice = or_drop(needed, "Look for a quote that is never closed")
        raise cell_error(piece, rows[0], name, problem + advice)


def or_drop(needed: bool, advice: str) -> str:
    """A sentence of advice, which also offers to leave the column out unless it is `needed`."""
    return f"{advice}." if needed else f"{advice}, or leave the column out with --drop."
