"""What is done to a column's cells before they are read as text, numbers or dates."""

from dataclasses import dataclass

import polars as pl

from certlearn.data.cells.stored import plain_series
from certlearn.data.cells.text import Distinct, distinct, tidied


@dataclass(frozen=True, slots=True)
class CellRules:
    """The rules for one column.

    Attributes:
        version: A schema's `cell_rules`.
        missing: The user's spellings of a missing cell.
        flags: Whether true and false stand for the numbers 1 and 0.
    """

    version: int
    missing: tuple[str, ...] = ()
    flags: bool = False

    def prepared(self, series: pl.Series) -> pl.Series:
        """The column in a plain type, with null for each cell that the user calls missing."""
        series = plain_series(series)
        if series.dtype.is_nested() or series.dtype in (pl.Object, pl.Binary):
            return series  # The survey refuses these.
        if self.missing:
            series = series.clone().scatter(self._is_missing(series).arg_true(), None)
        if self.flags and not series.dtype.is_numeric():
            text = series.cast(pl.String).str.replace(r"^(?i)\s*true\s*$", "1")
            return text.str.replace(r"^(?i)\s*false\s*$", "0")
        return series

    def distinct(self, series: pl.Series) -> Distinct:
        return distinct(series, self.version)

    def _is_missing(self, series: pl.Series) -> pl.Series:
        marks = tidied(pl.Series(self.missing, dtype=pl.String), self.version).drop_nulls()
        numbers = marks.cast(pl.Float64, strict=False).drop_nulls().to_list()
        if series.dtype.is_integer() or series.dtype == pl.Float64:
            return series.cast(pl.Float64).is_in(numbers)
        found = self.distinct(series)
        # -999 is also -999.0 and -999,00, but 0 is not the code 00.
        bare = found.cells.str.replace(r"^([-+]?[0-9]+),([0-9]{1,2}|[0-9]{4,})$", "$1.$2")
        equal = bare.cast(pl.Float64, strict=False).is_in(numbers) & ~bare.str.contains("^0[0-9]")
        equal |= found.cells.str.to_lowercase().is_in(marks.str.to_lowercase().to_list())
        return equal.gather(found.codes)
