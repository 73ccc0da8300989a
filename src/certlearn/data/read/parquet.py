"""A Parquet file, or a folder of them read as one table in the order of their names."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import unquote

import polars as pl

from certlearn.data.read.files import File
from certlearn.data.read.raw import Cells, RawTable, clean_name, header_names
from certlearn.support.errors import InputError, quoted

PIECE_CELLS = 1 << 23
SUFFIXES = (".parquet", ".parq", ".pq")

Partition = dict[str, str | int | None]


@dataclass(frozen=True, slots=True)
class ParquetPiece:
    """Rows of one file. `fixed` holds the columns that its folders name, as in `year=2024/`."""

    file: File
    stored: dict[str, int]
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
                rows = _scan(self.file.unchanged()).slice(self.start, self.count)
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
    stored = {name: place for place, name in enumerate(header_names(header, file.title))}
    names = (*stored, *(name for name in fixed if name not in stored))
    # A power of two, so that pieces tend to start where row groups and blocks do.
    step = 1 << max(PIECE_CELLS // max(len(names), 8), 1).bit_length() - 1
    pieces = tuple(
        ParquetPiece(file, stored, fixed, start, min(step, count - start))
        for start in range(0, max(count, 1), step)
    )
    types = dict(zip(stored, header.dtypes(), strict=True))
    numeric = frozenset(name for name, dtype in types.items() if dtype.is_numeric())
    categorical = frozenset(n for n, dtype in types.items() if dtype in (pl.Categorical, pl.Enum))
    return RawTable(file.title, names, pieces, True, numeric=numeric, categorical=categorical)


def open_folder(folder: Path) -> RawTable:
    """Every Parquet file below `folder`, but for those under a name that starts with _ or a dot."""
    paths = sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    tables = [
        open_parquet(File(folder / path, str(folder / path)), _partition(path))
        for path in sorted(paths, key=_natural)
        if path.suffix.lower() in SUFFIXES
        and not any(part.startswith(("_", ".")) for part in path.parts)
    ]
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
    return replace(first, title=str(folder), pieces=pieces, numeric=numeric)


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


def _scan(path: Path) -> pl.LazyFrame:
    return pl.scan_parquet(path, glob=False, hive_partitioning=False)


@contextmanager
def _reading(file: File) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        reason = str(error).partition("\n")[0]
        raise InputError(
            f"Cannot read {file.title} as Parquet ({reason}). Get a whole copy, or write it again."
        ) from error
