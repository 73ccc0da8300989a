"""The readers that the rest of the package calls. Every format takes the same path through them."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import msgspec
import numpy as np

from certlearn.data.columns import CELL_RULES, Dataset, Field, Rows, Schema
from certlearn.data.infer.convert import Converter
from certlearn.data.infer.declared import Declaration, Declared, declarations
from certlearn.data.infer.request import Request, saved_requests
from certlearn.data.infer.survey import Survey, surveyed
from certlearn.data.infer.target import (
    beside_labels,
    check_answers,
    check_labels,
    declared_labels,
    exact_labels,
    inferred_labels,
    label_converter,
    label_type,
)
from certlearn.data.notices import listed
from certlearn.data.options import AS_FOUND, FileOptions
from certlearn.data.profiles import Surprises
from certlearn.data.read.arrays import as_frame, as_vector
from certlearn.data.read.raw import RawTable, match_name
from certlearn.data.read.sources import Source, open_table
from certlearn.data.risks import risk_notices, sample_positions
from certlearn.data.stream import RowReader, StreamedRows, streamed
from certlearn.data.tables import TypedTable, column_names, columns_of, read_columns
from certlearn.support.errors import InputError, quoted
from certlearn.support.parallel import Workers

__all__ = [
    "Declared",
    "Source",
    "TypedTable",
    "column_names",
    "columns_of",
    "dataset_of",
    "in_memory",
    "read_columns",
    "read_rows",
    "read_rows_as",
]

HELD_CELLS = 20_000_000
"""A file with more cells than this is streamed."""

MISREAD = "Release 0.1.1 misread"
"""How a notice starts that explains why a certificate of that release does not verify."""

_LOCAL = Workers()
_NOTHING = Declaration()


def read_rows(
    source: Source,
    target: str,
    *,
    drop: Iterable[str] = (),
    group: str | None = None,
    range: Sequence[float] | None = None,
    regression: bool = False,
    schema: Declared = None,
    file: FileOptions = AS_FOUND,
    text: Iterable[str] = (),
    workers: Workers = _LOCAL,
) -> Rows:
    """The labelled rows of a table, and their problem statement. A `range` means `regression`.

    The `text` columns are not inferred. Their categories start with the labels, so their values
    compare directly with the target's.
    """
    raw = open_table(source, file)
    target = raw.find(target, " for the target")
    group = None if group is None else raw.find(group, " to group by")
    dropped, text = raw.find_all(drop, " to drop"), raw.find_all(text)
    if target in (*dropped, group, *text):
        raise _two_roles(target)
    span = None if range is None else _checked_range(range)
    regression = regression or span is not None
    declared, labels = declarations(schema, raw)
    about_target = declared.pop(target, _NOTHING)
    declared |= {n: Declaration("text", missing=declared.get(n, _NOTHING).missing) for n in text}
    unread = {target, *dropped, group} - set(text)
    if index := [n for n in raw.index if n not in unread and not declared.get(n, _NOTHING).kind]:
        note = (
            f"Did not use pandas' index, {listed(index)}. To use it, give its kind with --schema."
        )
        raw = replace(raw, notices=(*raw.notices, note))
        unread.update(index)
    requests = [Request(n, n, declared.get(n, _NOTHING)) for n in raw.names if n not in unread]

    wanted = Request(target, target, _target_declaration(about_target, regression), is_target=True)
    given = about_target.categories if labels is None else labels
    watches = {} if regression or given else {target: partial(check_labels, target)}
    survey = surveyed(raw, [*requests, wanted], workers, watches)
    exact = about_target.exact_case
    if regression:
        if given is not None:
            raise InputError("The schema lists labels, but regression has none. Remove them.")
        stated = Schema((), Field(target, "number", written=about_target.written), range=span)
    else:
        labels = inferred_labels(survey, wanted) if given is None else declared_labels(given, exact)
        stated = Schema(
            (), Field(target, "text", exact), labels, label_type(survey, wanted, labels)
        )
    converters = _converters(survey, requests, text, stated)
    for converter in (converter for converter in converters if converter.source in text):
        check_answers(survey, converter, stated.labels)
    fields = {
        c.name: Field(c.name, c.kind, c.exact_case, request.declared.written, c.order)
        for request, c in zip(requests, converters, strict=True)
    }
    columns = tuple(
        fields.get(name, Field(name, "dropped")) for name in raw.names if name != target
    )
    stated = msgspec.structs.replace(stated, columns=columns, group=group, cell_rules=CELL_RULES)
    answers = (
        survey.converter(wanted) if regression else label_converter(survey, wanted, stated.labels)
    )
    return _rows(survey, RowReader(stated, converters, answers, group), text, workers)


def read_rows_as(
    source: Source,
    schema: Schema,
    *,
    file: FileOptions = AS_FOUND,
    needed: Iterable[str] | None = None,
    new_labels: bool = False,
    text: Iterable[str] = (),
    workers: Workers = _LOCAL,
) -> Rows:
    """The labelled rows of a table under a saved problem statement, with columns matched by name.

    With `needed`, the other columns may be absent and are marked as dropped. A label that the
    schema lacks is refused, or with `new_labels` added after its own. `text` names further
    columns to read as `read_rows` does; one that is read anyway keeps its saved kind.
    """
    raw = open_table(source, file, schema.cell_rules)
    used = {f.name for f in schema.columns} if needed is None else set(needed)
    fields = {f.name: f if f.name in used else Field(f.name, "dropped") for f in schema.columns}
    requests = saved_requests(raw, fields.values())
    extra = [name for name in raw.find_all(text) if name not in {r.source for r in requests}]
    for name in extra:
        saved_name = match_name(name, list(fields)) or name
        missing = next((f.missing for f in schema.columns if f.name == saved_name), ())
        fields[saved_name] = Field(saved_name, "text")
        requests.append(Request(name, saved_name, Declaration("text", missing=missing), True))
    places = {name: place for place, name in enumerate(fields)}
    requests.sort(key=lambda request: places[request.name])
    (wanted,) = saved_requests(raw, [schema.target], " for the target")
    wanted = replace(wanted, is_target=True)
    group = None if schema.group is None else raw.find(schema.group, " to group by")
    if wanted.source in {request.source for request in requests}:  # Names match in any case.
        raise _two_roles(wanted.source)

    survey = surveyed(raw, [*requests, wanted], workers)
    if schema.is_regression:
        answers = survey.converter(wanted)
    else:
        answers = label_converter(survey, wanted, schema.labels, new_labels)
    stated = msgspec.structs.replace(
        schema, columns=tuple(fields.values()), labels=answers.categories
    )
    reader = RowReader(stated, _converters(survey, requests, extra, stated), answers, group)
    return _rows(survey, reader, extra, workers)


def dataset_of(
    X: Any,
    y: Any,
    *,
    groups: Any = None,
    range: Sequence[float] | None = None,
    regression: bool = False,
    exact: bool = False,
) -> Dataset:
    """Labelled rows from an estimator's arguments. The columns of an array are x0, x1, ...

    With `exact`, values of `y` that differ at all are different labels, and none is missing.
    """
    columns = as_frame(X)
    taken = {name.lower() for name in columns}

    def added(values: Any, name: str) -> str:
        own = getattr(values, "name", None)
        name = own.strip() if isinstance(own, str) and own.strip() else name
        while name.lower() in taken:
            name += "_"
        taken.add(name.lower())
        columns[name] = as_vector(values)
        return name

    target, group = added(y, "y"), None if groups is None else added(groups, "group")
    schema = exact_labels(target, columns[target]) if exact else None
    rows = read_rows(
        columns, target, group=group, range=range, regression=regression, schema=schema
    )
    return in_memory(rows)


def in_memory(rows: Rows) -> Dataset:
    if isinstance(rows, Dataset):
        return rows
    return replace(rows.take(np.arange(rows.count)), notices=rows.notices, profiles=rows.profiles)


def _two_roles(target: str) -> InputError:
    return InputError(
        f"{quoted(target)} is the target, so it cannot also be dropped or used otherwise."
    )


def _checked_range(span: Sequence[float]) -> tuple[float, float]:
    try:
        low, high = map(float, span)
    except (TypeError, ValueError):
        low = high = math.nan
    if not 0 < high - low < math.inf:
        raise InputError(f"The range must be two finite numbers, the lower first; got {span}.")
    return low + 0.0, high + 0.0


def _target_declaration(declared: Declaration, regression: bool) -> Declaration:
    if regression:
        return Declaration("number", declared.written, missing=declared.missing)
    return Declaration("text", exact_case=declared.exact_case, missing=declared.missing)


def _converters(
    survey: Survey, requests: Sequence[Request], text: Collection[str], schema: Schema
) -> tuple[Converter, ...]:
    return tuple(
        beside_labels(survey, request, schema.labels, schema.target.exact_case)
        if request.source in text
        else survey.converter(request)
        for request in requests
    )


def _rows(survey: Survey, reader: RowReader, text: Collection[str], workers: Workers) -> Rows:
    raw, total, target = survey.raw, sum(survey.sizes), reader.target
    reader = replace(reader, schema=_stated(survey, reader.schema))
    labelled = sum(
        n for cell, n in survey.spellings(target.source).items() if target.codes.get(cell, -1) >= 0
    )
    stream = streamed(reader, survey.pieces, survey.sizes if labelled == total else None, workers)
    if not stream.count:
        raise InputError(f"{raw.title} has no row with a value for {quoted(target.source)}.")
    notices = [*raw.notices, *survey.notices]
    if left_out := total - stream.count:
        notices.append(
            f"Left out {left_out:,} of {total:,} rows for having no label in "
            f"{quoted(target.source)}. Every claim is about labelled rows only."
        )
    held = len(raw.pieces) == 1 or stream.count * len(reader.sources) <= HELD_CELLS
    rows: Dataset | StreamedRows = stream.whole() if held else stream
    sample = rows.take(sample_positions(rows.count))
    usable = [
        c for c, r in zip(sample.columns, reader.columns, strict=True) if r.source not in text
    ]
    seen = {r.name: r.seen for r in survey.requests.values() if r.seen}
    if isinstance(rows, Dataset):
        notices += Surprises.among(rows.columns, seen)
    notices += [*risk_notices(sample, usable), *_misread_before(raw, reader.sources)]
    return replace(rows, notices=tuple(notices), profiles=survey.profiles | seen)


def _stated(survey: Survey, schema: Schema) -> Schema:
    """The schema as searches get it: with the spellings of missing cells, and with no profile."""
    if schema.cell_rules == 1:
        return schema
    missing = {r.name: r.missing_in(survey.raw) for r in survey.requests.values()}
    *columns, target = (
        msgspec.structs.replace(f, missing=missing.get(f.name, ()), seen=None)
        for f in (*schema.columns, schema.target)
    )
    return msgspec.structs.replace(schema, columns=tuple(columns), target=target)


def _misread_before(raw: RawTable, sources: Collection[str]) -> list[str]:
    names = [name for name in raw.far_dates if name in sources and raw.settings.cell_rules == 1]
    if not names:
        return []
    return [f"{MISREAD} dates before 1677 or after 2262, as in {listed(names)}, as 2262."]
