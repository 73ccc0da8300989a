"""`certlearn fit`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from certlearn.cli.common import (
    Confidence,
    Drop,
    Group,
    Jobs,
    Json,
    Report,
    Scheduler,
    SchemaFile,
    Seed,
    Sheet,
    Table,
    Verbose,
    default_output,
    progress,
    show_saved,
)


def _help(text: str) -> Parameter:
    return Parameter(help=text)


def fit(
    table: Table,
    /,
    *,
    target: Annotated[str, _help("The column to predict.")],
    family: Annotated[str, _help("auto, tree, rules, box, stump, score or linear.")] = "auto",
    method: Annotated[
        str, _help("ladder (usually tightest), occam (no rows set aside) or holdout.")
    ] = "ladder",
    max_depth: Annotated[int | None, _help("The deepest tree allowed. Default: 8.")] = None,
    max_conditions: Annotated[int, _help("The most conditions or terms allowed.")] = 15,
    drop: Drop = None,
    group: Group = None,
    positive: Annotated[str | None, _help("The label that sensitivity is about.")] = None,
    min_sensitivity: Annotated[
        str | None, _help("Certify that this share of positives is found.")
    ] = None,
    min_specificity: Annotated[
        str | None, _help("Certify that this share of the rest is cleared.")
    ] = None,
    min_precision: Annotated[
        str | None, _help("Certify that this share of alarms is right.")
    ] = None,
    cost: Annotated[float | None, _help("What a missed positive costs, in false alarms.")] = None,
    task: Annotated[str, _help("classification or regression.")] = "classification",
    range: Annotated[
        tuple[float, float] | None,
        Parameter(
            help="For regression: the least and greatest target possible.",
            allow_leading_hyphen=True,
        ),
    ] = None,
    confidence: Confidence = "0.95",
    seed: Seed = 0,
    tried: Annotated[int, _help("Pay for this many runs of fit on the same rows.")] = 1,
    time_limit: Annotated[float | None, _help("Stop searching after this many seconds.")] = None,
    out: Annotated[Path | None, _help("Where to save. Default: NAME.model.json here.")] = None,
    report: Report = None,
    schema: SchemaFile = None,
    sheet: Sheet = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    json: Json = False,
    verbose: Verbose = False,
) -> int:
    """Learn a readable model from a table, with a ceiling on its true error."""
    from certlearn.api.fit import fit as run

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
            sheet=sheet,
            out=out,
            report=report,
            jobs=jobs,
            scheduler=scheduler,
            progress=update,
        )
    return show_saved(result, json, verbose, out, table, sheet)
