"""JSON Lines, or one JSON array of objects. A key that a row lacks is a missing value."""

import json
import re
from collections.abc import Sequence
from itertools import chain
from typing import Any

from certlearn.data import limits
from certlearn.data.read.files import File
from certlearn.data.read.frames import open_frame
from certlearn.data.read.raw import RawTable
from certlearn.support.errors import InputError


def looks_like_json(file: File) -> bool:
    """Also under a line of comment or a code fence, so that the error is about that line."""
    start = rb'(\xef\xbb\xbf)?((//|#|```).*\n)?\s*(\[\s*)?\{\s*["}]'
    return re.match(start, file.read(0, 4096)) is not None


def open_json(file: File) -> RawTable:
    limits.check_held(file.size, file.title)
    text = file.path.read_text("utf-8-sig")
    if text.lstrip().startswith("["):
        return open_frame(_columns(_records(text, file.title, 1), file.title), file.title)
    lines = {number: line for number, line in enumerate(text.split("\n"), 1) if line.strip()}
    records = [_records(f"[{line}]", file.title, number) for number, line in lines.items()]
    numbers = [number for number, found in zip(lines, records, strict=True) for _ in found]
    return open_frame(_columns(list(chain(*records)), file.title), file.title, numbers)


def _records(array: str, title: str, line: int) -> list[dict[str, Any]]:
    """The standard library's parser, since it takes the NaN that Python programs write."""
    try:
        records = json.loads(array)
        if all(isinstance(record, dict) for record in records):
            return records
        problem = "a row is not an object"
    except json.JSONDecodeError as error:
        line, problem = line + error.lineno - 1, f"this is not JSON ({error.msg})"
    except (ValueError, RecursionError):
        problem = "a value is too long or too deeply nested"
    raise InputError(
        f"{title}, line {line:,}: {problem}. Give one JSON object a line, or one array of objects."
    )


def _columns(records: Sequence[dict[str, Any]], title: str) -> dict[str, list[Any]]:
    names = dict.fromkeys(name for record in records for name in record)
    limits.check_columns(len(names), title)
    limits.check_held(8 * len(names) * len(records), title)
    return {name: [record.get(name) for record in records] for name in names}
