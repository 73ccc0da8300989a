"""Lining runs up item by item. Nothing is dropped or merged without a notice."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from certlearn.support.arrays import Floats, Ints, Mask
from certlearn.support.errors import InputError, quoted
from certlearn.tasks.compare.logs.runs import Choices, Item, Run, listed

_PREFIX = re.compile(r"(.+)[-_/:.#][^-_/:.#]*", re.DOTALL)


@dataclass(frozen=True, slots=True, eq=False)
class Scores:
    """Models by items, scaled from 0 for the worst score to 1 for the best.

    Each score lies from `low` to `high`. They differ only where a score, or one of its repeats,
    is missing, and are the same array if none is.
    """

    models: tuple[str, ...]
    items: Sequence[Item]
    low: Floats
    high: Floats
    binary: bool
    notices: tuple[str, ...]


def align(
    runs: Sequence[Run],
    choices: Choices,
    span: tuple[float, float] = (0, 1),
    benchmark: int | Sequence[str] | None = None,
) -> Scores:
    """One row a model.

    `span` is the worst score and the best. `benchmark` is the number of items in all, or their
    ids, if known.
    """
    by_model: dict[str, list[Run]] = defaultdict(list)
    for run in runs:
        by_model[run.model].append(run)
    if not by_model:
        raise InputError("These files hold no model's scores. Give a table of scores, or logs.")
    if choices.lower_is_better and any(run.successes_only for run in runs):
        raise InputError("These results list successes, so leave out --lower-is-better.")
    _check_metrics(runs)
    catalogue = _Catalogue(runs, benchmark)
    low = high = np.zeros((len(by_model), len(catalogue.items)))
    notices, repeated = list(catalogue.notices), []
    for row, (model, own) in enumerate(by_model.items()):
        low[row], unknown, repeats = _by_item(own, catalogue, span)
        if unknown is not None and high is low:
            high = low.copy()
        if high is not low:
            high[row] = low[row] if unknown is None else np.minimum(low[row] + unknown, 1)
        if repeats:
            repeated.append(model)
        notices += [notice for run in own if (notice := _contradiction(run))]
    if repeated:
        notices.append(
            f"Items were scored more than once for {listed(repeated)}. Each item counts once, "
            "with the mean of its scores."
        )
    binary = not repeated and not any(run.fractional for run in runs)
    binary = binary and all(np.all((row == 0) | (row == 1)) for row in low)
    scores = Scores(tuple(by_model), catalogue.items, low, high, binary, tuple(notices))
    if choices.tasks:
        wanted = [not item.task or choices.wants(item.task) for item in scores.items]
        scores = only_items(scores, np.array(wanted))
    _check_overlap(scores)
    return scores


def only_items(scores: Scores, keep: Mask) -> Scores:
    if keep.all():
        return scores
    items = [item for item, kept in zip(scores.items, keep, strict=True) if kept]
    low = scores.low[:, keep]
    high = low if scores.high is scores.low else scores.high[:, keep]
    return Scores(scores.models, items, low, high, scores.binary, scores.notices)


def group_numbers(items: Sequence[Item], group: str) -> Ints:
    """Each item's group, numbered from 0."""
    return _numbered(items, [item.group for item in items], group, "--group")


def stratum_numbers(items: Sequence[Item], task_mean: str) -> Ints:
    """Each item's task for `--task-mean`, numbered from 0."""
    return _numbered(items, [item.stratum for item in items], task_mean, "--task-mean")


def _numbered(items: Sequence[Item], names: list[str | None], field: str, option: str) -> Ints:
    numbers: dict[str, int] = {}
    found = []
    for item, name in zip(items, names, strict=True):
        if name is None and item.id:
            name = {"task": item.task or None, "prefix": prefix_of(item)}.get(field)
        if name is None:
            which = f"Item {quoted(item.id)}" if item.id else "An item that no file lists"
            raise InputError(
                f"{which} has no {quoted(field)} to group by. Use a column or field that every "
                f"item has, or {option} prefix. With --items, give a file of ids, not their number."
            )
        found.append(numbers.setdefault(name.lower(), len(numbers)))
    return np.array(found, np.int64)


def prefix_of(item: Item) -> str:
    """An id up to its last separator: `django__django-11099` gives its repository."""
    return match[1] if (match := _PREFIX.fullmatch(item.id)) else item.id


class _Catalogue:
    """Every item that any run, or the benchmark, has."""

    def __init__(self, runs: Sequence[Run], benchmark: int | Sequence[str] | None) -> None:
        self.items: list[Item] = []
        self.notices: list[str] = []
        self._numbers: dict[tuple[str, str], int] = {}
        lists = {id(run.items): run for run in runs}
        # With one task at most, a table that names none is about that task too.
        self._by_task = len({item.task for run in lists.values() for item in run.items} - {""}) > 1
        self._places = {
            key: np.array([self._add(item, run.model) for item in run.items], np.int64)
            for key, run in lists.items()
        }
        if benchmark is not None:
            self._complete(benchmark)
        elif all(run.successes_only for run in runs):
            raise InputError(
                "These results do not list the instances that were failed, so the number of items "
                "is unknown. Give it with --items (SWE-bench Verified has 500), or a file of ids."
            )
        else:
            self._check_listed(runs)

    def places(self, run: Run) -> Ints:
        places = self._places[id(run.items)]
        return places if run.rows is None else places[run.rows]

    def _add(self, item: Item, model: str) -> int:
        key = (item.task if self._by_task else "", item.id)
        number = self._numbers.setdefault(key, len(self.items))
        if number == len(self.items):
            self.items.append(item)
        elif (known := self.items[number]) != item:
            if known.digest and item.digest and known.digest != item.digest:
                raise InputError(
                    f"Item {quoted(item.id)} of {quoted(item.task)} is another document for "
                    f"{quoted(model)} than for an earlier model. Match documents by content with "
                    "--id doc_hash, or by position regardless with --id doc_id."
                )
            for one, other in ((known.group, item.group), (known.stratum, item.stratum)):
                if one and other and one.lower() != other.lower():
                    raise InputError(
                        f"Item {quoted(item.id)} is in two groups, {quoted(one)} and "
                        f"{quoted(other)}. Give each item an id of its own, and one group."
                    )
            self.items[number] = Item._make((a or b for a, b in zip(known, item, strict=True)))
        return number

    def _complete(self, benchmark: int | Sequence[str]) -> None:
        if isinstance(benchmark, int):
            if benchmark < len(self.items):
                raise InputError(
                    f"--items is {benchmark:,}, but the files name {len(self.items):,} items. "
                    "Check that they are all results on the same benchmark."
                )
            self.items += [Item("", "")] * (benchmark - len(self.items))
            return
        if self._by_task:
            raise InputError("A file of ids lists the items of one task. Choose it with --task.")
        if strangers := sorted({item.id for item in self.items} - set(benchmark)):
            raise InputError(
                f"The results have ids that --items does not list: {listed(strangers)}. "
                "Check that they are all results on the same benchmark."
            )
        for name in benchmark:
            self._add(Item("", name), "")

    def _check_listed(self, runs: Sequence[Run]) -> None:
        """Runs that list only successes borrow the list of items from the others."""
        if partial := [run.model for run in runs if run.successes_only]:
            self.notices.append(
                f"Failures are not listed for {listed(partial)}, so each of the "
                f"{len(self.items):,} items that is not listed as resolved counts as failed. "
                "If the benchmark has more items, give --items."
            )


def _by_item(
    runs: Sequence[Run], catalogue: _Catalogue, span: tuple[float, float]
) -> tuple[Floats, Floats | None, bool]:
    """One model's least score on each item, the share of it unknown, and whether any repeats."""
    count = len(catalogue.items)
    places = np.concatenate([catalogue.places(run) for run in runs])
    values = np.concatenate([_scaled(run, span) for run in runs])
    absent, times = np.isnan(values), np.bincount(places, minlength=count)
    values[absent] = 0
    least = np.bincount(places, values, count).astype(np.float64, copy=False)
    repeats = times.max(initial=0) > 1
    unlisted = (times == 0) & (not any(run.successes_only for run in runs))
    if repeats:
        least /= np.maximum(times, 1)
    if not absent.any() and not unlisted.any():
        return least, None, bool(repeats)
    unknown = np.bincount(places[absent], minlength=count) / np.maximum(times, 1)
    return least, unknown + unlisted, bool(repeats)


def _scaled(run: Run, span: tuple[float, float]) -> Floats:
    (worst, best), (bottom, top) = span, sorted(span)
    outside = (run.values < bottom) | (run.values > top)
    if outside.any():
        place = int(outside.argmax())
        item = run.items[place if run.rows is None else run.rows[place]]
        raise InputError(
            f"{quoted(run.model)} scores {run.values[place]:g} on item {quoted(item.id)}, outside "
            f"{bottom:g} to {top:g}. Declare the lowest and highest possible score with --range; "
            "or, if that column is not a model, name it with --id or --drop."
        )
    return (run.values - worst) / (best - worst)


def _contradiction(run: Run) -> str | None:
    """A notice if the log's own score is not the mean of its items."""
    if run.stated is None or not len(run.values):
        return None
    mean = float(np.nansum(run.values)) / len(run.values)
    if abs(mean - run.stated) <= run.stated_within:
        return None
    on_task = f" on {quoted(run.task)}" if run.task else ""
    unscored = " Its own figure may leave out unscored items." if np.isnan(run.values).any() else ""
    return (
        f"{quoted(run.model)} states a score of {run.stated:.4g}{on_task}, but its items give "
        f"{mean:.4g}. The items are used.{unscored}"
    )


def _check_metrics(runs: Sequence[Run]) -> None:
    first: dict[str, Run] = {}
    for run in runs:
        if run.metric and (other := first.setdefault(run.task, run)).metric != run.metric:
            raise InputError(
                f"{quoted(other.model)} is scored by {quoted(other.metric)} and "
                f"{quoted(run.model)} by {quoted(run.metric)}. Choose one with --metric."
            )


def _check_overlap(scores: Scores) -> None:
    """A model that shares no item with any other almost surely spells its ids differently."""
    if scores.high is scores.low:
        return
    scored = np.array([high - low < 1 for low, high in zip(scores.low, scores.high, strict=True)])
    shared = scored.sum(axis=0) > 1
    for model, own in zip(scores.models, scored, strict=True):
        if not own.any():
            raise InputError(f"{quoted(model)} has no score at all. Leave it out (see --drop).")
    for model, own in zip(scores.models, scored, strict=True):
        if len(scored) > 1 and not (own & shared).any():
            mine, theirs = (_title(scores.items[int(rows.argmax())]) for rows in (own, ~own))
            raise InputError(
                f"{quoted(model)} shares no item with another model: it has ids such as {mine}, "
                f"and the others {theirs}. Spell the ids alike, or choose their column with --id."
            )


def _title(item: Item) -> str:
    return quoted(item.id) + (f" of {quoted(item.task)}" if item.task else "")
