"""One piece of a delimited file in strict form, split into cells by polars."""

import math
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from certlearn.data import limits
from certlearn.data.read.files import File
from certlearn.data.read.layout import Layout, kept_rows
from certlearn.data.read.raw import Cells
from certlearn.data.read.records import field_counts, has_padding, line_at, record_starts
from certlearn.support.errors import InputError


@dataclass(frozen=True, slots=True)
class TextPiece:
    """The whole lines from byte `start` to byte `end`, less the last `totals` rows.

    A record without any value is a row only with `every_row`, and if it has all its fields.
    The columns of `floats` and `wholes` are parsed as numbers, which is quicker, unless that
    fails or might hide a leading zero.
    """

    file: File
    separator: str
    layout: Layout
    start: int
    end: int
    every_row: bool = False
    totals: int = 0
    floats: frozenset[str] = frozenset()
    wholes: frozenset[str] = frozenset()

    def expecting(self, floats: frozenset[str], wholes: frozenset[str]) -> "TextPiece":
        return replace(self, floats=floats, wholes=wholes)

    def read(self, names: Sequence[str]) -> tuple[int, Cells]:
        data = self._bytes()
        if 2 * len(names) < self.layout.width and (found := self._only(data, names)):
            return found
        body = self._body(data)
        cells = self.layout.cells(body, self.place)
        return body.height, {name: cells[name] for name in names}

    def with_lines(self, names: Sequence[str]) -> tuple[pl.Series, Cells] | None:
        """Each row's line as it is written, and these columns; None unless all lines are plain."""
        data = self._bytes()
        if b"\x1f" in data or not (found := self._only(data, names)):
            return None
        lines = pl.read_csv(b"line\n" + data, separator="\x1f", quote_char=None, infer_schema=False)
        return lines.to_series(), found[1]

    def body(self) -> pl.DataFrame:
        return self._body(self._bytes())

    def place(self, row: int) -> str:
        kept = self._kept(data := self._bytes(), self._records(data))
        return self._line(row if kept is None else kept[row])

    def _line(self, record: int) -> str:
        offset = self.start + int(record_starts(self._bytes())[record])
        return f"{self.file.title}, line {line_at(self.file, offset):,}"

    def _bytes(self) -> bytes:
        return self.file.read(self.start, self.end - self.start)

    def _body(self, data: bytes) -> pl.DataFrame:
        records = self._records(data)
        body = records if (kept := self._kept(data, records)) is None else records[kept]
        return body.head(body.height - self.totals)

    def _kept(self, data: bytes, records: pl.DataFrame) -> pl.Series | None:
        if (kept := kept_rows(records)) is None or not self.every_row:
            return kept
        whole = field_counts(data, self.separator) >= self.layout.width
        return pl.Series(np.flatnonzero(whole))

    def _only(self, data: bytes, names: Sequence[str]) -> tuple[int, Cells] | None:
        """These columns, with the others left unparsed; None unless every line is a plain row."""
        places, width = self.layout.places, self.layout.width
        if self.totals or not 1 < width == len(places) or not data or b'"' in data:
            return None
        try:
            records = self._parsed(data, width, {width - 1, *(places[name] for name in names)})
        except pl.exceptions.ComputeError:
            return None
        if data.count(self.separator.encode()) != records.height * (width - 1):
            return None
        if records.to_series(-1).has_nulls() and np.ptp(field_counts(data, self.separator)):
            return None
        if not self.every_row and kept_rows(records) is not None:
            return None
        return records.height, {name: records[f"c{places[name]}"] for name in names}

    def _records(self, data: bytes) -> pl.DataFrame:
        """One row a record, blank ones too, with as many columns as the longest has fields."""
        width = self.layout.width
        try:
            records = self._parsed(data, width)
            if not records.to_series(-1).has_nulls():  # So no record was short and padded.
                return records
        except pl.exceptions.ComputeError:  # A record is long, perhaps by empty fields only.
            records = None
        fields = field_counts(data, self.separator)
        if records is None:
            limits.check_columns(int(fields.max()), self._line(int(fields.argmax())))
            records = self._parsed(data, min(int(fields.max()), 2 * width + 100))
        if len(short := np.flatnonzero(fields < width)):
            filled = kept_rows(records[short])
            if filled is None or len(filled):
                record = int(short[0 if filled is None else filled[0]])
                raise InputError(
                    f"{self._line(record)} has {fields[record]} of the {width} fields that the "
                    "header has. Complete the line or remove it; the file may be cut short."
                )
        return records

    def _parsed(self, data: bytes, width: int, only: Collection[int] = ()) -> pl.DataFrame:
        """The records in `width` fields, or `only` the fields at some places."""

        def read(data: bytes, types: dict[str, Any], has_header: bool) -> pl.DataFrame:
            ragged = width > self.layout.width
            options: dict[str, Any] = {"separator": self.separator, "truncate_ragged_lines": ragged}
            if not only:
                return pl.read_csv(data, schema=types, has_header=has_header, **options)
            rows = pl.scan_csv(data, schema=types, has_header=has_header, **options)
            return rows.select(pl.nth(sorted(only))).collect()

        schema: dict[str, Any] = {f"c{place}": pl.String for place in range(width)}
        floats = [f"c{self.layout.places[name]}" for name in self.floats]
        numbers: dict[str, Any] = dict.fromkeys(floats, pl.Float64)
        if self.wholes and not has_padding(data, self.separator):
            numbers |= {f"c{self.layout.places[name]}": pl.Int64 for name in self.wholes}
        if numbers and not data[:1].isspace():
            with suppress(pl.exceptions.PolarsError, OSError):
                records = read(data, schema | numbers, False)
                if all(math.isfinite(records[name].sum()) for name in floats if name in records):
                    return records
        # Under a header of ours, polars neither counts the first line's fields nor sniffs it.
        return read(self.separator.join(schema).encode() + b"\n" + data, schema, True)
