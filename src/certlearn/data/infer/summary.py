"""What one piece of a column shows about its kind. Pieces add up, so every row has a say."""

import re
from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from certlearn.data.cells import dates, numerals
from certlearn.data.cells.text import Distinct, as_text, distinct, is_missing_mark, unpadded
from certlearn.data.columns import ColumnKind, LabelType, Written
from certlearn.support.arrays import Floats, Mask

STYLES: dict[ColumnKind, tuple[Written, ...]] = {"number": numerals.STYLES, "date": dates.STYLES}
FEW_VALUES = 20

_GROUPED_BY_POINTS = r"^[-+]?[1-9][0-9]{0,2}\.[0-9]{3}$"


@dataclass(slots=True)
class CellSummary:
    """Counts of cells, and the first example of each thing that a message may need to show.

    `filled` cells are neither empty nor a mark such as NA. `fits` counts those that can be read
    as a kind or in a style, and `misfits` has the first that cannot. A `disputed` cell has one
    value in one style and another in the other. `values` holds just enough different ones to tell
    few from many. `spellings` counts every cell, and is kept only where the column looks like text.
    `words` holds a few of the different cells that are neither numbers nor dates, and `limits`
    counts cells such as `<5`, which are among the numbers' `fits` but not their `values`.
    """

    filled: int = 0
    limits: int = 0
    fits: Counter[str] = field(default_factory=Counter)
    misfits: dict[str, str] = field(default_factory=dict)
    disputed: dict[ColumnKind, str] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    examples: dict[str, str] = field(default_factory=dict)
    marks: Counter[str] = field(default_factory=Counter)
    values: set[float] = field(default_factory=set)
    words: set[str] = field(default_factory=set)
    types: set[LabelType] = field(default_factory=set)
    spellings: Counter[str] | None = field(default_factory=Counter)

    @property
    def plain(self) -> bool:
        """Whether every cell is empty or a number that any parser takes."""
        return self.fits["number"] == self.filled and not (
            self.marks or self.limits or "dressed" in self.examples
        )

    @property
    def fractional(self) -> bool:
        """Whether the column is certainly written with a decimal point, if it is numbers at all."""
        return "decimal comma" in self.misfits and "decimal point" not in self.misfits

    def add(self, later: "CellSummary") -> None:
        self.filled += later.filled
        self.limits += later.limits
        self.fits += later.fits
        self.misfits = later.misfits | self.misfits
        self.disputed = later.disputed | self.disputed
        self.units |= {unit: cell for unit, cell in later.units.items() if unit not in self.units}
        self.examples = later.examples | self.examples
        self.marks += later.marks
        self.values |= later.values if len(self.values) <= FEW_VALUES else set()
        self.words |= later.words if len(self.words) <= FEW_VALUES else set()
        self.types |= later.types
        if self.spellings is None or later.spellings is None:
            self.spellings = None
        else:
            self.spellings.update(later.spellings)


def spelled_out(series: pl.Series, version: int) -> CellSummary:
    """The summary of a column that is to be read as text."""
    types = {_own_type(series)} if series.null_count() < len(series) else set()
    return CellSummary(spellings=_spellings(distinct(series, version)), types=types)


def examined(series: pl.Series, version: int) -> CellSummary:
    """The summary of a column that may be of any kind."""
    found = CellSummary()
    if series.dtype.is_numeric() or series.dtype == pl.Duration:
        _add_typed(found, series, "number")
    elif series.dtype in (pl.Date, pl.Datetime):
        _add_typed(found, series, "date")
    elif series.dtype != pl.String or _starts_with_words(series := unpadded(series)):
        _add_written(found, distinct(series, version))
    else:
        values = series.cast(pl.Float64, strict=False).to_numpy()
        count = np.count_nonzero(plain := np.isfinite(values))
        if count < len(series) - series.null_count():
            _add_written(found, distinct(series.set(pl.Series(plain), None), version))
            series = series.set(pl.Series(~plain), None)
        if count:
            _add_plain(found, series, values)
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


def _note_misfit(found: CellSummary, styles: tuple[str, ...], cell: str) -> None:
    found.misfits = dict.fromkeys(styles, cell) | found.misfits


def _add_typed(found: CellSummary, series: pl.Series, kind: ColumnKind) -> None:
    values = series.cast(pl.Float64).to_numpy() if kind == "number" else dates.days_of(series)
    if count := len(values) - np.count_nonzero(absent := np.isnan(values)):
        found.filled, found.spellings = int(count), None
        found.fits.update(dict.fromkeys((kind, *STYLES[kind]), int(count)))
        _add_variety(found, values)
        first = as_text(series.slice(int(absent.argmin()), 1))[0]
        other: ColumnKind = "date" if kind == "number" else "number"
        _note_misfit(found, (other, *STYLES[other]), first)


def _add_plain(found: CellSummary, cells: pl.Series, values: Floats) -> None:
    """Add the cells that a float parser takes as they are. Most columns hold nothing else."""
    count = len(cells) - cells.null_count()
    found.filled, found.spellings = found.filled + count, None
    found.fits.update({"number": count, "decimal point": count})
    _note_misfit(found, ("date", *STYLES["date"]), cells[cells.is_not_null().arg_max() or 0])
    if len(padded := numerals.zero_padded(cells)):
        found.examples["padded"] = padded[0]
    if (nonzero := np.abs(values[:1_000]) > 0).any() or (nonzero := np.abs(values) > 0).any():
        found.examples["bare"] = cells[int(nonzero.argmax())]
    _add_variety(found, values)
    for cell in cells.head(50).to_list():
        if cell and "." in cell and not re.match(_GROUPED_BY_POINTS, cell):
            return _note_misfit(found, ("decimal comma",), cell)
    found.fits["decimal comma"] += count
    if (dotted := cells.str.contains(".", literal=True)).any():
        grouped = cells.str.contains(_GROUPED_BY_POINTS)
        if len(rows := grouped.arg_true()):
            found.disputed.setdefault("number", cells[rows[0]])
        if len(rows := (dotted & ~grouped).arg_true()):
            found.fits["decimal comma"] -= len(rows)
            _note_misfit(found, ("decimal comma",), cells[rows[0]])
    return None


def _add_variety(found: CellSummary, values: Floats) -> None:
    for part in (values[:200], values):
        if len(found.values) <= FEW_VALUES:
            different = np.unique(part)
            found.values.update(different[np.isfinite(different)][: FEW_VALUES + 1].tolist())


def _add_written(found: CellSummary, column: Distinct) -> None:
    """Add cells that need reading: dressed numbers, dates, marks and words."""
    cells, counts = column.cells, column.counts
    marked = is_missing_mark(cells).to_numpy()
    filled = cells.is_not_null().to_numpy() & ~marked
    for index in np.flatnonzero(marked).tolist():
        found.marks[cells[index]] += int(counts[index])
    found.filled += int(counts[filled].sum())

    numbers, values = numerals.read_numbers(cells), dates.read_dates(cells)
    values |= {style: numbers[style].to_numpy() for style in numerals.STYLES}
    limits, known = numbers["limit"].to_numpy(), {}
    for kind, (one, other) in STYLES.items():
        fit = {one: ~np.isnan(values[one]), other: ~np.isnan(values[other])}
        known[kind] = fit[one] | fit[other]
        for name, fits in (*fit.items(), (kind, known[kind])):
            found.fits[name] += int(counts[fits].sum())
            if (filled & ~fits).any():
                found.misfits[name] = _first(cells, filled & ~fits)
        if (disputed := fit[one] & fit[other] & (values[one] != values[other])).any():
            found.disputed[kind] = _first(cells, disputed)
        _add_variety(found, np.fmax(values[one], values[other])[~limits])
    words = np.flatnonzero(filled & ~known["number"] & ~known["date"])
    found.words.update(cells.gather(words[: FEW_VALUES + 1]))
    if known["number"].any():
        found.limits += int(counts[limits & known["number"]].sum())
        _add_dress(found, cells.filter(known["number"]), numbers.filter(known["number"]))
    if known["date"].any() and len(short := dates.with_short_years(cells.filter(known["date"]))):
        found.examples["short year"] = short[0]
    looks_like_text = 2 * (found.fits["number"] + found.fits["date"]) <= found.filled
    found.spellings = _spellings(column) if looks_like_text else None


def _add_dress(found: CellSummary, cells: pl.Series, numbers: pl.DataFrame) -> None:
    """Add the units of cells that are numbers, and an example of each way they are written."""
    units = numbers["unit"]
    for unit in units.drop_nulls().unique(maintain_order=True):
        found.units[unit] = cells.filter(units == unit)[0]
    examples = {
        "padded": numerals.zero_padded(cells),
        "limit": cells.filter(numbers["limit"]),
        "bare": cells.filter(units.is_null() & cells.str.contains("[1-9]")),
        "comma": cells.filter(cells.str.contains(",", literal=True)),
        "dressed": cells.filter(cells.cast(pl.Float64, strict=False).is_null() & ~numbers["limit"]),
    }
    found.examples |= {name: some[0] for name, some in examples.items() if len(some)}


def _first(cells: pl.Series, where: Mask) -> str:
    return cells[int(np.argmax(where))]
