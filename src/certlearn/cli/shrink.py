"""`certlearn shrink`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from certlearn.cli.common import Json, ModelFile, UnusedConfidence, Verbose, show_saved


def shrink(
    model: ModelFile,
    /,
    *,
    max_conditions: Annotated[int, Parameter(help="The most conditions wanted.")],
    out: Annotated[Path | None, Parameter(help="Save the smaller model here.")] = None,
    confidence: UnusedConfidence = "0.95",
    json: Json = False,
    verbose: Verbose = False,
) -> int:
    """Take a smaller model, already certified, from a file that fit saved."""
    from certlearn.tasks.shrink.run import shrink as run

    return show_saved(run(model, max_conditions, out=out), json, verbose, out, "TABLE")
