"""Opening whatever the user gave. A file's format is told from its content, not its name."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from certlearn.data.options import AS_FOUND, FileOptions
from certlearn.data.read.delimited import open_delimited
from certlearn.data.read.files import File, as_utf8, named_file, unpacked
from certlearn.data.read.frames import is_frame, open_frame
from certlearn.data.read.json_lines import looks_like_json, open_json
from certlearn.data.read.parquet import open_folder, open_parquet
from certlearn.data.read.raw import RawTable
from certlearn.support.errors import InputError, quoted

Source = Any
"""A path, a folder of Parquet files, "-" for standard input, a frame, or a dict of columns."""


def open_table(source: Source, options: FileOptions = AS_FOUND) -> RawTable:
    """The cells of `source`. Of the `options`, those that its format has no use for are ignored."""
    try:
        if is_frame(source):
            raw = open_frame(source)
        elif not isinstance(source, str | os.PathLike):
            raise InputError(
                "A table must be a path, a data frame or a dict of columns, "
                f"not {type(source).__name__}."
            )
        elif source != "-" and Path(source).is_dir():
            raw = open_folder(Path(source))
        else:
            raw = _open_file(unpacked(named_file(source)), options)
    except OSError as error:
        raise InputError(f"Cannot read {source}: {error.strerror or error}.") from error
    if options.sheet is not None and (raw.typed or raw.separator):
        raise InputError(
            f"{raw.title} is not a workbook, so it has no sheet {quoted(str(options.sheet))}. "
            "Leave out --sheet."
        )
    return replace(raw.held(), missing=options.missing_value)


def _open_file(file: File, options: FileOptions) -> RawTable:
    head = file.read(0, 8)
    if head.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        from certlearn.data.read.workbook import open_workbook

        return open_workbook(file, options)
    if head.startswith(b"PAR1") and not head[4:].decode("latin-1").isprintable():
        return open_parquet(file)
    file, notices = as_utf8(file, options.encoding)
    raw = open_json(file) if looks_like_json(file) else open_delimited(file, options)
    return replace(raw, notices=notices + raw.notices)
