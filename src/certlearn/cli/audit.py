"""`certlearn audit`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from certlearn.cli import common
from certlearn.cli.flags import Range, with_flags
from certlearn.tasks.fit.options import FitOptions


@with_flags(FitOptions)
def audit(
    table: Annotated[
        str,
        Parameter(
            help="A table to treat as the whole distribution, or a built-in source: threshold, "
            "noisy-threshold, rectangle, noise, coins, line or ball.",
            allow_leading_hyphen=True,
        ),
    ],
    /,
    *,
    target: Annotated[str | None, Parameter(help="The table's column to predict.")] = None,
    rows: Annotated[int, Parameter(help="Rows in each sample (groups, with --group).")] = 200,
    trials: Annotated[int, Parameter(help="How many samples to draw.")] = 100,
    sort_by_label: Annotated[bool, Parameter(help="Sort each sample by its labels.")] = False,
    statement: Annotated[
        list[str] | None,
        Parameter(
            help="Audit a statement of the lectures, such as mdl-claim, or all. --family then "
            "takes the classes of complexity. May be repeated."
        ),
    ] = None,
    method: Annotated[
        list[str] | None, Parameter(help="ladder, occam or holdout. Default: all three.")
    ] = None,
    drop: common.Drop = None,
    group: common.Group = None,
    range: Range = None,
    plot: Annotated[Path | None, Parameter(help="Draw the trials: a .png, .svg or .pdf.")] = None,
    report: common.Report = None,
    schema: common.SchemaFile = None,
    file: common.FileFlags = common.NO_FLAGS,
    jobs: common.Jobs = None,
    scheduler: common.Scheduler = None,
    json: common.Json = False,
    verbose: common.Verbose = False,
    **options: Any,
) -> int:
    """Count how often each bound is wrong, on samples from a source whose truth is known."""
    from certlearn.tasks.audit.run import audit as run

    with common.progress("Trials") as progress:
        result = run(
            table,
            target,
            rows=rows,
            trials=trials,
            sort_by_label=sort_by_label,
            statement=statement,
            method=method,
            drop=drop,
            group=group,
            range=range,
            schema=schema,
            **asdict(file),
            plot=plot,
            report=report,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
            **options,
        )
    return common.show(result, json, verbose)
