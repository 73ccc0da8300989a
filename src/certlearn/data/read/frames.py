"""Tables already in memory: pandas, polars and Arrow frames, and dicts of arrays or lists."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from numbers import Integral
from typing import Any

import numpy as np
import polars as pl

from certlearn.data import limits
from certlearn.data.cells.text import as_text
from certlearn.data.columns import CELL_RULES
from certlearn.data.read.raw import MemoryPiece, RawTable, header_names
from certlearn.support.errors import InputError, quoted

TITLE = "The table"


def is_frame(source: object) -> bool:
    return (
        isinstance(source, Mapping | pl.DataFrame | pl.LazyFrame)
        or (hasattr(source, "iloc") and hasattr(source, "columns"))
        or hasattr(source, "column_names")
    )


def frame_columns(frame: Any, title: str = TITLE) -> dict[str, Any]:
    if isinstance(frame, pl.LazyFrame):
        frame = frame.collect()
    if isinstance(frame, pl.DataFrame):
        pairs = list(frame.to_dict().items())
    elif hasattr(frame, "column_names"):
        pairs = list(zip(frame.column_names, frame.columns, strict=True))
    else:
        pairs = list(frame.items())
    if not pairs:
        raise InputError(f"{title} has no columns.")
    names = header_names((name for name, _ in pairs), title)
    return {name: values for name, (_, values) in zip(names, pairs, strict=True)}


def open_frame(
    frame: Any, title: str = TITLE, lines: Sequence[int] | None = None, cell_rules: int = CELL_RULES
) -> RawTable:
    columns = frame_columns(frame, title)
    names = tuple(columns)
    for name, values in columns.items():
        flat = hasattr(values, "__len__") and getattr(values, "ndim", 1) == 1
        if not flat or isinstance(values, str | bytes | Mapping):
            raise InputError(
                f"Column {quoted(name)} must be a flat list or array, one value a row."
            )
        if len(values) != (count := len(columns[names[0]])):
            raise InputError(
                f"Column {quoted(name)} has {len(values):,} values and {quoted(names[0])} has "
                f"{count:,}. Give every column one value a row."
            )

    def place(row: int) -> str:
        return f"{title}, row {row + 1:,}" if lines is None else f"{title}, line {lines[row]:,}"

    def column(name: str) -> pl.Series:
        values = columns[name]
        if cell_rules > 1 and str(getattr(values, "dtype", "")).startswith("period["):
            values = getattr(values, "array", values).to_timestamp()
        return series_of(values)

    piece = MemoryPiece(column, count, place)
    orders = {name: order for name, values in columns.items() if (order := order_of(values))}
    categorical = frozenset(name for name, values in columns.items() if _is_categorical(values))
    numeric = frozenset(name for name, values in columns.items() if _is_numeric(values))
    return RawTable(
        title, names, (piece,), True, numeric=numeric, categorical=categorical, orders=orders
    )


def _is_numeric(values: Any) -> bool:
    if isinstance(values, pl.Series):
        return values.dtype.is_numeric()
    return getattr(getattr(values, "dtype", None), "kind", "O") in "iuf"


def _is_categorical(values: Any) -> bool:
    """Whether the owner made these categories. Ordered ones may yet be read as numbers."""
    if isinstance(values, pl.Series):
        return values.dtype in (pl.Categorical, pl.Enum)
    dtype = getattr(values, "dtype", getattr(values, "type", None))
    return getattr(dtype, "ordered", None) is False


def order_of(values: Any) -> tuple[str, ...]:
    """The categories of a column whose type orders them, lowest first; or else none."""
    dtype = getattr(values, "dtype", getattr(values, "type", None))
    if not (isinstance(dtype, pl.Enum) or getattr(dtype, "ordered", None) is True):
        return ()
    if hasattr(dtype, "categories"):
        categories = dtype.categories  # type: ignore[union-attr]
    else:  # Arrow keeps them with the values.
        categories = getattr(values, "combine_chunks", lambda: values)().dictionary
    return tuple(as_text(series_of(categories))) if len(categories) <= limits.ORDERED else ()


def series_of(values: Any) -> pl.Series:
    """One column as polars holds it. pandas is read without pyarrow if that is absent."""
    if isinstance(values, pl.Series):
        return _from_objects(values.to_list()) if values.dtype == pl.Object else values
    if hasattr(values, "iloc") or hasattr(values, "isna"):
        return _from_pandas(getattr(values, "array", values))
    if isinstance(values, np.ndarray):
        return _from_array(values)
    if hasattr(values, "__arrow_c_stream__") or hasattr(values, "__arrow_c_array__"):
        if getattr(getattr(values, "type", None), "tz", None):  # polars knows no fixed offsets.
            values = values.cast(f"timestamp[{values.type.unit}]")
        return pl.Series(values)
    return _from_objects(list(values))


def _from_pandas(array: Any) -> pl.Series:
    if hasattr(array, "categories"):
        codes = pl.Series(array.codes).replace(-1, None)
        categories = series_of(array.categories).rename("")
        if categories.dtype == pl.String:
            return categories.cast(pl.Enum(categories)).gather(codes)
        return categories.gather(codes)
    if hasattr(array, "to_dense"):
        return _from_array(array.to_dense())
    if getattr(array, "tz", None) is not None:
        return _from_array(np.asarray(array.tz_convert(None)))
    if getattr(array.dtype, "storage", "") == "pyarrow":
        return pl.Series(array.__arrow_array__())
    if array.dtype.kind == "O":
        return _from_pandas_objects(array)
    if array.dtype.kind in "iub" and (absent := array.isna()).any():
        plain = array.to_numpy(array.dtype.numpy_dtype, na_value=0)
        return _from_array(np.ma.MaskedArray(plain, absent))
    if array.dtype.kind == "f":
        return _from_array(array.to_numpy(array.dtype.numpy_dtype, na_value=np.nan))
    return _from_array(np.asarray(array))


def _from_pandas_objects(array: Any) -> pl.Series:
    with suppress(TypeError):  # Cells such as lists have no hash.
        codes, uniques = array.factorize()
        if set(map(type, texts := np.asarray(uniques, object).tolist())) == {str}:
            return _from_text([*texts, None]).gather(codes)
    cells = np.array(array, object)
    cells[array.isna()] = None
    return _from_objects(cells.tolist())


def _from_array(array: np.ndarray[Any, Any]) -> pl.Series:
    if isinstance(array, np.ma.MaskedArray):
        return _from_array(array.data).scatter(np.flatnonzero(np.ma.getmaskarray(array)), None)
    kind = array.dtype.kind
    if kind in "Mm":
        return pl.Series(array.astype(f"{kind}8[us]"))
    if kind in "iufb":
        wide = kind == "f" and array.itemsize != 4
        return pl.Series(np.ascontiguousarray(array, float if wide else array.dtype.type))
    return _from_objects(array.tolist())


def _from_objects(values: list[Any]) -> pl.Series:
    """Python values of one plain type keep it. A mixture becomes text, to be read as a CSV is."""
    if set(map(type, values)) <= {str, type(None)}:
        return _from_text(values)
    values = [None if _is_absent(value) else value for value in values]
    types = set(map(type, values)) - {type(None)}
    if all(issubclass(kind, bool | np.bool_) for kind in types):
        return pl.Series([None if v is None else bool(v) for v in values], dtype=pl.Boolean)
    if types <= {float, np.float64, int} and types != {int}:
        return pl.Series(np.array(values, float))
    if not all(map(_has_a_spelling, types)):
        return pl.Series(values, dtype=pl.Object)
    text = _from_text([None if value is None else _spelled(value) for value in values])
    whole = all(issubclass(kind, Integral) for kind in types)
    if whole and (numbers := text.cast(pl.Int64, strict=False)).null_count() == text.null_count():
        return numbers
    return text


def _from_text(cells: list[str | None]) -> pl.Series:
    try:
        return pl.Series(cells, dtype=pl.String)
    except UnicodeEncodeError:  # Half of a surrogate pair, left by text that was cut short.
        return _from_text([cell and cell.encode(errors="replace").decode() for cell in cells])


def _has_a_spelling(kind: type) -> bool:
    if issubclass(kind, Collection | complex):
        return issubclass(kind, str | bytes)
    return any({"__str__", "__repr__"} & vars(base).keys() for base in kind.__mro__[:-1])


def _is_absent(value: object) -> bool:
    if isinstance(value, float | np.floating):
        return bool(np.isnan(value))
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def _spelled(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)
