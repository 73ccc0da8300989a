"""A table's labelled rows as the plain CSV that the stand-alone checker reads."""

import csv
import io
from typing import BinaryIO

from certlearn.data.columns import Column, Dataset, Rows


def write_rows(rows: Rows, stream: BinaryIO) -> None:
    """UTF-8, commas, one header. Dropped columns are left empty, and groups are numbered.

    It is a file for the checker, so text is written exactly, even if it starts like a formula.
    """
    schema = rows.schema
    text = io.TextIOWrapper(stream, "utf-8", newline="")
    try:
        writer = csv.writer(text, lineterminator="\r\n")
        writer.writerow([field.name for field in (*schema.columns, schema.target)])
        for block in rows.blocks():
            writer.writerows(zip(*plain_columns(block), strict=True))
    finally:
        text.detach()


def plain_columns(block: Dataset) -> list[list[str]]:
    """The cells of each column of the schema, then of the target."""
    cells = {column.name: _cells(column) for column in block.columns}
    if block.groups is not None:
        cells[str(block.schema.group)] = list(map(str, block.groups.tolist()))
    blank = [""] * block.count
    return [*(cells.get(field.name, blank) for field in block.schema.columns), _cells(block.target)]


def _cells(column: Column) -> list[str]:
    if column.kind == "text":
        spellings = [*column.categories, ""]
        return [spellings[code] for code in column.values.tolist()]
    return ["" if value != value else repr(value) for value in column.values.tolist()]
