"""Turning a fitted estimator, or an X and a y, into the tables that `certify` reads."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from certlearn.certificate.spec import positive_label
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
    """A table of the estimator's answers beside the truth, and the name of their column."""
    if not callable(getattr(estimator, "predict", None)):
        raise InputError(
            "model must be a saved file, a result of fit, or an estimator with a predict method; "
            f"got {type(estimator).__name__}."
        )
    reading, features = _held(estimator, reading, y)
    return reading, _added(reading.table, "prediction", estimator.predict(features()))


def scored(scorer: Any, reading: TableInput, y: Any) -> tuple[TableInput, str, str | None]:
    """The same for the scores of an array, a function or an estimator; and a notice if negated."""
    estimator, methods = getattr(scorer, "__self__", scorer), ("predict_proba", "decision_function")
    function = next((getattr(scorer, name) for name in methods if hasattr(scorer, name)), scorer)
    if not callable(function) and not hasattr(scorer, "__len__"):
        raise InputError(
            "score must be a column's name, an array, a function, or an estimator with "
            f"predict_proba; got {type(scorer).__name__}. Give one that only predicts as model=."
        )
    reading, features = _held(estimator, reading, y)
    scores = function(features()) if callable(function) else scorer
    notice = None
    if hasattr(estimator, "classes_"):
        scores, notice = _of_positive(np.asarray(scores), list(estimator.classes_), reading)
    elif np.ndim(scores) != 1 and np.shape(scores)[1:] != (1,):
        raise InputError(
            f"There must be one score a row, and these have the shape {np.shape(scores)}. Give "
            "the positive label's column of them, or the estimator itself."
        )
    return replace(reading, drop=()), _added(reading.table, "score", scores), notice


def training_notice(estimator: Any, rows: int, fix: str | None = None) -> str | None:
    """Some estimators record how many rows they were fitted on."""
    estimator = getattr(estimator, "__self__", estimator)
    estimator = estimator.steps[-1][1] if hasattr(estimator, "steps") else estimator
    tree = getattr(estimator, "tree_", None)
    sizes = [getattr(estimator, name, None) for name in ("n_samples_fit_", "_n_samples")]
    sizes += [tree and tree.n_node_samples[0], *getattr(estimator, "shape_fit_", ())[:1]]
    sizes.append(getattr(getattr(estimator, "certificate_", None), "rows", None))
    if rows not in sizes:
        return None
    if fix is None:
        fix = "give the tree as rules= instead, which pays for that" if tree else "give other rows"
    return (
        f"This {'tree' if tree else 'estimator'} was fitted on exactly as many rows as are counted "
        f"here. If they are the same rows, this ceiling is void: {fix}."
    )


def _held(estimator: Any, reading: TableInput, y: Any) -> tuple[TableInput, Callable[[], Any]]:
    """The table as columns that can be added to, and a way to get the estimator's input.

    With `y`, the table is X and reaches the estimator untouched.
    """
    table = reading.table
    if y is None and not is_frame(table):
        text = list(filter(None, [reading.target, reading.group]))
        read = read_columns(table, text=text, file=reading.file, schema=reading.schema)
        table = {name: _series(column) for name, column in read.columns.items()}
    columns = dict(frame_columns(table)) if is_frame(table) else {}
    target = reading.target if y is None else _added(columns, "y", y)
    hidden = [target, reading.group, reading.options.weight, *reading.drop]
    return (
        replace(reading, table=columns, target=target, file=AS_FOUND),
        lambda: table if y is not None else _features(estimator, table, hidden),
    )


def _of_positive(
    scores: NDArray[Any], classes: list[Any], reading: TableInput
) -> tuple[NDArray[Any], str | None]:
    """The scores for the positive label, from a column a class or a margin for the second class."""
    schema = reading.rows(only=[]).schema
    positive = reading.options.spec("reserved", schema, risk=True).positive
    labels = [positive_label(name, schema) for name in classes]
    if scores.ndim == 2:
        return scores[:, labels.index(positive)], None
    if scores.dtype.kind != "f":
        raise InputError("That method gives labels, not scores. Give the estimator itself.")
    if labels[-1] == positive:
        return scores, None
    return -scores, (
        f"The score is minus the estimator's own, which is higher for {quoted(str(labels[-1]))}. "
        "Negate that before you apply the bands or the threshold."
    )


def _added(columns: Any, name: str, values: Any) -> str:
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
