"""Typed columns, and the labelled rows that every job works on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Protocol

import msgspec
import numpy as np
from numpy.typing import NDArray

from certlearn.support.arrays import Ints

ColumnKind = Literal["number", "date", "text"]
LabelType = Literal["text", "integer", "float", "boolean"]
Written = Literal["", "decimal point", "decimal comma", "day first", "month first"]

BLOCK_ROWS = 65_536
"""Rows are streamed, hashed and counted in blocks of this size. It is part of the format."""


def text_key(text: str, exact_case: bool = False) -> str:
    """What is compared when two cells of a text column are said to be equal."""
    return text if exact_case else text.lower()


class Field(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A column's name and kind. A dropped column is never read, but its place is paid for.

    `written` is set only by the user, to settle how `1,234` or `01/02/2024` is read.
    """

    name: str
    kind: Literal["number", "date", "text", "dropped"]
    exact_case: bool = False
    written: Written = ""


class Schema(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The problem statement: what a certificate takes as given.

    `columns` is every column of the file but the target, in file order; the group column is
    among them, as dropped. A text target has `labels`; a number target has `range`.
    """

    columns: tuple[Field, ...]
    target: Field
    labels: tuple[str, ...] = ()
    label_type: LabelType = "text"
    range: tuple[float, float] | None = None
    group: str | None = None

    @property
    def is_regression(self) -> bool:
        return self.target.kind == "number"


@dataclass(frozen=True, slots=True, eq=False)
class Column:
    """One typed column.

    Numbers are finite float64, NaN when missing. Dates are the same, in days since
    1970-01-01 UTC (whole microseconds divided by 86,400,000,000). Text is int32 indices into
    `categories`, -1 when missing; categories are stripped, not empty, and distinct by `text_key`.
    """

    name: str
    kind: ColumnKind
    values: NDArray[Any]
    categories: tuple[str, ...] = ()
    exact_case: bool = False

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
    first appearance in the whole table.
    """

    schema: Schema
    columns: tuple[Column, ...]
    target: Column
    groups: Ints | None = None
    notices: tuple[str, ...] = ()
    start: int = 0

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

    def take(self, positions: Ints) -> Dataset:
        """The rows at these increasing positions."""

    def parts(self) -> Sequence[Part]:
        """The table in order, in pieces that can be read independently."""
