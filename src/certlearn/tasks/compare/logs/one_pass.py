"""Reading a long table in one pass, since its columns repeat a few cells many times.

Text is kept as codes, and only its distinct cells go through the usual reader. So a cell means
the same here as anywhere else.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from certlearn.data.cells.text import distinct
from certlearn.data.infer.convert import check_cells
from certlearn.data.read.raw import MemoryPiece, Piece, RawTable
from certlearn.data.reading import Declared, TypedTable, read_columns


def read_repeating(
    raw: RawTable, names: Sequence[str], *, text: Sequence[str], schema: Declared
) -> TypedTable:
    """The same as `read_columns`."""
    if len(raw.pieces) == 1:
        return read_columns(raw, names, text=text, schema=schema)
    held, pieces = {name: _HeldColumn(name, name in text) for name in names}, raw.pieces
    for place in range(len(pieces)):
        _, cells = pieces[place].read(names)
        for name, series in cells.items():
            held[name].add(series, pieces[place])
        if place == 0:  # Whole numbers are quicker to read as such, and mean the same in any style.
            pieces = raw.expecting((), [n for n in names if n not in text and _whole(cells[n])])
    columns, notices = {}, dict.fromkeys(raw.notices)
    for name in names:
        column = held.pop(name)
        table = read_columns(replace(raw, pieces=column.pieces()), [name], text=text, schema=schema)
        typed = table.columns[name]
        columns[name] = replace(typed, values=column.by_row(typed.values))
        notices |= dict.fromkeys(table.notices)
    return TypedTable(columns, len(columns[names[0]].values), tuple(notices))


def _whole(cells: pl.Series) -> bool:
    if cells.dtype != pl.String:
        return False
    return cells.cast(pl.Int64, strict=False).null_count() == cells.null_count()


class _HeldColumn:
    """For each piece, its typed cells, or its rows' codes among the column's distinct texts."""

    def __init__(self, name: str, as_text: bool) -> None:
        self._name, self._as_text = name, as_text
        self._texts = pl.Categories.random()
        self._parts: list[tuple[pl.Series, Piece]] = []

    def add(self, series: pl.Series, piece: Piece) -> None:
        check_cells(series, self._name, piece, needed=True)
        if series.dtype == pl.String:
            series = series.cast(pl.Categorical(self._texts))
        elif self._as_text or isinstance(series.dtype, pl.Categorical | pl.Enum):
            found = distinct(series)
            series = found.cells.cast(pl.Categorical(self._texts)).gather(found.codes)
        self._parts.append((series.shrink_dtype() if series.dtype == pl.Int64 else series, piece))

    def pieces(self) -> tuple[Piece, ...]:
        """The distinct texts and an empty cell, and then the typed cells."""
        texts = self._distinct().extend_constant(None, 1)
        typed = [
            MemoryPiece(lambda _, cells=cells: cells, len(cells), piece.place)  # type: ignore[misc]
            for cells, piece in self._parts
            if not isinstance(cells.dtype, pl.Categorical)
        ]
        return (MemoryPiece(lambda _: texts, len(texts), self._first_place), *typed)

    def by_row(self, values: np.ndarray) -> np.ndarray:
        """Each row's value, from the values of the rows of `pieces`."""
        empty = len(self._distinct())
        result = np.empty(sum(len(cells) for cells, _ in self._parts), values.dtype)
        row, typed = 0, empty + 1
        for cells, _ in self._parts:
            rows = slice(row, row := row + len(cells))
            if isinstance(cells.dtype, pl.Categorical):
                result[rows] = values[cells.to_physical().fill_null(empty).to_numpy()]
            else:
                result[rows] = values[typed : (typed := typed + len(cells))]
        return result

    def _distinct(self) -> pl.Series:
        return self._texts.to_series()

    def _first_place(self, code: int) -> str:
        return next(
            piece.place(rows[0])
            for cells, piece in self._parts
            if isinstance(cells.dtype, pl.Categorical)
            and len(rows := (cells.to_physical() == code).arg_true())
        )
