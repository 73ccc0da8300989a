"""From items to the independent units that are counted: the items, groups of them, or blocks."""

import hashlib
from dataclasses import dataclass

import numpy as np

from certlearn.support.arrays import Floats, Ints
from certlearn.support.errors import InputError, quoted
from certlearn.tasks.compare.logs.align import Scores, group_numbers, stratum_numbers


@dataclass(frozen=True, slots=True, eq=False)
class Units:
    """Models by units, with each score from `low` to `high` as in `Scores`.

    `means` are the scores to show. `rounding` is the most that working in floats has moved a score
    or a difference of two. `tasks` counts the tasks that each block spans, if units are blocks.
    """

    low: Floats
    high: Floats
    means: Floats
    binary: bool
    rounding: float
    tasks: int | None = None

    @property
    def count(self) -> int:
        return self.low.shape[1]


def units_of(scores: Scores, group: str | None, task_mean: str | None) -> Units:
    """The items, or their groups' means; with `task_mean`, those dealt into blocks."""
    low, high = scores.low, scores.high
    binary = scores.binary and group is None and task_mean is None
    averaged = 0 if group is None and task_mean is None else len(scores.items)
    rounding = 0.0 if binary else (averaged + 2**14) * 2.0**-51  # 2^14 allows for repeats.
    groups = np.arange(len(scores.items))
    if group is not None:
        groups = group_numbers(scores.items, group)
        low, high = _means_by(groups, np.ones(len(groups)), low, high)
    if task_mean is None:
        return Units(low, high, low.mean(axis=1), binary, rounding)

    of_items, tasks = stratum_numbers(scores.items, task_mean), np.zeros(low.shape[1], np.int64)
    tasks[groups] = of_items
    if (astray := tasks[groups] != of_items).any():
        raise InputError(
            f"The group of item {quoted(scores.items[int(astray.argmax())].id)} lies in more than "
            f"one {quoted(task_mean)}. With --task-mean, each group must lie within one task."
        )
    sizes, blocks = np.bincount(tasks), _dealt(tasks, low)
    cells = tasks * sizes.min() + blocks
    means = _means_by(tasks, np.ones(len(tasks)), low, low)[0].mean(axis=1)
    low, high = _means_by(blocks, 1 / np.bincount(cells)[cells], low, high)
    return Units(low, high, means, False, rounding, len(sizes))


def _dealt(tasks: Ints, scores: Floats) -> Ints:
    """`task-mean`: a block for each unit, so that every block has a share of every task.

    The order of dealing comes from a digest of the scores. A preset order would not do: a file
    sorted by score would then give the same lopsided blocks every time.
    """
    by_model = sorted(
        hashlib.sha256((row + 0.0).astype("<f8").tobytes()).digest() for row in scores
    )
    keys = np.frombuffer(hashlib.shake_256(b"".join(by_model)).digest(8 * len(tasks)), "<u8")
    blocks = np.empty_like(tasks)
    blocks[np.lexsort((keys, tasks))] = np.arange(len(tasks)) % np.bincount(tasks).min()
    return blocks


def _means_by(parts: Ints, weights: Floats, low: Floats, high: Floats) -> tuple[Floats, Floats]:
    totals = np.bincount(parts, weights)
    least = np.array([np.bincount(parts, row * weights) / totals for row in low])
    if high is low:
        return least, least
    return least, np.array([np.bincount(parts, row * weights) / totals for row in high])
