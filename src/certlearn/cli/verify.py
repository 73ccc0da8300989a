"""`certlearn verify`."""

from dataclasses import asdict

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


def verify(
    model: ModelFile,
    table: IssuedFor = None,
    /,
    *,
    replay: Replay = False,
    file: FileFlags = NO_FLAGS,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    confidence: UnusedConfidence = "0.95",
    json: Json = False,
    verbose: Verbose = False,
) -> int:
    """Check a saved certificate against its table, trusting nothing in it."""
    from certlearn.tasks.verify.run import verify as run

    result = run(model, table, replay=replay, **asdict(file), jobs=jobs, scheduler=scheduler)
    return show(result, json, verbose)
