"""Inspect logs, as `.eval` archives or `.json`. An item's epochs are repeats, not more items."""

import math
import re
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from certlearn.support.errors import InputError, quoted
from certlearn.tasks.compare.logs.json_files import archive_json
from certlearn.tasks.compare.logs.runs import (
    Choices,
    Item,
    Run,
    group_in,
    label_of,
    pick_metric,
    score_of,
)

Log = dict[str, Any]
_MOST_EPOCHS = 10_000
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
    if not choices.wants(task):
        return [Run.unread(task)]
    # After a retry a sample is logged again, and the last one counts.
    samples = {(label_of(s["id"]), int(s.get("epoch", 1))): s for s in log.get("samples") or ()}
    scores = {key: _flat(sample.get("scores") or {}) for key, sample in samples.items()}
    known = list(dict.fromkeys(name for by_name in scores.values() for name in by_name))
    metric, notices = pick_metric(known, choices, str(path))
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
    run = Run(
        str(about["model"]),
        items,
        np.array(values),
        np.repeat(np.arange(len(items), dtype=np.int32), repeats),
        path=path,
        task=task,
        metric=metric,
        stamp=f"{about.get('created', '')} {path.name}",
        stated=_stated(log, metric),
        fractional=epochs > 1 and reducer != "max",
        notices=notices,
    )
    return [run]


def _items(
    log: Log, samples: dict[tuple[str, int], Log], choices: Choices, path: Path
) -> list[Item]:
    task = str(log["eval"]["task"])
    groups = {
        name: group_in(sample.get("metadata"), choices, f"{path}, sample {quoted(name)}")
        for (name, _), sample in samples.items()
    }
    planned = map(label_of, (log["eval"].get("dataset") or {}).get("sample_ids") or ())
    return [Item(task, name, groups.get(name)) for name in dict.fromkeys([*planned, *groups])]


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
