"""`certlearn fit`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from certlearn.cli.common import (
    NO_FLAGS,
    Drop,
    FileFlags,
    Group,
    Jobs,
    Json,
    Report,
    Scheduler,
    SchemaFile,
    Table,
    Verbose,
    default_output,
    progress,
    show_saved,
)
from certlearn.cli.flags import Range, with_flags
from certlearn.cli.startup import lasting_objects, start_no_blas_threads
from certlearn.tasks.fit.options import FitOptions


@with_flags(FitOptions)
def fit(
    table: Table,
    /,
    *,
    target: Annotated[str, Parameter(help="The column to predict.")],
    drop: Drop = None,
    group: Group = None,
    range: Range = None,
    out: Annotated[
        Path | None, Parameter(help="Where to save. Default: NAME.model.json here.")
    ] = None,
    report: Report = None,
    schema: SchemaFile = None,
    file: FileFlags = NO_FLAGS,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    json: Json = False,
    verbose: Verbose = False,
    **options: Any,
) -> int:
    """Learn a readable model from a table, with a ceiling on its true error."""
    start_no_blas_threads()
    with lasting_objects():
        from certlearn.tasks.fit.run import fit as run

    out = out or default_output(table)
    with progress("Searching") as update:
        result = run(
            table,
            target,
            drop=drop,
            group=group,
            range=range,
            schema=schema,
            **asdict(file),
            out=out,
            report=report,
            jobs=jobs,
            scheduler=scheduler,
            progress=update,
            **options,
        )
    return show_saved(result, json, verbose, out, table, file)
