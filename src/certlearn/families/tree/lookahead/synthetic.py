"""Distillation: synthetic rows, labelled by a forest, for a small tree to learn from.

A forest predicts better than one tree but cannot be read. A tree grown on many rows that the
forest has labelled inherits part of that advantage. The rows are made from the problem's own
rows alone, and no claim ever counts them.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from certlearn import _grow
from certlearn.data.columns import Column, Dataset
from certlearn.families.problem import Problem
from certlearn.families.tree.lookahead.bins import BinnedTable, is_whole, small_weights
from certlearn.support.arrays import Floats, Ints

DISTILLED_ROWS = range(8, 2_501)
"""With more rows a forest has little to teach, and finding neighbours is slow."""
PER_REAL_ROW, MOST_ROWS, MOST_CELLS = 40, 3_000, 300_000
FOREST_TREES = 32
NEIGHBOURS = 6
REACH = 0.6
"""A row moves up to this share of the way to a neighbour, or as far away from it."""
SPREAD = 0.65
"""How far a row moves within its class, in the class's standard deviations."""
BORROWED = 0.35
"""The chance that a synthetic row takes another row's category."""
CLIP, STEPS = 2, 16
"""In distances a number counts for at most two deviations, in sixteenths."""
COMPARED_CATEGORIES = 16


def rows_to_distil(problem: Problem) -> Dataset | None:
    """Synthetic rows for a problem, or None where they are not worth their cost."""
    data = problem.data
    if data.count not in DISTILLED_ROWS or not data.columns:
        return None
    count = min(PER_REAL_ROW * data.count, MOST_ROWS, MOST_CELLS // len(data.columns))
    if count < data.count or not problem.errors(problem.constant()):
        return None
    return synthetic_rows(data, problem.row_weights, count)


def synthetic_rows(data: Dataset, weights: Ints, count: int) -> Dataset:
    """`count` rows near those of `data`, which has at least two. Heavier rows beget more."""
    random = np.random.default_rng(0)
    reached = np.cumsum(weights, dtype=float)
    parents = reached.searchsorted((np.arange(count) + 0.5) * (reached[-1] / count))
    # Rows near the real ones keep fine structure; rows spread over a class fill the space between.
    near, spread = _near(data, parents[::2], random), _spread(data, parents[1::2], random)
    columns = []
    for column, *parts in zip(data.columns, near, spread, strict=True):
        values = np.concatenate(parts)
        whole = column.kind != "text" and is_whole(column.values)
        columns.append(replace(column, values=np.rint(values) if whole else values))

    known, unit = small_weights(weights)
    both = np.concatenate([data.target.values, np.zeros(count, np.int32)], dtype=np.int32)
    votes = _grow.votes(
        *BinnedTable(list(map(joined, data.columns, columns)), both).arrays,
        np.pad(known, (0, count)),
        label_count=len(data.schema.labels),
        unit=unit,
        trees=FOREST_TREES,
    )
    labels = votes[data.count :].argmax(axis=1).astype(np.int32)
    return Dataset(data.schema, tuple(columns), replace(data.target, values=labels))


def joined(real: Column, synthetic: Column) -> Column:
    """A column's real values, then its synthetic ones."""
    return replace(real, values=np.concatenate([real.values, synthetic.values]))


def _near(data: Dataset, parents: Ints, random: np.random.Generator) -> Iterator[NDArray[Any]]:
    """By column: each parent, moved along the line to one of its neighbours."""
    neighbours = _neighbours(data)
    others = neighbours[parents, random.integers(neighbours.shape[1], size=len(parents))]
    shifts = random.uniform(-REACH, REACH, len(parents))
    for column in data.columns:
        own, other = column.values[parents], column.values[others]
        if column.kind == "text":
            yield np.where(random.random(len(own)) < BORROWED, other, own)
        else:
            with np.errstate(over="ignore", invalid="ignore"):
                moved = own + shifts * (other - own)
            yield np.where(np.isfinite(moved), moved, own)


def _spread(data: Dataset, parents: Ints, random: np.random.Generator) -> Iterator[NDArray[Any]]:
    """By column: each parent, moved by part of the difference between two rows of its class.

    It is moved in ranks, and drawn towards the class's mean by just enough that the class keeps
    its variances and correlations.
    """
    labels = data.target.values
    sizes, own_label = np.bincount(labels), labels[parents]
    places = (
        np.cumsum(sizes)[own_label] - 1 - random.integers(sizes[own_label], size=(2, len(parents)))
    )
    one, another = np.argsort(labels, kind="stable")[places]
    for column in data.columns:
        own, held = column.values[parents], ~column.missing
        if column.kind == "text":
            yield np.where(random.random(len(own)) < BORROWED, column.values[one], own)
        elif not held.any():
            yield own
        else:
            ordered = np.sort(column.values[held])
            ends = ordered.searchsorted(column.values)
            ends += ordered.searchsorted(column.values, "right")
            ranks = (np.where(held, ends, len(ordered)) - 1) / 2  # Ties share their middle rank.
            mean = np.bincount(labels, ranks)[own_label] / sizes[own_label]
            rank = mean + np.sqrt(1 - SPREAD**2) * (ranks[parents] - mean)
            rank += SPREAD * (ranks[one] - ranks[another]) / np.sqrt(2)
            moved = np.interp(rank, np.arange(len(ordered)), ordered)
            yield np.where(held[parents] & np.isfinite(moved), moved, own)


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
