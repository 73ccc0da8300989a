"""Tables of scores: wide (a column a model), long (a row a model and item), or one a model."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from unicodedata import normalize

import numpy as np

from certlearn.data.columns import Column
from certlearn.data.read.sources import open_table
from certlearn.data.reading import Source, TypedTable, read_columns
from certlearn.support.arrays import Codes, Floats, Ints
from certlearn.support.errors import InputError, quoted, suggestion
from certlearn.tasks.compare.logs.one_pass import read_repeating
from certlearn.tasks.compare.logs.runs import (
    DERIVED_GROUPS,
    Choices,
    Item,
    Run,
    label_of,
    listed,
    score_of,
)

_IDS = (
    *("id", "item_id", "instance_id", "question_id", "sample_id", "example_id", "doc_id"),
    *("problem_id", "task_id", "case_id", "qid", "uid", "item", "instance", "sample", "example"),
    *("question", "problem", "idx", "index", "row"),
)
_MODELS = ("model", "model_name", "model_id", "system", "agent", "llm", "method")
_SCORES = (
    *("score", "correct", "is_correct", "resolved", "passed", "pass", "success", "acc"),
    *("accuracy", "exact_match", "value", "result", "reward"),
)
_TASKS = ("task", "task_name", "benchmark", "dataset", "subtask")
_SUMMARIES = ("mean", "average", "avg", "overall", "total", "accuracy")


def read_table(source: Source, choices: Choices, name: str) -> list[Run]:
    """The runs in a table. `name` is the model's, if the table itself names none."""
    path = Path(source) if isinstance(source, str | os.PathLike) and source != "-" else None
    title = str(path or name)
    raw = open_table(source, choices.file)
    header = _Header(raw.names, choices, title)
    long = header.model is not None
    if long or choices.metric is not None:
        header.narrow_to_one_score()
    named = header.id, header.model, header.group, header.stratum, header.task
    keys = [*dict.fromkeys(filter(None, named))]
    wanted = [*keys, *header.rest]
    read = read_repeating if long else read_columns
    table = read(raw, wanted, text=keys, schema=choices.schema)
    notices = [*table.notices, *header.notices]
    if header.id is None:
        header.id = _distinct_column(table, header)
    if header.id is None and long:
        raise InputError(
            f"{title} has a column of models, but none that says which item a row is about. "
            "compare needs each model's score on each item: name the items' column with --id."
        )
    items, rows = _items(table, header, title)
    scores = _score_columns(table, [rest for rest in header.rest if rest != header.id], notices)
    if not scores:
        raise InputError(
            f"{title} has no column of scores. Scores are numbers, true or false, or pass or fail."
        )
    if header.model is not None:
        (values,) = scores.values()
        parts = _rows_by_model(_filled(table.columns[header.model], title), rows, notices)
        runs = [Run(model, items, values[part], rows[part], path) for model, part in parts.items()]
    else:
        if len(scores) == 1 and (choices.metric or _plain(next(iter(scores))) in _SCORES):
            scores = {name: next(iter(scores.values()))}
        runs = [Run(model, items, values, rows, path) for model, values in scores.items()]
    if header.id is None:
        notices.append("No column names the items, so they are matched by position (see --id).")
    if summaries := [item.id for item in items[-3:] if item.id.lower() in _SUMMARIES]:
        notices.append(f"{listed(summaries)} counts as an item. If it is a summary, remove it.")
    runs[0].notices.extend(notices)
    return runs


class _Header:
    """Which column plays which part. `rest` may hold scores."""

    def __init__(self, names: Sequence[str], choices: Choices, title: str) -> None:
        self.names, self.title, self.metric = names, title, choices.metric
        self.notices: list[str] = []
        dropped = {self._named(name, "--drop") for name in choices.drop}
        self.rest = [name for name in names if name not in dropped]
        self.group = self._take_unless_derived(choices.group, "--group")
        self.stratum = self._take_unless_derived(choices.task_mean, "--task-mean")
        self.model = self._take(choices.model_column, "--model-column", _MODELS)
        self.id = self._take(choices.id, "--id", _IDS)
        tasks = [name for name in (self.group, self.stratum) if name and _plain(name) in _TASKS]
        self.task = tasks[0] if tasks else self._take(None, "", _TASKS)

    def narrow_to_one_score(self) -> None:
        """Keep one column of scores, so that prompts and answers beside it are never read."""
        score = self._take(self.metric, "--metric", _SCORES)
        if self.id is None and self.rest and self.model is not None:
            if len(self.rest) == (1 if score else 2):
                self.id = self.rest.pop(0)
                self.notices.append(f"Taking {quoted(self.id)} to name the items (see --id).")
        elif self.id is None and self.task is not None and self.model is not None:
            self.id, self.task = self.task, None
        if score is None and len(self.rest) != 1:
            raise InputError(
                f"{self.title} has a column of models, so it should have a row for each model and "
                f"item, and one column of scores. Name it with --metric. "
                f"{suggestion('', self.names)}"
            )
        self.rest = [score or self.rest[0]]

    def _take_unless_derived(self, given: str | None, option: str) -> str | None:
        derived = given in DERIVED_GROUPS and given not in map(_plain, self.names)
        return self._take(None if derived else given, option, ())

    def _take(self, given: str | None, option: str, usual: Sequence[str]) -> str | None:
        by_plain = {_plain(name): name for name in reversed(self.rest)}
        found = next((by_plain[name] for name in usual if name in by_plain), None)
        found = found if given is None else self._named(given, option)
        self.rest = [name for name in self.rest if name != found]
        return found

    def _named(self, given: str, option: str) -> str:
        alike = [name for name in self.names if _plain(name) == _plain(given)]
        if given not in self.names and len(alike) != 1:
            hint = suggestion(given, self.names)
            raise InputError(f"{self.title} has no column {quoted(given)} for {option}. {hint}")
        return given if given in self.names else alike[0]


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().lower())


def _distinct_column(table: TypedTable, header: _Header) -> str | None:
    """The first column, if it numbers the rows or names each differently."""
    column = table.columns.get(header.names[0])
    if (
        column is None
        or table.count < 3
        or column.name in (header.model, header.group, header.stratum)
    ):
        return None
    if column.kind == "text":
        distinct = len(column.categories) == table.count and _as_scores(column) is None
    else:
        ordered = np.sort(column.values)
        distinct = ordered[0] in (0, 1) and bool(np.all(np.diff(ordered) == 1))
    if distinct and column.name == header.task:
        header.task = None
    return column.name if distinct else None


def _items(table: TypedTable, header: _Header, title: str) -> tuple[list[Item], Codes]:
    """The distinct (task, id, group, stratum) of the table, and which of them each row is."""
    parts: list[tuple[Sequence[str | None], Codes]] = []
    columns = (header.task, ""), (header.id, None), (header.group, None), (header.stratum, None)
    for name, absent in columns:
        if name is not None:
            parts.append(_labels(_filled(table.columns[name], title)))
        elif len(parts) == 1:
            positions = np.arange(table.count, dtype=np.int32)
            parts.append(([str(row + 1) for row in range(table.count)], positions))
        else:
            parts.append(([absent], np.broadcast_to(np.int32(0), table.count)))
    named = _paired(parts[1][1], parts[0])
    rows = _paired(_paired(named, parts[2]), parts[3])
    example = np.full(int(rows.max()) + 1, -1)
    example[rows] = np.arange(table.count, dtype=np.int32)
    fields = [[labels[code] for code in codes[example].tolist()] for labels, codes in parts]
    restarts = rows.max() > named.max()  # Questions numbered afresh in each passage.
    items = []
    for task, name, group, stratum in zip(*fields, strict=True):
        within = [stratum, group] if restarts else []
        items.append(Item(str(task), "/".join(filter(None, [*within, name])), group, None, stratum))
    return items, rows


def _paired(rows: Codes, part: tuple[Sequence[str | None], Codes]) -> Codes:
    """Number the distinct pairs of a row's number and its label."""
    labels, codes = part
    if len(labels) == 1:
        return rows
    joined = rows.astype(np.int64) * len(labels) + codes
    return np.unique(joined, return_inverse=True)[1].astype(np.int32)


def _labels(column: Column) -> tuple[Sequence[str], Codes]:
    if column.kind == "text":
        return column.categories, column.values
    distinct, codes = np.unique(column.values, return_inverse=True)
    return [label_of(value) for value in distinct.tolist()], codes.astype(np.int32)


def _filled(column: Column, title: str) -> Column:
    if (empty := np.flatnonzero(column.missing)).size:
        raise InputError(
            f"{title}: column {quoted(column.name)} is empty in row {empty[0] + 1:,} below the "
            "header. Fill it in, or remove the row if it is a total or a note."
        )
    return column


def _rows_by_model(models: Column, items: Codes, notices: list[str]) -> dict[str, Ints]:
    """Spellings of one name, such as `GPT` and `gpt`, are one model unless both have an item."""
    ends = np.bincount(models.values, minlength=len(models.categories)).cumsum()
    codes = models.values.astype(np.min_scalar_type(len(ends)))  # Small ones sort in linear time.
    parts = np.split(np.argsort(codes, kind="stable"), ends[:-1])
    found = dict(zip(models.categories, parts, strict=True))
    commonest: dict[str, str] = {}
    for name in sorted(found, key=lambda name: -len(found[name])):
        main = commonest.setdefault(normalize("NFKC", name).casefold().rstrip("."), name)
        if main != name and not np.isin(items[found[name]], items[found[main]]).any():
            found[main] = np.concatenate([found[main], found.pop(name)])
            notices.append(f"{quoted(name)} is read as another spelling of {quoted(main)}.")
    return found


def _score_columns(
    table: TypedTable, names: Sequence[str], notices: list[str]
) -> dict[str, Floats]:
    summaries = [name for name in names if _plain(name) in _SUMMARIES[:-1] and len(names) > 2]
    if summaries:
        notices.append(f"Left out as a summary of the other columns: {listed(summaries)}.")
    found = {name: _as_scores(table.columns[name]) for name in names if name not in summaries}
    if others := [name for name, values in found.items() if values is None]:
        notices.append(
            f"Not read as scores: {listed(others)}. If items that share a value there are "
            "related, name that column with --group."
        )
    return {name: values for name, values in found.items() if values is not None}


def _as_scores(column: Column) -> Floats | None:
    """A column's scores, or None for labels. Mostly scores is a fault, never a label."""
    if column.kind != "text":
        return column.values if column.kind == "number" else None
    scores = [score_of(category) for category in column.categories]
    counts = np.bincount(column.values + 1, minlength=len(scores) + 1)[1:]
    strays = [place for place, score in enumerate(scores) if score is None]
    if not strays:
        return np.array([*scores, np.nan], float)[column.values]
    if counts[np.isfinite(np.array(scores, float))].sum() <= counts[strays].sum():
        return None
    row = int(np.argmax(np.isin(column.values, strays)))
    raise InputError(
        f"Column {quoted(column.name)}, row {row + 1:,} below the header: "
        f"{quoted(column.categories[column.values[row]])} is not a score. Correct the cell, "
        "empty it if the score is missing, or leave the column out with --drop."
    )
