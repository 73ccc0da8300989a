"""SWE-bench results: a submission, a report of the harness, or the website's leaderboards."""

from pathlib import Path
from typing import Any

import numpy as np

from certlearn.support.errors import InputError
from certlearn.tasks.compare.logs.runs import Choices, Item, Run, listed, score_of

Document = dict[str, Any]
_FAILED = ("unresolved_ids", "error_ids", "empty_patch_ids", "incomplete_ids")
_GENERIC_NAMES = ("results", "per_instance_details")


def read_results(document: Document, path: Path, choices: Choices) -> list[Run] | None:
    """The runs in a file of any of these shapes, or None if it has another."""
    if "leaderboards" in document:
        return _leaderboards(document["leaderboards"], path, choices)
    if "resolved_ids" in document:
        return [_harness_report(document, path)]
    if isinstance(document.get("resolved"), list):
        return [_submission(document, path)]
    outcomes = [o.get("resolved") if isinstance(o, dict) else None for o in document.values()]
    if len(outcomes) > 1 and all(isinstance(outcome, bool) for outcome in outcomes):
        return [_run(_name(path), _outcomes(document), path)]
    return None


def _run(model: str, scores: dict[str, float], path: Path, **details: Any) -> Run:
    items = [Item("", name.strip()) for name in scores]
    return Run(model, items, np.array(list(scores.values()), float), path=path, **details)


def _name(path: Path) -> str:
    """A submission is `<system>/results/results.json`."""
    names = [path.stem, *(folder.name for folder in path.resolve().parents)]
    return next(name for name in names if name not in _GENERIC_NAMES)


def _outcomes(details: dict[str, Document]) -> dict[str, float]:
    scores = {name: score_of(outcome.get("resolved")) for name, outcome in details.items()}
    return {name: np.nan if score is None else score for name, score in scores.items()}


def _submission(document: Document, path: Path) -> Run:
    """It lists what was resolved and what never ran, but not ordinary failures."""
    mentioned = [name for names in document.values() if isinstance(names, list) for name in names]
    scores = dict.fromkeys(mentioned, 0.0) | dict.fromkeys(document["resolved"], 1.0)
    return _run(_name(path), scores, path, successes_only=True)


def _harness_report(document: Document, path: Path) -> Run:
    """Errors, empty patches and absent predictions are failures, as SWE-bench counts them."""
    failed = [name for kind in _FAILED for name in document.get(kind) or ()]
    scores = dict.fromkeys(failed, 0.0) | dict.fromkeys(document["resolved_ids"], 1.0)
    model, total = path.stem, document.get("total_instances", len(scores))
    notices = []
    if untested := len(scores) - len({*document["resolved_ids"], *document.get(_FAILED[0], ())}):
        notices.append(
            f"{path}: {untested:,} instances had an error, an empty patch or no prediction. "
            "They count as failed."
        )
    if total != len(scores):
        notices.append(f"{path} says that it has {total} instances, but lists {len(scores):,}.")
    resolved = document.get("resolved_instances")
    stated = resolved / total if resolved is not None and total else None
    short = total > len(scores)
    return _run(model, scores, path, stated=stated, successes_only=short, notices=notices)


def _leaderboards(boards: list[Document], path: Path, choices: Choices) -> list[Run]:
    detailed = {
        str(board.get("name", place)): board["results"]
        for place, board in enumerate(boards, 1)
        if any(entry.get("per_instance_details") for entry in board["results"])
    }
    chosen = [name for name in detailed if choices.wants(name)]
    if not detailed:
        raise InputError(f"No entry of {path} has per_instance_details, which compare needs.")
    if len(chosen) != 1:
        raise InputError(
            f"{path} has results by instance for the leaderboards {listed(detailed, 12)}. "
            "Choose one with --task."
        )
    runs, bare = [], []
    for entry in detailed[chosen[0]]:
        name = str(entry.get("folder") or entry["name"])
        if details := entry.get("per_instance_details"):
            percent = entry.get("resolved")
            stated = None if percent is None else float(percent) / 100
            # The website rounds its percentages to one or two places.
            facts = {"task": chosen[0], "stated": stated, "stated_within": 0.00051}
            runs.append(_run(name, _outcomes(details), path, **facts))
        else:
            bare.append(name)
    if bare:
        runs[0].notices.append(f"Left out, having no results by instance: {listed(bare)}.")
    return runs
