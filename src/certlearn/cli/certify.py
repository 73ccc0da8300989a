"""`certlearn certify`."""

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
    Verbose,
    default_output,
    show_saved,
)
from certlearn.cli.flags import with_flags
from certlearn.tasks.certify.options import CertifyOptions


@with_flags(CertifyOptions)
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
    score: Annotated[
        str | None,
        Parameter(help="The column of such a model's scores or risks. Higher means --positive."),
    ] = None,
    loss: Annotated[
        str | None, Parameter(help="The column of such a model's losses. Needs --range.")
    ] = None,
    rules: Annotated[
        Path | None, Parameter(help="A rules file or a card. It may have been tuned on these rows.")
    ] = None,
    model: Annotated[Path | None, Parameter(help="A saved model, to retest on later rows.")] = None,
    errors: Annotated[int | None, Parameter(help="Errors counted, with no table.")] = None,
    rows: Annotated[int | None, Parameter(help="The rows that --errors were counted on.")] = None,
    range: Annotated[
        tuple[float, float] | None,
        Parameter(
            help="The least and greatest target or loss possible.", allow_leading_hyphen=True
        ),
    ] = None,
    group: Group = None,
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
    **options: Any,
) -> int:
    """Certify the error, risks or decisions of any model."""
    from certlearn.tasks.certify.run import certify as run

    if out is None and table is not None:
        out = Path(default_output(table).name.removesuffix("model.json") + "certificate.json")
    result = run(
        table,
        target,
        prediction=prediction,
        score=score,
        loss=loss,
        rules=rules,
        model=model,
        errors=errors,
        rows=rows,
        range=range,
        group=group,
        drop=drop,
        schema=schema,
        **asdict(file),
        out=out,
        report=report,
        jobs=jobs,
        scheduler=scheduler,
        **options,
    )
    return show_saved(result, json, verbose, out, table, file)
