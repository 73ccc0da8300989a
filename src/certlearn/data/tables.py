"""Typed columns of every row of a table, where there is no target."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from certlearn.data.columns import CELL_RULES, Column, Field, Profile
from certlearn.data.infer.declared import Declaration, Declared, declarations
from certlearn.data.infer.request import Request, saved_requests
from certlearn.data.infer.survey import Survey, surveyed
from certlearn.data.options import AS_FOUND, FileOptions
from certlearn.data.profiles import Surprises, measured
from certlearn.data.read.arrays import as_frame
from certlearn.data.read.raw import Piece
from certlearn.data.read.sources import Source, open_table
from certlearn.data.stream import joined_column
from certlearn.support.parallel import Workers

_AS_WRITTEN = Declaration("text", exact_case=True)


@dataclass(frozen=True, slots=True)
class TypedTable:
    """Typed columns of every row, labelled or not.

    `doubts` are those of the `notices` that say that a cell may have been taken wrongly.
    """

    columns: dict[str, Column]
    count: int
    notices: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()
    profiles: Mapping[str, Profile] = field(default_factory=dict)

    def fields(self, used: Collection[str] = ()) -> tuple[Field, ...]:
        """A field for each column, to save with a model that uses the columns `used`."""
        profiles = {name: self.profiles[name] for name in used if name in self.profiles}
        seen = measured(profiles, [list(self.columns.values())])
        return tuple(
            Field(c.name, c.kind, c.exact_case, order=c.order, seen=seen.get(c.name))
            for c in self.columns.values()
        )


def read_columns(
    source: Source,
    names: Iterable[str] | None = None,
    *,
    text: Iterable[str] = (),
    file: FileOptions = AS_FOUND,
    schema: Declared = None,
) -> TypedTable:
    """Some or all columns, under the names asked for. `text` columns are kept as written."""
    raw = open_table(source, file)
    declared = declarations(schema, raw)[0] | dict.fromkeys(raw.find_all(text), _AS_WRITTEN)
    sources = {name: raw.find(name) for name in (raw.names if names is None else names)}
    requests = [Request(s, name, declared.get(s, Declaration())) for name, s in sources.items()]
    return _table(surveyed(raw, requests, Workers()), requests)


def column_names(
    source: Source, *, file: FileOptions = AS_FOUND, cell_rules: int = CELL_RULES
) -> tuple[str, ...]:
    return open_table(source, file, cell_rules).names


def columns_of(X: Any, fields: Sequence[Field], cell_rules: int = CELL_RULES) -> TypedTable:
    """The columns that are not dropped, in their saved kinds. An array's are taken by position."""
    raw = open_table(as_frame(X, [f.name for f in fields]), cell_rules=cell_rules)
    requests = saved_requests(raw, fields)
    return _table(Survey(raw, requests, Workers()), requests)


def _table(survey: Survey, requests: Sequence[Request]) -> TypedTable:
    converters = [survey.converter(request) for request in requests]

    def converted(piece: Piece) -> list[Column]:
        _, cells = piece.read([converter.source for converter in converters])
        return [converter.column(cells[converter.source], piece) for converter in converters]

    runs = list(map(converted, survey.pieces))
    columns = {parts[0].name: joined_column(parts) for parts in zip(*runs, strict=True)}
    surprises = list(Surprises.among(columns.values(), {r.name: r.seen for r in requests}))
    notices = (*survey.raw.notices, *survey.notices, *surprises)
    doubts = (*survey.notices.doubts, *surprises)
    return TypedTable(columns, sum(survey.sizes), notices, doubts, survey.profiles)
