"""`certlearn verify`."""

from dataclasses import asdict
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

Strict = Annotated[bool, Parameter(help="Replay, and exit 1 if anything is unconfirmed.")]


def verify(
    model: ModelFile,
    table: IssuedFor = None,
    /,
    *,
    replay: Replay = False,
    strict: Strict = False,
    file: FileFlags = NO_FLAGS,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    confidence: UnusedConfidence = "0.95",
    json: Json = False,
    verbose: Verbose = False,
) -> int:
    """Check a saved certificate against its table, trusting nothing in it."""
    from certlearn.tasks.verify.run import verify as run

    result = run(
        model, table, replay=replay, strict=strict, **asdict(file), jobs=jobs, scheduler=scheduler
    )
    return show(result, json, verbose)
