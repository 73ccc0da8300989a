"""The first pass over a table: look at every row, then decide how each column is read."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

import polars as pl

from certlearn.data import limits
from certlearn.data.cells.text import blanked, tidied
from certlearn.data.columns import ColumnKind, Field, text_key
from certlearn.data.infer.convert import Converter
from certlearn.data.infer.declared import Declaration
from certlearn.data.infer.kinds import Inference
from certlearn.data.infer.summary import CellSummary, examined, spelled_out
from certlearn.data.notices import Notices, listed
from certlearn.data.read.raw import Piece, RawTable, cell_error
from certlearn.support.errors import InputError, quoted, suggestion
from certlearn.support.parallel import Workers

Key = TypeVar("Key")


@dataclass(frozen=True, slots=True)
class Request:
    """A column to read under the name `name`. `saved` means that a model has fixed its kind."""

    source: str
    name: str
    declared: Declaration = field(default_factory=Declaration)
    saved: bool = False


def saved_requests(
    raw: RawTable, fields: Iterable[Field], role: str = ", which the model needs"
) -> list[Request]:
    """Requests for the fields that are not dropped, each in its saved kind."""
    requests: dict[str, Request] = {}
    for saved in fields:
        if saved.kind == "dropped":
            continue
        if (source := raw.find(saved.name, role)) in requests:  # Names match in any case.
            raise InputError(
                f"{raw.title} has one column {quoted(source)}, but the model needs both "
                f"{listed([requests[source].name, saved.name])}. Add the one that is missing."
            )
        declared = Declaration(saved.kind, saved.written, exact_case=saved.exact_case)
        requests[source] = Request(source, saved.name, declared, saved=True)
    return list(requests.values())


class Survey:
    """A summary of some columns of a table, and the size of each piece.

    `watches` see a column's spellings as they grow, and may refuse them before the pass ends.
    """

    def __init__(
        self,
        raw: RawTable,
        requests: Sequence[Request],
        workers: Workers,
        watches: Mapping[str, Callable[[Counter[str]], None]] | None = None,
    ) -> None:
        self.raw, self.notices = raw, Notices()
        self._workers = workers
        self._plain: list[str] = []
        self._watches = watches or {}
        self._inference = Inference(raw, self.notices)
        kinds: dict[str, ColumnKind | None] = {
            r.source: r.declared.kind or ("text" if r.source in raw.categorical else None)
            for r in requests
        }
        as_text = {
            name: kind == "text"
            for name, kind in kinds.items()
            if name not in raw.numeric or kind not in (None, "number")
        }
        self.sizes, gathered = self._gathered(as_text)
        self.summaries = {name: gathered.get(name) or CellSummary() for name in kinds}
        self._kinds = {
            name: kind or self._inference.kind(name, self.summaries[name])
            for name, kind in kinds.items()
        }
        late = [
            name
            for name, kind in self._kinds.items()
            if kind == "text" and self.summaries[name].spellings is None
        ]
        if late:
            self.summaries |= self._gathered(dict.fromkeys(late, True))[1]

    def converter(self, request: Request) -> Converter:
        source, declared = request.source, request.declared
        if (kind := self._kinds[source]) == "text":
            return self._text_converter(request)
        found = self.summaries[source]
        style = self._inference.style(source, kind, found, declared.written, request.saved)
        if style == "decimal point" and found.plain:
            self._plain.append(source)
        return Converter(source, request.name, kind, style, missing=self.raw.missing)

    def spellings(self, source: str) -> Counter[str]:
        return self.summaries[source].spellings or Counter()

    @property
    def pieces(self) -> tuple[Piece, ...]:
        """The pieces, set to read the plain number columns of the converters the quick way."""
        return self.raw.expecting(self._plain)

    def _examined(self, as_text: dict[str, bool]) -> Iterator[tuple[int, dict[str, CellSummary]]]:
        """The first piece shows which columns have nothing more to tell by their spelling."""
        examine = partial(_examine, as_text, self.raw.missing)
        yield (first := examine(self.raw.pieces[0]))
        if len(self.raw.pieces) > 1:
            plain = {
                name: found for name, found in first[1].items() if found.plain and found.filled
            }
            floats = [name for name, found in plain.items() if found.fractional]
            later = self.raw.expecting(floats, plain.keys() - floats)[1:]
            yield from self._workers.map(examine, later)

    def _gathered(self, as_text: dict[str, bool]) -> tuple[list[int], dict[str, CellSummary]]:
        sizes, total = [], {name: CellSummary() for name in as_text}
        for size, found in self._examined(as_text):
            sizes.append(size)
            for name, summary in total.items():
                summary.add(found[name])
                if name in self._watches:
                    self._watches[name](summary.spellings or Counter())
                if len(summary.spellings or ()) > limits.CATEGORIES:
                    raise InputError(
                        f"{self.raw.title}, column {quoted(name)} has more than "
                        f"{limits.CATEGORIES:,} different texts, which is the limit. "
                        "If it is an id or free text, leave it out with --drop."
                    )
        return sizes, total

    def _text_converter(self, request: Request) -> Converter:
        source, exact = request.source, request.declared.exact_case
        spellings = self.spellings(source)
        chosen = commonest(spellings, partial(text_key, exact_case=exact))
        if len(chosen) < len(spellings):
            rare = min(cell for cell in spellings if chosen[text_key(cell)] != cell)
            self.notices.add(
                "In {columns}, cells that differ only in letter case, such as {cells}, are one "
                'category. To keep them apart, declare "exact_case" with --schema.',
                source,
                cells=listed([chosen[text_key(rare)], rare]),
            )
        if request.declared.categories is not None:
            allowed = tidied(
                pl.Series(list(map(str, request.declared.categories)), dtype=pl.String)
            )
            declared = {text_key(cell, exact): cell for cell in allowed.drop_nulls()}
            if strays := sorted(cell for key, cell in chosen.items() if key not in declared):
                hint = suggestion(strays[0], declared.values())
                raise self.raw.error_at(source, strays[0], f"is not a declared category. {hint}")
            chosen = declared
        places = {key: place for place, key in enumerate(sorted(chosen))}
        codes = {cell: places[text_key(cell, exact)] for cell in spellings}
        categories = tuple(chosen[key] for key in places)
        return Converter(
            source, request.name, "text", "", categories, codes, exact, self.raw.missing
        )


def commonest(spellings: Counter[str], key: Callable[[str], Key]) -> dict[Key, str]:
    """For each key, its commonest spelling. Ties go by the alphabet, not by the order of rows."""
    chosen = dict(zip(map(key, spellings), spellings, strict=True))
    if len(chosen) == len(spellings):
        return chosen
    return {key(cell): cell for cell in sorted(spellings, key=lambda c: (spellings[c], c))}


def _examine(
    as_text: Mapping[str, bool], missing: Sequence[str], piece: Piece
) -> tuple[int, dict[str, CellSummary]]:
    count, cells = piece.read(list(as_text))
    summaries = {}
    for name, series in cells.items():
        check_cells(series, name, piece)
        summaries[name] = (spelled_out if as_text[name] else examined)(blanked(series, missing))
    return count, summaries


def check_cells(series: pl.Series, name: str, piece: Piece) -> None:
    """Refuse cells that are not single values, or are too long to be meant."""
    if series.dtype.is_nested() or series.dtype in (pl.Object, pl.Binary):
        problem = (
            "cells must be numbers, dates or text, not lists, bytes or other objects. "
            "Split the column into plain ones, or leave it out with --drop."
        )
        if len(rows := series.is_not_null().arg_true()):
            raise cell_error(piece, rows[0], name, problem)
        raise InputError(f"Column {quoted(name)}: {problem}")
    if series.dtype != pl.String or series.estimated_size() <= limits.CELL_BYTES:
        return
    if len(rows := (series.str.len_bytes() > limits.CELL_BYTES).arg_true()):
        problem = (
            f"the cell is longer than the limit of {limits.CELL_BYTES:,} bytes. Look for a "
            "quote that is never closed, or leave the column out with --drop."
        )
        raise cell_error(piece, rows[0], name, problem)
