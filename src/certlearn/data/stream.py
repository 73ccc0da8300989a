"""Labelled rows read piece by piece, so that memory does not grow with the table."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import accumulate, pairwise

import numpy as np
import polars as pl

from certlearn.data.cells.stored import plain_series
from certlearn.data.cells.text import Distinct, distinct
from certlearn.data.columns import BLOCK_ROWS, Column, Dataset, Part, Profile, Schema
from certlearn.data.infer.convert import Converter, check_cells
from certlearn.data.read.raw import Cells, Piece, cell_error
from certlearn.support.arrays import Ints
from certlearn.support.parallel import Workers

PIECES_A_PART = 8
"""A piece that two parts share is read twice, so a part spans several."""


@dataclass(frozen=True, slots=True)
class RowReader:
    """How to make labelled rows of any piece. `group` is the source's name for that column."""

    schema: Schema
    columns: tuple[Converter, ...]
    target: Converter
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
        check_cells(series := plain_series(cells[self.group]), self.group, piece, needed=True)
        found = self.target.rules.distinct(series if rows is None else series.gather(rows))
        if (empty := found.cells.is_null().to_numpy()[found.codes]).any():
            row = int(empty.argmax())
            problem = "the group is empty. Give the row its group, or a new one if it stands alone."
            raise cell_error(piece, row if rows is None else rows[row], self.group, problem)
        return found


@dataclass(frozen=True, slots=True)
class PlacedPiece:
    """The labelled rows of one piece. `groups` numbers its distinct group cells in the table."""

    piece: Piece
    start: int
    count: int
    groups: Ints | None

    def read(self, reader: RowReader, positions: Ints | None = None) -> Dataset:
        """Every row, or those at these positions in the table."""
        _, cells = self.piece.read(reader.sources)
        target, rows = reader.labelled(cells, self.piece)
        groups = None
        if self.groups is not None:
            groups = self.groups[reader.group_cells(cells, self.piece, rows).codes]
        if positions is not None:
            chosen = positions - self.start
            rows = pl.Series(chosen) if rows is None else rows.gather(chosen)
            target, groups = target.take(chosen), None if groups is None else groups[chosen]
        columns = (c.column(cells[c.source], self.piece, rows) for c in reader.columns)
        return Dataset(reader.schema, tuple(columns), target, groups)


@dataclass(frozen=True, slots=True)
class StreamedRows:
    """A `Rows` that reads its source again for each pass: `count` rows, from row `start`."""

    reader: RowReader
    pieces: tuple[PlacedPiece, ...]
    count: int
    group_count: int | None
    workers: Workers
    notices: tuple[str, ...] = ()
    start: int = 0
    profiles: Mapping[str, Profile] = field(default_factory=dict)

    @property
    def schema(self) -> Schema:
        return self.reader.schema

    def take(self, positions: Ints) -> Dataset:
        shares = np.split(positions, np.searchsorted(positions, [p.start for p in self.pieces[1:]]))
        wanted = [pair for pair in zip(self.pieces, shares, strict=True) if len(pair[1])]
        return self._gathered(wanted or [(self.pieces[0], positions)])

    def only(self, names: Collection[str]) -> "StreamedRows":
        """The same rows, of which only the target and these columns are read."""
        columns = tuple(column for column in self.reader.columns if column.name in names)
        return replace(self, reader=replace(self.reader, columns=columns))

    def whole(self) -> Dataset:
        return self._gathered([(piece, None) for piece in self.pieces])

    def blocks(self) -> Iterator[Dataset]:
        start, end, waiting = self.start, self.start + self.count, []
        for piece in self.pieces:
            data = piece.read(self.reader)
            at, last = max(self.start, piece.start), min(end, piece.start + piece.count)
            while at < last:
                upto = min(start + BLOCK_ROWS, last)
                waiting.append(data.take(slice(at - piece.start, upto - piece.start)))
                if (at := upto) in (start + BLOCK_ROWS, end):
                    yield replace(joined(waiting), start=start)
                    start, waiting = upto, []

    def parts(self) -> Sequence[Part]:
        starts = np.array([piece.start for piece in self.pieces])
        edges = sorted({*(starts[::PIECES_A_PART] // BLOCK_ROWS * BLOCK_ROWS).tolist(), self.count})
        parts = []
        for start, end in pairwise(edges):
            first, last = np.searchsorted(starts, [start, end - 1], side="right")
            pieces = self.pieces[first - 1 : last]
            parts.append(replace(self, pieces=pieces, start=start, count=end - start))
        return parts

    def _gathered(self, wanted: Sequence[tuple[PlacedPiece, Ints | None]]) -> Dataset:
        workers = self.workers if len(wanted) > 1 else Workers(jobs=1)
        return joined(list(workers.map(partial(_read_piece, self.reader), wanted)))


def _read_piece(reader: RowReader, wanted: tuple[PlacedPiece, Ints | None]) -> Dataset:
    return wanted[0].read(reader, wanted[1])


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
    reader: RowReader, pieces: Sequence[Piece], counts: Sequence[int] | None, workers: Workers
) -> StreamedRows:
    """Place each piece in the table. `counts`, each one's labelled rows, saves a pass if known."""
    numbers: Sequence[Ints | None] = [None] * len(pieces)
    group_count = None
    if counts is None or reader.group is not None:
        here = workers if len(pieces) > 1 else Workers(jobs=1)
        counts, keys = zip(*here.map(partial(_keys, reader), pieces), strict=True)
        if reader.group is not None:
            numbers, group_count = _group_numbers(keys)
    places = zip(pieces, accumulate(counts, initial=0), counts, numbers, strict=False)
    placed = tuple(PlacedPiece(*place) for place in places if place[2])
    return StreamedRows(reader, placed, sum(counts), group_count, workers)


def _keys(reader: RowReader, piece: Piece) -> tuple[int, pl.Series | None]:
    """The number of labelled rows, and their distinct groups in order of appearance."""
    _, cells = piece.read(reader.key_sources)
    target, rows = reader.labelled(cells, piece)
    if reader.group is None:
        return len(target.values), None
    groups = reader.group_cells(cells, piece, rows).cells.head(-1)
    return len(target.values), groups.str.to_lowercase()


def _group_numbers(keys: Sequence[pl.Series]) -> tuple[list[Ints], int]:
    codes = distinct(pl.concat(keys)).codes.astype(np.int64)
    ends = np.cumsum([len(part) for part in keys])
    return np.split(codes, ends[:-1]), int(codes.max(initial=-1)) + 1
