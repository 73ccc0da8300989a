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
from certlearn.data.columns import Field, Schema
from certlearn.data.labels import label_key, label_places
from certlearn.data.read.frames import is_frame, series_of
from certlearn.data.reading import TypedTable, columns_of
from certlearn.models.forms import answers, used_columns
from certlearn.models.model import Model


def checked_for_fit(estimator: Any, X: Any, y: Any) -> tuple[Any, Any]:
    """X and y for `dataset_of`. Sets `n_features_in_`, and `feature_names_in_` for a frame."""
    X = X if hasattr(X, "columns") else _array(estimator, X)
    validate_data(estimator, X, y, skip_check_array=True)
    vector = column_or_1d(y, warn=True)
    check_array(vector, ensure_2d=False, dtype=None, input_name="y", estimator=estimator)
    check_consistent_length(X, vector)
    return X, y if hasattr(y, "name") else vector  # A series lends the target its name.


def classes_of(y: Any) -> NDArray[Any]:
    check_classification_targets(y)
    return np.unique(y)


def class_places(classes: NDArray[Any], schema: Schema) -> NDArray[np.intp]:
    """For each of the schema's labels, its place in `classes`."""
    exact_case = schema.target.exact_case
    places, found = label_places(schema.labels, exact_case), np.zeros(len(schema.labels), np.intp)
    for index, cell in reversed(list(enumerate(tidied(as_text(series_of(classes)))))):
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
    return columns_of(X, fields)


def _array(estimator: Any, X: Any) -> NDArray[Any]:
    if isinstance(X, list | tuple) and any(isinstance(c, str) for c in np.array(X, object).flat):
        X = np.array(X, object)  # NumPy would turn the numbers beside text into text.
    return check_array(X, dtype=None, ensure_all_finite="allow-nan", estimator=estimator)
