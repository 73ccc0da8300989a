"""The first pass over a table: look at every row, then decide how each column is read."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import TypeVar

import polars as pl

from certlearn.data import limits
from certlearn.data.cells.rules import CellRules
from certlearn.data.cells.text import tidied
from certlearn.data.columns import ColumnKind, Profile, text_key
from certlearn.data.infer.convert import Converter, category_keys, check_cells, or_drop
from certlearn.data.infer.kinds import kind_of
from certlearn.data.infer.request import Request
from certlearn.data.infer.styles import StyleChooser, profile_of
from certlearn.data.infer.summary import CellSummary, examined, spelled_out
from certlearn.data.infer.units import check_units
from certlearn.data.notices import Notices, listed
from certlearn.data.read.raw import Piece, RawTable
from certlearn.support.errors import InputError, quoted, suggestion
from certlearn.support.parallel import Workers

Key = TypeVar("Key")

_FEW_CATEGORIES = 1_000


class Survey:
    """A summary of some columns of a table, and the size of each piece.

    `watches` see a column's spellings as they grow, and may refuse them before the pass ends.
    `profiles` says how each column that has been given a converter is written.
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
        self.requests = {request.source: request for request in requests}
        self._plain: list[str] = []
        self._watches = watches or {}
        self._styles = StyleChooser(raw, self.notices)
        self.profiles: dict[str, Profile] = {}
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
            name: kind or kind_of(name, self.summaries[name], self.notices, raw.settings.cell_rules)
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
        source, found = request.source, self.summaries[request.source]
        if (kind := self._kinds[source]) == "text":
            self.profiles[request.name] = Profile()
            return self._text_converter(request)
        style = self._styles.style(request, kind, found)
        self.profiles[request.name] = profile_of(kind, style, found)
        largest = check_units(self.raw, request, found, self.notices) if kind == "number" else None
        if style == "decimal point" and found.plain:
            self._plain.append(source)
        return Converter(source, request.name, kind, request.rules_in(self.raw), style, largest)

    def spellings(self, source: str) -> Counter[str]:
        return self.summaries[source].spellings or Counter()

    def tell_near_twins(self, source: str, texts: Iterable[str], noun: str) -> None:
        """`yes.` is probably a slip for `yes`. That is too much of a guess to merge them."""
        alike: dict[str, list[str]] = {}
        for text in sorted(texts):
            key = unicodedata.normalize("NFKC", text).lower().rstrip(".,;!")
            alike.setdefault(key or text, []).append(text)
        if twins := [cells for cells in alike.values() if len(set(map(str.lower, cells))) > 1]:
            self.notices.add(
                f"In {{columns}}, {{cells}} count as different {noun}. If they are one, fix the "
                "cells.",
                source,
                cells=listed(twins[0]),
            )

    @property
    def pieces(self) -> tuple[Piece, ...]:
        """The pieces, set to read the plain number columns of the converters the quick way."""
        return self.raw.expecting(self._plain)

    def _examined(self, as_text: dict[str, bool]) -> Iterator[tuple[int, dict[str, CellSummary]]]:
        """The first piece shows which columns have nothing more to tell by their spelling."""
        asked = [self.requests[name] for name in as_text]
        examine = partial(_examine, [(r, r.rules_in(self.raw), as_text[r.source]) for r in asked])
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
                        + or_drop(
                            self.requests[name].saved, "Check that it is not an id or free text"
                        )
                    )
        return sizes, total

    def _text_converter(self, request: Request) -> Converter:
        source, declared = request.source, request.declared
        spellings, key_of = self.spellings(source), category_keys(request)
        chosen = commonest(spellings, key_of)
        if len(chosen) < len(spellings) and not request.seen:
            rare = min(cell for cell in spellings if chosen[key_of(cell)] != cell)
            advice = (
                "" if request.saved else ' To keep them apart, declare "exact_case" with --schema.'
            )
            self.notices.add(
                "In {columns}, cells that differ only in letter case, such as {cells}, are one "
                "category." + advice,
                source,
                cells=listed([chosen[key_of(rare)], rare]),
            )
        if not (request.saved or declared.exact_case) and len(chosen) <= _FEW_CATEGORIES:
            self.tell_near_twins(source, chosen.values(), "categories")
        known = self._declared_categories(request)
        if known and not request.saved:
            if strays := sorted(cell for key, cell in chosen.items() if key not in known):
                hint = suggestion(strays[0], known.values())
                raise self.raw.error_at(source, strays[0], f"is not a declared category. {hint}")
            chosen = known if declared.categories else chosen
        places = {key: place for place, key in enumerate(sorted(chosen))}
        exact = declared.exact_case
        return Converter(
            source,
            request.name,
            "text",
            request.rules_in(self.raw),
            categories=tuple(
                chosen[key] if text_key(chosen[key], exact) == key else key for key in places
            ),
            codes={cell: places[key_of(cell)] for cell in spellings},
            exact_case=exact,
            order=tuple(known.values()) if declared.ordered or not declared.categories else (),
        )

    def _declared_categories(self, request: Request) -> dict[str, str]:
        """By key and in order: those of the user, or else those of an ordered type."""
        declared, version = request.declared, self.raw.settings.cell_rules
        given = declared.categories
        if given is None and version > 1 and not request.saved:
            given = self.raw.orders.get(request.source)
        if not given:
            return {}
        cells = tidied(pl.Series(list(map(str, given)), dtype=pl.String), version)
        known = {text_key(cell, declared.exact_case): cell for cell in cells.drop_nulls()}
        if len(known) == len(cells) or (declared.categories and not declared.ordered):
            return known
        if declared.ordered:
            raise InputError(
                f"The ordered categories of column {quoted(request.source)} in the schema must "
                "differ from each other, and none may be empty."
            )
        return {}  # Two categories of the type are one here, so they have no place in an order.


def surveyed(
    raw: RawTable,
    requests: Sequence[Request],
    workers: Workers,
    watches: Mapping[str, Callable[[Counter[str]], None]] | None = None,
) -> Survey:
    """The survey of a table that must have rows."""
    survey = Survey(raw, requests, workers, watches)
    if not sum(survey.sizes):
        raise InputError(f"{raw.title} has a header but no rows.")
    return survey


def commonest(spellings: Counter[str], key: Callable[[str], Key]) -> dict[Key, str]:
    """For each key, its commonest spelling. Ties go by the alphabet, not by the order of rows."""
    chosen = dict(zip(map(key, spellings), spellings, strict=True))
    if len(chosen) == len(spellings):
        return chosen
    return {key(cell): cell for cell in sorted(spellings, key=lambda c: (spellings[c], c))}


def _examine(
    columns: Sequence[tuple[Request, CellRules, bool]], piece: Piece
) -> tuple[int, dict[str, CellSummary]]:
    """Each column comes with its rules, and whether it is known to be text."""
    count, cells = piece.read([request.source for request, _, _ in columns])
    summaries = {}
    for request, rules, is_text in columns:
        name = request.source
        check_cells(series := rules.prepared(cells[name]), name, piece, request.saved)
        summaries[name] = (spelled_out if is_text else examined)(series, rules.version)
    return count, summaries
