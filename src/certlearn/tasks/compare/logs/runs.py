"""What every reader returns, and the ways of reading a score that they share."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from certlearn.data.infer.declared import Declared
from certlearn.data.options import AS_FOUND, FileOptions
from certlearn.support.arrays import Codes, Floats
from certlearn.support.errors import InputError, quoted, suggestion

DERIVED_GROUPS = ("task", "prefix")
"""Groups that need no column: an item's task, and its id up to the last separator."""

_WORDS = {
    **dict.fromkeys(("c", "yes", "y", "true", "correct", "pass", "passed", "resolved"), 1.0),
    **dict.fromkeys(("i", "no", "n", "false", "incorrect", "fail", "failed", "unresolved"), 0.0),
    "right": 1.0,
    "wrong": 0.0,
    "p": 0.5,
    **dict.fromkeys(("", "na", "n/a", "nan", "null", "none", "?", "-"), math.nan),
}


@dataclass(frozen=True, slots=True)
class Choices:
    """The options of `compare` that say what to read."""

    id: str | None = None
    group: str | None = None
    model_column: str | None = None
    metric: str | None = None
    filter: str | None = None
    tasks: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    file: FileOptions = AS_FOUND
    schema: Declared = None

    def wants(self, task: str) -> bool:
        return not self.tasks or task in self.tasks


class Item(NamedTuple):
    """An item is known by its task and id. `digest` is a hash of its content, if logged."""

    task: str
    id: str
    group: str | None = None
    digest: str | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Run:
    """One model's scores from one file: NaN where a score is missing.

    `values[k]` belongs to `items[rows[k]]`, or to `items[k]` without `rows`, so that the models
    of a table share one list of items. An item may be scored several times.
    """

    model: str
    items: Sequence[Item]
    values: Floats
    rows: Codes | None = None
    path: Path | None = None
    task: str = ""
    metric: str = ""
    stamp: str = ""
    """When it was made. Of the runs of a model and task in one folder, the latest counts."""
    stated: float | None = None
    """The mean score that the log itself gives."""
    stated_within: float = 1e-6
    fractional: bool = False
    """Scores are means, even if each happens to be 0 or 1."""
    successes_only: bool = False
    """Items that it does not list were failed."""
    notices: list[str] = field(default_factory=list)

    @classmethod
    def unread(cls, task: str) -> "Run":
        """Stands for the log of a task that was not asked for."""
        return cls("", [], np.empty(0), task=task)


def score_of(value: object) -> float | None:
    """A number, a truth value or a grade as a score: NaN if unscored, None if it is no score."""
    if value is None:
        return math.nan
    if isinstance(value, str) and (word := value.strip().lower()) in _WORDS:
        return _WORDS[word]
    try:
        return float(value) if isinstance(value, str | int | float) else None
    except (ValueError, OverflowError):
        return None


def label_of(value: object) -> str:
    """An id or group as text, so that 7, 7.0 and "7" are one."""
    whole = isinstance(value, float) and value.is_integer()
    return f"{value:.0f}" if whole else str(value).strip()


def group_in(fields: Mapping[str, Any] | None, choices: Choices, where: str) -> str | None:
    """An item's group among its logged fields. None leaves a derived group to be worked out."""
    fields = fields or {}
    if choices.group is None or (choices.group in DERIVED_GROUPS and choices.group not in fields):
        return None
    if fields.get(choices.group) is None:
        hint = suggestion(choices.group, [*fields, *DERIVED_GROUPS])
        raise InputError(f"{where} has no field {quoted(choices.group)} to group by. {hint}")
    return label_of(fields[choices.group])


def pick_metric(known: Sequence[str], choices: Choices, where: str) -> tuple[str, list[str]]:
    """The metric asked for, or else the first; and a notice if that was a choice."""
    if not known:
        raise InputError(f"{where} holds no scores. Score the run, or leave the file out.")
    if choices.metric is None:
        notice = (
            f"Using the metric {quoted(known[0])}. To use {listed(known[1:])} instead, "
            "give --metric."
        )
        return known[0], [notice] if len(known) > 1 else []
    if choices.metric not in known:
        hint = suggestion(choices.metric, known)
        raise InputError(f"{where} has no metric {quoted(choices.metric)}. {hint}")
    return choices.metric, []


def listed(names: Iterable[str], most: int = 4) -> str:
    """The first few names, quoted, for a message."""
    every = list(names)
    more = f" and {len(every) - most:,} more" if len(every) > most else ""
    return ", ".join(map(quoted, every[:most])) + more
