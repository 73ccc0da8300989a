"""What every reader returns, and the ways of reading a score that they share."""

import json
import math
import re
import zlib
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
_MARKED = re.compile(r"\[(pass|fail|error)\]")  # How promptfoo's older exports start an output.

# Options that do not bear on a model's answers, or that may hold a secret and are never printed.
_RUNTIME = re.compile(
    r"batch|device|parallel|remote_code|memory|concurren|connections|retries|timeout|cache|_url|"
    r"key|secret|password|auth|header|(^|_)token$"
)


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
    task_mean: str | None = None
    lower_is_better: bool = False

    def wants(self, task: str) -> bool:
        """A task such as `t (level=1)` is also chosen by its bare name."""
        return not self.tasks or task in self.tasks or task.partition(" (")[0] in self.tasks


class Item(NamedTuple):
    """An item is known by its task and id.

    `digest` is a hash of its content, if logged, and `stratum` is its value for `--task-mean`.
    """

    task: str
    id: str
    group: str | None = None
    digest: str | None = None
    stratum: str | None = None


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
    weights: dict[str, str] = field(default_factory=dict)
    """What says which model it is beyond its name, such as a revision."""
    settings: dict[str, str] = field(default_factory=dict)
    """How the model was run, such as the number of shots."""
    arguments: dict[str, str] | None = None
    """The arguments of an Inspect task; None for other logs."""
    shuffled: bool = False
    """Its items were shuffled, and then numbered."""
    finished: bool = True
    fault: str = ""
    """Why it cannot be used. That is an error unless the model ran the task again."""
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
    if isinstance(value, str) and (mark := _MARKED.match(word)):
        return _WORDS.get(mark[1], math.nan)
    try:
        return float(value) if isinstance(value, str | int | float) else None
    except (ValueError, OverflowError):
        return None


def label_of(value: object) -> str:
    """An id or group as text, so that 7, 7.0 and "7" are one."""
    whole = isinstance(value, float) and value.is_integer()
    return f"{value:.0f}" if whole else str(value).strip()


def setup_of(options: Mapping[str, Any]) -> dict[str, str]:
    """Those logged options that are set and may change the answers, as text."""
    return {
        key: as_text(value)
        for key, value in options.items()
        if value not in (None, "", {}, []) and not _RUNTIME.search(key.lower())
    }


def as_text(value: object) -> str:
    """A logged value in a line. A long one is cut, and ends in a checksum of the whole."""
    text = value if isinstance(value, str) else json.dumps(value, sort_keys=True)
    checksum = zlib.crc32(text.encode(errors="replace"))
    return text if len(text) <= 60 else f"{text[:48]}…{checksum:08x}"


def placed(item: Item, fields: Mapping[str, Any] | None, choices: Choices, where: str) -> Item:
    """The item with its group and stratum, from its logged fields. Derived ones are left out."""
    known = fields or {}

    def value(name: str | None) -> str | None:
        if name is None or (name in DERIVED_GROUPS and name not in known):
            return None
        if known.get(name) is None:
            hint = suggestion(name, [*known, *DERIVED_GROUPS])
            raise InputError(f"{where} has no field {quoted(name)} to group by. {hint}")
        return label_of(known[name])

    return item._replace(group=value(choices.group), stratum=value(choices.task_mean))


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
