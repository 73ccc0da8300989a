"""Reading and writing the saved file."""

import json
from pathlib import Path
from typing import Any

import msgspec

from certlearn.certificate.contents import FORMAT, Saved
from certlearn.certificate.format.registry import FORMATS, VERSION
from certlearn.models.forms import BlackBox
from certlearn.models.validity import fault
from certlearn.support.errors import InputError
from certlearn.support.files import PathLike, write_text

MAX_BYTES = 64 * 2**20


def as_json(saved: Saved) -> dict[str, Any]:
    """The file's content as plain lists, dicts, strings and numbers."""
    return msgspec.json.decode(_encoded(saved))


def write_saved(path: PathLike, saved: Saved) -> None:
    write_text(path, msgspec.json.format(_encoded(saved), indent=1).decode() + "\n")


def read_saved(path: PathLike) -> Saved:
    """Open a saved file. Its model is known to run; whether its claims hold is for `verify`."""
    return from_json(_content(Path(path)), path)


def from_json(content: Any, path: PathLike) -> Saved:
    """The reverse of `as_json`. `path` is what a message calls the content."""
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise InputError(
            f"{path} is not a certlearn model. Give the file that fit or certify saved."
        )
    version = content.get("version")
    if type(version) is int and version > VERSION:
        raise InputError(
            f"{path} was saved in format {version} by a newer certlearn; this one reads up to "
            f"format {VERSION}. Upgrade certlearn to open it."
        )
    if type(version) is not int or version not in FORMATS:
        raise _damaged(path, f"there is no format {version}")
    try:
        saved = FORMATS[version].decode(content)
        cause = _fault(saved)
    except (msgspec.ValidationError, RecursionError, ArithmeticError) as error:
        cause = str(error)
    if cause is not None:
        raise _damaged(path, cause)
    return saved


def _encoded(saved: Saved) -> bytes:
    return msgspec.json.encode(FORMATS[saved.version].encode(saved))


def _content(path: Path) -> Any:
    from certlearn import checker  # It is large, and a command that only writes has no use for it.

    try:
        with path.open("rb") as stream:
            raw = stream.read(MAX_BYTES + 1)
    except FileNotFoundError:
        raise InputError(f"There is no model file {path}. Check the name and folder.") from None
    except OSError as error:
        raise InputError(
            f"Cannot read {path}: {error.strerror}. Give a saved model file."
        ) from None
    if len(raw) > MAX_BYTES:
        raise InputError(
            f"{path} is larger than {MAX_BYTES >> 20} MB, the limit for a model file. "
            "Give the model first and the table second."
        )
    try:
        return checker.parse(raw)
    except (ValueError, RecursionError) as error:
        if not raw.decode(json.detect_encoding(raw), "ignore").lstrip().startswith("{"):
            return None
        deep = isinstance(error, RecursionError)
        raise _damaged(path, "it is nested too deeply" if deep else str(error)) from None


def _fault(saved: Saved) -> str | None:
    claims = saved.certificate.claims
    if not claims or all(claim.upper is None for claim in claims):
        return "it has no claim"
    for subject in saved.subjects:
        if not 0 <= subject.rung < len(saved.rungs):
            return "a model names a rung that is not there"
        for form in (subject.form, subject.base):
            if form is None or isinstance(form, BlackBox):
                continue
            if saved.schema is None:
                return "it has a model but no columns"
            if cause := fault(form, saved.schema):
                return f"its model cannot be run, since {cause}"
    return None


def _damaged(path: PathLike, cause: str) -> InputError:
    return InputError(f"{path} is damaged: {cause}. Restore it from a copy, or make it again.")
