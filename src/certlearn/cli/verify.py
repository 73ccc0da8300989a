"""`certlearn verify`."""

from typing import Annotated

from cyclopts import Parameter

from certlearn.cli.common import (
    Jobs,
    Json,
    ModelFile,
    Scheduler,
    Sheet,
    UnusedConfidence,
    Verbose,
    show,
)


def verify(
    model: ModelFile,
    table: Annotated[
        str | None, Parameter(help="The table it was issued for.", allow_leading_hyphen=True)
    ] = None,
    /,
    *,
    replay: Annotated[bool, Parameter(help="Also redo the searches.")] = False,
    sheet: Sheet = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    confidence: UnusedConfidence = "0.95",
    json: Json = False,
    verbose: Verbose = False,
) -> int:
    """Check a saved certificate against its table, trusting nothing in it."""
    from certlearn.api.verify import verify as run

    result = run(model, table, replay=replay, sheet=sheet, jobs=jobs, scheduler=scheduler)
    return show(result, json, verbose)
