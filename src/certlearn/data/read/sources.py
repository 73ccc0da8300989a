"""Opening whatever the user gave. A file's format is told from its content, not its name."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from certlearn.data.columns import CELL_RULES
from certlearn.data.options import AS_FOUND, FileOptions
from certlearn.data.read.delimited import open_delimited
from certlearn.data.read.files import File, as_utf8, named_file, unpacked
from certlearn.data.read.frames import is_frame, open_frame
from certlearn.data.read.json_lines import looks_like_json, open_json
from certlearn.data.read.parquet import open_folder, open_parquet
from certlearn.data.read.raw import RawTable, ReadSettings
from certlearn.data.read.statistical import open_statistical, statistical_format
from certlearn.support.errors import InputError, quoted

Source = Any
"""A path, a folder of Parquet files, "-" for standard input, a frame, or a dict of columns."""


def open_table(
    source: Source,
    options: FileOptions = AS_FOUND,
    cell_rules: int = CELL_RULES,
    every_row: bool = False,
) -> RawTable:
    """The cells of `source`, by these `ReadSettings`. Options of no use to it are ignored."""
    if isinstance(source, RawTable):  # It is open already.
        return source
    settings = ReadSettings(options, cell_rules, every_row)
    try:
        if is_frame(source):
            raw = open_frame(source, cell_rules=cell_rules)
        elif not isinstance(source, str | os.PathLike):
            raise InputError(
                "A table must be a path, a data frame or a dict of columns, "
                f"not {type(source).__name__}."
            )
        elif source != "-" and Path(source).is_dir():
            raw = open_folder(Path(source), cell_rules)
        else:
            raw = _open_file(unpacked(named_file(source)), settings)
    except OSError as error:
        raise InputError(f"Cannot read {source}: {error.strerror or error}.") from error
    if options.sheet is not None and (raw.typed or raw.separator):
        raise InputError(
            f"{raw.title} is not a workbook, so it has no sheet {quoted(str(options.sheet))}. "
            "Leave out --sheet."
        )
    # A pass that predicts reads few columns, or copies whole lines, so it gains nothing by holding.
    return replace(raw if every_row and raw.separator else raw.held(), settings=settings)


def _open_file(file: File, settings: ReadSettings) -> RawTable:
    head = file.read(0, 8)
    if head.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        from certlearn.data.read.workbook import open_workbook

        return open_workbook(file, settings)
    if head.startswith(b"PAR1") and not head[4:].decode("latin-1").isprintable():
        return open_parquet(file)
    if name := statistical_format(file):
        return open_statistical(file, name, settings.options.encoding)
    file, notices = as_utf8(file, settings.options.encoding)
    raw = open_json(file) if looks_like_json(file) else open_delimited(file, settings)
    return replace(raw, notices=notices + raw.notices)
