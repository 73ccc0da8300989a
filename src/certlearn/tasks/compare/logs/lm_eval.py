"""What lm-evaluation-harness writes with `--log_samples`: one line a document and filter."""

import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any, NamedTuple, TypeGuard

import numpy as np

from certlearn.support.errors import InputError, quoted, suggestion
from certlearn.tasks.compare.logs.json_files import json_lines, parse_json
from certlearn.tasks.compare.logs.runs import (
    Choices,
    Item,
    Run,
    label_of,
    listed,
    pick_metric,
    placed,
    score_of,
    setup_of,
)

_NAME = re.compile(r"samples_(?P<task>.+)_(?P<stamp>\d{4}-\d\d-\d\dT[\d.-]+)\.jsonl")
_PAYLOAD = {"doc_id", "doc", "target", "arguments", "resps", "filtered_resps", "filter", "metrics"}
_WEIGHTS = (
    *("pretrained", "model", "revision", "subfolder", "peft", "delta", "lora_local_path"),
    *("gguf_file", "quantization", "autogptq", "load_in_4bit", "load_in_8bit"),
)


class _Origin(NamedTuple):
    """What a log's name and the summary beside it say."""

    model: str
    task: str
    stamp: str
    summary: dict[str, Any]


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
    if not _is_summary(document):
        return None
    stamp = path.stem.rpartition("_")[2]
    logs = [log for log in path.parent.glob("samples_*.jsonl") if log.stem.endswith(stamp)]
    return sorted(
        logs or (log for log in path.parent.glob("*.jsonl") if _undated_task(log, document))
    )


def _is_summary(document: object) -> TypeGuard[dict[str, Any]]:
    return isinstance(document, dict) and {"results", "configs"} <= document.keys()


def read_samples(path: Path, choices: Choices) -> list[Run]:
    """One model's run on one task. A renamed file is named after itself, and has no task."""
    model, task, stamp, summary = _origin(path)
    if not choices.wants(task):
        return [Run.unread(task)]
    filter_name, lines = _one_filter(_lines_by_filter(path, task, choices), choices, path)
    metric, notices = pick_metric(_metrics(lines), choices, str(path))
    if summary.get("higher_is_better", {}).get(task, {}).get(metric) is choices.lower_is_better:
        better, fix = ("higher", "Leave out") if choices.lower_is_better else ("lower", "Give")
        raise InputError(
            f"{path}: {better} is better for {quoted(metric)}. "
            f"{fix} --lower-is-better, or choose another --metric."
        )
    arguments = _model_arguments(summary)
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
        weights=setup_of({key: arguments.get(key) for key in _WEIGHTS}),
        settings=_settings(summary, task),
        notices=notices,
    )
    return [run]


def _origin(path: Path) -> _Origin:
    """The lines name no model. An output path of `x.json` gives the summary that stem."""
    if named := _NAME.fullmatch(path.name):
        beside = next(path.parent.glob(f"*_{named['stamp']}.json"), None)
        summary = parse_json(beside.read_bytes(), str(beside)) if beside else {}
        stem = beside.name.rpartition("_")[0] if beside else "results"
        model = summary.get("model_name") or path.resolve().parent.name
        return _Origin(
            str(model) if stem == "results" else stem, named["task"], named["stamp"], summary
        )
    for beside in sorted(path.parent.glob("*.json")) if "__" in path.name else ():
        summary = parse_json(beside.read_bytes(), str(beside))
        if _is_summary(summary) and (task := _undated_task(path, summary)):
            arguments = path.stem.removesuffix(f"_{task}")
            # Models that share a folder overwrite its summary, so it may be another model's.
            logged = re.sub("[/=]", "__", str(summary.get("config", {}).get("model_args")))
            model = arguments.removeprefix("pretrained__")
            return _Origin(model, task, "", summary if logged == arguments else {})
    return _Origin(path.stem, "", "", {})


def _undated_task(path: Path, summary: dict[str, Any]) -> str:
    """Release 0.4.2 names a log `<model arguments>_<task>.jsonl`; its summary lists the tasks."""
    tasks = [task for task in summary["configs"] if path.stem.endswith(f"_{task}")]
    return max(tasks, key=len, default="")


def _model_arguments(summary: dict[str, Any]) -> dict[str, Any]:
    given = summary.get("config", {}).get("model_args") or {}
    if isinstance(given, str):
        return dict(part.strip().split("=", 1) for part in given.split(",") if "=" in part)
    return dict(given)


def _settings(summary: dict[str, Any], task: str) -> dict[str, str]:
    others = {k: v for k, v in _model_arguments(summary).items() if k not in _WEIGHTS}
    found = {
        "num_fewshot": summary.get("n-shot", {}).get(task),
        "task_version": summary.get("versions", {}).get(task),
        "gen_kwargs": summary.get("config", {}).get("gen_kwargs"),
        "system_instruction": summary.get("system_instruction"),
        "apply_chat_template": bool(summary["chat_template"])
        if "chat_template" in summary
        else None,
    }
    return setup_of(others | found)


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
                placed(item, doc, choices, where),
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
