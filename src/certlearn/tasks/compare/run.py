"""`compare`: rank several models that were scored on the same items."""

import math
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from numbers import Integral
from pathlib import Path

from certlearn.data.options import file_options
from certlearn.data.reading import Declared, Source
from certlearn.display.charts import plot_format
from certlearn.support.errors import InputError
from certlearn.support.files import PathLike, check_output
from certlearn.support.options import Share, delta_of, exact_number, one_of, whole
from certlearn.support.text import text_of
from certlearn.tasks.compare.logs.align import align
from certlearn.tasks.compare.logs.runs import Choices
from certlearn.tasks.compare.logs.sources import read_runs
from certlearn.tasks.compare.notices import MISSING_POLICIES
from certlearn.tasks.compare.ranking import compare_scores
from certlearn.tasks.compare.result import Compared

_MOST_ITEMS = 10**7


def compare(
    *files: Source | Sequence[Source],
    id: str | None = None,
    group: str | None = None,
    model_column: str | None = None,
    metric: str | None = None,
    filter: str | None = None,
    task: str | Sequence[str] | None = None,
    drop: str | Sequence[str] | None = None,
    range: tuple[float, float] | None = None,
    items: int | PathLike | Sequence[str] | None = None,
    missing: str = "unknown",
    against: str | None = None,
    margin: Share | None = None,
    lower_is_better: bool = False,
    task_mean: str | None = None,
    schema: Declared = None,
    sheet: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    header_row: int | None = None,
    missing_value: str | Iterable[str] | None = None,
    confidence: Share = 0.95,
    plot: PathLike | None = None,
    report: PathLike | None = None,
) -> Compared:
    """Bound the true score and rank of each model, and say which could be the best.

    Args:
        files: Tables or frames of scores, logs of lm-evaluation-harness, Inspect or promptfoo,
            SWE-bench results, or folders of these.
        id: The column or field that names the items.
        group: Items that share this column or field count as one draw. "task" and "prefix" (an
            id up to its last separator) need no column.
        model_column: The column that names the model, in a table with a row a model and item.
        metric: The column, metric or scorer to read.
        filter: The filter to read from logs of lm-evaluation-harness.
        task: Use only these tasks.
        drop: Columns that are not models.
        range: The lowest and highest possible score; 0 and 1 by default.
        items: How many items the benchmark has, or their ids, or a file with one id a line.
        missing: A missing score is "unknown", or "zero" (the worst), or we "drop" its item.
        against: The model whose gaps to the others are listed; by default the top one.
        margin: Makes a release gate: `ok` only if every other model is shown to be no worse than
            `against` by more than this, in the scores' units (0.01 or "1%").
        lower_is_better: The scores are losses, such as errors or costs.
        task_mean: The column or field that names a fixed set of tasks. A score is then the mean
            of the tasks' means. "task" and "prefix" need no column.
        schema: Declares how a table's columns are written, as for `fit`.
        sheet: The sheet to read from a workbook.
        encoding: The encoding of a text file, where its content does not settle it.
        separator: The character between the fields of a text file, likewise.
        header_row: The line or row that names the columns, counted from 1.
        missing_value: Further spellings of a missing cell.
        confidence: How sure each set of claims must be.
        plot: Also draw the intervals to this SVG, PNG or PDF file.
        report: Also write an HTML report to this file.
    """
    file = file_options(sheet, encoding, separator, header_row, missing_value)
    sources = [
        s for given in files for s in (given if isinstance(given, list | tuple) else [given])
    ]
    if not sources:
        raise InputError("Give compare a table of scores, or the logs of some models.")
    delta, span = delta_of(confidence), _span(range)
    allowed = None if margin is None else _margin(margin, span, against)
    one_of(missing, "--missing", tuple(MISSING_POLICIES))
    for output in (plot, report):
        check_output(output, *sources, items, schema)
    if plot is not None:
        plot_format(plot)
    choices = Choices(
        id,
        group,
        model_column,
        metric,
        filter,
        _names(task),
        _names(drop),
        file,
        schema,
        task_mean,
        bool(lower_is_better),
    )
    span = (span[1], span[0]) if lower_is_better else span
    benchmark = _benchmark(items)
    runs, notices = read_runs(sources, choices)
    scores = align(runs, choices, span, benchmark)
    del runs  # On a large table, they are as much memory again.
    scores = replace(scores, notices=(*notices, *scores.notices))
    result = compare_scores(
        scores,
        delta,
        group=group,
        task_mean=task_mean,
        span=span,
        missing=missing,
        against=against,
        margin=allowed,
    )
    if plot is not None:
        result.plot(plot)
    if report is not None:
        result.report(report)
    return result


def _names(given: str | Sequence[str] | None) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given or ())


def _span(given: tuple[float, float] | None) -> tuple[float, float]:
    try:
        low, high = map(float, (0, 1) if given is None else given)
    except (TypeError, ValueError):
        low = high = math.nan
    if not 0 < high - low < math.inf:
        raise InputError(
            f"range must be the lowest and then the highest possible score, got {given!r}."
        )
    return low, high


def _margin(given: Share, span: tuple[float, float], against: str | None) -> Fraction:
    if against is None:
        raise InputError("--margin needs the old model to be named with --against.")
    margin, (low, high) = exact_number(given, "--margin", "0.01 or 1%"), span
    if str(given).strip().endswith("%"):
        if span not in ((0, 1), (0, 100)):
            raise InputError(
                f"Scores run from {low:g} to {high:g}, so {given} could be a share of several "
                "things. Give --margin in the scores' own units."
            )
        margin *= int(high)
    if not 0 <= margin < high - low:
        raise InputError(
            f"--margin must be at least 0 and below {high - low:g}, the width of the scores' "
            f"range; got {given}." + " For one percentage point, write 1%." * (span == (0, 1))
        )
    return margin


def _benchmark(items: int | PathLike | Sequence[str] | None) -> int | list[str] | None:
    if isinstance(items, str) and items.isdecimal():
        items = int(items)
    if items is None or isinstance(items, int | Integral | float):
        return None if items is None else whole(items, "items", 1, _MOST_ITEMS)
    if not isinstance(items, str | os.PathLike):
        return [str(name) for name in items]
    try:
        lines = text_of(Path(items).read_bytes(), str(items)).splitlines()
    except OSError as error:
        raise InputError(
            f"Cannot read {items}: {error.strerror}. --items is a number, or a file of ids."
        ) from None
    return [line.strip() for line in lines if line.strip()]
