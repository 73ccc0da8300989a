"""`audit`: watch the bounds hold, or fail, where the true error is known."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from certlearn.data.columns import Dataset
from certlearn.data.options import AS_FOUND, file_options
from certlearn.data.reading import Declared, Source, in_memory, read_rows
from certlearn.display.charts import plot_format, save_figure
from certlearn.families.registry import FAMILIES
from certlearn.lectures.classes.base import SearchableClass
from certlearn.lectures.classes.countable import Countable
from certlearn.lectures.classes.listed import LossMatrix
from certlearn.lectures.classes.names import class_of
from certlearn.lectures.classes.samples import Given, TableRequest, names_of
from certlearn.support.errors import InputError
from certlearn.support.files import PathLike, check_output
from certlearn.support.options import Share, whole
from certlearn.support.parallel import Progress, Workers
from certlearn.tasks.audit.fits import Fits
from certlearn.tasks.audit.learner import OwnBound, OwnLearner
from certlearn.tasks.audit.plot import audit_figure
from certlearn.tasks.audit.result import Audited
from certlearn.tasks.audit.sources import SOURCES, Population, built_in, usual_class
from certlearn.tasks.audit.statements.run import Statements
from certlearn.tasks.audit.trials import Checking, Experiment, run_audit
from certlearn.tasks.audit.truth import ClassOnSource
from certlearn.tasks.fit.options import METHODS, FitOptions

_MOST = 10**7
_SEARCHED_SIDE = 100
"""Statements search the whole source in every trial, so a built-in one is kept to 100² rows."""


def audit(
    table: Source,
    target: str | None = None,
    *,
    rows: int = 200,
    trials: int = 100,
    sort_by_label: bool = False,
    statement: str | Iterable[str] | None = None,
    learner: Any = None,
    bound: OwnBound | None = None,
    family: Any = "auto",
    method: str | Iterable[str] | None = None,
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
    plot: PathLike | None = None,
    report: PathLike | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Audited:
    """Draw `rows` rows `trials` times, and set each bound against the exact truth.

    By default each method of `fit` is run, beside the naive bound and the memorizer.

    Args:
        table: The distribution: a table, or "threshold", "noisy-threshold", "rectangle", "noise",
            "coins", "line" or "ball".
        target: The table's column to predict.
        rows: The size of each sample, in rows or, with `group`, in groups.
        trials: The number of samples.
        sort_by_label: Sort each sample by its labels before learning from it.
        statement: Audit these statements of the lectures instead of `fit`, such as "mdl-claim" or
            "symmetrization". "all" is every one that applies.
        family: For `fit`, its option. For a statement, or a bound about a whole class, any class
            that `complexity` takes; each built-in source has its usual one. A class that `fit`
            does not take implies the statement "all".
        learner: Audit this instead of `fit`: an estimator, or a function of (X, y) that returns a
            function of X or a model with `predict`.
        bound: A function of (model, X, y) that returns a ceiling on true error, a `Bound`, or
            a dict of them. A `Bound` is judged by its own quantity, side and kind. By default it is
            the model's own `error_upper` if it has one, and otherwise the naive bound.
        method: One or more of "ladder", "occam" and "holdout"; by default all three.
        seed: Decides the samples. It is also the seed of every fit.
        confidence, max_depth, max_conditions, drop, group: As for `fit`.
        positive, min_sensitivity, min_specificity, min_precision, min_npv, cost: As for `fit`.
        max_error, abstain, cover, by, prevalence, weight, max_weight: As for `fit`.
        increasing, decreasing, require: As for `fit`.
        task, range, tried, time_limit: As for `fit`. The time limit is for each fit.
        schema, sheet, encoding, separator, header_row, missing_value: As for `fit`.
        plot: Also draw the trials to this SVG, PNG or PDF file.
        report: Also write an HTML report to this file.
        jobs: The number of local workers; by default, every core.
        scheduler: The address of a Dask scheduler to run on.
        progress: Called with the number of trials done and their total.
    """
    arguments = dict(locals())
    for_fit = learner is None and statement is None and family in ("auto", *FAMILIES)
    options = FitOptions.among(
        arguments | {"method": METHODS[0], "family": family if for_fit else "auto"}
    )
    file = file_options(sheet, encoding, separator, header_row, missing_value)
    names = [method] if isinstance(method, str) else method or METHODS
    fits = tuple(dict.fromkeys(replace(options, method=cast(Any, name)) for name in names))
    if learner is None and bound is not None:
        raise InputError("A bound is audited with the learner that it is for. Give learner too.")
    if learner is not None and statement is not None:
        raise InputError("A statement has its own learner. Give either learner or statement.")
    own = (
        None
        if learner is None
        else OwnLearner(learner, bound, None if family == "auto" else family)
    )
    rows, trials = whole(rows, "rows", 1, _MOST), whole(trials, "trials", 1, _MOST)
    workers = Workers(jobs, scheduler)
    check_output(plot, table, schema)
    check_output(report, table, schema, plot)
    if plot is not None:
        plot_format(plot)
    is_named = isinstance(table, str) and table in SOURCES and not (target and Path(table).exists())
    chosen = None
    if not (for_fit or own):
        _refuse_fit_options(arguments)
        usual = usual_class(str(table) if is_named else None)
        chosen = usual if family == "auto" else class_of(family, max_depth)
    request = TableRequest(table, target, positive, names_of(drop or ()), schema, file)
    span = options.target_range(range)
    if is_named:
        source, data = f'the source "{table}"', _built_in(request, group or span, for_fit, chosen)
    else:
        source = Path(table).name if isinstance(table, str | os.PathLike) else "the table"
        reader = chosen or (family if isinstance(family, LossMatrix) else None)
        data = _read(request, group, span, options.task == "regression", reader)
    population, class_name = Population(data), None
    subject: Checking = own or Fits(fits)
    if chosen:
        on_source = ClassOnSource(chosen, data)
        subject = Statements(on_source, population, names_of(statement or "all"))
        class_name = _class_name(chosen, on_source)
    experiment = Experiment(population, rows, sort_by_label, options.seed, options.delta, subject)
    result = run_audit(source, class_name, experiment, trials, workers, progress)
    if plot is not None:
        save_figure(audit_figure(result), plot)
    if report is not None:
        result.report(report)
    return result


def _built_in(
    request: TableRequest, others: object, for_fit: bool, family: SearchableClass[Any] | None
) -> Dataset:
    """`others` is any further option about columns."""
    name, is_plain = request.table, request.target in (None, "y") and request.file == AS_FOUND
    if request.drop or request.schema or others or not is_plain:
        raise InputError(f'The built-in source "{name}" takes no options about columns.')
    if family and request.positive is not None:
        raise InputError(f'The positive label of the source "{name}" is 1. Leave out --positive.')
    data = built_in(name, _SEARCHED_SIDE) if family else built_in(name)
    if for_fit and isinstance(data, Given):
        raise InputError(f'The source "{name}" is for statements. Add --statement all.')
    return data


def _read(
    request: TableRequest,
    group: str | None,
    span: tuple[float, float] | None,
    regression: bool,
    family: SearchableClass[Any] | None,
) -> Dataset:
    """The user's table, as `fit` reads it or else as the class does."""
    if request.target is None and (family is None or family.needs_target):
        raise InputError(
            "Name the column of labels with --target, or use a built-in source: "
            f"{', '.join(SOURCES)}."
        )
    if family:
        return family.read(request)
    reading: Any = {"drop": request.drop, "schema": request.schema, "file": request.file}
    reading |= {"group": group, "range": span, "regression": regression}
    return in_memory(read_rows(request.table, request.target, **reading))


def _refuse_fit_options(arguments: dict[str, Any]) -> None:
    """Statements are about a class and independent rows, so these would be silently ignored."""
    unused = {"method", "group", "range", "cost", "time_limit", "max_error", "cover", "by"}
    unused |= {"prevalence", "weight", "max_weight", "increasing", "decreasing", "require"}
    for name, value in arguments.items():
        if (name in unused or name.startswith("min_")) and value is not None and value != ():
            raise InputError(f"--{name.replace('_', '-')} is for auditing fit, not statements.")


def _class_name(family: SearchableClass[Any], source: ClassOnSource) -> str:
    size = source.family.size(source.data)
    first = "the first " if isinstance(family, Countable) else ""
    return family.name if size is None else f"{first}{size:,} {family.name}"
