"""`report`: verify a saved certificate, and write it up for a reviewer."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from certlearn.data.options import file_options
from certlearn.data.reading import Source
from certlearn.display.html.blocks import Text
from certlearn.display.html.page import Page
from certlearn.support.files import PathLike, check_output
from certlearn.support.parallel import Workers
from certlearn.tasks.certified.page.certificate import certificate_page, target_stamps
from certlearn.tasks.certified.result import Certified, opened
from certlearn.tasks.certified.text import headline, warning_lines
from certlearn.tasks.verify.page import verified_page
from certlearn.tasks.verify.result import Verification
from certlearn.tasks.verify.run import verified

_UNVERIFIED = "Not verified: no table was given, so this is only what the file says."


@dataclass(frozen=True, repr=False)
class Reported(Verification):
    """The outcome of `verify`, and the `path` of its page if one was written.

    With no table nothing is `verified`, so it is not `valid`, though the page is written.
    """

    path: str | None = None
    arguments: tuple[str, ...] = ()
    verified: bool = True

    @property
    def ok(self) -> bool:
        return super().ok or not self.verified

    def text(self, verbose: bool = False) -> str:
        if self.verified:
            return super().text(verbose)
        return "\n".join([*warning_lines(self.saved), _UNVERIFIED, headline(self.saved)])

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"report": self.path}

    def _page(self) -> Page:
        if self.verified:
            return verified_page(self, self.arguments)
        stamps = [Text(_UNVERIFIED), *target_stamps(self.saved)]
        return certificate_page(self.saved, stamps=stamps, files=(*self.arguments, "TABLE"))

    def __bool__(self) -> bool:
        return self.valid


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
        table: The table that it was issued for. With none, the page says that it is unverified.
        replay: Also redo the searches.
        sheet, encoding, separator, header_row, missing_value: How to read the file, as for `fit`.
        jobs: Local workers. Default: every core.
        scheduler: The address of a Dask scheduler to run on.
    """
    file = file_options(sheet, encoding, separator, header_row, missing_value)
    check_output(out, model, table)
    saved = opened(model).saved
    can_verify = table is not None or saved.schema is None or replay
    if can_verify:
        outcome = verified(saved, table, file, Workers(jobs, scheduler), replay)
    else:
        outcome = Verification(saved, False, reason="no table was given to verify it against")
    arguments = [_file_name(model, "MODEL.json")]
    arguments += [] if table is None else [_file_name(table, "TABLE")]
    arguments += file.flags
    facts = {name: getattr(outcome, name) for name in outcome.__dataclass_fields__}
    path = None if out is None else str(out)
    result = Reported(**facts, path=path, arguments=tuple(arguments), verified=can_verify)
    if out is not None:
        result.report(out)
    return result


def _file_name(source: object, otherwise: str) -> str:
    """Without its folders: the page goes to people who need not know them."""
    is_file = isinstance(source, str | os.PathLike) and source != "-"
    return Path(str(source)).resolve().name if is_file else otherwise
