"""`complexity`: is this class too rich for these rows?"""

from collections.abc import Iterable, Sequence
from typing import Any

from certlearn.data.options import file_options
from certlearn.data.reading import Declared
from certlearn.families.problem import Budget
from certlearn.lectures.classes.base import OutOfReach
from certlearn.lectures.classes.countable import Countable
from certlearn.lectures.classes.names import class_of
from certlearn.lectures.classes.samples import TableRequest, names_of, other_columns
from certlearn.lectures.complexity.bounds import compare_bounds
from certlearn.lectures.complexity.rademacher import DEFAULT_WORK, draw_signs
from certlearn.lectures.complexity.shattering import shattering, within_reach
from certlearn.support.errors import InputError
from certlearn.support.files import PathLike, check_output
from certlearn.support.options import Share, delta_of, whole
from certlearn.support.parallel import Progress, Workers
from certlearn.tasks.complexity.result import Complexity

_DRAWS_PER_FIT = 20
"""The search for the best model gets as much work as so many Rademacher draws."""


def complexity(
    table: Any,
    target: Any = None,
    *,
    family: Any,
    max_depth: int | None = None,
    column: Sequence[str] = (),
    drop: Sequence[str] = (),
    positive: object = None,
    draws: int | None = None,
    work: int | None = None,
    seed: int = 0,
    confidence: Share = 0.95,
    schema: Declared = None,
    sheet: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    header_row: int | None = None,
    missing_value: str | Iterable[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    report: PathLike | None = None,
    progress: Progress | None = None,
) -> Complexity:
    """Count the labellings that `family` gives these rows, and how well it follows coin flips.

    Args:
        table: The rows: a file, a frame, a dict of columns or an array. They are numbered from 0.
        target: A column's name, or the labels. It adds every bound on the class's best model.
        family: "threshold", "threshold-below", "two-way-threshold", "interval", "3-intervals" (or
            another number), "box", "halfspace", "stump", "tree", a class from `certlearn.classes`,
            or a scikit-learn classifier.
        max_depth: The depth of the family "tree"; by default 2.
        column, drop: The only columns to use, or columns to leave out.
        positive: The label inside a box or above a threshold; by default the last in order.
        draws, seed: The number of sign vectors (by default up to 200), and their seed.
        work: The limit on each search; a unit is very roughly a nanosecond.
        confidence: How sure each bound must be.
        schema, sheet, encoding, separator, header_row, missing_value: How to read, as for `fit`.
        jobs, scheduler: Local workers (by default every core), or the address of a Dask scheduler.
        report: A file to write an HTML page to.
        progress: Called with the number of draws done and the number in all.
    """
    file = file_options(sheet, encoding, separator, header_row, missing_value)
    chosen, delta = class_of(family, max_depth), delta_of(confidence)
    if isinstance(chosen, Countable):
        raise InputError("An endless class cannot be measured. Make a Finite class of part of it.")
    draws = None if draws is None else whole(draws, "draws", 1, 10**7)
    seed, work = whole(seed, "seed"), None if work is None else whole(work, "work", 1)
    workers = Workers(jobs, scheduler)
    check_output(report, table)
    dropped = [*names_of(drop), *other_columns(table, names_of(column), target, file)]
    data = chosen.read(
        TableRequest(table, target, positive, list(dict.fromkeys(dropped)), schema, file)
    )

    reasons, counts, signs, comparison = dict[str, str](), {}, None, None
    many_labels, limit = len(data.schema.labels) > 2, work or DEFAULT_WORK
    with within_reach(reasons, "projection_size", "shattered", "vc_dimension", "growth"):
        counts = shattering(chosen.projection(data, Budget(limit)), reasons)
    with within_reach(reasons, "rademacher"):
        if many_labels:
            raise OutOfReach("Coin flips stand in for two labels, and the target has more.")
        signs = draw_signs(chosen, data, draws, seed, work, workers, progress)
        if not chosen.exact:
            raise OutOfReach("An inexact routine understates it, so it feeds no bound.")
    if target is not None or not chosen.needs_target:
        with within_reach(reasons, "bounds"):
            if many_labels and not chosen.many_labels:
                raise OutOfReach(f"The target has more labels than the two of {chosen.name}.")
            size, budget = counts.get("projection_size"), Budget(_DRAWS_PER_FIT * limit)
            comparison = compare_bounds(chosen, data, delta, budget, size, signs)
    result = Complexity(
        family=chosen,
        rows=data.count,
        **counts,
        rademacher=signs.upper * chosen.loss.width if signs and chosen.exact else None,
        draws=signs,
        comparison=comparison,
        delta=delta,
        reasons=reasons,
        data=data,
    )
    if report is not None:
        result.report(report)
    return result
