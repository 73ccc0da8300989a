"""Empirical Rademacher complexity: how well a class can follow coin flips on the user's rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from certlearn.data.columns import Dataset
from certlearn.families.problem import Budget
from certlearn.lectures.classes.base import SearchableClass
from certlearn.support.arrays import Mask
from certlearn.support.parallel import Progress, Workers

ALL_SIGNS_ROWS = 10
"""On so few rows every sign vector is tried, and the complexity is exact."""

DEFAULT_WORK = 300_000_000
_BATCH = 4


@dataclass(frozen=True, slots=True)
class Draws:
    """Means over the sign vectors of the supremum, for a loss scaled to [0, 1].

    `upper` uses each search's proven bound, and alone may feed a bound; `lower` uses the models
    found. They differ only if some searches were `cut_short`.
    """

    upper: float
    lower: float
    standard_error: float | None
    count: int
    cut_short: int
    all_signs: bool


def default_draws(rows: int) -> int:
    """It depends on the number of rows alone, as the bound needs it fixed in advance."""
    return min(200, max(10, 10**7 // rows))


def _heads(rows: int, seed: int, draw: int) -> Mask:
    """Which signs of a draw are +1."""
    if rows <= ALL_SIGNS_ROWS:
        return draw >> np.arange(rows) & 1 == 1
    # A stream of its own: rows that the user made from the same seed must not match the signs.
    stream = np.random.SeedSequence(seed, spawn_key=(0x5167, draw))
    return np.random.default_rng(stream).integers(0, 2, rows, dtype=bool)


def draw_signs(
    family: SearchableClass[Any],
    data: Dataset,
    draws: int | None,
    seed: int,
    work: int | None,
    workers: Workers,
    progress: Progress | None = None,
) -> Draws:
    """Average the supremum over fresh signs. The answer is the same for any workers.

    If the first search runs out of the default work, the rest would too, and they get only a
    twentieth of it: any proven bound keeps the result valid.
    """
    rows, supremum = data.count, family.supremum(data)
    all_signs = rows <= ALL_SIGNS_ROWS
    count = 2**rows if all_signs else draws or default_draws(rows)
    limits = [supremum(_heads(rows, seed, 0), Budget(work or DEFAULT_WORK))]
    budget = Budget(work or DEFAULT_WORK // (20 if limits[0][0] < limits[0][1] else 1))

    def task(batch: range) -> list[tuple[float, float]]:
        return [supremum(_heads(rows, seed, draw), budget) for draw in batch]

    batch = max(_BATCH, count // 64)
    batches = [range(first, min(first + batch, count)) for first in range(1, count, batch)]
    for part in workers.map(task, batches):
        limits += part
        if progress:
            progress(len(limits), count)
    lower, upper = np.array(limits).T
    spread = None if count == 1 else float(upper.std(ddof=1) / np.sqrt(count))
    return Draws(
        upper=float(upper.mean()),
        lower=float(lower.mean()),
        standard_error=0.0 if all_signs else spread,
        count=count,
        cut_short=int((lower < upper).sum()),
        all_signs=all_signs,
    )
