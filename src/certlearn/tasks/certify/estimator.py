"""Turning a fitted estimator, or an X and a y, into the tables that `certify` reads."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from certlearn.data.columns import Column
from certlearn.data.options import AS_FOUND
from certlearn.data.read.arrays import as_frame, as_vector
from certlearn.data.read.frames import frame_columns, is_frame, series_of
from certlearn.data.read.raw import match_name
from certlearn.data.reading import read_columns
from certlearn.support.errors import InputError, quoted, suggestion
from certlearn.tasks.certify.inputs import TableInput


def joined_with_target(X: Any, y: Any) -> tuple[dict[str, Any], str]:
    """One table from scikit-learn's two arguments, and the name of its target."""
    columns = as_frame(X)
    return columns, _added(columns, "y", y)


def predicted(estimator: Any, reading: TableInput, y: Any) -> tuple[TableInput, str]:
    """A table of the estimator's answers beside the truth, and the name of their column.

    With `y`, the table is X and reaches the estimator untouched.
    """
    if not callable(getattr(estimator, "predict", None)):
        raise InputError(
            "model must be a saved file, a result of fit, or an estimator with a predict method; "
            f"got {type(estimator).__name__}."
        )
    table = reading.table
    if y is None and not is_frame(table):
        text = list(filter(None, [reading.target, reading.group]))
        read = read_columns(table, text=text, file=reading.file, schema=reading.schema)
        table = {name: _series(column) for name, column in read.columns.items()}
    columns = frame_columns(table) if is_frame(table) else {}
    target = reading.target if y is None else _added(columns, "y", y)
    hidden = [target, reading.group, *reading.drop]
    answers = estimator.predict(table if y is not None else _features(estimator, table, hidden))
    name = _added(columns, "prediction", answers)
    return replace(reading, table=columns, target=target, file=AS_FOUND), name


def _added(columns: dict[str, Any], name: str, values: Any) -> str:
    while name in map(str.lower, columns):
        name += "_"
    columns[name] = as_vector(values)
    return name


def _features(estimator: Any, table: Any, hidden: list[str | None]) -> Any:
    """The columns that the estimator was fitted on, or else all that have no other role."""
    names = list(columns := frame_columns(table))
    if hasattr(estimator, "feature_names_in_"):
        wanted = [_found(name, names) for name in estimator.feature_names_in_]
        if hidden[0] is not None and match_name(hidden[0], names) in wanted:
            raise InputError(f"The estimator was given the target {quoted(hidden[0])} as a column.")
    else:
        others = {_found(name, names) for name in hidden if name is not None}
        wanted = [name for name in names if name not in others]
    if hasattr(table, "iloc"):
        frame = table.iloc[:, [names.index(name) for name in wanted]]
    else:
        frame = pl.DataFrame({name: series_of(columns[name]) for name in wanted})
    is_unnamed = hasattr(estimator, "n_features_in_") and not hasattr(
        estimator, "feature_names_in_"
    )
    return frame.to_numpy() if is_unnamed else frame


def _found(name: str, names: list[str]) -> str:
    if (found := match_name(name, names)) is None:
        raise InputError(f"The table has no column {quoted(name)}. {suggestion(name, names)}")
    return found


def _series(column: Column) -> pl.Series:
    if column.kind == "text":
        return pl.Series(np.array([*column.categories, None], object)[column.values].tolist())
    numbers = pl.Series(column.values).fill_nan(None)
    if column.kind == "number":
        return numbers
    return (numbers * 86_400_000_000).round().cast(pl.Int64).cast(pl.Datetime("us"))
