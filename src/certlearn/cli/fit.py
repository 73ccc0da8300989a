"""`certlearn fit`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from certlearn.cli import fit_options
from certlearn.cli.common import (
    NO_FLAGS,
    Confidence,
    Drop,
    FileFlags,
    Group,
    Jobs,
    Json,
    Report,
    Scheduler,
    SchemaFile,
    Seed,
    Table,
    Verbose,
    default_output,
    progress,
    show_saved,
)


def fit(
    table: Table,
    /,
    *,
    target: Annotated[str, Parameter(help="The column to predict.")],
    family: fit_options.Family = "auto",
    method: Annotated[
        str, Parameter(help="ladder (usually tightest), occam (no rows set aside) or holdout.")
    ] = "ladder",
    max_depth: fit_options.MaxDepth = None,
    max_conditions: fit_options.MaxConditions = 15,
    drop: Drop = None,
    group: Group = None,
    positive: fit_options.Positive = None,
    min_sensitivity: fit_options.MinSensitivity = None,
    min_specificity: fit_options.MinSpecificity = None,
    min_precision: fit_options.MinPrecision = None,
    cost: fit_options.Cost = None,
    task: fit_options.Task = "classification",
    range: fit_options.Range = None,
    confidence: Confidence = "0.95",
    seed: Seed = 0,
    tried: fit_options.Tried = 1,
    time_limit: fit_options.TimeLimit = None,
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
) -> int:
    """Learn a readable model from a table, with a ceiling on its true error."""
    from certlearn.tasks.fit.run import fit as run

    out = out or default_output(table)
    with progress("Searching") as update:
        result = run(
            table,
            target,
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
            out=out,
            report=report,
            jobs=jobs,
            scheduler=scheduler,
            progress=update,
        )
    return show_saved(result, json, verbose, out, table, file)
