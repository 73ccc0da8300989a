"""The X and y that scikit-learn users pass, as named columns."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from certlearn.data.read.frames import frame_columns, is_frame
from certlearn.support.errors import InputError


def as_frame(X: Any, names: Sequence[str] | None = None) -> dict[str, Any]:
    """A frame's columns by name; an array's by position, under `names` or else x0, x1, ..."""
    if is_frame(X):
        return frame_columns(X)
    matrix = _as_array(X.toarray() if hasattr(X, "toarray") else X)
    if matrix.ndim != 2 or not matrix.shape[1]:
        raise InputError(
            f"X must have rows and at least one column, but its shape is {matrix.shape}. "
            "Reshape your data: X.reshape(-1, 1) is one column, and X.reshape(1, -1) one row."
        )
    if names is None:
        names = [f"x{place}" for place in range(matrix.shape[1])]
    if len(names) != matrix.shape[1]:
        raise InputError(f"X has {matrix.shape[1]} columns, but the model expects {len(names)}.")
    return dict(
        zip(names, (matrix.astype(float) if matrix.dtype == bool else matrix).T, strict=True)
    )


def as_vector(values: Any) -> Any:
    """One value a row, from a series, a list, or an array or frame of one column."""
    if is_frame(values) and len(columns := frame_columns(values)) == 1:
        return next(iter(columns.values()))
    if hasattr(values, "name") or hasattr(values, "isna"):
        return values
    vector = _as_array(values)
    return vector[:, 0] if vector.ndim == 2 and vector.shape[1] == 1 else vector


def _as_array(values: Any) -> np.ndarray[Any, Any]:
    """Lists keep their Python values: NumPy would turn numbers and NaN beside text into text."""
    if isinstance(values, list | tuple):
        return np.array(values, object)
    return values if isinstance(values, np.ma.MaskedArray) else np.asarray(values)
