"""A table as its source holds it: named columns, in pieces that can be read one at a time."""

import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Protocol

import polars as pl

from certlearn.data import limits
from certlearn.data.cells.stored import plain_series
from certlearn.data.cells.text import SPACES, distinct, shown, unadorned
from certlearn.data.columns import CELL_RULES
from certlearn.data.options import AS_FOUND, FileOptions
from certlearn.support.errors import InputError, quoted, suggestion

Cells = dict[str, pl.Series]


Place = Callable[[int], str]
"""Says where a row of a piece is, for a message: `loans.csv, line 41`."""


class Piece(Protocol):
    """Consecutive rows of a table. One of several pickles, so that another machine can read it."""

    def read(self, names: Sequence[str]) -> tuple[int, Cells]:
        """The number of rows, and the cells of these columns."""

    @property
    def place(self) -> Place: ...


@dataclass(frozen=True, slots=True)
class MemoryPiece:
    """`count` rows in memory. `column` gives the cells of a column, by its name."""

    column: Callable[[str], pl.Series]
    count: int
    place: Place

    def read(self, names: Sequence[str]) -> tuple[int, Cells]:
        return self.count, {name: self.column(name) for name in names}


@dataclass(frozen=True, slots=True)
class ReadSettings:
    """How to open a source: by the user's `options`, and this version of the `cell_rules`.

    `every_row` keeps the rows that a fit leaves out: those without any value, and totals.
    """

    options: FileOptions = AS_FOUND
    cell_rules: int = CELL_RULES
    every_row: bool = False


@dataclass(frozen=True)
class RawTable:
    """An opened source.

    Attributes:
        title: What messages call it.
        names: Its columns.
        pieces: Its rows, in order.
        typed: Whether it has types of its own.
        separator: That of a text file.
        notices: What was skipped or guessed in opening it.
        numeric, categorical: The columns whose type says so, without their being read.
        elsewhere: A sentence on where else a missing column may be.
        top: The first rows of a text file or sheet, among which the header was chosen.
        footer: Words such as "Total" in last rows that were kept. Among numbers they are missing.
        orders: The categories of each column whose type orders them, lowest first.
        index: The columns in which pandas saved its index.
        far_dates: The columns with times too early or late to be counted in nanoseconds.
        settings: How it was opened.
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
    top: Sequence[Sequence[str]] = ()
    footer: tuple[str, ...] = ()
    orders: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    index: tuple[str, ...] = ()
    far_dates: tuple[str, ...] = ()
    settings: ReadSettings = field(default_factory=ReadSettings)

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
                + self._other_header(str(name))
            )
        return found

    def find_all(self, names: Iterable[str], role: str = "") -> list[str]:
        """`find` for each of some names, or for one, without repeats."""
        given = [names] if isinstance(names, str) else names
        return list(dict.fromkeys(self.find(name, role) for name in given))

    def _other_header(self, name: str) -> str:
        for number, row in enumerate(self.top, 1):
            if match_name(name, set(map(clean_name, row))):
                return f" Row {number} has it; if the names are there, add --header-row {number}."
        return ""

    def error_at(self, name: str, cell: str, problem: str) -> InputError:
        """An error that points at the first row in which the column `name` holds `cell`."""
        for piece in self.pieces:
            found = distinct(plain_series(piece.read([name])[1][name]), self.settings.cell_rules)
            held = (found.cells == cell.strip()).fill_null(False).to_numpy()[found.codes]
            if held.any():
                return cell_error(piece, int(held.argmax()), name, f"{shown(cell)} {problem}")
        return InputError(f"{self.title}, column {quoted(name)}: {shown(cell)} {problem}")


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


def runs_of(piece: Piece, names: Sequence[str], size: int) -> list[Piece]:
    """Read a piece and cut it into at least one run, so that threads can share a large frame."""
    count, cells = piece.read(names)

    def run(start: int) -> Piece:
        return MemoryPiece(
            lambda name: cells[name].slice(start, size),
            min(size, count - start),
            lambda row: piece.place(start + row),
        )

    return list(map(run, range(0, max(count, 1), size)))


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
    """`name` as it is spelled among `names`: exactly, or else but for case and spaces."""
    if (wanted := clean_name(name)) in names:
        return wanted
    alike = [known for known in names if known.lower() == wanted.lower()]
    if not alike:
        alike = [known for known in names if unadorned(known).lower() == unadorned(wanted).lower()]
    return alike[0] if len(alike) == 1 else None
