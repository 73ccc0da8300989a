"""What one piece of a column shows about its kind. Pieces add up, so every row has a say."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import polars as pl

from certlearn.data.columns import Kind, LabelType, Written
from certlearn.data.infer import dates, numerals
from certlearn.data.infer.cells import Distinct, distinct, is_missing_mark
from certlearn.support.arrays import Floats, Mask

STYLES: dict[Kind, tuple[Written, ...]] = {"number": numerals.STYLES, "date": dates.STYLES}
FEW_VALUES = 20

_GROUPED_BY_POINTS = r"^[-+]?[1-9][0-9]{0,2}\.[0-9]{3}$"


class Spot(NamedTuple):
    """A cell, and where it is."""

    piece: int
    row: int
    cell: str


@dataclass(slots=True)
class Evidence:
    """Counts of cells, and the first example of each thing that a message may need to show.

    `filled` cells are neither empty nor a mark such as NA. `fits` counts those that can be read
    as a kind or in a style, and `misfits` has the first that cannot. A `disputed` cell has one
    value in one style and another in the other. `values` holds just enough different ones to tell
    few from many. `spellings` counts every cell, and is kept only where the column looks like text.
    """

    filled: int = 0
    fits: Counter[str] = field(default_factory=Counter)
    misfits: dict[str, Spot] = field(default_factory=dict)
    disputed: dict[Kind, Spot] = field(default_factory=dict)
    units: dict[str, Spot] = field(default_factory=dict)
    examples: dict[str, str] = field(default_factory=dict)
    marks: Counter[str] = field(default_factory=Counter)
    values: set[float] = field(default_factory=set)
    types: set[LabelType] = field(default_factory=set)
    spellings: Counter[str] | None = field(default_factory=Counter)

    @property
    def plain(self) -> bool:
        """Whether every cell is empty or a number that any parser takes."""
        return self.fits["number"] == self.filled and not (self.marks or "dressed" in self.examples)

    @property
    def fractional(self) -> bool:
        """Whether the column is certainly written with a decimal point, if it is numbers at all."""
        return "decimal comma" in self.misfits and "decimal point" not in self.misfits

    def add(self, later: "Evidence") -> None:
        self.filled += later.filled
        self.fits += later.fits
        self.misfits = later.misfits | self.misfits
        self.disputed = later.disputed | self.disputed
        self.units |= {unit: spot for unit, spot in later.units.items() if unit not in self.units}
        self.examples = later.examples | self.examples
        self.marks += later.marks
        self.values |= later.values if len(self.values) <= FEW_VALUES else set()
        self.types |= later.types
        if self.spellings is None or later.spellings is None:
            self.spellings = None
        else:
            self.spellings.update(later.spellings)


def spelled_out(series: pl.Series) -> Evidence:
    """The evidence of a column that is to be read as text."""
    types = {_own_type(series)} if series.null_count() < len(series) else set()
    return Evidence(spellings=_spellings(distinct(series)), types=types)


def examined(series: pl.Series, piece: int) -> Evidence:
    """The evidence of a column that may be of any kind."""
    found = Evidence()
    if series.dtype.is_numeric() or series.dtype == pl.Duration:
        _add_typed(found, series, "number", piece)
    elif series.dtype in (pl.Date, pl.Datetime):
        _add_typed(found, series, "date", piece)
    elif series.dtype != pl.String or _starts_with_words(series):
        _add_written(found, distinct(series), piece)
    else:
        values = series.cast(pl.Float64, strict=False).to_numpy()
        count = np.count_nonzero(plain := np.isfinite(values))
        if count < len(series) - series.null_count():
            _add_written(found, distinct(series.set(pl.Series(plain), None)), piece)
            series = series.set(pl.Series(~plain), None)
        if count:
            _add_plain(found, series, values, piece)
    return found


def _starts_with_words(cells: pl.Series) -> bool:
    """Only a guess at which of two equivalent ways to examine the cells is the quicker."""
    head = cells.head(50)
    return head.null_count() < head.cast(pl.Float64, strict=False).null_count() == len(head)


def _own_type(series: pl.Series) -> LabelType:
    if series.dtype == pl.Boolean:
        return "boolean"
    return (
        "integer" if series.dtype.is_integer() else "float" if series.dtype.is_numeric() else "text"
    )


def _spellings(cells: Distinct) -> Counter[str]:
    found: dict[str, int] = {}
    for cell, count in zip(cells.cells.to_list(), cells.counts.tolist(), strict=True):
        if cell is not None:
            found[cell] = found.get(cell, 0) + count
    return Counter(found)


def _note_misfit(found: Evidence, styles: tuple[str, ...], spot: Spot) -> None:
    for style in styles:
        found.misfits[style] = min(found.misfits.get(style, spot), spot)


def _add_typed(found: Evidence, series: pl.Series, kind: Kind, piece: int) -> None:
    values = series.cast(pl.Float64).to_numpy() if kind == "number" else dates.days_of(series)
    if count := len(values) - np.count_nonzero(absent := np.isnan(values)):
        found.filled, found.spellings = int(count), None
        found.fits.update(dict.fromkeys((kind, *STYLES[kind]), int(count)))
        _add_variety(found, values)
        row = int(absent.argmin())
        other: Kind = "date" if kind == "number" else "number"
        _note_misfit(found, (other, *STYLES[other]), Spot(piece, row, str(series[row])))


def _add_plain(found: Evidence, cells: pl.Series, values: Floats, piece: int) -> None:
    """Add the cells that a float parser takes as they are. Most columns hold nothing else."""
    count = len(cells) - cells.null_count()
    found.filled, found.spellings = found.filled + count, None
    found.fits.update({"number": count, "decimal point": count})
    first = cells.is_not_null().arg_max() or 0
    _note_misfit(found, ("date", *STYLES["date"]), Spot(piece, first, cells[first]))
    if len(padded := numerals.zero_padded(cells)):
        found.examples["padded"] = padded[0]
    _add_variety(found, values)
    for row, cell in enumerate(cells.head(50).to_list()):
        if cell and "." in cell and not re.match(_GROUPED_BY_POINTS, cell):
            return _note_misfit(found, ("decimal comma",), Spot(piece, row, cell))
    found.fits["decimal comma"] += count
    if (dotted := cells.str.contains(".", literal=True)).any():
        grouped = cells.str.contains(_GROUPED_BY_POINTS)
        if len(rows := grouped.arg_true()):
            found.disputed.setdefault("number", Spot(piece, rows[0], cells[rows[0]]))
        if len(rows := (dotted & ~grouped).arg_true()):
            found.fits["decimal comma"] -= len(rows)
            _note_misfit(found, ("decimal comma",), Spot(piece, rows[0], cells[rows[0]]))
    return None


def _add_variety(found: Evidence, values: Floats) -> None:
    for part in (values[:200], values):
        if len(found.values) <= FEW_VALUES:
            different = np.unique(part)
            found.values.update(different[np.isfinite(different)][: FEW_VALUES + 1].tolist())


def _add_written(found: Evidence, column: Distinct, piece: int) -> None:
    """Add cells that need reading: dressed numbers, dates, marks and words."""
    cells, counts = column.cells, column.counts
    marked = is_missing_mark(cells).to_numpy()
    filled = cells.is_not_null().to_numpy() & ~marked
    for index in np.flatnonzero(marked).tolist():
        found.marks[cells[index]] += int(counts[index])
    found.filled += int(counts[filled].sum())

    def first(where: Mask) -> Spot:
        index = int(np.argmax(where))
        return Spot(piece, column.first_row(index), cells[index])

    values, units = _written_values(cells)
    for kind, (one, other) in STYLES.items():
        known = {one: ~np.isnan(values[one]), other: ~np.isnan(values[other])}
        for name, fits in (*known.items(), (kind, known[one] | known[other])):
            found.fits[name] += int(counts[fits].sum())
            if (filled & ~fits).any():
                found.misfits[name] = first(filled & ~fits)
        if (disputed := known[one] & known[other] & (values[one] != values[other])).any():
            found.disputed[kind] = first(disputed)
        _add_variety(found, np.fmax(values[one], values[other]))
    if found.fits["number"]:
        for unit in units.drop_nulls().unique(maintain_order=True):
            found.units[unit] = first((units == unit).fill_null(False).to_numpy())
        if len(padded := numerals.zero_padded(cells)):
            found.examples["padded"] = padded[0]
        if len(
            dressed := cells.filter(
                filled & cells.cast(pl.Float64, strict=False).is_null().to_numpy()
            )
        ):
            found.examples["dressed"] = dressed[0]
    looks_like_text = 2 * (found.fits["number"] + found.fits["date"]) <= found.filled
    found.spellings = _spellings(column) if looks_like_text else None


def _written_values(cells: pl.Series) -> tuple[dict[Written, Floats], pl.Series]:
    """Each tidied cell's value in every style (NaN if it has none), and its unit."""
    values, units = dates.read_dates(cells), cells.clear(len(cells))
    if not numerals.may_hold_numbers(cells):
        return values | dict.fromkeys(numerals.STYLES, np.full(len(cells), np.nan)), units
    numbers = numerals.read_numbers(cells)
    return values | {s: numbers[s].to_numpy() for s in numerals.STYLES}, numbers["unit"]
