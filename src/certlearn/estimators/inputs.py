"""X and y checked as scikit-learn expects, while a frame keeps its text and its missing cells."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    column_or_1d,
    validate_data,
)

from certlearn.data.cells.text import as_text, tidied
from certlearn.data.cells.words import are_plain_words
from certlearn.data.columns import CELL_RULES, Column, Field, Profile, Schema, text_key
from certlearn.data.labels import label_key, label_places
from certlearn.data.read.arrays import as_frame
from certlearn.data.read.frames import is_frame, series_of
from certlearn.data.reading import TypedTable, columns_of, read_columns
from certlearn.models.forms import answers, used_columns
from certlearn.models.model import Model
from certlearn.models.predictor import warn_of
from certlearn.support.arrays import Codes
from certlearn.support.errors import InputError

_PLAIN = "dqlihbB"
"""NumPy's codes for float64 and the usual integers."""


def checked_for_fit(estimator: Any, X: Any, y: Any) -> tuple[Any, Any]:
    """X and y for `dataset_of`. Sets `n_features_in_`, and `feature_names_in_` for a frame."""
    X = X if hasattr(X, "columns") else _array(estimator, X)
    validate_data(estimator, X, y, skip_check_array=True)
    _name_features(estimator, X)
    vector = column_or_1d(y, warn=True)
    check_array(vector, ensure_2d=False, dtype=None, input_name="y", estimator=estimator)
    check_consistent_length(X, vector)
    return X, y if hasattr(y, "name") else vector  # A series lends the target its name.


def typed_for_fit(estimator: Any, X: Any, y: Any) -> tuple[TypedTable, NDArray[Any]]:
    """As `checked_for_fit`, with the columns read.

    Plain numbers and words skip the checks and readers, which take longer than a small search.
    """
    named = hasattr(X, "iloc") and all(type(name) is str for name in getattr(X, "columns", [0]))
    plain = (named or (type(X) is np.ndarray and X.dtype.char in _PLAIN)) and X.ndim == 2 and X.size
    if plain and getattr(y, "shape", None) == (len(X),) and _is_of(y, "?qlihbBU"):
        estimator.n_features_in_ = X.shape[1]
        estimator.__dict__.pop("feature_names_in_", None)
        if named:
            estimator.feature_names_in_ = np.array(X.columns, object)
    else:
        X, y = checked_for_fit(estimator, X, y)
    frame = as_frame(X)
    columns = {name: made for name, cells in frame.items() if (made := _plain_column(name, cells))}
    profiles = dict.fromkeys(columns, Profile())
    if others := {name: cells for name, cells in frame.items() if name not in columns}:
        read = read_columns(others)
        columns |= read.columns
        profiles |= read.profiles
    ordered = {name: columns[name] for name in frame}
    return TypedTable(ordered, len(y), profiles=profiles), np.asarray(y)


def _plain_column(name: str, cells: Any) -> Column | None:
    """What the readers would give, if the cells are finite numbers, or plain words in pandas."""
    if _is_of(cells, _PLAIN):
        values = np.add(getattr(cells, "values", cells), 0.0, dtype=float)  # No -0.
        return None if np.isinf(values).any() else Column(name, "number", values)
    if str(getattr(cells, "dtype", None)) not in ("str", "string", "object"):
        return None
    try:
        codes, distinct = cells.array.factorize()
    except (AttributeError, TypeError):  # Not pandas, or cells with no hash.
        return None
    if not are_plain_words(words := distinct.tolist()):
        return None
    categories = tuple(sorted(words, key=text_key))
    places = {word: place for place, word in enumerate(categories)}
    return Column(
        name, "text", np.array([*map(places.get, words), -1], np.int32)[codes], categories
    )


def _is_of(cells: Any, types: str) -> bool:
    dtype = getattr(cells, "dtype", None)
    return isinstance(dtype, np.dtype) and dtype.char in types and not np.ma.isMaskedArray(cells)


def schema_of(fields: tuple[Field, ...], classes: NDArray[Any]) -> Schema:
    """The schema of a classifier that keeps its own `classes`, and so needs only their text."""
    labels = tuple(map(str, classes.tolist()))
    return Schema(fields, Field("y", "text", True), labels, cell_rules=CELL_RULES)


def classes_of(y: Any) -> NDArray[Any]:
    check_classification_targets(y)
    return np.unique(y)


def check_two_classes(classes: int) -> None:
    if classes > 2:
        raise InputError(
            f"Only binary classification is supported, but y has {classes:,} labels. "
            "Pass y == label for the one whose risk you want."
        )
    if classes < 2:
        raise InputError("A risk needs rows with and without the outcome, but y has one class.")


def labelled(y: NDArray[Any]) -> tuple[NDArray[Any], Codes]:
    """The distinct labels in order, and each row's place among them."""
    if y.dtype.kind in "bi" and y.min() >= 0 and y.max() < 2**16:  # Counting beats sorting.
        present = np.bincount(y) > 0
        places = present.cumsum(dtype=np.int32) - 1
        return np.flatnonzero(present).astype(y.dtype), places.take(y)
    try:
        classes = classes_of(y)
    except TypeError:
        raise InputError("y has missing labels, or mixes types. Leave those rows out.") from None
    return classes, np.searchsorted(classes, y).astype(np.int32)


def class_places(classes: NDArray[Any], schema: Schema) -> NDArray[np.intp]:
    """For each of the schema's labels, its place in `classes`."""
    exact_case = schema.target.exact_case
    places, found = label_places(schema.labels, exact_case), np.zeros(len(schema.labels), np.intp)
    for index, cell in reversed(
        list(enumerate(tidied(as_text(series_of(classes)), schema.cell_rules)))
    ):
        if cell is not None and (key := label_key(cell, exact_case)) in places:
            found[places[key]] = index
    return found


def answers_for(estimator: Any, model: Model, X: Any) -> NDArray[Any]:
    """Label indices, or numbers."""
    table = columns_for(estimator, model, X)
    return answers(model.form, model.schema, table.columns, table.count)


def columns_for(estimator: Any, model: Model, X: Any) -> TypedTable:
    """What the model reads. Named columns are matched by name, and any others by position."""
    if not (is_frame(X) and hasattr(estimator, "feature_names_in_")):
        validate_data(estimator, X := _array(estimator, X), reset=False, skip_check_array=True)
    schema = model.schema
    used = used_columns(model.form)
    fields = [
        field if field.name in used else Field(field.name, "dropped")
        for field in schema.columns
        if field.name != schema.group
    ]
    table = columns_of(X, fields, schema.cell_rules)
    warn_of(table.doubts)
    return table


def _name_features(estimator: Any, X: Any) -> None:
    """Before version 1.9, scikit-learn does not see the names of a polars 2 frame."""
    names = list(getattr(X, "column_names", None) or getattr(X, "columns", ()))
    if names and all(isinstance(name, str) for name in names):
        estimator.feature_names_in_ = np.array(names, object)


def _array(estimator: Any, X: Any) -> NDArray[Any]:
    if isinstance(X, list | tuple) and any(isinstance(c, str) for c in np.array(X, object).flat):
        X = np.array(X, object)  # NumPy would turn the numbers beside text into text.
    return check_array(X, dtype=None, ensure_all_finite="allow-nan", estimator=estimator)
