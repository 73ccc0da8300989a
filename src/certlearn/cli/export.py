"""`certlearn export`."""

import json as jsonlib
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from certlearn.cli.common import NO_FLAGS, FileFlags, Json, ModelFile, UnusedConfidence
from certlearn.support.errors import InputError


def export(
    model: ModelFile,
    table: Annotated[
        str | None,
        Parameter(
            help="The table, for --to rows or for its column names.",
            allow_leading_hyphen=True,
        ),
    ] = None,
    /,
    *,
    to: Annotated[
        Literal["sql", "python", "rules", "rows"],
        Parameter(help="A query, a function, rules text, or the plain CSV that the checker reads."),
    ],
    out: Annotated[Path | None, Parameter(help="Write here, not to standard output.")] = None,
    table_name: Annotated[str, Parameter(help="The table that the SQL reads.")] = "data",
    dialect: Annotated[
        str | None,
        Parameter(
            help="Write SQL for typed columns in postgres, sqlite, duckdb, mysql, tsql, bigquery, "
            "snowflake or spark."
        ),
    ] = None,
    file: FileFlags = NO_FLAGS,
    confidence: UnusedConfidence = "0.95",
    json: Json = False,
) -> int:
    """Write a model as SQL, Python or rules text."""
    from certlearn.tasks.export.run import export as run

    on_screen = sys.stdout.isatty()
    streams = out is None and not json and not on_screen and hasattr(sys.stdout, "buffer")
    destination = sys.stdout.buffer if streams else out
    text = run(
        model, table, to=to, out=destination, table_name=table_name, dialect=dialect, **asdict(file)
    )
    if json:
        print(jsonlib.dumps({"to": to, "out": out and str(out), "text": text}))
    elif text is not None:
        if on_screen and not text.replace("\r\n", "").replace("\n", "").isprintable():
            raise InputError("This text has characters that a terminal could act on. Use --out.")
        print(text, end="")
    return 0
