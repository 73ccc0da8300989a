"""The rows that searches may hold in memory, and each rung's design rows among them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from certlearn.certificate.rungs import DESIGN_ROWS, Rung, unit_hashes
from certlearn.data.columns import Dataset, Rows
from certlearn.support.arrays import Ints, Mask

SAMPLE_ROWS = 120_000
_CHUNK = 1 << 20


@dataclass(frozen=True, slots=True, eq=False)
class Sample:
    """The rows at `positions` of a table of `rows` rows and `units` rows or groups.

    It is the whole table if that is small; else the design rows and a random part of the rest.
    """

    data: Dataset
    positions: Ints
    rows: int
    units: int
    seed: int

    @property
    def is_whole(self) -> bool:
        return self.data.count == self.rows

    def designs(self, rung: Rung) -> Mask:
        units = self.positions if self.data.groups is None else self.data.groups
        return rung.designs(unit_hashes(self.seed, units))

    def design(self, rung: Rung) -> Dataset:
        """The rung's design rows, with no trace of any other row, not even a category's number."""
        rows = self.data.take(np.flatnonzero(self.designs(rung))[:DESIGN_ROWS])
        groups = None if rows.groups is None else np.unique(rows.groups, return_inverse=True)[1]
        columns = tuple(column.compacted() for column in rows.columns)
        return Dataset(rows.schema, columns, rows.target, groups)

    def counted_units(self, rung: Rung) -> int:
        """The number of the table's units that the rung counts. No value enters it."""
        chunks = (unit_hashes(self.seed, units) for units in _chunks(self.units))
        return self.units - sum(int(rung.designs(hashes).sum()) for hashes in chunks)

    def thinned(self, most: int) -> Dataset:
        """About `most` rows at most, chosen by position alone."""
        return self.data.take(_is_drawn(self.seed, self.positions, most, self.rows))


def sample_of(rows: Rows, rungs: Sequence[Rung] = (), seed: int = 0) -> Sample:
    """Read what a search needs of a table: all the design rows, and a bounded set of others."""
    units = rows.count if rows.group_count is None else rows.group_count
    if rows.count <= SAMPLE_ROWS:
        positions = np.arange(rows.count)
    else:
        positions = _wanted(rows, [rung for rung in rungs if rung.share], seed)
    return Sample(rows.take(positions), positions, rows.count, units, seed)


def _wanted(rows: Rows, rungs: Sequence[Rung], seed: int) -> Ints:
    room = [DESIGN_ROWS] * len(rungs)
    kept = []
    for positions, units in _units(rows):
        wanted = _is_drawn(seed, positions, SAMPLE_ROWS, rows.count)
        hashes = unit_hashes(seed, units)
        for index, rung in enumerate(rungs):
            design = np.flatnonzero(rung.designs(hashes))[: room[index]]
            wanted[design] = True
            room[index] -= len(design)
        kept.append(positions[wanted])
    return np.concatenate(kept)


def _units(rows: Rows) -> Iterator[tuple[Ints, Ints]]:
    """The rows' positions beside their units' positions. Only groups need the table read."""
    if rows.group_count is None:
        yield from ((positions, positions) for positions in _chunks(rows.count))
        return
    for block in rows.blocks():
        assert block.groups is not None
        yield np.arange(block.start, block.start + block.count), block.groups


def _chunks(count: int) -> Iterator[Ints]:
    return (np.arange(first, min(first + _CHUNK, count)) for first in range(0, count, _CHUNK))


def _is_drawn(seed: int, positions: Ints, most: int, rows: int) -> Mask:
    return unit_hashes(seed, positions) <= np.uint64(min(most * 2**64 // rows, 2**64 - 1))
