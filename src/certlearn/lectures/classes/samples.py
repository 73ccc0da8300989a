"""The user's rows, as typed columns for the built-in classes or as given for the user's own."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from certlearn.data.columns import CELL_RULES, Column, Dataset, Field, Schema
from certlearn.data.labels import label_key, label_places, label_values
from certlearn.data.options import AS_FOUND, FileOptions
from certlearn.data.read.arrays import as_frame, as_vector
from certlearn.data.read.raw import match_name
from certlearn.data.read.sources import open_table
from certlearn.data.reading import Declared, columns_of, in_memory, read_columns, read_rows
from certlearn.models.forms import answers
from certlearn.models.model import Model
from certlearn.support.arrays import Mask
from certlearn.support.errors import InputError, suggestion

_PAIRS = (("0", "1"), ("-1", "1"), ("false", "true"), ("no", "yes"))
_COIN = ("0", "1")


@dataclass(frozen=True, slots=True)
class TableRequest:
    """Where rows come from. `target` is a column's name, the labels themselves, or None."""

    table: Any
    target: Any = None
    positive: object = None
    drop: Sequence[str] = ()
    schema: Declared = None
    file: FileOptions = AS_FOUND


@dataclass(frozen=True, slots=True, eq=False)
class Given(Dataset):
    """Rows exactly as the user gave them, for the user's own functions. It has no columns."""

    inputs: Any = None
    targets: NDArray[Any] | None = None

    @classmethod
    def of(cls, inputs: Any, targets: NDArray[Any] | None) -> "Given":
        count = _length(inputs)
        if not count:
            raise InputError("There are no rows. Give at least one.")
        if targets is not None and targets.shape != (count,):
            raise InputError(
                f"There are {count:,} rows, but the target has shape {targets.shape}. "
                "Give one value a row."
            )
        blank = Column("y", "number", np.zeros(count))
        return cls(Schema((), Field("y", "number")), (), blank, inputs=inputs, targets=targets)

    def take(self, positions: NDArray[Any] | slice) -> "Given":
        rows = np.arange(self.count)[positions]
        targets = None if self.targets is None else self.targets[rows]
        return Given.of(rows_at(self.inputs, rows), targets)


def rows_at(inputs: Any, positions: NDArray[Any]) -> Any:
    """Some rows of an array or a frame."""
    if isinstance(inputs, np.ndarray):
        return inputs[positions]
    from sklearn.utils import _safe_indexing  # Public in scikit-learn, despite its name.

    return _safe_indexing(inputs, positions)


def labelled(request: TableRequest) -> Dataset:
    """Typed columns whose last label is the positive one. With no target, every label is "0"."""
    table, target = request.table, request.target
    if not _is_file(table):
        table = as_frame(_as_columns(table))
    if target is None:
        return _unlabelled(table, request)
    if not isinstance(target, str):
        if _is_file(table):
            raise InputError("For a file, target must be the name of a column.")
        name = "y"
        while match_name(name, list(table)):
            name += "_"
        table, target = {**table, name: as_vector(target)}, name
    rows = read_rows(table, target, drop=request.drop, schema=request.schema, file=request.file)
    if not (data := in_memory(rows)).columns:
        raise InputError("No column is left to learn from. Keep at least one beside the target.")
    return _positive_last(data, request.positive)


def other_columns(table: Any, kept: Sequence[str], target: Any, file: FileOptions) -> list[str]:
    """The columns to drop so that only `kept` and the target are left; none if `kept` is empty."""
    if not kept:
        return []
    raw = open_table(table if _is_file(table) else as_frame(_as_columns(table)), file)
    wanted = {raw.find(name) for name in (*kept, *([target] if isinstance(target, str) else []))}
    return [name for name in raw.names if name not in wanted]


def as_given(request: TableRequest) -> Given:
    """The rows with their own types. A file or a dict of columns becomes a polars frame."""
    table, target = request.table, request.target
    if _is_file(table):
        table = frame_of(list(read_columns(table, file=request.file).columns.values()))
    elif isinstance(table, Mapping):
        import polars as pl

        table = pl.DataFrame(dict(table))
    elif isinstance(table, list | tuple):
        table = np.asarray(table)
    named = [*request.drop, *([target] if isinstance(target, str) else [])]
    if named:
        import narwhals as nw

        frame = nw.from_native(table, eager_only=True, pass_through=True)
        if not isinstance(frame, nw.DataFrame):
            raise InputError("An array has no column names. Give the labels themselves as target.")
        if absent := [name for name in named if name not in frame.columns]:
            raise InputError(f"No column {absent[0]!r}. {suggestion(absent[0], frame.columns)}")
        if isinstance(target, str):
            if frame[target].null_count():
                raise InputError(f"The target {target!r} has missing values. Remove those rows.")
            target = frame[target].to_numpy()
        table = frame.drop(named).to_native()
    return Given.of(table, None if target is None else np.asarray(target))


def given(data: Dataset) -> Given:
    """Any rows in the form that a user's function takes: numbers as an array, else a frame."""
    if isinstance(data, Given):
        return data
    numbers = bool(data.columns) and all(column.kind != "text" for column in data.columns)
    inputs = (
        np.column_stack([column.values for column in data.columns])
        if numbers
        else frame_of(data.columns)
    )
    targets = data.target.values
    return Given.of(inputs, label_values(data.schema)[targets] if data.schema.labels else targets)


def answers_of(model: Any, rows: Given, labels: NDArray[Any] | None, name: str) -> NDArray[Any]:
    """What a user's function or estimator answers, to be compared with `labels` if given.

    True and False stand for ±1 too. Text and numbers never match, which is surely a slip.
    """
    found = np.asarray(getattr(model, "predict", model)(rows.inputs))
    if found.shape not in ((), (rows.count,), (rows.count, 1)):
        raise InputError(
            f"The answers of {name} have shape {found.shape}. "
            f"A model takes all {rows.count:,} rows at once, and gives one answer for each."
        )
    found = np.broadcast_to(found.reshape(-1), rows.count)
    if labels is None:
        return found
    if isinstance(found[0], str) != isinstance(labels[0], str):
        raise InputError(
            f"The answers of {name} are like {found[:1].tolist()[0]!r}, but the labels are like "
            f"{labels[:1].tolist()[0]!r}. Make the model answer in the labels' own spelling."
        )
    return np.where(found, 1, -1) if found.dtype == bool and (labels == -1).any() else found


def frame_of(columns: Sequence[Column]) -> Any:
    """Typed columns as a polars frame."""
    import polars as pl

    def series(column: Column) -> pl.Series:
        if column.kind != "text":
            return pl.Series(column.name, column.values, nan_to_null=True)
        return pl.Series(column.name, [*column.categories, None], pl.String)[column.values]

    return pl.DataFrame([series(column) for column in columns])


def relabelled(data: Dataset, positive: Mask) -> Dataset:
    """The same rows with two labels: "1" where `positive` holds, else "0"."""
    schema = msgspec.structs.replace(data.schema, labels=_COIN, label_type="integer")
    target = Column(data.target.name, "text", positive.astype(np.int32), _COIN)
    return replace(data, schema=schema, target=target, groups=None)


def table_answers(model: Any, schema: Schema, inputs: Any) -> NDArray[Any]:
    """The labels that a `Model`, or anything with `answers(columns, count)`, gives new rows."""
    if _is_file(inputs):
        fields = [field for field in schema.columns if field.kind != "dropped"]
        texts = [field.name for field in fields if field.kind == "text"]
        table = read_columns(inputs, [field.name for field in fields], text=texts)
    else:
        table = columns_of(_as_columns(inputs), schema.columns, schema.cell_rules)
    if isinstance(model, Model):
        return label_values(schema)[answers(model.form, schema, table.columns, table.count)]
    return label_values(schema)[model.answers(table.columns, table.count)]


def names_of(names: Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _is_file(table: Any) -> bool:
    return isinstance(table, str | os.PathLike)


def _length(inputs: Any) -> int:
    try:
        return int(inputs.shape[0]) if hasattr(inputs, "shape") else len(inputs)
    except (TypeError, IndexError):
        raise InputError(
            f"Rows must be an array, a frame or a file, got {type(inputs).__name__}."
        ) from None


def _as_columns(table: Any) -> Any:
    """A flat list of numbers is one column."""
    flat = isinstance(table, list | tuple) and not (table and np.ndim(table[0]))
    return np.asarray(table)[:, None] if flat or len(getattr(table, "shape", ())) == 1 else table


def _unlabelled(source: Any, request: TableRequest) -> Dataset:
    raw = open_table(source, request.file)
    dropped = {raw.find(name, " to drop") for name in request.drop}
    if not (kept := [name for name in raw.names if name not in dropped]):
        raise InputError("Every column is dropped. Keep at least one.")
    table = read_columns(source, kept, file=request.file, schema=request.schema)
    columns = tuple(table.columns.values())
    schema = Schema(table.fields(), Field("", "text"), cell_rules=CELL_RULES)
    blank = Column("", "number", np.zeros(table.count))
    data = Dataset(schema, columns, blank, notices=table.notices)
    return relabelled(data, np.zeros(data.count, bool))


def _positive_last(data: Dataset, positive: object) -> Dataset:
    """Move the positive label last. A lone label gains a partner: "1" for "0", and the like."""
    labels = list(data.schema.labels)
    if len(labels) == 1:
        key = label_key(labels[0])
        pair = next((pair for pair in _PAIRS if key in map(label_key, pair)), ())
        labels = [labels[0] if label_key(label) == key else label for label in pair] or labels
    if positive is not None:
        place = label_places(labels).get(label_key(str(positive).strip()))
        if place is not None:
            labels.append(labels.pop(place))
        elif len(data.schema.labels) == 1:
            labels = [*data.schema.labels, str(positive)]
        else:
            raise InputError(f"No label {positive!r}. {suggestion(str(positive), labels)}")
    if len(labels) == 1:
        labels.insert(0, f"not {labels[0]}")
    codes = np.array([labels.index(label) for label in data.schema.labels], np.int32)
    target = replace(data.target, values=codes[data.target.values], categories=tuple(labels))
    schema = msgspec.structs.replace(data.schema, labels=tuple(labels))
    return replace(data, schema=schema, target=target)
