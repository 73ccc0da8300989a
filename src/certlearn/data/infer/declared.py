"""What `--schema` declares: kinds, spellings, categories and labels that are not to be inferred."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from certlearn.data.columns import ColumnKind, Written
from certlearn.data.infer.summary import STYLES
from certlearn.data.read.raw import RawTable
from certlearn.support.errors import InputError, inert, quoted
from certlearn.support.files import PathLike
from certlearn.support.text import text_of

Declared = PathLike | Mapping[str, Any] | None
"""The path of a JSON file, or the object that such a file holds."""

_Value = str | int | float | bool
_EXAMPLE = '{"columns": {"zip": "text", "day": {"written": "day first"}}, "labels": ["no", "yes"]}'
_MOST_BYTES = 64 << 20


class Declaration(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What is known of a column before it is read. Anything left out is inferred."""

    kind: ColumnKind | None = None
    written: Written = ""
    categories: tuple[_Value, ...] | None = None
    exact_case: bool = False
    ordered: bool = False
    missing: tuple[_Value, ...] = ()


class _SchemaFile(msgspec.Struct, forbid_unknown_fields=True):
    columns: dict[str, ColumnKind | Declaration] = {}
    labels: tuple[_Value, ...] | None = None
    missing: tuple[_Value, ...] = ()


def declarations(
    schema: Declared, raw: RawTable, *, all_present: bool = True
) -> tuple[dict[str, Declaration], tuple[str, ...] | None]:
    """Each declared column under the table's spelling of its name, and the declared labels."""
    if schema is None:
        return {}, None
    given = _parsed(schema)
    columns = {}
    for name, entry in given.columns.items():
        try:
            found = raw.find(name, ", which the schema declares")
        except InputError:
            if all_present:
                raise
        else:
            columns[found] = _completed(name, entry)
    for name in raw.names if given.missing else ():
        own = columns.get(name, Declaration())
        columns[name] = msgspec.structs.replace(own, missing=own.missing + given.missing)
    return columns, None if given.labels is None else tuple(map(str, given.labels))


def how_to_declare(column: str, entry: object) -> str:
    """The words that tell a user what to put in a schema file."""
    text = json.dumps({"columns": {column: entry}}, ensure_ascii=False)
    return f"give --schema a file that holds {inert(text)}"


def _parsed(schema: PathLike | Mapping[str, Any]) -> _SchemaFile:
    title = "The schema" if isinstance(schema, Mapping) else f"The schema file {schema}"
    try:
        if isinstance(schema, Mapping):
            return msgspec.convert(schema, _SchemaFile)
        with Path(schema).open("rb") as stream:
            return msgspec.convert(json.loads(text_of(stream.read(_MOST_BYTES), "it")), _SchemaFile)
    except OSError as error:
        raise InputError(f"{title} cannot be read: {error.strerror}.") from error
    except (ValueError, TypeError, msgspec.ValidationError, RecursionError) as error:
        raise InputError(
            f"{title} cannot be used: {str(error).rstrip('.')}. A kind is number, date or text, "
            f"and a schema looks like {_EXAMPLE}."
        ) from error


def _completed(name: str, entry: ColumnKind | Declaration) -> Declaration:
    if isinstance(entry, str):
        return Declaration(entry)
    if entry.ordered and not entry.categories:
        raise InputError(
            f'The schema says that column {quoted(name)} is ordered. List its "categories" too, '
            "from the lowest to the highest."
        )
    kinds: set[ColumnKind] = {kind for kind, styles in STYLES.items() if entry.written in styles}
    if entry.categories is not None or entry.exact_case:
        kinds.add("text")
    if entry.kind:
        kinds.add(entry.kind)
    if len(kinds) > 1:
        raise InputError(
            f"The schema describes column {quoted(name)} as both {' and '.join(sorted(kinds))}. "
            '"written" is for numbers and dates; "categories" and "exact_case" are for text.'
        )
    return msgspec.structs.replace(entry, kind=min(kinds, default=None))
