"""`certlearn certify`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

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
    Verbose,
    default_output,
    show_saved,
)


def certify(
    table: Annotated[
        str | None,
        Parameter(
            help="A table file or folder; - reads standard input.", allow_leading_hyphen=True
        ),
    ] = None,
    /,
    *,
    target: Annotated[str | None, Parameter(help="The column of true answers.")] = None,
    prediction: Annotated[
        str | None, Parameter(help="The column of answers from a model that never saw these rows.")
    ] = None,
    loss: Annotated[
        str | None, Parameter(help="The column of such a model's losses. Needs --range.")
    ] = None,
    rules: Annotated[
        Path | None, Parameter(help="A rules file. It may have been tuned on these rows.")
    ] = None,
    model: Annotated[Path | None, Parameter(help="A saved model, to test on later rows.")] = None,
    errors: Annotated[int | None, Parameter(help="Errors counted, with no table.")] = None,
    rows: Annotated[int | None, Parameter(help="The rows that --errors were counted on.")] = None,
    range: Annotated[
        tuple[float, float] | None,
        Parameter(
            help="The least and greatest target or loss possible.", allow_leading_hyphen=True
        ),
    ] = None,
    max_error: Annotated[
        str | None, Parameter(help="Exit with 1 unless the ceiling is at most this.")
    ] = None,
    tried: Annotated[
        int,
        Parameter(
            help="Pay for picking the best of this many models, all fixed before these rows were "
            "seen. It does not cover tuning against them."
        ),
    ] = 1,
    group: Group = None,
    by: Annotated[
        str | None, Parameter(help="Also bound the error for each value of this column.")
    ] = None,
    positive: Annotated[str | None, Parameter(help="The label that sensitivity is about.")] = None,
    sequential: Annotated[
        bool, Parameter(help="Test --max-error after each row in turn. Rerun as rows arrive.")
    ] = False,
    simplify: Annotated[
        bool, Parameter(help="With --rules, certify simpler ones if their ceiling is lower.")
    ] = False,
    confidence: Confidence = "0.95",
    out: Annotated[
        Path | None,
        Parameter(help="Where to save. Default, given a table: NAME.certificate.json here."),
    ] = None,
    report: Report = None,
    drop: Drop = None,
    schema: SchemaFile = None,
    file: FileFlags = NO_FLAGS,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    json: Json = False,
    verbose: Verbose = False,
) -> int:
    """Put a ceiling on the true error of any model."""
    from certlearn.tasks.certify.run import certify as run

    if out is None and table is not None:
        out = Path(default_output(table).name.removesuffix("model.json") + "certificate.json")
    result = run(
        table,
        target,
        prediction=prediction,
        loss=loss,
        rules=rules,
        model=model,
        errors=errors,
        rows=rows,
        range=range,
        confidence=confidence,
        tried=tried,
        group=group,
        by=by,
        positive=positive,
        max_error=max_error,
        sequential=sequential,
        simplify=simplify,
        drop=drop,
        schema=schema,
        **asdict(file),
        out=out,
        report=report,
        jobs=jobs,
        scheduler=scheduler,
    )
    return show_saved(result, json, verbose, out, table, file)
