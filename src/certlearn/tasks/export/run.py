"""`export`: a model as SQL, Python or rules text, or its table as the checker reads it."""

import io
import os
from collections.abc import Iterable
from typing import BinaryIO

from certlearn.certificate.contents import Saved
from certlearn.certificate.plain_rows import write_rows
from certlearn.data.columns import Rows
from certlearn.data.options import FileOptions, file_options
from certlearn.data.read.sources import open_table
from certlearn.data.reading import Source
from certlearn.models.model import Model
from certlearn.support.errors import InputError
from certlearn.support.files import PathLike, atomic_output, check_output
from certlearn.support.options import one_of
from certlearn.support.parallel import Workers
from certlearn.tasks.certified.result import Certified, opened
from certlearn.tasks.export.plan import plan_of
from certlearn.tasks.export.python.module import python_text
from certlearn.tasks.export.sql.statement import sql_text
from certlearn.tasks.verify.run import rows_of

FORMATS = ("sql", "python", "rules", "rows")


def export(
    model: PathLike | Certified,
    table: Source | None = None,
    *,
    to: str,
    out: PathLike | BinaryIO | None = None,
    table_name: str = "data",
    dialect: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    header_row: int | None = None,
    missing_value: str | Iterable[str] | None = None,
) -> str | None:
    """Export a saved model. The text is returned, unless it goes to `out`, a path or a stream.

    `to` is "sql" (a query on `table_name`), "python" (a function that needs no package), "rules"
    (the text that `certify` reads back), or "rows" (`table` as the CSV that the checker reads).

    Args:
        model: A saved file, or the result of `fit`, `certify` or `load`.
        table: For "sql" and "python", a table like those that the export will read, if its
            column names differ from those of the model's own table.
        dialect: For "sql", the engine whose typed columns the query reads: "postgres", "sqlite",
            "duckdb", "mysql", "tsql", "bigquery", "snowflake" or "spark". With none, the query
            runs on both SQLite and DuckDB, and also reads numbers and dates that are text.
        sheet, encoding, separator, header_row, missing_value: How to read the file, as for `fit`.
    """
    file = file_options(sheet, encoding, separator, header_row, missing_value)
    one_of(to, "export format", FORMATS)
    if dialect is not None and to != "sql":
        raise InputError("--dialect is for SQL. Give --to sql, or leave out --dialect.")
    result = opened(model)

    def write(stream: BinaryIO) -> None:
        if to == "rows":
            write_rows(_rows(result.saved, table, file), stream)
        else:
            stream.write(_model_text(result.model, to, table, file, table_name, dialect).encode())

    if out is None:
        write(buffer := io.BytesIO())
        return buffer.getvalue().decode()
    if isinstance(out, str | os.PathLike):
        check_output(out, model, table)
        with atomic_output(out) as stream:
            write(stream)
    else:
        write(out)
    return None


def _rows(saved: Saved, table: Source | None, file: FileOptions) -> Rows:
    if saved.schema is None:
        raise InputError("This certificate was made from bare counts, so it has no rows to export.")
    if table is None:
        raise InputError("Give the table too: certlearn export MODEL TABLE --to rows")
    return rows_of(saved, table, file, Workers())


def _model_text(
    model: Model,
    to: str,
    table: Source | None,
    file: FileOptions,
    table_name: str,
    dialect: str | None,
) -> str:
    if to == "rules":
        return model.text + "\n"
    names = None if table is None else open_table(table, file, model.schema.cell_rules).names
    plan = plan_of(model, names)
    return python_text(plan) if to == "python" else sql_text(plan, table_name, dialect)
