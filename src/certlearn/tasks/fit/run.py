"""`fit`: a table in, a readable model and its certificate out."""

from collections.abc import Iterable, Sequence

from certlearn.data.options import file_options
from certlearn.data.reading import Declared, Source, read_rows
from certlearn.support.files import PathLike, check_output
from certlearn.support.options import Share
from certlearn.support.parallel import Progress, Workers
from certlearn.tasks.certified.result import Certified
from certlearn.tasks.fit.ladder import fit_options, fit_rows
from certlearn.tasks.fit.options import range_for


def fit(
    table: Source,
    target: str,
    *,
    family: str = "auto",
    method: str = "ladder",
    confidence: Share = 0.95,
    max_depth: int | None = None,
    max_conditions: int = 15,
    drop: str | Iterable[str] | None = None,
    group: str | None = None,
    positive: object = None,
    min_sensitivity: Share | None = None,
    min_specificity: Share | None = None,
    min_precision: Share | None = None,
    cost: float | None = None,
    task: str = "classification",
    range: Sequence[float] | None = None,
    seed: int = 0,
    tried: int = 1,
    time_limit: float | None = None,
    schema: Declared = None,
    sheet: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    header_row: int | None = None,
    missing_value: str | Iterable[str] | None = None,
    out: PathLike | None = None,
    report: PathLike | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Certified:
    """Learn a small model of `target`, with a ceiling on its true error.

    `table` is a path or a frame, and the options are those of `certlearn fit`. Nothing is written
    unless `out` or `report` is given. If a class target is missed, the result's `ok` is false.
    """
    file = file_options(sheet, encoding, separator, header_row, missing_value)
    options = fit_options(
        family=family,
        method=method,
        confidence=confidence,
        max_depth=max_depth,
        max_conditions=max_conditions,
        positive=positive,
        min_sensitivity=min_sensitivity,
        min_specificity=min_specificity,
        min_precision=min_precision,
        cost=cost,
        seed=seed,
        tried=tried,
        time_limit=time_limit,
    )
    workers = Workers(jobs, scheduler)
    check_output(out, table, schema)
    check_output(report, table, schema, out)
    rows = read_rows(
        table,
        target,
        drop=[drop] if isinstance(drop, str) else drop or (),
        group=group,
        range=range_for(task, range),
        schema=schema,
        file=file,
        workers=workers,
    )
    result = Certified(fit_rows(rows, options, workers, progress))
    if out is not None:
        result.save(out)
    if report is not None:
        result.report(report)
    return result
