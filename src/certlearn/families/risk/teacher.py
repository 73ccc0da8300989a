"""The teacher: a smooth additive model of every column, too large to read.

A card fitted to yes/no outcomes puts its cuts where the noise happens to fall. Fitted to the
teacher's risks, it puts them where the trend is. The teacher is a logistic model in which each
column's trend and each column's bends have a prior variance of their own, set by the evidence
(MacKay's updates), so that useless columns fade. It reads a problem's own rows and no others.
"""

import heapq
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from certlearn.data.columns import Column
from certlearn.families.ordered import as_ranks
from certlearn.families.risk.logistic import Logistic
from certlearn.support.arrays import Floats

TREND, BENDS = 0, 1
USUAL_VARIANCES = np.array([0.05, 0.005])
"""Of a trend's slope and of a bend's, in log odds for one standard deviation."""
PRIOR_SLOPES = 2.0
"""A column's variance is drawn towards that of all columns, as by so many more slopes."""
STEPS, MOST_CATEGORIES = 9, 30
MOST_INPUTS, MOST_WORK = 300, 3e8
"""Wider tables keep their likeliest columns. The work of a step is rows × inputs²."""
LIKELY_BLOCKS = 50
"""In a wide table, about so many are expected to matter."""
GRID = 2.0**-14


@dataclass(frozen=True, slots=True, eq=False)
class _Block:
    """Centred inputs that share a prior variance."""

    kind: int
    inputs: Floats


def taught_risks(columns: Sequence[Column], outcomes: Floats, weights: Floats) -> Floats:
    """The teacher's risk for each of the rows that it learns from."""
    blocks = _likeliest(columns, outcomes, weights)
    inputs = np.column_stack([np.zeros((len(outcomes), 0)), *(block.inputs for block in blocks)])
    kinds = np.array([block.kind for block in blocks], np.int64)
    block_of = np.repeat(np.arange(len(blocks)), [block.inputs.shape[1] for block in blocks])
    model, usual = Logistic(inputs, outcomes, weights), USUAL_VARIANCES
    variances = usual[kinds]
    for step in range(STEPS):
        decided = np.bincount(block_of, model.step(1 / variances[block_of]), len(blocks))
        if 0 < step < STEPS - 2:
            squares = np.bincount(block_of, model.slopes[:-1] ** 2, len(blocks))
            variances = (squares + PRIOR_SLOPES * usual[kinds]) / (decided + PRIOR_SLOPES)
            spread = usual * np.bincount(kinds, squares / variances, 2) + USUAL_VARIANCES
            usual = spread / (np.bincount(kinds, decided, 2) + 1)
    # Rounding hides the last digits, which depend on the order in which threads add.
    return np.rint(model.risks / GRID) * GRID


def _likeliest(columns: Sequence[Column], outcomes: Floats, weights: Floats) -> list[_Block]:
    """The blocks that the work allows: those that alone explain most, in the table's order."""
    room = min(MOST_INPUTS, int(math.sqrt(MOST_WORK / len(outcomes))))
    share = np.average(outcomes, weights=weights)
    residuals, variance = weights * (outcomes - share), share * (1 - share) + 1e-9
    dropped = 0
    kept: list[tuple[float, int, _Block]] = []
    for place, block in enumerate(b for column in columns for b in _blocks(as_ranks(column))):
        ridge = 1 / USUAL_VARIANCES[block.kind]
        precisions = 1 + variance * (weights @ block.inputs**2) / ridge
        evidence = np.sum((residuals @ block.inputs) ** 2 / ridge / precisions - np.log(precisions))
        heapq.heappush(kept, (round(float(evidence), 6) - block.kind, -place, block))
        room -= block.inputs.shape[1]
        while room < 0:
            room += heapq.heappop(kept)[2].inputs.shape[1]
            dropped += 1
    if dropped > len(kept):  # The best of so many look good by chance, and the fit cannot know it.
        kept = [entry for entry in kept if entry[0] > 2 * math.log(dropped / LIKELY_BLOCKS)]
    return [block for _, _, block in sorted(kept, key=lambda entry: -entry[1])]


def _blocks(column: Column) -> Iterator[_Block]:
    def block(kind: int, *inputs: Floats) -> _Block:
        joined = np.column_stack(inputs)
        return _Block(kind, joined - joined.mean(axis=0))

    if column.kind == "text":
        counts = np.bincount(column.values + 1)
        common = np.argsort(-counts, kind="stable")[:MOST_CATEGORIES]
        if len(common := common[counts[common] > 1]) and counts.max() < len(column.values):
            yield block(TREND, 1.2 * (column.values[:, None] == common - 1))
        return
    missing = column.missing
    if 0 < missing.sum() < len(missing):
        yield block(TREND, missing.astype(float))
    levels, places, counts = np.unique(
        column.values[~missing], return_inverse=True, return_counts=True
    )
    if len(levels) < 2:
        return
    scaled = (levels / np.abs(levels).max())[places]
    shares, deviations = np.full(len(missing), 0.5), np.zeros(len(missing))
    shares[~missing] = ((counts.cumsum() - counts / 2) / counts.sum())[places]
    deviations[~missing] = np.clip((scaled - scaled.mean()) / (scaled.std() or 1), -3, 3)
    ranks = (shares - 0.5) * math.sqrt(12)
    yield block(TREND, (ranks + deviations) / 2)
    if len(levels) > 2:
        waves = (np.cos(np.pi * turns * shares) * (2 / turns) * ~missing for turns in (2, 3, 4))
        yield block(BENDS, deviations - ranks, *waves)
