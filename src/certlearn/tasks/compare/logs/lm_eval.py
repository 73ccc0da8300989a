"""What lm-evaluation-harness writes with `--log_samples`: one line a document and filter."""

import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from certlearn.support.errors import InputError, quoted, suggestion
from certlearn.tasks.compare.logs.json_files import json_lines, parse_json
from certlearn.tasks.compare.logs.runs import (
    Choices,
    Item,
    Run,
    group_in,
    label_of,
    listed,
    pick_metric,
    score_of,
)

_NAME = re.compile(r"samples_(?P<task>.+)_(?P<stamp>\d{4}-\d\d-\d\dT[\d.-]+)\.jsonl")
_PAYLOAD = {"doc_id", "doc", "target", "arguments", "resps", "filtered_resps", "filter", "metrics"}


class _Line(NamedTuple):
    item: Item
    metrics: dict[str, Any]
    where: str


def is_samples(path: Path) -> bool:
    """Whether a file of JSON lines is such a log, rather than a table that has a `doc_id`."""
    if _NAME.fullmatch(path.name):
        return True
    _, first = next(json_lines(path), ("", None))
    marks = {"doc_hash", "filtered_resps", "metrics"}
    return isinstance(first, dict) and "doc_id" in first and bool(marks & first.keys())


def samples_beside(document: object, path: Path) -> list[Path] | None:
    """The logs that belong to a summary, or None if this is not a summary."""
    if not (isinstance(document, dict) and {"results", "configs"} <= document.keys()):
        return None
    stamp = path.stem.rpartition("_")[2]
    return sorted(log for log in path.parent.glob("samples_*.jsonl") if log.stem.endswith(stamp))


def read_samples(path: Path, choices: Choices) -> list[Run]:
    """One model's run on one task. A renamed file is named after itself, and has no task."""
    named = _NAME.fullmatch(path.name)
    task, stamp = (named["task"], named["stamp"]) if named else ("", "")
    if not choices.wants(task):
        return [Run.unread(task)]
    summary_path = next(path.parent.glob(f"*_{stamp}.json"), None) if named else None
    summary = parse_json(summary_path.read_bytes(), str(summary_path)) if summary_path else {}
    filter_name, lines = _one_filter(_lines_by_filter(path, task, choices), choices, path)
    metric, notices = pick_metric(_metrics(lines), choices, str(path))
    if summary.get("higher_is_better", {}).get(task, {}).get(metric) is False:
        raise InputError(
            f"{path}: lower is better for {quoted(metric)}, and compare ranks the highest first. "
            "Choose another --metric."
        )
    model = _model_name(path, summary_path, summary) if named else path.stem
    expected = summary.get("n-samples", {}).get(task, {}).get("effective", 0)
    if len(lines) < expected:
        notices.append(f"{path} has {len(lines):,} documents, but its summary has {expected:,}.")
    pooled = any(isinstance(line.metrics.get(metric), list) for line in lines)
    stated = summary.get("results", {}).get(task, {}).get(f"{metric},{filter_name}")
    run = Run(
        model,
        [line.item for line in lines],
        np.array([_score(line, metric) for line in lines]),
        path=path,
        task=task,
        metric=metric,
        stamp=stamp,
        stated=stated if isinstance(stated, int | float) else None,
        fractional=pooled,
        notices=notices,
    )
    return [run]


def _model_name(path: Path, summary_path: Path | None, summary: dict[str, Any]) -> str:
    """The lines name no model. An output path of `x.json` gives the summary that stem."""
    if summary_path and (stem := summary_path.name.rpartition("_")[0]) != "results":
        return stem
    return str(summary.get("model_name") or path.resolve().parent.name)


def _lines_by_filter(path: Path, task: str, choices: Choices) -> dict[str, list[_Line]]:
    """Old logs do not name their filters, which are then numbered in order of appearance."""
    filters: dict[str, list[_Line]] = defaultdict(list)
    seen: Counter[str] = Counter()
    for where, line in json_lines(path):
        if not isinstance(line, dict) or "doc_id" not in line:
            raise InputError(f'{where} has no "doc_id". Is this a log made with --log_samples?')
        position = label_of(line["doc_id"])
        seen[position] += 1
        doc = line["doc"] if isinstance(line.get("doc"), dict) else {}
        if choices.id is None:
            item = Item(task, position, digest=line.get("doc_hash"))
        elif (fields := doc | line).get(choices.id) is not None:
            item = Item(task, label_of(fields[choices.id]))
        else:
            hint = suggestion(choices.id, ["doc_id", "doc_hash", *doc])
            raise InputError(f"{where} has no field {quoted(choices.id)}. {hint}")
        names = [name for name in line.get("metrics") or () if name in line]
        names += [name for name in line if name not in _PAYLOAD and not name.endswith("_hash")]
        filters[str(line.get("filter", seen[position]))].append(
            _Line(
                item._replace(group=group_in(doc, choices, where)),
                {name: line[name] for name in names},
                where,
            )
        )
    return filters


def _one_filter(
    filters: dict[str, list[_Line]], choices: Choices, path: Path
) -> tuple[str, list[_Line]]:
    if not filters:
        raise InputError(f"{path} is empty. Run the task again, or leave the file out.")
    if choices.filter in filters:
        return str(choices.filter), filters[str(choices.filter)]
    if len(filters) == 1 and (choices.filter is None or filters.keys() <= {"none", "1"}):
        return next(iter(filters.items()))
    if choices.filter is None:
        raise InputError(
            f"{path} scores each document under {len(filters)} filters: {listed(filters, 12)}. "
            "Choose one with --filter; together they would count each item more than once."
        )
    hint = suggestion(choices.filter, filters)
    raise InputError(f"{path} has no filter {quoted(choices.filter)}. {hint}")


def _metrics(lines: list[_Line]) -> list[str]:
    """Metric names in the log's order, those that are scores of single items first."""
    samples = {name: value for line in lines for name, value in line.metrics.items()}
    return sorted(samples, key=lambda name: score_of(samples[name]) is None)


def _score(line: _Line, metric: str) -> float:
    value = line.metrics.get(metric)
    if isinstance(value, list) and value and all(isinstance(part, bool) for part in value):
        return sum(value) / len(value)
    if (score := score_of(value)) is None:
        raise InputError(
            f"{line.where}: {quoted(metric)} is {quoted(str(value)[:40])}, not a score of that "
            "item. Metrics such as f1, bleu and perplexity exist only for a whole task. "
            "Choose another --metric, or other tasks with --task."
        )
    return score
