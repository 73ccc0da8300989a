"""`report`: verify a saved certificate, and write it up for a reviewer."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from certlearn.data.options import file_options
from certlearn.data.reading import Source
from certlearn.display.html.page import Page
from certlearn.support.files import PathLike, check_output
from certlearn.support.parallel import Workers
from certlearn.tasks.certified.result import Certified, opened
from certlearn.tasks.verify.page import verified_page
from certlearn.tasks.verify.result import Verification
from certlearn.tasks.verify.run import verified


@dataclass(frozen=True, repr=False)
class Reported(Verification):
    """The outcome of `verify`, and the `path` of its page if one was written."""

    path: str | None = None
    arguments: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"report": self.path}

    def _page(self) -> Page:
        return verified_page(self, self.arguments)


def report(
    model: PathLike | Certified,
    table: Source | None = None,
    *,
    out: PathLike | None = None,
    replay: bool = False,
    sheet: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    header_row: int | None = None,
    missing_value: str | Iterable[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Reported:
    """Verify a certificate against its table, and write one HTML page with the outcome to `out`.

    The page of a rejected certificate says so, and shows none of its claims.

    Args:
        model: A saved file, or the result of `fit`, `certify` or `load`.
        table: The table that it was issued for.
        replay: Also redo the searches.
        sheet, encoding, separator, header_row, missing_value: How to read the file, as for `fit`.
        jobs: Local workers. Default: every core.
        scheduler: The address of a Dask scheduler to run on.
    """
    file = file_options(sheet, encoding, separator, header_row, missing_value)
    check_output(out, model, table)
    outcome = verified(opened(model).saved, table, file, Workers(jobs, scheduler), replay)
    arguments = [_file_name(model, "MODEL.json")]
    arguments += [] if table is None else [_file_name(table, "TABLE")]
    arguments += file.flags
    facts = {name: getattr(outcome, name) for name in outcome.__dataclass_fields__}
    result = Reported(**facts, path=None if out is None else str(out), arguments=tuple(arguments))
    if out is not None:
        result.report(out)
    return result


def _file_name(source: object, otherwise: str) -> str:
    """Without its folders: the page goes to people who need not know them."""
    is_file = isinstance(source, str | os.PathLike) and source != "-"
    return Path(str(source)).resolve().name if is_file else otherwise
