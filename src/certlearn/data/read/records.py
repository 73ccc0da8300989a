"""Cutting a delimited file into pieces of whole records, which can be read in any order.

polars' batched reader cannot do this job. It starts only from the top, so workers could not share
a file; it fills a line that is cut short with nulls; and it fails on `5" pipe` and finds no rows
between bare CRs. So a file in strict form (quotes only around whole cells, no bare CR) is cut
here, and any other is first rewritten in that form by the `csv` module.
"""

import codecs
import csv
from collections.abc import Iterable, Iterator
from types import SimpleNamespace

import numpy as np

from certlearn.data import limits
from certlearn.data.read.files import CHUNK_BYTES, File, working_copy
from certlearn.support.arrays import Ints
from certlearn.support.errors import InputError

_QUOTE, _NEWLINE, _COMMA, _ZERO = b'"\n,0'
_CACHED_BYTES = 1 << 17


def text_start(file: File) -> int:
    return len(codecs.BOM_UTF8) if file.read(0, 3) == codecs.BOM_UTF8 else 0


def piece_ends(file: File, separator: str, size: int) -> list[int] | None:
    """Where each piece of about `size` bytes ends. None if the file is not in strict form."""
    if separator == " " or not separator.isascii():
        return None
    ends = [at := text_start(file)]
    while at < file.size:
        data = file.read(at, min(size, CHUNK_BYTES))
        while not (end := len(data) if at + len(data) >= file.size else _last_record_end(data)):
            if not _is_strict(data[: data.rfind(b"\n") + 1] or data, separator):
                return None
            if len(data) >= limits.LINE_BYTES:
                raise too_long(file, at)
            data = file.read(at, 2 * len(data))
        data = data[:end]
        if not _is_strict(data, separator) or (b'"' in data and data.count(b'"') % 2):
            return None
        at += end
        # A short first piece soon shows which columns can be read the quick way.
        if at < file.size and ((len(ends) == 1 and file.size > size) or at - ends[-1] >= size):
            ends.append(at)
    return [*ends[1:], file.size]


def rewritten(file: File, separator: str, new_separator: str) -> File:
    """The same cells on the same lines, in strict form."""
    taken: list[str] = []

    def lines() -> Iterator[str]:
        with file.path.open(encoding="utf-8-sig") as text:
            while line := text.readline(limits.LINE_BYTES):
                taken.append(line)
                yield line

    def records() -> Iterator[bytes]:
        encoded = SimpleNamespace(write=str.encode)  # `writerow` returns what `write` does.
        writer = csv.writer(encoded, delimiter=new_separator, lineterminator="\n")
        line = 1
        try:
            for row in csv_rows(lines(), separator):
                if any("\n" in cell for cell in row):  # A stray quote may have swallowed rows.
                    list(csv_rows(taken, separator, strict=True))
                yield writer.writerow(row)
                line += len(taken)
                taken.clear()
        except csv.Error as error:
            raise InputError(
                f"{file.title}, line {line:,}: a quote is opened and not properly closed. "
                'Close it, and write a quote inside a quoted cell as "".'
            ) from error

    return working_copy(records(), file.title)


def csv_rows(lines: Iterable[str], separator: str, strict: bool = False) -> Iterator[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), 4 * limits.LINE_BYTES))
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def line_at(file: File, offset: int) -> int:
    starts = range(0, offset, CHUNK_BYTES)
    return 1 + sum(file.read(at, min(CHUNK_BYTES, offset - at)).count(b"\n") for at in starts)


def too_long(file: File, offset: int) -> InputError:
    return InputError(
        f"{file.title}, from line {line_at(file, offset):,}: a row is longer than the limit of "
        f"{limits.LINE_BYTES >> 20} MB. Look there for a quote that is never closed."
    )


def _last_record_end(data: bytes) -> int:
    return int(record_starts(data + b" ")[-1]) if b'"' in data else data.rfind(b"\n") + 1


def _is_strict(data: bytes, separator: str) -> bool:
    if b"\r" in data and data.count(b"\r") != data.count(b"\r\n"):
        return False
    if b'"' not in data:
        return True
    codes = np.frombuffer(b"\n" + data + b"\n", np.uint8)
    quotes = np.flatnonzero(codes == _QUOTE)
    allowed = np.isin(np.arange(256), list(b'"\r\n' + separator.encode()))
    return bool(allowed[codes[quotes[::2] - 1]].all() and allowed[codes[quotes[1::2] + 1]].all())


def _outside_quotes(data: bytes, byte: int) -> Ints:
    codes = np.frombuffer(data, np.uint8)
    found = np.flatnonzero(codes == byte)
    if b'"' not in data:
        return found
    return found[np.searchsorted(np.flatnonzero(codes == _QUOTE), found) % 2 == 0]


def record_starts(data: bytes) -> Ints:
    starts = np.concatenate([[0], _outside_quotes(data, _NEWLINE) + 1])
    return starts[starts < len(data)]


def field_counts(data: bytes, separator: str) -> Ints:
    edges = np.append(record_starts(data), len(data))
    return np.diff(np.searchsorted(_outside_quotes(data, ord(separator)), edges)) + 1


def has_padding(data: bytes, separator: str) -> bool:
    """Whether any field may start with a zero and another digit."""
    codes = np.frombuffer(data, np.uint8)
    for start in range(0, len(codes), _CACHED_BYTES):
        run = codes[start : start + _CACHED_BYTES + 2]
        found = run[:-2] <= _COMMA  # Also after white space or a quote.
        if separator > ",":
            found |= run[:-2] == ord(separator)
        found &= run[1:-1] == _ZERO
        found &= run[2:] - _ZERO < 10
        if found.any():
            return True
    return data[:1] == b"0" and data[1:2].isdigit()
