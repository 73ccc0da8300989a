"""What an export must know of a model: how each column is read, and what the new ones are called.

`predict` settles some things by looking at a whole column. An export sees one cell at a time, so
it goes by the model's record of its table, and fails on a cell that this leaves in doubt.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from certlearn.data.cells.text import tidied
from certlearn.data.columns import Field, Profile, text_key
from certlearn.data.labels import LabelKey, label_key, label_places, label_values
from certlearn.data.read.raw import match_name
from certlearn.models.forms import REFER, conditions, used_columns
from certlearn.models.model import Model
from certlearn.models.outputs import detail_names, free_names


@dataclass(frozen=True, slots=True)
class Reading:
    """How the cells of one column are read.

    Attributes:
        source: Its name in the table.
        version: The schema's `cell_rules`.
        marks, codes: The user's spellings of a missing cell, in lower case, and those as numbers.
        flags: Whether true and false stand for the numbers 1 and 0.
        largest: If it was learned in percent, the most that a plain number may be.
        comma: Whether it was learned with decimal commas, so that `25.500` is not 25.5.
        keys: The categories that the model names, by `text_key`.
        held: Those that its table held.
        same: The category that a number or a truth value stands for, as `1.0` does for `1`.
        apart: Categories that stay themselves, though `same` has their value.
    """

    field: Field
    source: str
    version: int
    marks: tuple[str, ...]
    codes: tuple[float, ...]
    flags: bool
    largest: float | None
    comma: bool
    keys: tuple[str, ...]
    held: tuple[str, ...]
    same: Mapping[LabelKey, str]
    apart: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class ExportPlan:
    """`names` has each added column's name by its usual name, and `labels` each label's value."""

    model: Model
    readings: Mapping[str, Reading]
    names: Mapping[str, str]
    labels: Mapping[str, object]
    columns: tuple[str, ...]


def plan_of(model: Model, columns: Sequence[str] | None = None) -> ExportPlan:
    """For a table with these `columns`; by default, those of the model's own table."""
    schema = model.schema
    if columns is None:
        columns = [field.name for field in (*schema.columns, schema.target)]
    fields = {field.name: field for field in schema.columns}
    readings = {
        name: _reading(model, fields[name], match_name(name, columns) or name)
        for name in used_columns(model.form)
    }
    names = free_names(["prediction", *detail_names(model)], columns)
    labels = dict(zip(schema.labels, label_values(schema).tolist(), strict=True))
    return ExportPlan(model, readings, names, {**labels, REFER: None}, tuple(columns))


def _reading(model: Model, field: Field, source: str) -> Reading:
    seen, exact, version = field.seen or Profile(), field.exact_case, model.schema.cell_rules
    marks = tidied(pl.Series(field.missing, dtype=pl.String), version).drop_nulls()
    named = (
        c for one in conditions(model.form) if one.column == field.name for c in one.categories
    )
    keys = tuple(dict.fromkeys(text_key(category, exact) for category in named))
    held = [text_key(c, exact) for c in (*seen.categories, *field.order)] if seen.categories else []
    values = {label_key(key, exact) for key in keys}
    same = {
        value: held[place]
        for value, place in label_places(held, exact).items()
        if value != held[place] and (held[place] in keys or value in values)
    }
    return Reading(
        field,
        source,
        version,
        marks=tuple(marks.str.to_lowercase()),
        codes=tuple(filter(math.isfinite, marks.cast(pl.Float64, strict=False).drop_nulls())),
        flags=field.kind == "number" and seen.takes_flags,
        largest=seen.largest_share,
        comma=(field.written or seen.written) == "decimal comma",
        keys=keys,
        held=tuple(held),
        same=same,
        apart=tuple(key for key in held if same.get(label_key(key, exact), key) != key),
    )
