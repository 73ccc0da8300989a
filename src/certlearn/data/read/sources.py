"""Opening whatever the user gave. A file's format is told from its content, not its name."""

import os
import sys
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

from certlearn.data.options import AS_FOUND, FileOptions
from certlearn.data.read.delimited import open_delimited
from certlearn.data.read.frames import is_frame, open_frame
from certlearn.data.read.json_lines import looks_like_json, open_json
from certlearn.data.read.parquet import open_folder, open_parquet
from certlearn.data.read.raw import RawTable
from certlearn.data.read.unpack import File, as_utf8, spooled, unpacked
from certlearn.support.errors import InputError, quoted, suggestion

Source = Any
"""A path, a folder of Parquet files, "-" for standard input, a frame, or a dict of columns."""


def open_table(source: Source, options: FileOptions = AS_FOUND) -> RawTable:
    sheet = options.sheet
    if not isinstance(source, str | os.PathLike):
        if not is_frame(source):
            raise InputError(
                "A table must be a path, a data frame or a dict of columns, "
                f"not {type(source).__name__}."
            )
        _no_sheet(sheet, "The table")
        return open_frame(source)
    try:
        if source != "-" and Path(source).is_dir():
            _no_sheet(sheet, str(source))
            return open_folder(Path(source))
        return _open_file(unpacked(_file(source)), sheet)
    except OSError as error:
        raise InputError(f"Cannot read {source}: {error.strerror or error}.") from error


def _file(source: str | os.PathLike[str]) -> File:
    if source == "-":
        if sys.stdin is None or sys.stdin.isatty():
            raise InputError("Nothing is piped to standard input. Pipe a table in, or name a file.")
        return _standard_input(sys.stdin.buffer)
    path = Path(source)
    if path.is_file():
        return File(path.absolute(), str(source))
    if not path.exists():
        beside = [p.name for p in path.parent.glob("*") if p.suffix == path.suffix]
        hint = suggestion(path.name, beside) if beside else ""
        hint = hint if hint.startswith("Did") else "Check the path."
        raise InputError(f"There is no file {source}. {hint}")
    if path.is_char_device() and not path.samefile(os.devnull):
        raise InputError(f"{source} is a device, not a table. Name a file.")
    if path.is_relative_to("/dev"):  # As from <(command): it cannot be filled again.
        return _kept_pipe(path, path.stat().st_ino)
    return _pipe(path)


def _pipe(path: Path) -> File:
    with path.open("rb") as pipe:
        return spooled(pipe, str(path))


@lru_cache(maxsize=1)
def _kept_pipe(path: Path, _identity: int) -> File:
    return _pipe(path)


@lru_cache(maxsize=1)
def _standard_input(stream: IO[bytes]) -> File:
    return spooled(stream, "Standard input")


def _open_file(file: File, sheet: str | None) -> RawTable:
    head = file.head(8)
    if head.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        from certlearn.data.read.workbook import open_workbook

        return open_workbook(file, sheet)
    _no_sheet(sheet, file.title)
    if head.startswith(b"PAR1") and not head[4:].decode("latin-1").isprintable():
        return open_parquet(file)
    file = as_utf8(file)
    return open_json(file) if looks_like_json(file) else open_delimited(file)


def _no_sheet(sheet: str | None, title: str) -> None:
    if sheet is not None:
        raise InputError(
            f"{title} is not a workbook, so it has no sheet {quoted(str(sheet))}. "
            "Leave out --sheet."
        )
