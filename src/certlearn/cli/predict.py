"""`certlearn predict`."""

import io
import sys
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from certlearn.cli.common import (
    NO_FLAGS,
    FileFlags,
    Json,
    ModelFile,
    SchemaFile,
    Table,
    UnusedConfidence,
    show,
)
from certlearn.support.errors import inert


def predict(
    model: ModelFile,
    table: Table,
    /,
    *,
    out: Annotated[
        Path | None, Parameter(help="Write this CSV or Parquet file. Default: CSV on the screen.")
    ] = None,
    file: FileFlags = NO_FLAGS,
    schema: SchemaFile = None,
    strict: Annotated[
        bool, Parameter(help="Stop at a cell unlike those that the model learned from.")
    ] = False,
    confidence: UnusedConfidence = "0.95",
    json: Json = False,
) -> int:
    """Add each row's prediction, and the rule that made it, to a table."""
    from certlearn.tasks.predict.run import predict as predicted

    run = partial(predicted, model, table, **asdict(file), schema=schema, strict=strict)
    if out is not None or json:
        return show(run(out=out), json)
    if sys.stdout.isatty():
        result = run(out=(buffer := io.BytesIO()))
        print(inert(buffer.getvalue().decode(), keep="\t\n"), end="")
    else:
        result = run(out=sys.stdout.buffer)
    for notice in result.notices:
        print(f"Note: {inert(notice)}", file=sys.stderr)
    return 0
