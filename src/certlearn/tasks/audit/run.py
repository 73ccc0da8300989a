"""`audit`: watch the bounds hold, or fail, where the true error is known."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from certlearn.bounds import Bound
from certlearn.certificate.rungs import Method
from certlearn.data.options import AS_FOUND, file_options
from certlearn.data.reading import Declared, Source, in_memory, read_rows
from certlearn.display.charts import plot_format
from certlearn.display.result import Result
from certlearn.support.errors import InputError
from certlearn.support.files import PathLike, atomic_output, check_output
from certlearn.support.options import Share, one_of, whole
from certlearn.support.parallel import Progress, Workers
from certlearn.tasks.audit.learner import OwnLearner
from certlearn.tasks.audit.plot import audit as audit_plot
from certlearn.tasks.audit.sources import SOURCES, Population, built_in
from certlearn.tasks.audit.text import audit_text
from certlearn.tasks.audit.trials import Audit, Experiment, Record, run_audit
from certlearn.tasks.fit.options import METHODS, fit_options, range_for

if TYPE_CHECKING:
    from certlearn.display.html.page import Page

_MOST = 10**7


class Audited(Audit, Result):
    """How often each method's ceiling was below the true error."""

    @property
    def ok(self) -> bool:
        return not any(method.certified and method.verdict == "fails" for method in self.methods)

    def to_dict(self) -> dict[str, Any]:
        plain = ("source", "population", "rows", "grouped", "trials", "sorted_by_label", "seed")
        summary = [field.name for field in fields(Record) if field.repr]
        return {
            **{name: getattr(self, name) for name in plain},
            "confidence": float(1 - self.delta),
            "methods": [{name: getattr(m, name) for name in summary} for m in self.methods],
            "notices": list(self.notices),
        }

    def text(self, verbose: bool = False) -> str:
        return audit_text(self, verbose)

    def _page(self) -> "Page":
        from certlearn.tasks.audit.page import audit_page

        return audit_page(self)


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

    `table` is the distribution: a table, or "threshold", "rectangle" or "noise". By default each
    method of `fit` is run with fit's options, beside the naive bound and the memorizer.

    To audit your own instead, give `learner(X, y)`, which returns a function of X or a model with
    `predict` (or give an estimator), and `bound(model, X, y)`, which returns the ceiling. With no
    `bound` it is the model's own `error_upper` if it has one, and otherwise the naive bound.
    """
    file = file_options(sheet, encoding, separator, header_row, missing_value)
    options = fit_options(
        family=family,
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
    names = [method] if isinstance(method, str) else method or METHODS
    methods = tuple(dict.fromkeys(cast(Method, one_of(name, "method", METHODS)) for name in names))
    if learner is None and bound is not None:
        raise InputError("A bound is audited with the learner that it is for. Give learner too.")
    own = None if learner is None else OwnLearner(learner, bound)
    rows, trials = whole(rows, "rows", 1, _MOST), whole(trials, "trials", 1, _MOST)
    workers = Workers(jobs, scheduler)
    check_output(plot, table, schema)
    check_output(report, table, schema, plot)
    kind = None if plot is None else plot_format(plot)
    span = range_for(task, range)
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
    experiment = Experiment(Population(data), rows, sort_by_label, options, methods, own)
    result = Audited._of(run_audit(source, experiment, trials, workers, progress))
    if plot is not None:
        with atomic_output(plot) as stream:
            audit_plot(result).savefig(stream, format=kind, dpi=150)
    if report is not None:
        result.report(report)
    return result
