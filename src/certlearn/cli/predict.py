"""`certlearn predict`."""

import io
import re
import sys
from dataclasses import asdict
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
from certlearn.support.errors import quoted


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
    confidence: UnusedConfidence = "0.95",
    json: Json = False,
) -> int:
    """Add each row's prediction, and the rule that made it, to a table."""
    from certlearn.tasks.predict.run import predict as run

    if out is not None or json:
        return show(run(model, table, out=out, **asdict(file), schema=schema), json)
    if sys.stdout.isatty():
        result = run(model, table, out=(buffer := io.BytesIO()), **asdict(file), schema=schema)
        print(_harmless(buffer.getvalue().decode()), end="")
    else:
        result = run(model, table, out=sys.stdout.buffer, **asdict(file), schema=schema)
    for notice in result.notices:
        print(f"Note: {notice}", file=sys.stderr)
    return 0


def _harmless(text: str) -> str:
    """The text with every character that a terminal would act on spelled out."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda found: quoted(found[0])[1:-1], text)
