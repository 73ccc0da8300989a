"""promptfoo's CSV export: the test's variables, then a block of columns for each model and prompt.

A block is the output, under the heading `[provider] prompt`, and then columns whose names repeat
in every block. Older exports have no `Status`, and start each output with `[PASS]` or the like.
"""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from certlearn.data.read.files import as_utf8, named_file
from certlearn.data.read.records import csv_rows
from certlearn.support.errors import InputError, quoted
from certlearn.tasks.compare.logs.runs import Choices, Item, Run, pick_metric, placed, score_of

_MARK = "Grader Reason"
_IN_A_BLOCK = ("Reasoning", "Status", "Score", "Named Scores", _MARK, "Comment")


def read_export(path: Path, choices: Choices) -> list[Run] | None:
    """A run for each block, or None if the file is no such export."""
    if path.suffix.lower() != ".csv" or not path.is_file():
        return None
    file = named_file(path)
    if _MARK.encode() not in file.read(0, 1 << 20).replace(b"\0", b""):
        return None
    file, notices = as_utf8(file, choices.file.encoding)
    with file.path.open(encoding="utf-8-sig", newline="") as lines:
        for separator in choices.file.separator or ",;\t":
            lines.seek(0)
            rows = (row for row in csv_rows(lines, separator) if any(row))
            header = next(rows, [])
            if blocks := list(_blocks(header)):
                return _runs(header, blocks, list(rows), path, choices, list(notices))
    return None


def _blocks(header: list[str]) -> Iterator[slice]:
    for end in (place for place, name in enumerate(header) if name == _MARK):
        start = end
        while start >= 0 and (header[start] in _IN_A_BLOCK or header[start].startswith("Metric: ")):
            start -= 1
        if start >= 0 and header[end + 1 : end + 2] == ["Comment"]:
            yield slice(start, end)


def _runs(
    header: list[str],
    blocks: list[slice],
    rows: list[list[str]],
    path: Path,
    choices: Choices,
    notices: list[str],
) -> list[Run]:
    variables = header[: blocks[0].start]
    if choices.id is not None and choices.id not in variables:
        raise InputError(f"{path} has no variable {quoted(choices.id)} for --id.")
    items = []
    for number, row in enumerate(rows, 1):
        where = f"{path}, row {number:,} below the header"
        if len(row) != len(header):
            raise InputError(
                f"{where} has {len(row)} fields, not {len(header)}. The file may be cut short."
            )
        fields = dict(zip(variables, row, strict=False))
        name = fields[choices.id] if choices.id else " | ".join(row[: len(variables)])
        items.append(placed(Item("", name.strip() or str(number)), fields, choices, where))
    runs, seen = [], Counter[str]()
    for block in blocks:
        if (label := header[block.start]) in choices.drop:
            continue
        seen[label] += 1
        model = label if seen[label] == 1 else f"{label} ({seen[label]})"
        scores = [_metrics(header[block], row[block]) for row in rows]
        known = list(dict.fromkeys(name for by_name in scores for name in by_name))
        metric, chosen = pick_metric(known, choices, str(path))
        values = [score_of(by_name.get(metric)) for by_name in scores]
        if None in values:
            row_number = values.index(None)
            raise InputError(
                f"{path}, row {row_number + 1:,} below the header: "
                f"{quoted(str(scores[row_number][metric])[:40])} is not a score."
            )
        runs.append(
            Run(model, items, np.array(values), path=path, metric=metric, notices=notices + chosen)
        )
    return runs


def _metrics(names: list[str], cells: list[str]) -> dict[str, object]:
    """One output's scores. It has none if the provider failed."""
    by_name = dict(zip(names, cells, strict=True))
    status = by_name.get("Status", cells[0].partition("]")[0].removeprefix("["))
    if status in ("ERROR", ""):
        return {}
    score = {"Score": by_name["Score"]} if "Score" in by_name else {}
    return {"Status": status} | score | json.loads(by_name.get("Named Scores") or "{}")
