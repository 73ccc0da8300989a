"""`audit`: watch the bounds hold, or fail, where the true error is known."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from certlearn.bounds import Bound
from certlearn.data.options import AS_FOUND, file_options
from certlearn.data.reading import Declared, Source, in_memory, read_rows
from certlearn.display.charts import plot_format, save_figure
from certlearn.support.errors import InputError
from certlearn.support.files import PathLike, check_output
from certlearn.support.options import Share, whole
from certlearn.support.parallel import Progress, Workers
from certlearn.tasks.audit.learner import OwnLearner
from certlearn.tasks.audit.plot import audit_figure
from certlearn.tasks.audit.result import Audited
from certlearn.tasks.audit.sources import SOURCES, Population, built_in
from certlearn.tasks.audit.trials import Experiment, run_audit
from certlearn.tasks.fit.options import METHODS, FitOptions

_MOST = 10**7


def audit(
    table: Source,
    target: str | None = None,
    *,
    rows: int = 200,
    trials: int = 100,
    sort_by_label: bool = False,
    learner: Any = None,
    bound: Callable[[Any, Any, Any], float | Bound] | None = None,
    family: str = "auto",
    method: str | Iterable[str] | None = None,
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
    plot: PathLike | None = None,
    report: PathLike | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Audited:
    """Draw `rows` rows `trials` times, learn, certify, and compare with the exact true error.

    By default each method of `fit` is run, beside the naive bound and the memorizer.

    Args:
        table: The distribution: a table, or "threshold", "rectangle" or "noise".
        target: The table's column to predict.
        rows: The size of each sample, in rows or, with `group`, in groups.
        trials: The number of samples.
        sort_by_label: Sort each sample by its labels before learning from it.
        learner: Audit this instead of `fit`: an estimator, or a function of (X, y) that returns a
            function of X or a model with `predict`.
        bound: A function of (model, X, y) that returns the learner's ceiling. By default it is
            the model's own `error_upper` if it has one, and otherwise the naive bound.
        method: One or more of "ladder", "occam" and "holdout"; by default all three.
        seed: Decides the samples, and the seed of each fit.
        family, confidence, max_depth, max_conditions, drop, group: As for `fit`.
        positive, min_sensitivity, min_specificity, min_precision, cost: As for `fit`.
        task, range, tried, time_limit: As for `fit`. The time limit is for each fit.
        schema, sheet, encoding, separator, header_row, missing_value: As for `fit`.
        plot: Also draw the trials to this SVG, PNG or PDF file.
        report: Also write an HTML report to this file.
        jobs: The number of local workers; by default, every core.
        scheduler: The address of a Dask scheduler to run on.
        progress: Called with the number of trials done and their total.
    """
    options = FitOptions.among({**locals(), "method": METHODS[0]})
    file = file_options(sheet, encoding, separator, header_row, missing_value)
    names = [method] if isinstance(method, str) else method or METHODS
    fits = tuple(dict.fromkeys(replace(options, method=cast(Any, name)) for name in names))
    if learner is None and bound is not None:
        raise InputError("A bound is audited with the learner that it is for. Give learner too.")
    own = None if learner is None else OwnLearner(learner, bound)
    rows, trials = whole(rows, "rows", 1, _MOST), whole(trials, "trials", 1, _MOST)
    workers = Workers(jobs, scheduler)
    check_output(plot, table, schema)
    check_output(report, table, schema, plot)
    if plot is not None:
        plot_format(plot)
    span = options.target_range(range)
    if isinstance(table, str) and table in SOURCES and not (target and Path(table).exists()):
        if target not in (None, "y") or drop or group or span or schema or file != AS_FOUND:
            raise InputError(f'The built-in source "{table}" takes no options about columns.')
        source, data = f'the source "{table}"', built_in(table)
    elif target is None:
        raise InputError(
            "Name the column of labels with --target, or use a built-in source: "
            f"{', '.join(SOURCES)}."
        )
    else:
        source = Path(table).name if isinstance(table, str | os.PathLike) else "the table"
        read = read_rows(
            table, target, drop=drop or (), group=group, range=span, schema=schema, file=file
        )
        data = in_memory(read)
    experiment = Experiment(Population(data), rows, sort_by_label, fits, own)
    result = run_audit(source, experiment, trials, workers, progress)
    if plot is not None:
        save_figure(audit_figure(result), plot)
    if report is not None:
        result.report(report)
    return result
