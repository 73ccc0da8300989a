"""Made-up rows, labelled by a forest, from which a small tree learns more than from the real ones.

A forest predicts better than one tree but cannot be read. A tree grown on many rows that the
forest has labelled inherits part of that advantage. The rows are made from the problem's own
rows alone, and no claim ever counts them.
"""

from dataclasses import replace

import numpy as np

from certlearn import _grow
from certlearn.families.tree.lookahead_bins import BinnedTable, is_whole, small_weights
from certlearn.support.arrays import Floats, Ints
from certlearn.table.columns import Column, Dataset

FOREST_TREES = 32
NEIGHBOURS = 6
REACH = 0.6
"""A made-up row is a real one moved up to this share of the way to a neighbour, or away."""
BORROWED = 0.35
"""The chance that a made-up row takes its neighbour's category."""
CLIP, STEPS = 2, 16
"""In distances a number counts for at most two deviations, in sixteenths."""
COMPARED_CATEGORIES = 16


def made_up_rows(data: Dataset, weights: Ints, count: int) -> Dataset:
    """`count` rows near those of `data`, which has at least two. Heavier rows beget more."""
    random = np.random.default_rng(0)
    reached = np.cumsum(weights, dtype=float)
    parents = reached.searchsorted((np.arange(count) + 0.5) * (reached[-1] / count))
    near = _neighbours(data)
    others = near[parents, random.integers(near.shape[1], size=count)]
    shifts = random.uniform(-REACH, REACH, count)
    columns = []
    for column in data.columns:
        own, other = column.values[parents], column.values[others]
        if column.kind == "text":
            made = np.where(random.random(count) < BORROWED, other, own)
        else:
            made = _shifted(own, other, shifts)
            made = np.rint(made) if is_whole(column.values) else made
        columns.append(replace(column, values=made))

    known, unit = small_weights(weights)
    votes = _grow.votes(
        *BinnedTable(list(map(joined, data.columns, columns))).arrays,
        np.pad(data.target.values, (0, count)).astype(np.int32),
        np.pad(known, (0, count)),
        label_count=len(data.schema.labels),
        unit=unit,
        trees=FOREST_TREES,
    )
    labels = votes[data.count :].argmax(axis=1).astype(np.int32)
    return Dataset(data.schema, tuple(columns), replace(data.target, values=labels))


def joined(real: Column, made_up: Column) -> Column:
    """A column's real values, then its made-up ones."""
    return replace(real, values=np.concatenate([real.values, made_up.values]))


def _shifted(own: Floats, other: Floats, shifts: Floats) -> Floats:
    """A value stays as it is where either row lacks one, or where moving it would overflow."""
    with np.errstate(over="ignore", invalid="ignore"):
        moved = own + shifts * (other - own)
    return np.where(np.isfinite(moved), moved, own)


def _neighbours(data: Dataset) -> Ints:
    """Each row's nearest others. Coordinates are whole, so that no order of adding matters."""
    points = np.column_stack([_coordinates(column) for column in data.columns])
    distances = points @ (-2 * data.count * points.T)
    distances += data.count * (points**2).sum(axis=1) + np.arange(data.count)  # No ties.
    np.fill_diagonal(distances, np.inf)
    count = min(NEIGHBOURS, data.count - 1)
    return np.sort(np.argpartition(distances, count, axis=1)[:, :count], axis=1)


def _coordinates(column: Column) -> Floats:
    if column.kind == "text":
        codes = column.compacted().values
        commonest = np.argsort(-np.bincount(codes + 1), kind="stable")[:COMPARED_CATEGORIES] - 1
        return (codes[:, None] == commonest) * float(STEPS)
    held = column.values[~column.missing]
    if len(held) == 0 or held.min() == held.max():
        return np.zeros(len(column.values))
    scale = np.abs(held).max()
    held = held / scale
    deviations = np.nan_to_num((column.values / scale - held.mean()) / held.std())
    return np.rint(np.clip(deviations, -CLIP, CLIP) * STEPS)
