"""CSV and its kin. Every cell is read as text; what it means is decided in `kinds`.

polars splits each piece into cells; `records` cuts the file into those pieces.
"""

import io
import math
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, pairwise
from typing import Any

import numpy as np
import polars as pl

from certlearn.data import limits
from certlearn.data.options import FileOptions
from certlearn.data.read.files import File
from certlearn.data.read.layout import (
    SAMPLE_ROWS,
    TOTALS_NOTICE,
    Layout,
    ends_in_totals,
    find_layout,
    kept_rows,
)
from certlearn.data.read.raw import Cells, RawTable
from certlearn.data.read.records import (
    csv_rows,
    field_counts,
    has_padding,
    line_at,
    piece_ends,
    record_starts,
    rewritten,
    text_start,
    too_long,
)
from certlearn.support.errors import InputError

PIECE_BYTES = 24 << 20

_SAMPLE_BYTES = 1 << 20
_SEPARATORS = "\t;,|"


@dataclass(frozen=True, slots=True)
class TextPiece:
    """The whole lines from byte `start` to byte `end`, less a last row of totals if so marked.

    The columns of `floats` and `wholes` are parsed as numbers, which is quicker, unless that
    fails or might hide a leading zero.
    """

    file: File
    separator: str
    layout: Layout
    start: int
    end: int
    totals: bool = False
    floats: frozenset[str] = frozenset()
    wholes: frozenset[str] = frozenset()

    def expecting(self, floats: frozenset[str], wholes: frozenset[str]) -> "TextPiece":
        return replace(self, floats=floats, wholes=wholes)

    def read(self, names: Sequence[str]) -> tuple[int, Cells]:
        body = self.body()
        cells = self.layout.cells(body, self.place)
        return body.height, {name: cells[name] for name in names}

    def body(self) -> pl.DataFrame:
        records = self._records()
        body = records if (kept := kept_rows(records)) is None else records[kept]
        return body.head(-1) if self.totals else body

    def place(self, row: int) -> str:
        kept = kept_rows(self._records())
        return self._line(row if kept is None else kept[row])

    def _line(self, record: int) -> str:
        offset = self.start + int(record_starts(self._bytes())[record])
        return f"{self.file.title}, line {line_at(self.file, offset):,}"

    def _bytes(self) -> bytes:
        return self.file.read(self.start, self.end - self.start)

    def _records(self) -> pl.DataFrame:
        """One row a record, blank ones too, with as many columns as the longest has fields."""
        data, width = self._bytes(), self.layout.width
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

    def _parsed(self, data: bytes, width: int) -> pl.DataFrame:
        schema: dict[str, Any] = {f"c{place}": pl.String for place in range(width)}
        read = partial(
            pl.read_csv, separator=self.separator, truncate_ragged_lines=width > self.layout.width
        )
        floats = [f"c{self.layout.places[name]}" for name in self.floats]
        numbers: dict[str, Any] = dict.fromkeys(floats, pl.Float64)
        if self.wholes and not has_padding(data, self.separator):
            numbers |= {f"c{self.layout.places[name]}": pl.Int64 for name in self.wholes}
        if numbers and not data[:1].isspace():
            with suppress(pl.exceptions.PolarsError, OSError):
                records = read(data, has_header=False, schema=schema | numbers)
                if all(math.isfinite(records[name].sum()) for name in floats):
                    return records
        # Under a header of ours, polars neither counts the first line's fields nor sniffs it.
        return read(self.separator.join(schema).encode() + b"\n" + data, schema=schema)


def open_delimited(file: File, options: FileOptions) -> RawTable:
    """Open a UTF-8 text file. Its separator is the user's, its first line's, or the likeliest."""
    text, above = _sample(file), (options.header_row or 1) - 1
    told = re.match(r'"?sep=([\t -~])"?[,;]*[\r\n]', text)
    separator = options.separator or (told[1] if told else _likeliest_separator(text, above))
    if (ends := piece_ends(file, separator, PIECE_BYTES)) is None:
        plain = separator if separator in _SEPARATORS else "\t"
        file, separator = rewritten(file, separator, plain), plain
        text, ends = _sample(file), piece_ends(file, separator, PIECE_BYTES)
        assert ends is not None
    rows = _rows(text, separator, above + SAMPLE_ROWS)
    layout = find_layout([[], *rows[1:]] if told else rows, file.title, options.header_row)
    starts = record_starts(text.encode())[layout.header + 1 :]
    body = text_start(file) + int(starts[0]) if len(starts) else file.size
    cuts = [body, *(end for end in ends[:-1] if end > body), file.size]
    pieces = [TextPiece(file, separator, layout, *span) for span in pairwise(cuts)]
    notices = layout.notices
    if _may_end_in_totals(file) and ends_in_totals(pieces[-1].body()):
        notices += (TOTALS_NOTICE,)
        pieces[-1] = replace(pieces[-1], totals=True)
    return RawTable(file.title, tuple(layout.places), tuple(pieces), False, separator, notices)


def _may_end_in_totals(file: File) -> bool:
    tail = file.read(max(file.size - (1 << 16), 0), 1 << 16).lower()
    return any(word in tail for word in (b"tota", b"sum", b"gesamt"))


def _sample(file: File) -> str:
    """The first whole lines."""
    size = _SAMPLE_BYTES
    while len(head := file.read(0, size)) == size and head.count(b"\n") + head.count(b"\r") < 6:
        if size >= limits.LINE_BYTES:
            raise too_long(file, 0)
        size *= 4
    if len(head) == size:
        head = head[: max(head.rfind(b"\n"), head.rfind(b"\r")) + 1]
    return head.decode("utf-8-sig")


def _rows(text: str, separator: str, count: int) -> list[list[str]]:
    return list(islice(csv_rows(io.StringIO(text, newline=""), separator), count))


def _likeliest_separator(text: str, above: int) -> str:
    """The one that gives the most rows the same number of fields, leaving out `above` rows.

    clevercsv agrees, but makes a small `predict` take a third longer; `csv.Sniffer` has no answer
    for a file with a title or blank lines.
    """

    def rows(separator: str) -> list[list[str]]:
        found = _rows(text, separator, above + SAMPLE_ROWS)[above:]
        return [row for row in found if "".join(row).strip()]

    def steadiness(separator: str) -> tuple[int, int]:
        counts = Counter(map(len, rows(separator)))
        best = max(((n, fields) for fields, n in counts.items() if fields > 1), default=(0, 1))
        return best if 3 * best[0] >= counts[1] else (0, 1)

    if steadiness(best := max(_SEPARATORS, key=steadiness))[0]:
        return best
    # Spaces, if they give every row as many fields and it is not one column of short phrases.
    words = [list(filter(None, row)) for row in rows(" ")]
    steady = len(words) > 2 and len(set(map(len, words))) == 1 and len(words[0]) > 1
    return " " if steady and (len(words[0]) > 2 or re.search(r"\d", "".join(words[1]))) else ","
