"""On a very wide table, a rung searches only the columns that its design rows favour."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from certlearn.data.columns import Column, Dataset
from certlearn.families.problem import Budget
from certlearn.support.arrays import Floats

MOST_COLUMNS = 200
_MOST_CELLS, _FEWEST_ROWS, _MOST_LABELS = 4_000_000, 1_000, 8
_BATCH_CELLS = 200_000


def screened(design: Dataset, keep: Collection[str | None], budget: Budget) -> Dataset:
    """The rows, with the columns named in `keep` and those that alone explain most."""
    if len(design.columns) <= MOST_COLUMNS or design.count < 2:
        return design
    most = max(_MOST_CELLS // len(design.columns), _FEWEST_ROWS)
    rows = design
    if design.count > most:
        rows = design.take(np.random.default_rng(0).choice(design.count, most, replace=False))
    targets, gains = _targets(rows), np.zeros(len(design.columns))
    numbers = [at for at, column in enumerate(rows.columns) if column.kind != "text"]
    step = max(_BATCH_CELLS // rows.count, 1)
    for batch in (numbers[first : first + step] for first in range(0, len(numbers), step)):
        if not budget.stop.is_set():
            gains[batch] = _by_best_cut([rows.columns[at] for at in batch], targets)
    for at, column in enumerate(rows.columns):
        if column.name in keep:
            gains[at] = np.inf
        elif column.kind == "text" and not budget.stop.is_set():
            gains[at] = _by_categories(column, targets)
    kept = np.sort(np.argsort(-gains, kind="stable")[: max(MOST_COLUMNS, len(keep))])
    return replace(design, columns=tuple(design.columns[at] for at in kept))


def _targets(rows: Dataset) -> Floats:
    """Centred series to explain: one for each common label, or the rank of the number."""
    values = rows.target.values
    if rows.schema.is_regression:
        series = np.sort(values).searchsorted(values)[None, :]
    else:
        counts = np.bincount(values)
        commonest = np.argsort(-counts, kind="stable")[: _MOST_LABELS if len(counts) > 2 else 1]
        series = values == commonest[:, None]
    return series - series.mean(axis=1, keepdims=True)


def _by_best_cut(columns: Sequence[Column], targets: Floats) -> Floats:
    """The sum of squares that each column's best cut explains. Missing values sort last."""
    cells = np.nan_to_num(np.stack([column.values for column in columns]), nan=np.inf)
    order, rows = np.argsort(cells, axis=1, kind="stable"), cells.shape[1]
    cells, below = np.take_along_axis(cells, order, axis=1), np.arange(1, rows)
    squares = sum(series[order[:, :-1]].cumsum(axis=1) ** 2 for series in targets)
    return (squares * (cells[:, 1:] > cells[:, :-1]) * (rows / below / (rows - below))).max(axis=1)


def _by_categories(column: Column, targets: Floats) -> float:
    """The sum of squares that the categories explain, less what so many explain by chance."""
    counts = np.bincount(column.values + 1)
    squares = sum(np.bincount(column.values + 1, series) ** 2 for series in targets)
    by_chance = (np.count_nonzero(counts) - 2) * targets.var(axis=1).sum()
    return float(np.sum(squares / np.maximum(counts, 1)) - by_chance)
