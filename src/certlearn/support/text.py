"""Turning bytes into text, the same way for every file that a user gives."""

import codecs
from collections.abc import Iterable, Iterator

from certlearn.support.errors import InputError

# With other code pages among the choices, a short file may be given the wrong one unnoticed.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "cp1252"),
    *("utf-16", "utf-16-le", "utf-16-be", "utf-32"),
)


def encoding_of(data: bytes) -> str | None:
    """The encoding of these bytes, under Python's name for it; None if they are not text."""
    import chardet

    return chardet.detect(
        data,
        max_bytes=len(data) + 1,
        compat_names=False,
        prefer_superset=False,
        include_encodings=_ENCODINGS,
    )["encoding"]


def decoded(chunks: Iterable[bytes], encoding: str, title: str, advice: str = "") -> Iterator[str]:
    """The text of a file's chunks. An error calls the file `title`, and ends in `advice`."""
    try:
        yield from codecs.iterdecode(chunks, encoding)
    except UnicodeError as error:
        raise InputError(
            f"{title} is not whole text in {encoding}. Save it as UTF-8{advice}."
        ) from error


def text_of(data: bytes, title: str) -> str:
    """The text of a whole file. `title` is what an error calls it."""
    return "".join(decoded([data], encoding_of(data) or "utf-8", title))
