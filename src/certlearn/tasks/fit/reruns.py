"""Noticing a second run on the same rows, which is a second chance to be lucky."""

import json
from pathlib import Path

from certlearn.certificate.contents import Saved
from certlearn.certificate.format.files import MAX_BYTES, from_json
from certlearn.support.files import PathLike


def rerun_notice(new: Saved, out: PathLike | None) -> str | None:
    """What to say if `new` is about to replace another fit of its rows, and has not paid for it."""
    if out is None or not Path(out).is_file() or Path(out).stat().st_size > MAX_BYTES:
        return None
    try:  # `read_saved` would import the checker, which a mere notice does not need.
        old = from_json(json.loads(Path(out).read_bytes()), out)
    except (ValueError, OSError, RecursionError):
        return None
    if old.search is None or new.search is None or not _has_same_rows(old, new):
        return None
    is_same_run = (old.search.options, old.schema) == (new.search.options, new.schema)
    is_one_code = old.certificate.method == new.certificate.method == "occam"
    if is_same_run or is_one_code or new.certificate.tried > old.certificate.tried:
        return None
    return (
        "This replaces a certificate made from the same rows with other options. If you choose "
        f"between them, pay for that with --tried {old.certificate.tried + 1}."
    )


def _has_same_rows(old: Saved, new: Saved) -> bool:
    """Another choice of columns changes the fingerprint, but not their names or the labels."""
    assert old.schema is not None and new.schema is not None
    if old.certificate.fingerprint == new.certificate.fingerprint:
        return True
    names, kinds = (
        [[getattr(field, part) for field in schema.columns] for schema in (old.schema, new.schema)]
        for part in ("name", "kind")
    )
    is_alike = (old.certificate.rows, old.baseline) == (new.certificate.rows, new.baseline)
    is_recast = kinds[0] != kinds[1] or old.schema.group != new.schema.group
    return is_alike and names[0] == names[1] and is_recast
