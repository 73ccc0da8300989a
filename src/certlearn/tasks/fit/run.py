"""`fit`: a table in, a readable model and its certificate out."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from certlearn.data.options import file_options
from certlearn.data.reading import Declared, Source, read_rows
from certlearn.support.errors import InputError
from certlearn.support.files import PathLike, check_output
from certlearn.support.options import Share
from certlearn.support.parallel import Progress, Workers
from certlearn.tasks.certified.result import Certified
from certlearn.tasks.fit.ladder import fit_rows
from certlearn.tasks.fit.options import USUAL_FAMILY, FitOptions
from certlearn.tasks.fit.reruns import rerun_notice
from certlearn.tasks.fit.risk import too_few


def fit(
    table: Source,
    target: str,
    *,
    family: str = USUAL_FAMILY,
    method: str = "ladder",
    confidence: Share = 0.95,
    max_depth: int | None = None,
    max_conditions: int = 15,
    increasing: str | Iterable[str] | None = (),
    decreasing: str | Iterable[str] | None = (),
    require: str | Iterable[str] | None = (),
    drop: str | Iterable[str] | None = None,
    group: str | None = None,
    positive: object = None,
    min_sensitivity: Share | None = None,
    min_specificity: Share | None = None,
    min_precision: Share | None = None,
    min_npv: Share | None = None,
    cost: float | None = None,
    max_error: Share | None = None,
    abstain: bool = False,
    cover: Share | None = None,
    by: str | None = None,
    prevalence: Share | None = None,
    weight: str | None = None,
    max_weight: float | None = None,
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

    Args:
        table: A file, a folder of files, or a frame.
        target: The column to predict.
        family: "tree", "stump", "rules", "box", "score" or "linear". "auto" searches all that
            suit the task, and pays for the choice. Left out, it is "score" for a risk.
        method: "ladder" (usually the tightest), "occam" (no rows set aside) or "holdout".
        confidence: How sure each claim must be: 0.95, 95 or "95%".
        max_depth: The deepest tree allowed, from 0 to 8. None is 8.
        max_conditions: The most conditions or linear terms allowed, from 0 to 100.
        increasing: Columns with which the risk or the answer may only rise, all else being equal.
        decreasing: Columns with which it may only fall.
        require: Columns that the model must use.
        drop: Columns that the model may not use.
        group: Rows that share this column's value are set aside or counted together, as one unit.
        positive: The label that sensitivity is about. It may be left out if the labels are 0 and
            1, no and yes, or the like.
        min_sensitivity: Certify that at least this share of the positives is found.
        min_specificity: Certify that at least this share of the other rows is cleared.
        min_precision: Certify that at least this share of the positive answers is right.
        min_npv: Certify that at least this share of the negative answers is right.
        cost: What a missed positive costs, in false alarms. The model is chosen for its cost.
        max_error: Certify that the error is at most this; for a regression, in the target's units.
        abstain: Refer the hardest rows to a person, so that the rest meet `max_error`.
        cover: For a regression, certify an interval that covers at least this share of rows.
        by: Also certify each subgroup of this column. Each must meet the class targets.
        prevalence: The true share of positives, if the classes were sampled at different rates.
        weight: The column of sampling weights.
        max_weight: The most that the way of sampling could give any row as its weight.
        task: "classification"; "regression", for a ceiling on mean absolute error; or "risk", for
            the chance of a yes/no outcome, with limits on each band's true risk.
        range: For regression, the least and greatest that the target can ever be. It must not be
            read off these rows.
        seed: Decides which rows are set aside.
        tried: The number of runs on these rows to pay for, if you will keep the best of them.
        time_limit: Seconds of search. Searches that are unfinished by then are discarded.
        schema: A JSON file or a mapping that declares kinds, labels and categories.
        sheet: The sheet to read from a workbook.
        encoding: The encoding of a text file, if its content does not settle it.
        separator: The character between the fields of a text file.
        header_row: The line or row that names the columns, counted from 1.
        missing_value: Further spellings of a missing cell, such as "-999".
        out: Save the model and its certificate to this file. By default nothing is written.
        report: Also write an HTML report to this file.
        jobs: The number of local workers; by default, every core.
        scheduler: The address of a Dask scheduler to run on.
        progress: Called with the number of searches done and their total.

    Returns:
        The model with its certificate. Its `ok` is false if a target was missed.
    """
    options = FitOptions.among(locals())
    file = file_options(sheet, encoding, separator, header_row, missing_value)
    workers = Workers(jobs, scheduler)
    check_output(out, table, schema)
    check_output(report, table, schema, out)
    rows = read_rows(
        table,
        target,
        drop=[drop] if isinstance(drop, str) else drop or (),
        group=group,
        range=options.target_range(range),
        regression=options.task == "regression",
        schema=schema,
        file=file,
        workers=workers,
    )
    if options.task == "risk" and (message := too_few(rows)):
        raise InputError(message)
    saved = fit_rows(rows, options, workers, progress)
    notices = (*saved.notices, *filter(None, [rerun_notice(saved, out)]))
    result = Certified(replace(saved, file=file, notices=notices))
    if out is not None:
        result.save(out)
    if report is not None:
        result.report(report)
    return result
