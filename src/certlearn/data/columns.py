"""Typed columns, and the labelled rows that every job works on."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Protocol

import msgspec
import numpy as np
from numpy.typing import NDArray

from certlearn.support.arrays import Floats, Ints

ColumnKind = Literal["number", "date", "text"]
LabelType = Literal["text", "integer", "float", "boolean"]
Written = Literal["", "decimal point", "decimal comma", "day first", "month first"]

BLOCK_ROWS = 65_536
"""Rows are streamed, hashed and counted in blocks of this size. It is part of the format."""


CELL_RULES = 2
"""The version of the rules by which new tables are read. A saved model keeps its own version.

Version 1 is that of release 0.1.1. docs/files.md lists what version 2 reads differently.
"""


def text_key(text: str, exact_case: bool = False) -> str:
    """What is compared when two cells of a text column are said to be equal."""
    return text if exact_case else text.lower()


class Profile(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """How a column looked in the table that a model was made from. Later tables are read by it.

    It comes from every row, so it must never reach a search or a code.

    Attributes:
        written: The style of its numbers or dates, if a cell showed one.
        unit: The percent or currency sign on its numbers.
        categories: Those that its rows held; None if they are too many to save.
        span: Round numbers below and above all of its values.
        gaps: Whether any value was missing; None until the rows have been measured.
    """

    written: Written = ""
    unit: str = ""
    categories: tuple[str, ...] | None = None
    span: tuple[float, float] | None = None
    gaps: bool | None = None

    @property
    def takes_flags(self) -> bool:
        """Whether true and false may stand for its numbers 1 and 0."""
        return self.span == (0, 1)

    @property
    def largest_share(self) -> float | None:
        """If it is in percent, the most that a later number with no sign may be."""
        return 1.5 * max(map(abs, self.span)) if self.unit == "%" and self.span else None


class Field(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A column's name and kind. A dropped column is never read, but its place is paid for.

    `written` is set only by the user, to settle how `1,234` or `01/02/2024` is read.
    `order` has all the categories of an ordered text column, lowest first, as they were declared.
    `missing` has the user's spellings of a missing cell. Only a saved model's fields have `seen`.
    """

    name: str
    kind: Literal["number", "date", "text", "dropped"]
    exact_case: bool = False
    written: Written = ""
    order: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    seen: Profile | None = None


class Schema(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The problem statement: what a certificate takes as given.

    `columns` is every column of the file but the target, in file order; the group column is
    among them, as dropped. A text target has `labels`; a number target has `range`.
    `cell_rules` is the version of the rules by which its cells are read.
    """

    columns: tuple[Field, ...]
    target: Field
    labels: tuple[str, ...] = ()
    label_type: LabelType = "text"
    range: tuple[float, float] | None = None
    group: str | None = None
    cell_rules: int = 1

    @property
    def is_regression(self) -> bool:
        return self.target.kind == "number"


@dataclass(frozen=True, slots=True, eq=False)
class Column:
    """One typed column.

    Numbers are finite float64, NaN when missing. Dates are the same, in days since
    1970-01-01 UTC (whole microseconds divided by 86,400,000,000). Text is int32 indices into
    `categories`, -1 when missing; categories are stripped, not empty, and distinct by `text_key`.
    `order` is that of its `Field`.
    """

    name: str
    kind: ColumnKind
    values: NDArray[Any]
    categories: tuple[str, ...] = ()
    exact_case: bool = False
    order: tuple[str, ...] = ()

    @property
    def ranks(self) -> Floats:
        """Each row's place in `order`, from 0; NaN if it has none."""
        places = {text_key(name, self.exact_case): at for at, name in enumerate(self.order)}
        ranks = [places.get(text_key(name, self.exact_case), np.nan) for name in self.categories]
        return np.array([*ranks, np.nan])[self.values]

    @property
    def missing(self) -> NDArray[np.bool_]:
        return self.values < 0 if self.kind == "text" else np.isnan(self.values)

    def take(self, rows: NDArray[Any] | slice) -> "Column":
        return replace(self, values=self.values[rows])

    def compacted(self) -> "Column":
        """The column with only the categories that its rows hold, sorted and spelled by key."""
        if self.kind != "text":
            return self
        held = np.flatnonzero(np.bincount(self.values + 1)[1:])
        keys = sorted((text_key(self.categories[code], self.exact_case), code) for code in held)
        renumber = np.full(len(self.categories) + 1, -1, np.int32)
        renumber[[code for _, code in keys]] = np.arange(len(keys))
        return replace(self, values=renumber[self.values], categories=tuple(k for k, _ in keys))


@dataclass(frozen=True, slots=True, eq=False)
class Dataset:
    """Labelled rows in memory.

    `columns` are those of the schema that are not dropped. `target` has no missing value, and
    its categories are `schema.labels`. `groups` numbers each row's group from 0, in order of
    first appearance in the whole table. `profiles` has what the reader knows of each column's
    `Profile`; rows taken from the table do not carry it.
    """

    schema: Schema
    columns: tuple[Column, ...]
    target: Column
    groups: Ints | None = None
    notices: tuple[str, ...] = ()
    start: int = 0
    profiles: Mapping[str, Profile] = field(default_factory=dict)

    @property
    def count(self) -> int:
        return len(self.target.values)

    @property
    def group_count(self) -> int | None:
        return None if self.groups is None else int(self.groups.max(initial=-1)) + 1

    @property
    def by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    def take(self, positions: NDArray[Any] | slice) -> "Dataset":
        return Dataset(
            self.schema,
            tuple(column.take(positions) for column in self.columns),
            self.target.take(positions),
            None if self.groups is None else self.groups[positions],
        )

    def blocks(self) -> Iterator["Dataset"]:
        for first in range(0, self.count, BLOCK_ROWS):
            yield replace(self.take(slice(first, first + BLOCK_ROWS)), start=self.start + first)

    def parts(self) -> Sequence["Dataset"]:
        return [self]


class Part(Protocol):
    """Consecutive whole blocks of a table. It pickles, so that another machine can count it."""

    def blocks(self) -> Iterator[Dataset]:
        """`BLOCK_ROWS` labelled rows at a time; `start` is a block's position in the table."""


class Rows(Part, Protocol):
    """Labelled rows that may be too many to hold. A `Dataset` is the case that fits in memory."""

    @property
    def schema(self) -> Schema: ...
    @property
    def count(self) -> int: ...
    @property
    def group_count(self) -> int | None: ...
    @property
    def notices(self) -> tuple[str, ...]: ...
    @property
    def profiles(self) -> Mapping[str, Profile]: ...

    def take(self, positions: Ints) -> Dataset:
        """The rows at these increasing positions."""

    def parts(self) -> Sequence[Part]:
        """The table in order, in pieces that can be read independently."""
