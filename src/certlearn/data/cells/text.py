"""Single cells as text: how they are tidied, and which spellings stand for "no value"."""

import re
from dataclasses import dataclass

import numpy as np
import polars as pl

from certlearn.data.columns import CELL_RULES
from certlearn.support.arrays import Codes, Ints
from certlearn.support.errors import quoted

SPACES = (
    "\0\t\n\v\f\r\x1c\x1d\x1e\x1f \x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007"
    "\u2008\u2009\u200a\u200b\u2028\u2029\u202f\u205f\u3000\ufeff"
)
"""What `str.strip` removes, and the invisible padding that exports leave."""

MISSING_MARKS = (
    *("na", "n/a", "n.a.", "n.a", "nan", "-nan", "nat", "null", "none", "nil", "missing", "<na>"),
    *("\\n", "?", "-", "--", "---", "–", "—", ".", "..", "...", "#n/a", "#na", "#div/0!"),
    *("#value!", "#ref!", "#name?", "#num!", "#null!"),
)
"""Missing in a number or date column. In a text column they are categories like any other."""

ODD_SPACE = "[\xa0\u2000-\u200a\u202f\u205f\u3000]"
"""The pattern of a space that looks like the plain one."""

GUARDED = r"^'(\s*[-+=@＝＋－＠]|[\t\n])"
"""The pattern of an apostrophe that keeps a spreadsheet from running what follows it."""

_EARLY_ROWS = 4_096


@dataclass(frozen=True, slots=True)
class Distinct:
    """A column as its distinct tidied cells, null where empty, and each row's index into them."""

    cells: pl.Series
    codes: Codes

    @property
    def counts(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self.cells))


def distinct(series: pl.Series, version: int = CELL_RULES) -> Distinct:
    """Find the distinct cells, in order of appearance, so that slow work is done once for each."""
    if series.dtype.is_float():
        series = series.fill_nan(None)
    if isinstance(series.dtype, pl.Categorical | pl.Enum):
        series = series.cast(pl.String)
    # Most columns show all their values early, and are then coded in one pass.
    values = series.head(_EARLY_ROWS).drop_nulls().unique(maintain_order=True)
    codes = _coded(series, values)
    if codes.null_count() > series.null_count():
        late = (codes.is_null() & series.is_not_null()).arg_true()
        rest = series.gather(late)
        more = rest.unique(maintain_order=True)
        codes = codes.scatter(late, _coded(rest, more) + len(values))
        values = pl.concat([values, more])
    cells = tidied(as_text(values), version).extend_constant(None, 1)
    return Distinct(
        cells, (codes.fill_null(len(values)) if codes.has_nulls() else codes).to_numpy()
    )


def _coded(series: pl.Series, values: pl.Series) -> pl.Series:
    """Each cell's index in `values`, or null."""
    if not len(values):
        return pl.repeat(None, len(series), dtype=pl.Int32, eager=True)
    if series.dtype == pl.String:
        return series.cast(pl.Enum(values), strict=False).to_physical().cast(pl.Int32)
    places = pl.int_range(len(values), dtype=pl.Int32, eager=True)
    return series.replace_strict(values, places, default=None)


def as_text(series: pl.Series) -> pl.Series:
    """Cells of any plain type, spelled as a person would type them."""
    if series.dtype == pl.Boolean:
        return series.cast(pl.String).str.to_titlecase()
    if series.dtype == pl.Duration:
        return series.dt.to_string()
    text = series.cast(pl.String)
    if series.dtype.is_float():
        return text.str.strip_suffix(".0")
    if series.dtype == pl.Datetime:
        return text.str.replace(r"( 00:00:00)?\.0+$", "")
    return text


def tidied(text: pl.Series, version: int = CELL_RULES) -> pl.Series:
    """Text without outer spaces or enclosing single quotes, accents composed; null if empty.

    From `version` 2 of the cell rules, it is also as `unadorned` leaves it.
    """
    if not text.str.contains(r"[^ -~]|^[ ']| $|^$").any():
        return text
    cell = (
        pl.first()
        .str.normalize("NFC")
        .str.strip_chars(SPACES)
        .str.replace(r"^'([^']*)'$", "${1}")
        .str.strip_chars(SPACES)
        .str.replace_all(r"\r\n?", "\n")
    )
    if version > 1:
        cell = cell.str.replace_all(ODD_SPACE, " ").str.replace(GUARDED, "${1}")
        cell = cell.str.strip_chars(SPACES)
    return text.to_frame().select(pl.when(cell != "").then(cell)).to_series()


def unpadded(text: pl.Series) -> pl.Series:
    """Text without outer spaces, if its first cell shows that the file pads its fields."""
    first = text[0] if len(text) else None
    return text.str.strip_chars(" ") if first and first != first.strip(" ") else text


def unadorned(text: str) -> str:
    """Text with plain spaces, and without the apostrophe that guards a formula in a CSV file."""
    return re.sub(GUARDED, r"\1", re.sub(ODD_SPACE, " ", text))


def is_missing_mark(cells: pl.Series) -> pl.Series:
    if len(cells) < 500:  # Quicker than asking polars.
        marked = [(cell or "").lower() in MISSING_MARKS for cell in cells.to_list()]
        return pl.Series(marked, dtype=pl.Boolean)
    return cells.str.to_lowercase().is_in(MISSING_MARKS).fill_null(False)


def shown(cell: str) -> str:
    """A cell for a message: quoted, and cut short if it is long."""
    return quoted(cell if len(cell) <= 60 else cell[:57] + "...")
