"""Labelled rows read piece by piece, so that memory does not grow with the table."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, pairwise

import numpy as np
import polars as pl

from certlearn.data.columns import BLOCK_ROWS, Column, Dataset, Schema
from certlearn.data.infer.cells import Distinct, distinct
from certlearn.data.infer.convert import Reading
from certlearn.data.infer.survey import check_cells
from certlearn.data.read.raw import Cells, Piece, cell_error
from certlearn.support.arrays import Ints
from certlearn.support.parallel import Workers

PIECES_A_PART = 8
"""A piece that two parts share is read twice, so a part spans several."""


@dataclass(frozen=True, slots=True)
class Recipe:
    """How to make labelled rows of any piece. `group` is the source's name for that column."""

    schema: Schema
    columns: tuple[Reading, ...]
    target: Reading
    group: str | None

    @property
    def sources(self) -> list[str]:
        return [*(reading.source for reading in self.columns), *self.key_sources]

    @property
    def key_sources(self) -> list[str]:
        """The columns that say which rows count, and in which group."""
        return [self.target.source, *([] if self.group is None else [self.group])]

    def labelled(self, cells: Cells, piece: Piece) -> tuple[Column, pl.Series | None]:
        """The target on the rows that have one, and those rows; None if that is all of them."""
        target = self.target.column(cells[self.target.source], piece)
        if self.schema.range is not None:
            low, high = self.schema.range
            if (outside := (target.values < low) | (target.values > high)).any():
                row = int(outside.argmax())
                problem = (
                    f"{target.values[row]:.15g} is outside the range from {low:.15g} to "
                    f"{high:.15g}. The range must hold every value that the target can take."
                )
                raise cell_error(piece, row, self.target.source, problem)
        if not (missing := target.missing).any():
            return target, None
        rows = np.flatnonzero(~missing)
        return target.take(rows), pl.Series(rows)

    def group_cells(self, cells: Cells, piece: Piece, rows: pl.Series | None) -> Distinct:
        assert self.group is not None
        check_cells(series := cells[self.group], self.group, piece)
        found = distinct(series if rows is None else series.gather(rows))
        if (empty := found.cells.is_null().to_numpy()[found.codes]).any():
            row = int(empty.argmax())
            problem = "the group is empty. Give the row its group, or a new one if it stands alone."
            raise cell_error(piece, row if rows is None else rows[row], self.group, problem)
        return found


@dataclass(frozen=True, slots=True)
class Stretch:
    """The labelled rows of one piece. `groups` numbers its distinct group cells in the table."""

    piece: Piece
    start: int
    count: int
    groups: Ints | None

    def read(self, recipe: Recipe, positions: Ints | None = None) -> Dataset:
        """Every row, or those at these positions in the table."""
        _, cells = self.piece.read(recipe.sources)
        target, rows = recipe.labelled(cells, self.piece)
        groups = None
        if self.groups is not None:
            groups = self.groups[recipe.group_cells(cells, self.piece, rows).codes]
        if positions is not None:
            chosen = positions - self.start
            rows = pl.Series(chosen) if rows is None else rows.gather(chosen)
            target, groups = target.take(chosen), None if groups is None else groups[chosen]
        columns = (c.column(cells[c.source], self.piece, rows) for c in recipe.columns)
        return Dataset(recipe.schema, tuple(columns), target, groups)


@dataclass(frozen=True, slots=True)
class StreamedPart:
    """The rows from `start` up to `end`, and the stretches that hold them."""

    recipe: Recipe
    stretches: tuple[Stretch, ...]
    start: int
    end: int

    def blocks(self) -> Iterator[Dataset]:
        start, waiting = self.start, []
        for stretch in self.stretches:
            data = stretch.read(self.recipe)
            at, last = max(self.start, stretch.start), min(self.end, stretch.start + stretch.count)
            while at < last:
                upto = min(start + BLOCK_ROWS, last)
                waiting.append(data.take(slice(at - stretch.start, upto - stretch.start)))
                if (at := upto) in (start + BLOCK_ROWS, self.end):
                    yield replace(joined(waiting), start=start)
                    start, waiting = upto, []


@dataclass(frozen=True, slots=True)
class StreamedRows:
    """A `Rows` that reads its source again for each pass."""

    recipe: Recipe
    stretches: tuple[Stretch, ...]
    group_count: int | None
    workers: Workers
    notices: tuple[str, ...] = ()

    @property
    def schema(self) -> Schema:
        return self.recipe.schema

    @property
    def count(self) -> int:
        return sum(stretch.count for stretch in self.stretches)

    def take(self, positions: Ints) -> Dataset:
        shares = np.split(
            positions, np.searchsorted(positions, [s.start for s in self.stretches[1:]])
        )
        wanted = [pair for pair in zip(self.stretches, shares, strict=True) if len(pair[1])]
        return self._gathered(wanted or [(self.stretches[0], positions)])

    def whole(self) -> Dataset:
        data = self._gathered([(stretch, None) for stretch in self.stretches])
        return replace(data, notices=self.notices)

    def blocks(self) -> Iterator[Dataset]:
        return StreamedPart(self.recipe, self.stretches, 0, self.count).blocks()

    def parts(self) -> Sequence[StreamedPart]:
        starts, count = np.array([stretch.start for stretch in self.stretches]), self.count
        edges = sorted({*(starts[::PIECES_A_PART] // BLOCK_ROWS * BLOCK_ROWS).tolist(), count})
        parts = []
        for start, end in pairwise(edges):
            first, last = np.searchsorted(starts, [start, end - 1], side="right")
            parts.append(StreamedPart(self.recipe, self.stretches[first - 1 : last], start, end))
        return parts

    def _gathered(self, wanted: Sequence[tuple[Stretch, Ints | None]]) -> Dataset:
        workers = self.workers if len(wanted) > 1 else Workers(jobs=1)
        return joined(list(workers.map(partial(_read_stretch, self.recipe), wanted)))


def _read_stretch(recipe: Recipe, wanted: tuple[Stretch, Ints | None]) -> Dataset:
    return wanted[0].read(recipe, wanted[1])


def joined_column(parts: Sequence[Column]) -> Column:
    return replace(parts[0], values=np.concatenate([part.values for part in parts]))


def joined(runs: Sequence[Dataset]) -> Dataset:
    """Runs of rows of one table, end to end."""
    if len(runs) == 1:
        return runs[0]
    groups = [run.groups for run in runs if run.groups is not None]
    return Dataset(
        runs[0].schema,
        tuple(map(joined_column, zip(*(run.columns for run in runs), strict=True))),
        joined_column([run.target for run in runs]),
        np.concatenate(groups) if groups else None,
    )


def streamed(
    recipe: Recipe, pieces: Sequence[Piece], counts: Sequence[int] | None, workers: Workers
) -> StreamedRows:
    """Place each piece in the table. `counts`, each one's labelled rows, saves a pass if known."""
    numbers: Sequence[Ints | None] = [None] * len(pieces)
    group_count = None
    if counts is None or recipe.group is not None:
        here = workers if len(pieces) > 1 else Workers(jobs=1)
        counts, keys = zip(*here.map(partial(_keys, recipe), pieces), strict=True)
        if recipe.group is not None:
            numbers, group_count = _group_numbers(keys)
    placed = zip(pieces, accumulate(counts, initial=0), counts, numbers, strict=False)
    stretches = tuple(Stretch(*place) for place in placed if place[2])
    return StreamedRows(recipe, stretches, group_count, workers)


def _keys(recipe: Recipe, piece: Piece) -> tuple[int, pl.Series | None]:
    """The number of labelled rows, and their distinct groups in order of appearance."""
    _, cells = piece.read(recipe.key_sources)
    target, rows = recipe.labelled(cells, piece)
    if recipe.group is None:
        return len(target.values), None
    return len(target.values), recipe.group_cells(cells, piece, rows).cells.head(
        -1
    ).str.to_lowercase()


def _group_numbers(keys: Iterable[pl.Series]) -> tuple[list[Ints], int]:
    keys = list(keys)
    codes = distinct(pl.concat(keys)).codes.astype(np.int64)
    return np.split(codes, np.cumsum([len(part) for part in keys])[:-1]), int(
        codes.max(initial=-1)
    ) + 1
