"""CSV and its kin. Every cell is read as text; what it means is decided in `kinds`.

A file in strict form (quotes only around whole cells, no bare CR) is cut at line ends into pieces
that polars reads. Any other file is first rewritten in that form, line for line.
"""

import codecs
import csv
import io
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, pairwise
from typing import Any

import numpy as np
import polars as pl

from certlearn.data import limits
from certlearn.data.read.layout import (
    SAMPLE_ROWS,
    TOTALS_NOTICE,
    Layout,
    ends_in_totals,
    find_layout,
    kept_rows,
)
from certlearn.data.read.raw import Cells, RawTable, Stamp
from certlearn.data.read.records import (
    field_counts,
    has_padding,
    is_strict,
    last_record_end,
    record_starts,
)
from certlearn.data.read.unpack import CHUNK_BYTES, File, scratch
from certlearn.support.errors import InputError

PIECE_BYTES = 24 << 20

_SAMPLE_BYTES = 1 << 20
_SEPARATORS = "\t;,|"
_STRICT = {" ": "\t"}  # A run of spaces is one separator, so such a file is rewritten with tabs.


@dataclass(frozen=True, slots=True)
class TextPiece:
    """The whole lines from byte `start` to byte `end`, less a last row of totals if so marked.

    The columns of `floats` and `wholes` are parsed as numbers, which is quicker, unless that
    fails or might hide a leading zero.
    """

    file: File
    stamp: Stamp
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
        return body.height, self.layout.cells(body, names, self)

    def body(self) -> pl.DataFrame:
        records = self._records()
        body = records if (kept := kept_rows(records)) is None else records[kept]
        return body.head(-1) if self.totals else body

    def place(self, row: int) -> str:
        kept = kept_rows(self._records())
        return self._line(row if kept is None else kept[row])

    def _line(self, record: int) -> str:
        offset = self.start + int(record_starts(self._bytes())[record])
        return f"{self.file.title}, line {_line_at(self.file, offset):,}"

    def _bytes(self) -> bytes:
        with self.stamp.unchanged().open("rb") as stream:
            stream.seek(self.start)
            return stream.read(self.end - self.start)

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


def open_delimited(file: File) -> RawTable:
    """Open a UTF-8 text file, whose separator is the one that gives steady field counts."""
    start, text = _sample(file)
    if told := re.match(r'"?sep=([\t -~])"?[,;]*(\r\n?|\n)', text):
        start, separator, text = start + told.end(), told[1], text[told.end() :]
    else:
        separator = _likeliest_separator(text)
    if separator == " " or (cuts := _cuts(file, start, separator)) is None:
        file, start = _rewritten(file, start, separator), 0
        separator = _STRICT.get(separator, separator)
        cuts, text = _cuts(file, start, separator), _sample(file)[1]
        assert cuts is not None
    layout = find_layout(_rows(text, separator), file.title)
    starts = record_starts(text.encode())
    body = start + int(starts[layout.header + 1]) if layout.header + 1 < len(starts) else cuts[-1]
    cuts = [body, *(cut for cut in cuts[:-1] if cut > body), cuts[-1]]
    stamp, notices = Stamp.of(file.path), file.notices + layout.notices
    pieces = [TextPiece(file, stamp, separator, layout, *ends) for ends in pairwise(cuts)]
    if _may_end_in_totals(pieces[-1]) and ends_in_totals(pieces[-1].body()):
        notices += (TOTALS_NOTICE,)
        pieces[-1] = replace(pieces[-1], totals=True)
    return RawTable(file.title, tuple(layout.places), tuple(pieces), False, separator, notices)


def _may_end_in_totals(piece: TextPiece) -> bool:
    tail = replace(piece, start=max(piece.start, piece.end - (1 << 16)))._bytes().lower()
    return any(word in tail for word in (b"tota", b"sum", b"gesamt"))


def _sample(file: File) -> tuple[int, str]:
    """Where the text starts, after any byte-order mark, and its first whole lines."""
    size = _SAMPLE_BYTES
    while len(head := file.head(size)) == size and head.count(b"\n") + head.count(b"\r") < 6:
        if size >= limits.LINE_BYTES:
            raise _too_long(file, 0)
        size *= 4
    if len(head) == size:
        head = head[: max(head.rfind(b"\n"), head.rfind(b"\r")) + 1]
    start = len(codecs.BOM_UTF8) if head.startswith(codecs.BOM_UTF8) else 0
    return start, head[start:].decode()


def _reader(lines: Iterator[str], separator: str, strict: bool = False) -> Iterator[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), 4 * limits.LINE_BYTES))
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _rows(text: str, separator: str) -> list[list[str]]:
    return list(islice(_reader(io.StringIO(text, newline=""), separator), SAMPLE_ROWS))


def _likeliest_separator(text: str) -> str:
    best = max(_SEPARATORS, key=lambda choice: _steadiness(text, choice))
    if _steadiness(text, best)[0]:
        return best
    # Spaces, if they give every row as many fields and it is not one column of short phrases.
    rows = [cells for row in _rows(text, " ") if (cells := list(filter(None, row)))]
    steady = len(rows) > 2 and len(set(map(len, rows))) == 1 and len(rows[0]) > 1
    return " " if steady and (len(rows[0]) > 2 or re.search(r"\d", "".join(rows[1]))) else ","


def _steadiness(text: str, separator: str) -> tuple[int, int]:
    """How many rows share the commonest field count above one, and that count."""
    counts = Counter(len(row) for row in _rows(text, separator) if "".join(row).strip())
    rows, fields = max(((n, fields) for fields, n in counts.items() if fields > 1), default=(0, 1))
    return (rows, fields) if 3 * rows >= counts[1] else (0, 1)


def _cuts(file: File, start: int, separator: str) -> list[int] | None:
    """Where each piece ends. None if the file is not in strict form."""
    cuts, size = [start], file.path.stat().st_size
    with file.path.open("rb") as stream:
        while start < size:
            stream.seek(start)
            data = stream.read(min(PIECE_BYTES, CHUNK_BYTES))
            while not (end := len(data) if start + len(data) >= size else last_record_end(data)):
                if not is_strict(data[: data.rfind(b"\n") + 1] or data, separator):
                    return None
                if len(data) >= limits.LINE_BYTES:
                    raise _too_long(file, start)
                data += stream.read(len(data))
            data = data[:end]
            if not is_strict(data, separator) or (b'"' in data and data.count(b'"') % 2):
                return None
            start += end
            # A short first piece soon shows which columns can be read the quick way.
            scouting = len(cuts) == 1 and size > PIECE_BYTES
            if start < size and (scouting or start - cuts[-1] >= PIECE_BYTES):
                cuts.append(start)
    return [*cuts[1:], size]


def _line_at(file: File, offset: int) -> int:
    line = 1
    for chunk in file.chunks():
        line += chunk.count(b"\n", 0, offset)
        if (offset := offset - len(chunk)) <= 0:
            break
    return line


def _too_long(file: File, offset: int) -> InputError:
    return InputError(
        f"{file.title}, from line {_line_at(file, offset):,}: a row is longer than the limit of "
        f"{limits.LINE_BYTES >> 20} MB. Look there for a quote that is never closed."
    )


def _rewritten(source: File, start: int, separator: str) -> File:
    """The same cells on the same lines, in strict form."""
    taken: list[str] = []

    def lines(text: io.TextIOWrapper) -> Iterator[str]:
        for line in iter(lambda: text.readline(limits.LINE_BYTES), ""):
            taken.append(line)
            yield line

    with source.path.open("rb") as binary, scratch(source.title, source.notices) as (file, stream):
        binary.seek(start)
        output = io.TextIOWrapper(stream, "utf-8", newline="", write_through=True)
        writer, line = (
            csv.writer(output, delimiter=_STRICT.get(separator, separator), lineterminator="\n"),
            1 + (start > 3),
        )
        output.write("\n" * (line - 1))
        try:
            for row in _reader(lines(io.TextIOWrapper(binary, "utf-8")), separator):
                if any("\n" in cell for cell in row):  # A stray quote may have swallowed rows.
                    list(_reader(iter(taken), separator, strict=True))
                writer.writerow(row)
                line += len(taken)
                taken.clear()
        except csv.Error as error:
            raise InputError(
                f"{source.title}, line {line:,}: a quote is opened and not properly closed. "
                'Close it, and write a quote inside a quoted cell as "".'
            ) from error
        finally:
            output.detach()
    return file
