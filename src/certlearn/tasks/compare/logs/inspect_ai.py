"""Inspect logs, as `.eval` archives or `.json`. An item's epochs are repeats, not more items."""

import hashlib
import json
import math
import re
import zipfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from certlearn.support.errors import InputError, quoted
from certlearn.tasks.compare.logs.json_files import archive_json
from certlearn.tasks.compare.logs.runs import (
    Choices,
    Item,
    Run,
    as_text,
    label_of,
    pick_metric,
    placed,
    score_of,
    setup_of,
)

Log = dict[str, Any]
_MOST_EPOCHS = 10_000
_SUMMARY_LENGTH = 5120  # An archive's summaries keep this much of each text.
_JOURNAL = re.compile(r"_journal/summaries/(\d+)\.json")


def is_log(document: object) -> bool:
    return isinstance(document, dict) and isinstance(document.get("eval"), dict)


def unpack(path: Path) -> Log:
    """An archive in the shape of a `.json` log, without reading transcripts where possible."""
    with zipfile.ZipFile(path) as archive:
        names = dict.fromkeys(archive.namelist())
        log = archive_json(
            archive, "header.json" if "header.json" in names else "_journal/start.json"
        )
        journal = sorted((int(m[1]), m[0]) for m in map(_JOURNAL.fullmatch, names) if m)
        parts = ["summaries.json"] if "summaries.json" in names else [n for _, n in journal]
        log["samples"] = [sample for name in parts for sample in archive_json(archive, name)]
        if "reductions.json" in names:
            log["reductions"] = archive_json(archive, "reductions.json")
    return log


def read_log(log: Log, path: Path, choices: Choices) -> list[Run]:
    """One model's run on one task. Samples that failed, or never ran, are missing scores."""
    about, config = log["eval"], log["eval"].get("config") or {}
    task = str(about["task"])
    if not choices.wants(task) and not any(t.startswith(f"{task} (") for t in choices.tasks):
        return [Run.unread(task)]
    # After a retry a sample is logged again, and the last one counts.
    samples = {(label_of(s["id"]), int(s.get("epoch", 1))): s for s in log.get("samples") or ()}
    scores = {key: _flat(sample.get("scores") or {}) for key, sample in samples.items()}
    known = list(dict.fromkeys(name for by_name in scores.values() for name in by_name))
    described = _described(log, path)
    try:
        metric, notices = pick_metric(known, choices, str(path))
    except InputError as error:
        return [replace(described, fault=str(error))]
    epochs = max(int(config.get("epochs") or 1), *(epoch for _, epoch in samples))
    if epochs > _MOST_EPOCHS:
        raise InputError(f"{path} has {epochs:,} epochs; the limit is {_MOST_EPOCHS:,}.")
    reducer = (config.get("epochs_reducer") or ["mean"])[0]
    repeats = epochs
    if epochs > 1 and reducer != "mean" and (reduced := _reduced(log, reducer)):
        scores, repeats = reduced, 1
        notices.append(f"Each item's {epochs} epochs were merged by the reducer {quoted(reducer)}.")
    if (status := log.get("status", "started")) != "success":
        notices.append(f"{path} did not finish: its status is {quoted(str(status))}.")
    if log.get("invalidated"):
        notices.append(f"{path} is marked as invalidated.")
    items = _items(log, samples, choices, path)
    values = [
        _score(scores.get((item.id, epoch), {}).get(metric), f"{path}, sample {quoted(item.id)}")
        for item in items
        for epoch in range(1, repeats + 1)
    ]
    run = replace(
        described,
        items=items,
        values=np.array(values),
        rows=np.repeat(np.arange(len(items), dtype=np.int32), repeats),
        metric=metric,
        stated=_stated(log, metric),
        fractional=epochs > 1 and reducer != "max",
        notices=notices,
    )
    return [run]


def _described(log: Log, path: Path) -> Run:
    """The run without its samples: which model ran which task, and how."""
    about = log["eval"]
    dataset = about.get("dataset") or {}
    ids = dataset.get("sample_ids") or sorted({s["id"] for s in log.get("samples") or ()}, key=str)
    in_order = dataset.get("sample_ids") is None or ids == list(range(1, len(ids) + 1))
    solver = {"solver": about.get("solver")} | (about.get("solver_args") or {})
    return Run(
        str(about["model"]),
        [],
        np.empty(0),
        path=path,
        task=str(about["task"]),
        stamp=f"{about.get('created', '')} {path.name}",
        weights=setup_of(about.get("model_args") or {}),
        settings=setup_of((about.get("model_generate_config") or {}) | solver),
        arguments={key: as_text(value) for key, value in (about.get("task_args") or {}).items()},
        shuffled=bool(dataset.get("shuffled"))
        and in_order
        and set(ids) == set(range(1, len(ids) + 1)),
        finished=log.get("status") == "success" and not log.get("invalidated"),
    )


def _items(
    log: Log, samples: dict[tuple[str, int], Log], choices: Choices, path: Path
) -> list[Item]:
    task, ran = str(log["eval"]["task"]), {}
    for (name, _), sample in samples.items():
        digest = _digest(sample)
        fields = ({"input": digest} if digest else {}) | (sample.get("metadata") or {})
        where = f"{path}, sample {quoted(name)}"
        ran[name] = placed(Item(task, name, digest=digest), fields, choices, where)
    planned = map(label_of, (log["eval"].get("dataset") or {}).get("sample_ids") or ())
    return [ran.get(name, Item(task, name)) for name in dict.fromkeys([*planned, *ran])]


def _digest(sample: Log) -> str | None:
    """A hash of what a sample asks, the same in a summary as in the full sample.

    Choices may be shuffled, which changes the target's letter, so with choices it is left out.
    """
    if not (asked := sample.get("input")):
        return None
    texts = []
    for content in [asked] if isinstance(asked, str) else [m["content"] for m in asked]:
        parts = [{"text": content}] if isinstance(content, str) else content
        texts += [part.get("text") or f"({part['type'].capitalize()})" for part in parts]
    target = sample.get("target") or ""
    texts += sorted(sample.get("choices") or ([target] if isinstance(target, str) else target))
    kept = json.dumps([text[:_SUMMARY_LENGTH] for text in texts])
    return hashlib.sha256(kept.encode()).hexdigest()[:16]


def _flat(scores: dict[str, Log]) -> dict[str, Any]:
    """Values by metric. A scorer that returns a dict gives a metric for each key: `scorer.key`."""
    flat: dict[str, Any] = {}
    for scorer, score in scores.items():
        if isinstance(value := score.get("value"), dict):
            flat |= {f"{scorer}.{key}": part for key, part in value.items()}
        else:
            flat[scorer] = value
    return flat


def _reduced(log: Log, reducer: str) -> dict[tuple[str, int], dict[str, Any]]:
    merged: dict[tuple[str, int], dict[str, Any]] = {}
    for reduction in log.get("reductions") or ():
        if reduction.get("reducer") == reducer:
            for score in reduction["samples"]:
                by_name = merged.setdefault((label_of(score["sample_id"]), 1), {})
                by_name |= _flat({reduction["scorer"]: score})
    return merged


def _score(value: object, where: str) -> float:
    if (score := score_of(value)) is None:
        raise InputError(
            f"{where}: {quoted(str(value)[:40])} is not a score. Scores are numbers, true or "
            "false, or the grades C, I, P and N. Choose another scorer with --metric."
        )
    return score


def _stated(log: Log, metric: str) -> float | None:
    for score in (log.get("results") or {}).get("scores") or ():
        scorer, name = score.get("scorer"), score.get("name")
        if metric == (name if scorer in (name, None) else f"{scorer}.{name}"):
            for kind in ("accuracy", "mean"):
                value = score.get("metrics", {}).get(kind, {}).get("value")
                if isinstance(value, int | float) and math.isfinite(value):
                    return value
    return None
