"""JSON Lines, or one JSON array of objects. A key that a row lacks is a missing value."""

import codecs
from collections.abc import Sequence
from typing import Any

import msgspec

from certlearn.support.errors import InputError
from certlearn.table import limits
from certlearn.table.frames import open_frame
from certlearn.table.raw import RawTable
from certlearn.table.unpack import File


def open_json(file: File) -> RawTable:
    limits.check_held(file.path.stat().st_size, file.title)
    data = file.path.read_bytes().removeprefix(codecs.BOM_UTF8)
    lines = None
    if data.lstrip().startswith(b"["):
        records = _decoded(data, list[dict[str, Any]], file.title)
    else:
        numbered = [(n, line) for n, line in enumerate(data.splitlines(), 1) if line.strip()]
        lines = [number for number, _ in numbered]
        records = [_decoded(line, dict, f"{file.title}, line {n:,}") for n, line in numbered]
    return open_frame(_columns(records, file.title), file.title, lines)


def _decoded(data: bytes, shape: Any, place: str) -> Any:
    try:
        return msgspec.json.decode(data, type=shape)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(
            f"{place}: {error}. Give one JSON object a line, or one array of objects."
        ) from error


def _columns(records: Sequence[dict[str, Any]], title: str) -> dict[str, list[Any]]:
    names = dict.fromkeys(name for record in records for name in record)
    limits.check_columns(len(names), title)
    limits.check_held(8 * len(names) * len(records), title)
    return {name: [record.get(name) for record in records] for name in names}
