"""The one exception that means "bad input", and help in wording it."""

import difflib
import json
from collections.abc import Iterable


class InputError(ValueError):
    """The input cannot be used. The message names the cause and the fix."""


def inert(text: str, keep: str = "") -> str:
    r"""A user's text, with a JSON escape for each unprintable character that is not in `keep`.

    Such characters can drive a terminal, or hide and reorder the text around them.

    >>> print(inert("red\x1b[31m"))
    red\u001b[31m
    """
    return "".join(c if c.isprintable() or c in keep else json.dumps(c)[1:-1] for c in text)


def quoted(text: str) -> str:
    """Quote a user's text as a JSON string in which every character is visible and inert."""
    return inert(json.dumps(text, ensure_ascii=False))


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else lists a few."""
    names = list(known)
    by_lower = {known_name.lower(): known_name for known_name in names}
    if close := difflib.get_close_matches(name.lower(), by_lower, n=1):
        return f"Did you mean {quoted(by_lower[close[0]])}?"
    more = ", ..." if len(names) > 12 else ""
    return f"Choose from: {', '.join(map(quoted, names[:12]))}{more}."
