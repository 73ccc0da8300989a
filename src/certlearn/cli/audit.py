"""`certlearn audit`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from certlearn.cli import common
from certlearn.cli import fit_options as options


def audit(
    table: Annotated[
        str,
        Parameter(
            help="A table to treat as the whole distribution, or threshold, rectangle or noise.",
            allow_leading_hyphen=True,
        ),
    ],
    /,
    *,
    target: Annotated[str | None, Parameter(help="The table's column to predict.")] = None,
    rows: Annotated[int, Parameter(help="Rows in each sample (groups, with --group).")] = 200,
    trials: Annotated[int, Parameter(help="How many samples to draw.")] = 100,
    sort_by_label: Annotated[bool, Parameter(help="Sort each sample by its labels.")] = False,
    method: Annotated[
        list[str] | None, Parameter(help="ladder, occam or holdout. Default: all three.")
    ] = None,
    family: options.Family = "auto",
    max_depth: options.MaxDepth = None,
    max_conditions: options.MaxConditions = 15,
    drop: common.Drop = None,
    group: common.Group = None,
    positive: options.Positive = None,
    min_sensitivity: options.MinSensitivity = None,
    min_specificity: options.MinSpecificity = None,
    min_precision: options.MinPrecision = None,
    cost: options.Cost = None,
    task: options.Task = "classification",
    range: options.Range = None,
    confidence: common.Confidence = "0.95",
    seed: common.Seed = 0,
    tried: options.Tried = 1,
    time_limit: options.TimeLimit = None,
    plot: Annotated[Path | None, Parameter(help="Draw the trials: a .png, .svg or .pdf.")] = None,
    report: common.Report = None,
    schema: common.SchemaFile = None,
    file: common.FileFlags = common.NO_FLAGS,
    jobs: common.Jobs = None,
    scheduler: common.Scheduler = None,
    json: common.Json = False,
    verbose: common.Verbose = False,
) -> int:
    """Count how often each ceiling is wrong, on samples from a source whose truth is known."""
    from certlearn.tasks.audit.run import audit as run

    with common.progress("Trials") as progress:
        result = run(
            table,
            target,
            rows=rows,
            trials=trials,
            sort_by_label=sort_by_label,
            family=family,
            method=method,
            confidence=confidence,
            max_depth=max_depth,
            max_conditions=max_conditions,
            drop=drop,
            group=group,
            positive=positive,
            min_sensitivity=min_sensitivity,
            min_specificity=min_specificity,
            min_precision=min_precision,
            cost=cost,
            task=task,
            range=range,
            seed=seed,
            tried=tried,
            time_limit=time_limit,
            schema=schema,
            **asdict(file),
            plot=plot,
            report=report,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
        )
    return common.show(result, json, verbose)
