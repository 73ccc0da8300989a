"""Which samples of different Inspect logs are the same item.

A task's name and a sample's id do not settle it: arguments may give a task other samples, and a
shuffled dataset without ids is numbered afresh in every run. The samples' inputs do.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from certlearn.support.errors import InputError, quoted
from certlearn.tasks.compare.logs.reruns import labelled, varying
from certlearn.tasks.compare.logs.runs import Choices, Run


def named_by_arguments(runs: Sequence[Run], notices: list[str]) -> list[Run]:
    """Runs of a task with different arguments are runs of different tasks, such as `t (level=1)`.

    They stay one task if each model ran it one way only, and on the same inputs.
    """
    renamed: dict[Run, Run] = {}
    for task, same in _by_task(runs).items():
        if not (keys := varying([run.arguments or {} for run in same])):
            continue
        names = {run: labelled(task, run.arguments or {}, keys) for run in same}
        inputs: dict[str, set[str]] = defaultdict(set)
        for run in same:
            inputs[names[run]] |= _inputs(run)
        one_way = len({(run.model, names[run]) for run in same}) == len({r.model for r in same})
        if one_way and set.intersection(*inputs.values()):
            for run in same:
                renamed[run] = replace(run, settings=run.settings | (run.arguments or {}))
            continue
        if shared := sum(map(len, inputs.values())) - len(set.union(*inputs.values())):
            notices.append(
                f"{shared:,} inputs of {quoted(task)} come again under other arguments, and count "
                "as new items. To count each once, use --group input."
            )
        for run in same:
            items = [item._replace(task=names[run]) for item in run.items]
            renamed[run] = replace(run, task=names[run], items=items)
    return [renamed.get(run, run) for run in runs]


def paired_by_input(runs: Sequence[Run], choices: Choices, notices: list[str]) -> list[Run]:
    """Name the items by their inputs, wherever their ids would pair different samples."""
    paired: dict[Run, Run] = {}
    for task, same in _by_task(runs).items():
        by_input = choices.id == "input" or (
            choices.id != "id" and _ids_mislead(task, same, notices)
        )
        for run in same:
            plain = replace(run, items=[item._replace(digest=None) for item in run.items])
            paired[run] = _by_input(run) if by_input else plain
    return [paired.get(run, run) for run in runs]


def _by_task(runs: Sequence[Run]) -> dict[str, list[Run]]:
    found = defaultdict(list)
    for run in runs:
        if run.arguments is not None:
            found[run.task].append(run)
    return found


def _inputs(run: Run) -> set[str]:
    return {item.digest for item in run.items if item.digest}


def _ids_mislead(task: str, runs: Sequence[Run], notices: list[str]) -> bool:
    if len(runs) == 1:
        return False
    pairs = {(item.id, item.digest) for run in runs for item in run.items if item.digest}
    ids, inputs = len({name for name, _ in pairs}), len({digest for _, digest in pairs})
    numbered = any(run.shuffled for run in runs)
    moved = len(pairs) > ids and (numbered or len(pairs) > inputs)
    ran = [len(run.items) - sum(not item.digest for item in run.items) for run in runs]
    told_apart = all(2 * len(_inputs(run)) > n for run, n in zip(runs, ran, strict=True))
    if (moved or numbered) and not told_apart:
        raise InputError(
            f"The samples of {quoted(task)} were shuffled and have no ids of their own, and their "
            "inputs do not tell them apart. Give each an id and run again; or, if every run had "
            "the same order, use --id id."
        )
    if moved:
        notices.append(
            f"The ids of {quoted(task)} name other samples from log to log, as after shuffling, "
            "so samples are paired by their inputs."
        )
    elif len(pairs) > ids:
        notices.append(
            f"Samples of {quoted(task)} with the same id have other inputs from log to log. "
            "They are paired by id: check that they are the same questions."
        )
    return moved


def _by_input(run: Run) -> Run:
    """Samples that never ran have no input, and are left for the other runs to list."""
    seen, items = Counter[str](), []
    for item in run.items:
        if item.digest:
            seen[item.digest] += 1
            items.append(item._replace(id=f"{item.digest}x{seen[item.digest]}", digest=None))
    assert run.rows is not None
    ran = np.array([bool(item.digest) for item in run.items])
    kept, places = ran[run.rows], np.cumsum(ran, dtype=np.int32) - 1
    return replace(run, items=items, values=run.values[kept], rows=places[run.rows[kept]])
