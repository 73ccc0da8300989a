"""`certlearn verify`."""

from certlearn.cli.common import (
    IssuedFor,
    Jobs,
    Json,
    ModelFile,
    Replay,
    Scheduler,
    Sheet,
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
    sheet: Sheet = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    confidence: UnusedConfidence = "0.95",
    json: Json = False,
    verbose: Verbose = False,
) -> int:
    """Check a saved certificate against its table, trusting nothing in it."""
    from certlearn.tasks.verify.run import verify as run

    result = run(model, table, replay=replay, sheet=sheet, jobs=jobs, scheduler=scheduler)
    return show(result, json, verbose)
