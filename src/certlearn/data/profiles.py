"""Recording how a model's columns looked, and counting what a later table has that they had not."""

import dataclasses
import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal

import numpy as np
from msgspec.structs import replace

from certlearn.data.cells.text import shown
from certlearn.data.columns import Column, Part, Profile, Rows, Schema, text_key
from certlearn.data.stream import StreamedRows
from certlearn.support.arrays import Floats, Ints
from certlearn.support.errors import quoted

MOST_CATEGORIES, _MOST_CHARACTERS = 1_000, 20_000
_USUAL_CODES = (-9, -99, -999, -9999, -99999)


def recorded(rows: Rows, used: Collection[str]) -> Schema:
    """The schema to save with models that use the columns `used`: only those have a profile.

    Call it once the searches are over. Rows that were read by a saved profile keep that one.
    """
    schema, known = rows.schema, rows.profiles
    if schema.cell_rules == 1:
        return schema
    wanted = {name: known[name] for name in (*used, schema.target.name) if name in known}
    blocks: Iterable[Sequence[Column]]
    if isinstance(rows, StreamedRows):  # The parts are read only if `measured` needs them.
        blocks = _outlines(rows.only(wanted))
    else:
        blocks = ((*block.columns, block.target) for block in rows.blocks())
    seen = measured(wanted, blocks)
    columns = tuple(replace(each, seen=seen.get(each.name)) for each in schema.columns)
    target = replace(schema.target, seen=seen.get(schema.target.name))
    return replace(schema, columns=columns, target=target)


def unmeasured(schema: Schema) -> Schema:
    """The schema less its text columns' profiles, so that no cell is read as another category."""
    columns = (replace(f, seen=None) if f.kind == "text" else f for f in schema.columns)
    return replace(schema, columns=tuple(columns))


def _outlines(rows: StreamedRows) -> Iterator[Sequence[Column]]:
    for part in rows.workers.map(_outline, rows.parts()):
        yield from part


def _outline(part: Part) -> list[list[Column]]:
    """Of each block's columns, just enough values to give the same profile."""

    def few(column: Column) -> Column:
        values = column.values
        if column.kind == "text":
            held = np.flatnonzero(np.bincount(values + 1))[: MOST_CATEGORIES + 2] - 1
            return dataclasses.replace(column, values=held)
        ends = np.fmin.reduce(values), np.fmax.reduce(values), values.max()  # NaN if any is.
        return dataclasses.replace(column, values=np.array(ends))

    return [[few(column) for column in (*block.columns, block.target)] for block in part.blocks()]


def measured(
    profiles: Mapping[str, Profile], blocks: Iterable[Sequence[Column]]
) -> dict[str, Profile]:
    """The `profiles`, with the categories, span and gaps of the blocks where those are not set."""
    gaps = {name: False for name, profile in profiles.items() if profile.gaps is None}
    ends: dict[str, list[float]] = {name: [] for name in gaps}
    held: dict[str, set[str]] = {}
    for block in blocks if gaps else ():
        for column in (column for column in block if column.name in gaps):
            name, values = column.name, column.values[~column.missing]
            gaps[name] |= len(values) < len(column.values)
            if column.kind == "text":
                codes = np.flatnonzero(np.bincount(values))[: MOST_CATEGORIES + 1]
                held.setdefault(name, set()).update(column.categories[code] for code in codes)
            elif len(values):
                ends[name] += [float(values.min()), float(values.max())]
    found = dict(profiles)
    for name, has_gaps in gaps.items():
        texts = held.get(name)
        few = (
            texts is not None
            and len(texts) <= MOST_CATEGORIES
            and sum(map(len, texts)) <= _MOST_CHARACTERS
        )
        found[name] = replace(
            profiles[name],
            categories=tuple(sorted(held[name])) if few else None,
            span=_rough(min(ends[name]), max(ends[name])) if ends[name] else None,
            gaps=has_gaps,
        )
    return found


def _rough(low: float, high: float) -> tuple[float, float]:
    """Round outward to the first digit of the width, or of an end if that is the smaller."""
    width = Decimal(repr(high)) - Decimal(repr(low))

    def rounded(end: float, rounding: str) -> float:
        exact = Decimal(repr(end))
        digit = min(exact.adjusted(), (width or exact).adjusted())
        near = float(exact.scaleb(-digit).to_integral_value(rounding).scaleb(digit))
        return near if math.isfinite(near) else end

    return rounded(low, ROUND_FLOOR), rounded(high, ROUND_CEILING)


@dataclass(slots=True)
class Surprises:
    """Cells unlike any that a model learned from: how many rows of each sort, and the first."""

    counts: Counter[tuple[str, str]] = field(default_factory=Counter)
    examples: dict[tuple[str, str], str] = field(default_factory=dict)

    @classmethod
    def among(
        cls, columns: Iterable[Column], profiles: Mapping[str, Profile | None]
    ) -> "Surprises":
        found = cls()
        for column in columns:
            for sort, rows in unfamiliar_rows(column, profiles.get(column.name)):
                found.counts[column.name, sort] = len(rows)
                found.examples[column.name, sort] = example(column, rows[0])
        return found

    def add(self, later: "Surprises") -> None:
        self.counts += later.counts
        self.examples = later.examples | self.examples

    def __iter__(self) -> Iterator[str]:
        """A sentence for each column and sort."""
        for (name, sort), count in self.counts.items():
            cell = self.examples[name, sort]
            rows = "1 row has" if count == 1 else f"{count:,} rows have"
            yield f"In column {quoted(name)}, {rows} {sort}{cell and f', such as {cell}'}."


def unfamiliar_rows(column: Column, seen: Profile | None) -> Iterator[tuple[str, Ints]]:
    """Each sort of cell that the column has and its profile has not, in words, and its rows."""
    if seen is None:
        return
    if seen.gaps is False and len(rows := np.flatnonzero(column.missing)):
        yield "no value, where the model learned from no gaps", rows
    if seen.categories is not None and column.kind == "text":
        known = {text_key(name, column.exact_case) for name in (*seen.categories, *column.order)}
        new = [text_key(name, column.exact_case) not in known for name in column.categories]
        if any(new) and len(rows := np.flatnonzero(np.array([*new, False])[column.values])):
            yield "a category that the model never saw", rows
    if seen.span and column.kind != "text" and len(rows := _far_rows(column, *seen.span)):
        low, high = (_spelled(end, column.kind) for end in seen.span)
        yield f"a value far outside the {low} to {high} that the model learned from", rows


def example(column: Column, row: int) -> str:
    """A row's value for a message; empty if it has none."""
    if column.missing[row]:
        return ""
    value = column.values[row]
    return (
        shown(column.categories[value]) if column.kind == "text" else _spelled(value, column.kind)
    )


def _far_rows(column: Column, low: float, high: float) -> Ints:
    """Further out than the span is wide; or thrice that, where a long tail is likely."""
    rows = np.flatnonzero((column.values < low) | (column.values > high))
    values: Floats = column.values[rows]
    width = (high - low) or max(abs(high), 1)
    far = values < low - width * (3 if high < width / 2 and low < 0 else 1)
    far |= values > high + width * (3 if abs(low) < width / 2 else 1)
    if column.kind == "number":
        far |= np.isin(values, _USUAL_CODES) & (low >= 0)
        far |= (values == 0) & (0 < low < high < 10 * low)
        tiny = (values < low / 10) & (0 < low < high < 100 * low)
        if 2 * tiny.sum() > len(column.values) - column.missing.sum():  # As in a larger unit.
            far |= tiny
    return rows[far]


def _spelled(value: float, kind: str) -> str:
    if kind == "date" and -719_162 <= value <= 2_932_896:  # The years 1 to 9999.
        return str(date(1970, 1, 1) + timedelta(value))
    return f"{value:.15g}"
