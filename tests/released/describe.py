"""Plain descriptions of signatures, JSON and output, which the generator and the tests share."""

import hashlib
import inspect
import json
import re
from collections.abc import Mapping
from numbers import Integral, Real

import numpy as np

from tests.released.cases import run

VARYING = ("form", "base", "entry", "pointers")
"""Keys of a model that depend on what the search found. The saved files pin them."""


def signature(function):
    """Each parameter's name, kind and default."""
    return [
        [p.name, p.kind.name, "required" if p.default is p.empty else _default(p.default)]
        for p in inspect.signature(function).parameters.values()
    ]


def _default(value):
    plain = value is None or isinstance(value, str | Real | tuple)
    return repr(value) if plain else "an object"


def type_name(value):
    for name, kind in (
        ("null", type(None)),
        ("boolean", bool | np.bool_),
        ("integer", Integral),
        ("number", Real),
        ("string", str),
        ("mapping", Mapping),
        ("list", list | tuple),
        ("array", np.ndarray),
    ):
        if isinstance(value, kind):
            return name
    return "method" if inspect.isroutine(value) else "object"


def shape(value):
    """The types found at each path of a JSON value, such as `.certificate.claims[].rows`."""
    found = {}

    def visit(part, path):
        found.setdefault(path, set()).add(type_name(part))
        if isinstance(part, dict):
            for key, item in part.items():
                if not (key in VARYING and path.endswith((".model", ".front[]"))):
                    visit(item, f"{path}.{key}")
        elif isinstance(part, list):
            for item in part:
                visit(item, f"{path}[]")

    visit(value, "")
    return {path: sorted(types) for path, types in found.items()}


def flags(command):
    """The flags that a command's help lists."""
    status, text = run(f"{command} --help")
    assert status == 0
    listed = re.findall(r"^[│| *]{1,6}(--[a-z-]+(?: \(?-\w\b)?)", text, re.MULTILINE)
    return sorted({flag.lstrip("(") for entry in listed for flag in entry.split()})


def digest(values):
    """A short stand-in for a long list. Numbers count to nine significant digits."""
    cells = [f"{cell:.9g}" if isinstance(cell, float) else cell for cell in values]
    return hashlib.sha256(json.dumps(cells).encode()).hexdigest()[:16]
