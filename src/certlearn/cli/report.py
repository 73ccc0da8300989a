"""`certlearn report`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from certlearn.cli.common import (
    NO_FLAGS,
    FileFlags,
    IssuedFor,
    Jobs,
    Json,
    ModelFile,
    Replay,
    Scheduler,
    UnusedConfidence,
    Verbose,
    show,
)


def report(
    model: ModelFile,
    table: IssuedFor = None,
    /,
    *,
    out: Annotated[
        Path | None, Parameter(help="The page to write. Default: the model's name, with .html.")
    ] = None,
    replay: Replay = False,
    file: FileFlags = NO_FLAGS,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    confidence: UnusedConfidence = "0.95",
    json: Json = False,
    verbose: Verbose = False,
) -> int:
    """Verify a saved certificate, and write it up as one HTML page for a reviewer."""
    from certlearn.support.errors import inert
    from certlearn.tasks.report.run import report as run

    out = out or Path(model.name.removesuffix(".json").removesuffix(".model") + ".html")
    result = run(
        model, table, out=out, replay=replay, **asdict(file), jobs=jobs, scheduler=scheduler
    )
    status = show(result, json, verbose)
    if not json:
        print(inert(f"Wrote {out}."))
    return status
