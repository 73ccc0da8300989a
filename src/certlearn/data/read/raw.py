"""A table as its source holds it: named columns, in pieces that can be read one at a time."""

import unicodedata
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Protocol

import polars as pl

from certlearn.data import limits
from certlearn.data.infer.cells import SPACES
from certlearn.support.errors import InputError, quoted, suggestion

Cells = dict[str, pl.Series]


class Piece(Protocol):
    """Consecutive rows of a table. It pickles, so that another machine can read it."""

    def read(self, names: Sequence[str]) -> tuple[int, Cells]:
        """The number of rows, and the cells of these columns."""

    def place(self, row: int) -> str:
        """Where a row of this piece is, for a message: `loans.csv, line 41`."""


@dataclass(frozen=True)
class RawTable:
    """`typed` says that the source has types of its own, and `separator` is that of a text file.

    `numeric` and `categorical` name columns whose type says so, without their being read.
    `elsewhere` is a sentence on where else a missing column may be.
    """

    title: str
    names: tuple[str, ...]
    pieces: tuple[Piece, ...]
    typed: bool
    separator: str | None = None
    notices: tuple[str, ...] = ()
    numeric: frozenset[str] = frozenset()
    categorical: frozenset[str] = frozenset()
    elsewhere: str = ""

    def held(self) -> "RawTable":
        """The same table, remembering its cells if it is small enough to be one piece."""
        return replace(self, pieces=(_Held(self.pieces[0]),)) if len(self.pieces) == 1 else self

    def expecting(self, floats: Iterable[str], wholes: Iterable[str] = ()) -> tuple[Piece, ...]:
        """The pieces, free to give these text columns as numbers wherever that loses nothing."""
        names = frozenset(floats), frozenset(wholes)
        return tuple(p.expecting(*names) if hasattr(p, "expecting") else p for p in self.pieces)

    @cached_property
    def _known(self) -> frozenset[str]:
        return frozenset(self.names)

    def find(self, name: str, role: str = "") -> str:
        """The table's spelling of a column that must be there."""
        if (found := match_name(name, self._known)) is None:
            raise InputError(
                f"{self.title} has no column {quoted(str(name))}{role}. "
                + suggestion(str(name), self.names)
                + self.elsewhere
            )
        return found


class _Held:
    def __init__(self, piece: Piece) -> None:
        self.place = piece.place
        self._piece = piece
        self._count: int | None = None
        self._cells: Cells = {}

    def read(self, names: Sequence[str]) -> tuple[int, Cells]:
        absent = [name for name in names if name not in self._cells]
        if absent or self._count is None:
            self._count, cells = self._piece.read(absent)
            self._cells |= cells
        return self._count, {name: self._cells[name] for name in names}


@dataclass(frozen=True, slots=True)
class Run:
    """Some consecutive rows of a piece that has been read."""

    piece: Piece
    cells: Cells
    start: int
    count: int

    def read(self, names: Sequence[str]) -> tuple[int, Cells]:
        return self.count, {name: self.cells[name].slice(self.start, self.count) for name in names}

    def place(self, row: int) -> str:
        return self.piece.place(self.start + row)


def runs_of(piece: Piece, names: Sequence[str], size: int) -> list[Run]:
    """Read a piece and cut it into at least one run, so that threads can share a large frame."""
    count, cells = piece.read(names)
    return [Run(piece, cells, at, min(size, count - at)) for at in range(0, max(count, 1), size)]


@dataclass(frozen=True, slots=True)
class Stamp:
    """A file as it was first seen. A table is read more than once, and must not change between."""

    path: Path
    size: int
    changed: int

    @classmethod
    def of(cls, path: Path) -> "Stamp":
        try:
            status = path.stat()
        except OSError as error:
            raise InputError(
                f"Cannot read {path}: {error.strerror}. The file must stay in place during the "
                "run, and every worker must see it at that path."
            ) from error
        return cls(path.resolve(), status.st_size, status.st_mtime_ns)

    def unchanged(self) -> Path:
        if Stamp.of(self.path) != self:
            raise InputError(f"{self.path} changed while it was being read. Run this again.")
        return self.path


def cell_error(piece: Piece, row: int, column: str, problem: str) -> InputError:
    return InputError(f"{piece.place(row)}, column {quoted(column)}: {problem}")


def clean_name(name: object) -> str:
    return unicodedata.normalize("NFC", str(name)).strip(SPACES)


def header_names(header: Iterable[object], title: str) -> tuple[str, ...]:
    """Distinct column names. A column without one is called as pandas would call it."""
    names = tuple(clean_name(cell) or f"Unnamed: {place}" for place, cell in enumerate(header))
    limits.check_columns(len(names), title)
    seen = set()
    for name in names:
        if name in seen:
            raise InputError(
                f"{title} has two columns named {quoted(name)}. Rename or remove one of them, "
                "and check that the first row holds the column names."
            )
        seen.add(name)
    return names


def match_name(name: str, names: Collection[str]) -> str | None:
    """`name` as it is spelled among `names`: exactly, or else but for case and outer spaces."""
    if (wanted := clean_name(name)) in names:
        return wanted
    alike = [known for known in names if known.lower() == wanted.lower()]
    return alike[0] if len(alike) == 1 else None
