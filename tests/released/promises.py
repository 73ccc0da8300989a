"""What a later release owes to a pin: it may add, and never lose or change."""

import json

from tests.released.cases import DATA

MAY_BE_EMPTY = (".notices", ".advice", ".front", ".not_checked", ".menu")
"""Lists whose length depends on what was found."""


def pins(name):
    return json.loads((DATA / f"{name}.json").read_text())


def signature_breaks(released, now):
    """The released parameters that a call could no longer pass as it did, and new required ones."""
    places = {name: place for place, (name, _, _) in enumerate(now)}
    broken = []
    for place, (name, kind, default) in enumerate(released):
        if name not in places or now[places[name]][1:] != [kind, default]:
            broken.append(name)
        elif "POSITIONAL" in kind and places[name] != place:
            broken.append(f"{name} moved")
    known = {name for name, _, _ in released}
    added = [(name, kind, default) for name, kind, default in now if name not in known]
    return broken + [n for n, kind, default in added if default == "required" and "VAR" not in kind]


def type_kept(released, now):
    """A value that was null may become anything, and a whole number is a number."""
    allowed = {*released, "integer"} if "number" in released else set(released)
    return allowed == {"null"} or set(now) <= allowed


def shape_breaks(released, now):
    """The released paths that are gone, or that hold another type."""

    def emptied(path):
        lists = [path[: path.index(f"{n}[]") + len(n)] for n in MAY_BE_EMPTY if f"{n}[]" in path]
        return any(f"{start}[]" not in now for start in lists)

    return {
        path: (types, now.get(path))
        for path, types in released.items()
        if not (type_kept(types, now[path]) if path in now else emptied(path))
    }


def lost(released, now, path=""):
    """The paths at which a JSON value no longer holds what it did. It may have new keys."""
    if isinstance(released, dict) and isinstance(now, dict):
        return [
            place
            for key, item in released.items()
            for place in (
                lost(item, now[key], f"{path}.{key}") if key in now else [f"{path}.{key}"]
            )
        ]
    if isinstance(released, list) and isinstance(now, list) and len(released) == len(now):
        return [p for i, item in enumerate(released) for p in lost(item, now[i], f"{path}[{i}]")]
    return [] if released == now else [path]
