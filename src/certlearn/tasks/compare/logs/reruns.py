"""Which logs are reruns of each other, and which are different models under one name."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace

from certlearn.support.errors import InputError, quoted
from certlearn.tasks.compare.logs.runs import Run


def settle_reruns(runs: Sequence[Run], notices: list[str]) -> list[Run]:
    """One run for each model and task, with different models named apart."""
    runs = _without_faults(runs, notices)
    runs = _named_by_setup(runs, lambda run: (run.model, _folders(run)[1:]))
    runs = _named_by_setup(_named_by_path(_latest(runs, notices)), lambda run: run.model)
    for same in _grouped(runs, lambda run: run.task):
        notices += _unequal_settings(same)
    return runs


def _grouped(runs: Iterable[Run], key: Callable[[Run], Hashable]) -> list[list[Run]]:
    groups: dict[Hashable, list[Run]] = defaultdict(list)
    for run in runs:
        groups[key(run)].append(run)
    return list(groups.values())


def _without_faults(runs: Sequence[Run], notices: list[str]) -> list[Run]:
    """A log that cannot be used is passed over if the same model ran the task again."""
    usable = {(run.model, run.task) for run in runs if not run.fault}
    for run in runs:
        if run.fault and (run.model, run.task) not in usable:
            raise InputError(run.fault)
        if run.fault:
            notices.append(f"{run.path} has no usable scores, so a rerun of it is used.")
    return [run for run in runs if not run.fault]


def _latest(runs: Sequence[Run], notices: list[str]) -> list[Run]:
    """Of the reruns in one folder, the last that finished. Picking the best would be selection."""
    kept = []
    for same in _grouped(runs, lambda r: (r.model, r.task, _folders(r)[1:]) if r.stamp else r):
        kept.append(last := max(same, key=lambda run: (run.finished, run.stamp)))
        if len(same) > 1:
            keys = varying([run.settings for run in same])
            notices.append(
                f"{quoted(last.model)} ran {quoted(last.task)} {len(same)} times"
                + f", with different {', '.join(keys)}" * bool(keys)
                + f"; only the latest{' that finished' * any(not r.finished for r in same)} "
                f"counts ({last.path}). To compare the runs, put them in separate folders."
            )
    return kept


def varying(setups: Sequence[dict[str, str]]) -> list[str]:
    """The keys whose values are not the same throughout."""
    keys = sorted({key for setup in setups for key in setup})
    return [key for key in keys if len({setup.get(key) for setup in setups}) > 1]


def labelled(name: str, setup: dict[str, str], keys: Sequence[str]) -> str:
    """`name (key=value, ...)`, for those of the `keys` that the setup has."""
    parts = [f"{key}={setup[key]}" for key in keys if key in setup]
    return f"{name} ({', '.join(parts)})" if parts else name


def _named_by_setup(runs: Sequence[Run], key: Callable[[Run], Hashable]) -> list[Run]:
    """Other weights make another model. So do other settings, if every task was run with each."""
    names: dict[Run, str] = {}
    for same in _grouped([run for run in runs if run.stamp], key):
        weights = varying([run.weights for run in same])
        by_task = _grouped(same, lambda run: run.task)
        settings = sorted({key for task in by_task for key in varying([r.settings for r in task])})
        tried = {frozenset(labelled("", r.settings, settings) for r in task) for task in by_task}
        keys = weights + (settings if len(tried) == 1 else [])
        names |= {run: labelled(run.model, run.weights | run.settings, keys) for run in same}
    return [replace(run, model=names[run]) if run in names else run for run in runs]


def _unequal_settings(runs: Sequence[Run]) -> list[str]:
    """A notice for each setting that two models' logs of one task give differently."""
    notices = []
    for key in sorted({key for run in runs for key in run.settings}):
        told = [run for run in runs if key in run.settings and f"{key}=" not in run.model]
        if len(by_value := {run.settings[key]: run for run in told}) > 1:
            (one, first), (other, second), *_ = by_value.items()
            notices.append(
                f"The models were not run alike: {key} is {one} for {quoted(first.model)} and "
                f"{other} for {quoted(second.model)}. Each is ranked as it was run."
            )
    return notices


def _named_by_path(runs: Sequence[Run]) -> list[Run]:
    """Runs of one name on one task are rivals: each gets the part of its path that differs."""
    names: dict[Run, str] = {}
    for same in _grouped(runs, lambda run: run.model):
        if len({run.task for run in same}) < len(same):
            start = 1 if all(run.stamp for run in same) else 0
            places = [_folders(run)[start:] or (f"table {n}",) for n, run in enumerate(same, 1)]
            for run, place in zip(same, _shortest_distinct(places), strict=True):
                names[run] = f"{run.model} ({place})"
    return [replace(run, model=names[run]) if run in names else run for run in runs]


def _folders(run: Run) -> tuple[str, ...]:
    """The parts of a run's path, from the file's name outwards."""
    return run.path.resolve().parts[::-1] if run.path else ()


def _shortest_distinct(places: Sequence[tuple[str, ...]]) -> list[str]:
    for level in range(min(map(len, places))):
        if len({place[level] for place in places}) == len(set(places)):
            return [place[level] for place in places]
    return ["/".join(reversed(place)).replace("//", "/") for place in places]
