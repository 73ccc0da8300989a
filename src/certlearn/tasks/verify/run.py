"""`verify`: check a saved certificate against its table."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from certlearn.certificate.assumptions import FIXED_METHODS
from certlearn.certificate.contents import Saved
from certlearn.data.columns import Rows
from certlearn.data.fingerprint import block_digest, fingerprint
from certlearn.data.options import AS_FOUND, FileOptions, file_options
from certlearn.data.profiles import unmeasured
from certlearn.data.read.raw import match_name
from certlearn.data.reading import MISREAD, Source, column_names, read_rows_as
from certlearn.models.forms import BlackBox
from certlearn.support.errors import InputError
from certlearn.support.files import PathLike
from certlearn.support.parallel import Workers
from certlearn.tasks.certified.result import Certified, opened
from certlearn.tasks.verify.checking import verify_rows
from certlearn.tasks.verify.result import Verification


def verify(
    model: PathLike | Certified,
    table: Source | None = None,
    *,
    replay: bool = False,
    strict: bool = False,
    sheet: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    header_row: int | None = None,
    missing_value: str | Iterable[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Verification:
    """Redo a certificate's split, bits, counts and inequalities from the rows it was issued for.

    Only a certificate of bare counts needs no table.

    Args:
        model: A saved file, or the result of `fit`, `certify` or `load`.
        table: The table that it was issued for.
        replay: Also redo the searches, on which the ceiling of a ladder or a holdout rests.
        strict: Replay, and make the result false unless it is `complete`, with no warning.
        sheet, encoding, separator, header_row, missing_value: How to read the file, as for `fit`.
        jobs: Local workers. Default: every core.
        scheduler: The address of a Dask scheduler to run on.
    """
    file = file_options(sheet, encoding, separator, header_row, missing_value)
    workers = Workers(jobs, scheduler)
    outcome = verified(opened(model).saved, table, file, workers, replay or strict)
    return replace(outcome, strict=strict)


def verified(
    saved: Saved, table: Source | None, file: FileOptions, workers: Workers, replay: bool
) -> Verification:
    if saved.schema is None:
        return verify_rows(saved, None, [], workers)
    if table is None:
        raise InputError("Give the table too: certlearn verify MODEL TABLE")
    file = _options_for(saved, table, file, workers)
    known = [field.name for field in (*saved.schema.columns, saved.schema.target)]
    names = column_names(table, file=file, cell_rules=saved.schema.cell_rules)
    rows = _read(saved, table, file, workers)
    found = verify_rows(saved, rows, [match_name(n, known) or n for n in names], workers, replay)
    misread = [notice for notice in rows.notices if notice.startswith(MISREAD)]
    if misread and not found.valid:
        reason = f"{found.reason}. {misread[0]} If it was issued on this file, fit it again"
        return replace(found, reason=reason)
    return found


def rows_of(saved: Saved, table: Source, file: FileOptions, workers: Workers) -> Rows:
    """A table read just as it was when this certificate was issued."""
    return _read(saved, table, _options_for(saved, table, file, workers), workers)


def _options_for(saved: Saved, table: Source, given: FileOptions, workers: Workers) -> FileOptions:
    """Those `given`; or else the saved ones, unless the table is a copy that needs none."""
    if given != AS_FOUND or saved.file == AS_FOUND:
        return given
    with suppress(InputError):
        blocks = _read(saved, table, AS_FOUND, workers).blocks()
        if fingerprint(map(block_digest, blocks)) == saved.certificate.fingerprint:
            return AS_FOUND
    return saved.file


def _read(saved: Saved, table: Source, file: FileOptions, workers: Workers) -> Rows:
    assert saved.schema is not None
    form, schema = saved.model.form, saved.schema
    if saved.certificate.method not in FIXED_METHODS:  # Its list of categories came from the rows.
        schema = unmeasured(schema)
    answers = form.column if isinstance(form, BlackBox) and schema.labels else None
    needed = [f.name for f in schema.columns if f.kind != "dropped" and f.name != answers]
    text = [] if answers is None else [answers]  # Matched to the labels, so that 1.0 is 1.
    return read_rows_as(
        table, schema, file=file, needed=needed, new_labels=True, text=text, workers=workers
    )
