"""Options and output that the commands share. It imports nothing slow."""

import json
import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from certlearn.support.errors import inert
from certlearn.support.options import delta_of

if TYPE_CHECKING:
    from certlearn.display.result import Result

Confidence = Annotated[str, Parameter(help="How sure each claim must be: 0.95, 95 or 95%.")]
Json = Annotated[bool, Parameter(help="Print one JSON object and nothing else.")]
Verbose = Annotated[bool, Parameter(help="Also name the theorems and their inputs.")]
Seed = Annotated[int, Parameter(help="Seed of every random choice.")]
Jobs = Annotated[int | None, Parameter(help="Local workers. Default: every core.")]
Scheduler = Annotated[str | None, Parameter(help="Address of a Dask scheduler to run on.")]
SchemaFile = Annotated[
    Path | None, Parameter(help="A JSON file that declares kinds, labels and categories.")
]
Drop = Annotated[list[str] | None, Parameter(help="A column to leave out. May be repeated.")]
Group = Annotated[
    str | None, Parameter(help="Rows that share this column's value count as one unit.")
]
Report = Annotated[Path | None, Parameter(help="Also write an HTML report to this file.")]
Table = Annotated[
    str,
    Parameter(help="A table file or folder; - reads standard input.", allow_leading_hyphen=True),
]
ModelFile = Annotated[Path, Parameter(help="A file that fit or certify saved.")]
IssuedFor = Annotated[
    str | None, Parameter(help="The table it was issued for.", allow_leading_hyphen=True)
]
Replay = Annotated[bool, Parameter(help="Also redo the searches.")]
# Every command takes it, also those whose answer does not depend on it.
UnusedConfidence = Annotated[str, Parameter(show=False, validator=lambda _, text: delta_of(text))]


@Parameter(name="*", group="Reading the file")
@dataclass(frozen=True)
class FileFlags:
    """How to read a file, where its content does not settle it.

    Args:
        sheet: The sheet to read from a workbook.
        encoding: The encoding of a text file, such as cp1250.
        separator: The character between the fields of a text file.
        header_row: The line or row that names the columns, counted from 1.
        missing_value: A further spelling of a missing cell, such as -999. May be repeated.
    """

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    header_row: int | None = None
    missing_value: Annotated[list[str] | None, Parameter(allow_leading_hyphen=True)] = None


NO_FLAGS = FileFlags()


def show(result: "Result", as_json: bool, verbose: bool = False) -> int:
    """Print a result, and return the exit status."""
    print(json.dumps(result.to_dict(), allow_nan=False) if as_json else result.text(verbose))
    return 0 if result.ok else 1


def show_saved(
    result: "Result",
    as_json: bool,
    verbose: bool,
    out: Path | None,
    table: str | None,
    file: FileFlags = NO_FLAGS,
) -> int:
    """`show`, then where the certificate went and the command that checks it."""
    from certlearn.data.options import file_options  # msgspec would slow every start-up.

    status = show(result, as_json, verbose)
    if out is not None and not as_json:
        words = [str(out), *([table] if table else []), *file_options(**asdict(file)).flags]
        print(inert(f"Saved {out}. Check it: certlearn verify {shlex.join(words)}"))
    return status


def default_output(table: str) -> Path:
    """loans.model.json in the current folder, for data/loans.csv or loans.csv.gz."""
    name = Path(Path(table).resolve().name.removesuffix(".gz").removesuffix(".zst"))
    return Path(f"{'stdin' if table == '-' else name.stem or 'table'}.model.json")


@contextmanager
def progress(label: str) -> Iterator[Callable[[int, int], None] | None]:
    """A progress bar on standard error if that is a terminal, else None."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
