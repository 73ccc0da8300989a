"""Writing frames one after another, as CSV or Parquet, without holding them all."""

import gzip
import io
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import IO, Any, Literal

import polars as pl
from polars.io.plugins import register_io_source

from certlearn.data.cells.stored import plain_series
from certlearn.data.read.parquet import SUFFIXES
from certlearn.support.errors import InputError
from certlearn.support.files import PathLike, atomic_output

_UNWRITTEN = (".xlsx", ".xls", ".xlsb", ".ods", ".json", ".jsonl", ".ndjson", ".zip", ".bz2", ".xz")
_FORMULA = r"^(?:\s*[-+=@＝＋－＠]|[\t\r])"
_SIGNED_NUMBER = r"^ *[-+]+[0-9.,' %\p{Sc}\xa0\u202f]*(?:[0-9][eE][-+]?[0-9]+|inf)? *$"


@dataclass(frozen=True, slots=True)
class Appended:
    """Rows that are CSV `lines` already, under these `names`, and the columns `added` to them."""

    names: tuple[str, ...]
    lines: pl.Series
    added: pl.DataFrame


def separator_of(path: PathLike) -> str | None:
    """That of the text file that a name stands for; None for Parquet."""
    suffixes = [suffix.lower() for suffix in Path(path).suffixes[-2:]] or [""]
    return None if suffixes[-1] in SUFFIXES else "\t" if ".tsv" in suffixes else ","


def are_harmless(lines: pl.Series, separator: str) -> bool:
    """Whether no cell of these unquoted lines could need an apostrophe. In doubt, they are not."""
    end = separator.encode("unicode_escape").decode()
    exponent = rf"[eE](?:[^-+0-9]|$|[-+](?:[^0-9]|$)|[-+]?[0-9]+[^0-9{end}])"
    signed = rf"[-+](?:[0-9.]*(?:[^0-9.eE{end}]|{exponent}|\.[eE])|[eE])"
    space = rf"[\s&&[^{end}]]"
    risky = rf"(?:^|{end})(?:{space}*[=@＝＋－＠]|{space}+[-+]|[\t&&[^{end}]]|{signed})"
    return not lines.str.contains(risky).any()


def check_format(path: PathLike) -> None:
    if (suffix := Path(path).suffix.lower()) in _UNWRITTEN:
        raise InputError(
            f"Cannot write a {suffix} file. End the name in .csv, .tsv, .csv.gz or .parquet."
        )


def write_table(frames: Iterable[Any], path: PathLike) -> None:
    """Write at least one frame atomically, in the format that the name ends in; else as CSV.

    For a text file, a frame may also be `Appended` lines in its separator.
    """
    separator = separator_of(path)
    with atomic_output(path) as stream:
        if separator is None:
            _write_parquet(iter(frames), stream)
        elif Path(path).suffix.lower() == ".gz":
            with gzip.GzipFile("", "wb", 6, stream, mtime=0) as packed:
                packed.writelines(csv_chunks(frames, separator))
        else:
            stream.writelines(csv_chunks(frames, separator))


def csv_chunks(frames: Iterable[pl.DataFrame | Appended], separator: str = ",") -> Iterator[bytes]:
    """A header, then each frame's lines."""
    for index, frame in enumerate(frames):
        if not index:
            names = _defused(pl.Series(_names(frame)))
            header = pl.DataFrame([names.to_list()], orient="row")
            yield header.write_csv(include_header=False, separator=separator).encode()
        yield _csv(frame, separator)


def _names(frame: pl.DataFrame | Appended) -> list[str]:
    return [*frame.names, *frame.added.columns] if isinstance(frame, Appended) else frame.columns


def _csv(frame: pl.DataFrame | Appended, separator: str) -> bytes:
    style: Literal["necessary", "never"] = "necessary"
    if isinstance(frame, Appended):
        columns = [frame.lines, *(_in_quotes(_plain(series), separator) for series in frame.added)]
        style = "never"
    else:
        columns = list(map(_plain, frame))
    plain = pl.DataFrame({str(place): series for place, series in enumerate(columns)})
    plain.write_csv(
        text := io.BytesIO(), include_header=False, separator=separator, quote_style=style
    )
    return text.getvalue()


def _in_quotes(cells: pl.Series, separator: str) -> pl.Series:
    if (
        cells.dtype != pl.String
        or not (needy := cells.str.contains_any([*'"\r\n', separator])).any()
    ):
        return cells
    return ('"' + cells.str.replace_all('"', '""') + '"').zip_with(needy, cells)


def _plain(series: pl.Series) -> pl.Series:
    """The column in a type that CSV can hold."""
    series = plain_series(series)
    if series.dtype.is_nested() or series.dtype in (pl.Object, pl.Binary, pl.Duration):
        spell = (lambda v: json.dumps(v, default=str)) if series.dtype.is_nested() else str
        cells = [None if value is None else spell(value) for value in series.to_list()]
        series = pl.Series(cells, dtype=pl.String)
    if isinstance(series.dtype, pl.String | pl.Categorical | pl.Enum):
        return _defused(series.cast(pl.String))
    return series.fill_nan(None) if series.dtype.is_float() else series


def _defused(cells: pl.Series) -> pl.Series:
    """Put an apostrophe before text that a spreadsheet would run. `-7` and `-` are left alone."""
    if not (risky := cells.str.contains(_FORMULA).fill_null(False)).any():
        return cells
    risky &= ~cells.str.contains(_SIGNED_NUMBER).fill_null(False)
    return ("'" + cells).zip_with(risky, cells)


class _Witness:
    """Stands on both sides of polars' writer, which would bury any error in one of its own."""

    def __init__(self, frames: Iterator[pl.DataFrame], stream: IO[bytes]) -> None:
        self.error: BaseException | None = None
        self._stream = stream
        first = next(frames)
        self.schema, self._frames = first.schema, chain([first], frames)

    def frames(self, *_: object) -> Iterator[pl.DataFrame]:
        try:
            yield from (self._alike(frame) for frame in self._frames)
        except BaseException as error:
            self.error = error

    def _alike(self, frame: pl.DataFrame) -> pl.DataFrame:
        if frame.schema == self.schema:
            return frame
        name = next(name for name, dtype in frame.schema.items() if dtype != self.schema[name])
        raise InputError(
            f"The files hold column {name!r} both as {self.schema[name]} and as "
            f"{frame.schema[name]}, and one Parquet file cannot. Write CSV instead."
        )

    def write(self, data: bytes) -> int:
        try:
            return self._stream.write(data)
        except OSError as error:
            self.error = error
            raise

    def flush(self) -> None:
        """The stream is flushed by its owner."""


def _write_parquet(frames: Iterator[pl.DataFrame], stream: IO[bytes]) -> None:
    witness: Any = _Witness(frames, stream)
    try:
        register_io_source(witness.frames, schema=witness.schema).sink_parquet(witness)
    except (pl.exceptions.PolarsError, OSError) as error:
        raise witness.error or InputError(f"Cannot write Parquet: {error}") from None
    if witness.error:
        raise witness.error
