"""A Parquet file, or a folder of them read as one table in the order of their names."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import polars as pl

from certlearn.data.read.files import File
from certlearn.data.read.frames import order_of
from certlearn.data.read.raw import Cells, RawTable, clean_name, header_names
from certlearn.data.read.versioned import check_unversioned
from certlearn.support.errors import InputError, quoted

PIECE_CELLS = 1 << 23
SUFFIXES = (".parquet", ".parq", ".pq")

Partition = dict[str, str | int | None]


@dataclass(frozen=True, slots=True)
class ParquetPiece:
    """Rows of one file. `fixed` holds the columns that its folders name, as in `year=2024/`.

    `types` is set where polars must be told the types to read the columns in.
    """

    file: File
    stored: dict[str, int]
    types: pl.Schema | None
    fixed: Partition
    start: int
    count: int

    def read(self, names: Sequence[str]) -> tuple[int, Cells]:
        cells = {
            name: pl.repeat(self.fixed[name], self.count, eager=True)
            for name in names
            if name not in self.stored
        }
        if stored := [name for name in names if name in self.stored]:
            with _reading(self.file):
                rows = _scan(self.file.unchanged(), self.types).slice(self.start, self.count)
                frame = rows.select(pl.nth([self.stored[name] for name in stored])).collect()
            cells |= dict(zip(stored, frame.iter_columns(), strict=True))
        return self.count, cells

    def place(self, row: int) -> str:
        return f"{self.file.title}, row {self.start + row + 1:,}"


def open_parquet(file: File, fixed: Partition | None = None) -> RawTable:
    fixed = fixed or {}
    with _reading(file):
        rows = _scan(file.path)
        header, count = rows.collect_schema(), rows.select(pl.len()).collect().item()
        far = _far_dates(rows, header)
        saved = _pandas_metadata(file.path)
        orders, notices = _orders(file, header, saved)
    told = pl.Schema({**header, **far}) if far else None
    stored = {name: place for place, name in enumerate(header_names(header, file.title))}
    names = (*stored, *(name for name in fixed if name not in stored))
    # A power of two, so that pieces tend to start where row groups and blocks do.
    step = 1 << max(PIECE_CELLS // max(len(names), 8), 1).bit_length() - 1
    pieces = tuple(
        ParquetPiece(file, stored, told, fixed, start, min(step, count - start))
        for start in range(0, max(count, 1), step)
    )
    types = dict(zip(stored, header.dtypes(), strict=True))
    numeric = frozenset(name for name, dtype in types.items() if dtype.is_numeric())
    categorical = frozenset(n for n, dtype in types.items() if dtype in (pl.Categorical, pl.Enum))
    index = [name for name in saved.get("index_columns", ()) if isinstance(name, str)]
    return RawTable(
        file.title,
        names,
        pieces,
        True,
        notices=notices,
        numeric=numeric,
        categorical=categorical,
        orders=orders,
        index=tuple(name for name in map(clean_name, index) if name in stored),
        far_dates=tuple(map(clean_name, far)),
    )


def _far_dates(rows: pl.LazyFrame, header: pl.Schema) -> dict[str, pl.DataType]:
    """A coarser type for each column of int96 times that do not fit polars' nanoseconds."""
    found: dict[str, pl.DataType] = {}
    for place, (name, dtype) in enumerate(header.items()):
        if isinstance(dtype, pl.Datetime) and dtype.time_unit == "ns":
            latest = rows.select(pl.nth(place).to_physical().max()).collect().item()
            if latest == 2**63 - 1:  # What polars makes of every time that does not fit.
                found[name] = pl.Datetime("us", dtype.time_zone)
    return found


def _pandas_metadata(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(pl.read_parquet_metadata(path).get("pandas", "{}")))
    except (ValueError, TypeError):
        return {}


def _orders(
    file: File, header: pl.Schema, saved: dict[str, Any]
) -> tuple[dict[str, tuple[str, ...]], tuple[str, ...]]:
    """The order of each ordered column, and a notice if it is lost. polars keeps only its own."""
    orders = {
        clean_name(n): order_of(pl.Series(dtype=t)) for n, t in header.items() if t == pl.Enum
    }
    if pl.Categorical not in header.dtypes():
        return orders, ()
    try:
        from pyarrow import parquet
    except ImportError:
        if not re.search(r'"ordered": true', json.dumps(saved)):
            return orders, ()
        return orders, ("To keep the order of this file's ordered categories, install pyarrow.",)
    with parquet.ParquetFile(file.path) as stored:
        names = [f.name for f in stored.schema_arrow if getattr(f.type, "ordered", False)]
        if names and stored.num_row_groups:
            first = stored.read_row_group(0, names)
            orders |= {clean_name(name): order_of(first[name]) for name in names}
    return orders, ()


def open_folder(folder: Path, cell_rules: int) -> RawTable:
    """Every Parquet file below `folder`, but for those under a name that starts with _ or a dot."""
    paths = sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    parts = [
        path
        for path in sorted(paths, key=_natural)
        if path.suffix.lower() in SUFFIXES
        and not any(part.startswith(("_", ".")) for part in path.parts)
    ]
    check_unversioned(folder, parts, cell_rules)
    tables = [open_parquet(File(folder / p, str(folder / p)), _partition(p)) for p in parts]
    if not tables:
        raise InputError(f"The folder {folder} holds no .parquet files. Name one table file.")
    first = tables[0]
    for table in tables:
        if odd := set(table.names) ^ set(first.names):
            raise InputError(
                f"Only one of {first.title} and {table.title} has the column {quoted(min(odd))}. "
                "Every file in the folder needs the same columns."
            )
    pieces = tuple(piece for table in tables for piece in table.pieces)
    numeric = first.numeric.intersection(*(table.numeric for table in tables))
    far = tuple(dict.fromkeys(name for table in tables for name in table.far_dates))
    return replace(first, title=str(folder), pieces=pieces, numeric=numeric, far_dates=far)


def _natural(path: Path) -> list[str | int]:
    """A sort key by which part-2 comes before part-10."""
    parts = re.split("([0-9]+)", path.as_posix())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]


def _partition(path: Path) -> Partition:
    pairs = (map(unquote, part.split("=", 1)) for part in path.parent.parts if "=" in part[1:])
    return {clean_name(key): _partition_value(value) for key, value in pairs}


def _partition_value(text: str) -> str | int | None:
    if re.fullmatch("0|-?[1-9][0-9]{0,14}", text):
        return int(text)
    return None if text == "__HIVE_DEFAULT_PARTITION__" else text


def _scan(path: Path, types: pl.Schema | None = None) -> pl.LazyFrame:
    # Otherwise one time zone such as +05:30 makes the whole file unreadable.
    os.environ.setdefault("POLARS_IGNORE_TIMEZONE_PARSE_ERROR", "1")
    return pl.scan_parquet(path, schema=types, glob=False, hive_partitioning=False)


@contextmanager
def _reading(file: File) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        reason = str(error).partition("\n")[0]
        raise InputError(
            f"Cannot read {file.title} as Parquet ({reason}). Get a whole copy, or write it again."
        ) from error
