"""`predict`: a model's answer for every row of a table, one piece at a time."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np
import polars as pl
from numpy.typing import NDArray

from certlearn.data.columns import Column
from certlearn.data.infer.convert import text_column
from certlearn.data.infer.declared import Declaration, Declared, declarations
from certlearn.data.infer.request import Request, saved_requests
from certlearn.data.infer.survey import Survey
from certlearn.data.labels import label_values
from certlearn.data.options import AS_FOUND, FileOptions
from certlearn.data.profiles import Surprises, example, unfamiliar_rows
from certlearn.data.read.raw import Cells, Piece, cell_error, runs_of
from certlearn.data.read.sources import Source, open_table
from certlearn.data.read.text_piece import TextPiece
from certlearn.data.writing import Appended, are_harmless
from certlearn.models.forms import (
    REFER,
    Scored,
    answers,
    label_codes,
    route,
    rule_labels,
    used_columns,
)
from certlearn.models.model import Model
from certlearn.models.outputs import detail_names, details, free_names
from certlearn.support.arrays import Codes
from certlearn.support.errors import InputError, quoted
from certlearn.support.parallel import Workers

RUN_ROWS = 1 << 18

_NO_ANSWERS = "This score only ranks rows: with no threshold and no risks, it predicts no label."
_STRICT = "Fix the table, or leave out --strict to predict regardless."


class Predictor:
    """A model set against a table. Only the columns that the model uses need be there.

    `names` gives the name in the output of each column that is added, by its usual name.
    """

    def __init__(
        self, model: Model, source: Source, file: FileOptions = AS_FOUND, schema: Declared = None
    ) -> None:
        self._model = model
        self._raw = raw = open_table(source, file, model.schema.cell_rules, every_row=True)
        used = set(used_columns(model.form))
        declared = declarations(schema, raw, all_present=False)[0]
        saved = saved_requests(raw, [f for f in model.schema.columns if f.name in used])
        self._requests = [_restyled(request, declared.get(request.source)) for request in saved]
        self._sources = [request.source for request in saved]
        self._texts = [r for r in self._requests if r.declared.kind == "text"]
        others = [r for r in self._requests if r.declared.kind != "text"]
        self._survey = survey = Survey(raw, others, Workers())
        self._converters = [survey.converter(request) for request in others]
        self._surprises = Surprises()
        self.count = sum(survey.sizes)
        self.names = free_names(["prediction", "rule", *detail_names(model)], raw.names)
        self._only_ranks = isinstance(model.form, Scored) and not model.form.has_answers

    @property
    def notices(self) -> tuple[str, ...]:
        """What was converted or doubted, and the unfamiliar cells among the rows answered."""
        renamed = (
            f"The table has a column {quoted(usual)}, so the new one is {quoted(name)}."
            for usual, name in self.names.items()
            if name != usual
        )
        ranks = [_NO_ANSWERS] * self._only_ranks
        return (*self._raw.notices, *self._survey.notices, *self._surprises, *renamed, *ranks)

    @property
    def doubts(self) -> tuple[str, ...]:
        """Those of the `notices` which say that an answer may be wrong."""
        return (*self._survey.notices.doubts, *self._surprises)

    def refuse_doubts(self) -> None:
        """Look at every row before any is answered, and stop at a cell that would get a note."""
        if any(request.seen is None for request in self._requests):
            raise InputError(
                "This model was saved with no record of the table that it learned from, so "
                "--strict has nothing to check against. Fit it again, or leave out --strict."
            )
        if doubts := self._survey.notices.doubts:
            raise InputError(f"{doubts[0]} {_STRICT}")
        for piece in self._survey.pieces:
            columns = self._columns(piece, piece.read(self._sources)[1])
            for request in self._requests:
                for sort, rows in unfamiliar_rows(column := columns[request.name], request.seen):
                    cell = example(column, rows[0])
                    problem = f"it has {sort}{cell and f': {cell}'}. {_STRICT}"
                    raise cell_error(piece, int(rows[0]), request.source, problem)

    def values(self) -> NDArray[Any]:
        """Every prediction: a label in its own type, a number, or None for a referral."""
        if self._only_ranks:
            raise InputError(f"{_NO_ANSWERS} certlearn.predict gives each row's band.")
        schema = self._model.schema
        runs: Sequence[Piece] = self._survey.pieces
        if len(runs) == 1:
            runs = runs_of(runs[0], self._sources, RUN_ROWS)

        def answered(run: Piece) -> tuple[NDArray[Any], Surprises]:
            count, cells = run.read(self._sources)
            columns = self._columns(run, cells)
            return self._answered(columns, count)[0], self._unfamiliar(columns)

        parts = []
        for part, surprises in Workers(1 if self.count <= RUN_ROWS else None).map(answered, runs):
            parts.append(part)
            self._surprises.add(surprises)
        found = np.concatenate(parts)
        if schema.is_regression:
            return found
        labels = label_values(schema)
        if REFER in rule_labels(self._model.form):
            labels = np.array([*labels.tolist(), None], object)
        return labels.take(found)

    def frames(self, spelled: bool = False) -> Iterator[pl.DataFrame]:
        """The table's columns as they were, then the added ones.

        Labels have their own type, or if `spelled` are the text that they were written as.
        """
        return (self._frame(piece, spelled) for piece in self._raw.pieces)

    def lines(self, separator: str) -> Iterator[pl.DataFrame | Appended]:
        """`frames` for a text file. Lines that can be copied to it as they are stay unparsed."""
        for piece, quick in zip(self._raw.pieces, self._survey.pieces, strict=True):
            if isinstance(quick, TextPiece) and quick.separator == separator:
                found = quick.with_lines(self._sources)
                if found and are_harmless(found[0], separator):
                    added = self._added(piece, len(found[0]), found[1], spelled=True)
                    yield Appended(self._raw.names, found[0], pl.DataFrame(added))
                    continue
            yield self._frame(piece, spelled=True)

    def _frame(self, piece: Piece, spelled: bool) -> pl.DataFrame:
        count, cells = piece.read(self._raw.names)
        return pl.DataFrame(cells | self._added(piece, count, cells, spelled))

    def _added(self, piece: Piece, count: int, cells: Cells, spelled: bool) -> Cells:
        """The prediction, the rule's number from 1, and the model's details."""
        schema, columns = self._model.schema, self._columns(piece, cells)
        self._surprises.add(self._unfamiliar(columns))
        found, rules = self._answered(columns, count)
        labels = pl.Series(schema.labels if spelled else label_values(schema).tolist())
        labels = labels.extend_constant(None, 1)  # A referral's index is -1.
        added = {
            "prediction": pl.Series(found) if schema.is_regression else labels.gather(found),
            "rule": pl.Series(rules + 1),
        }
        if self._only_ranks:
            added = {name: values.clear(count) for name, values in added.items()}
        added |= details(self._model, columns, found)
        if schema.is_regression:  # With no range, a missing input or an overflow gives no number.
            gaps = np.flatnonzero(~np.isfinite(found))
            added = {name: values.scatter(gaps, None) for name, values in added.items()}
        return {self.names[usual]: values for usual, values in added.items()}

    def _columns(self, piece: Piece, cells: Cells) -> dict[str, Column]:
        columns = {c.name: c.column(cells[c.source], piece) for c in self._converters}
        for text in self._texts:
            rules = text.rules_in(self._raw)
            columns[text.name] = text_column(text, rules, cells[text.source], piece)
        return columns

    def _unfamiliar(self, columns: dict[str, Column]) -> Surprises:
        return Surprises.among(columns.values(), {r.name: r.seen for r in self._requests})

    def _answered(self, columns: dict[str, Column], count: int) -> tuple[NDArray[Any], Codes]:
        form, schema = self._model.form, self._model.schema
        if schema.is_regression:
            return answers(form, schema, columns, count), np.zeros(count, np.int32)
        rules = route(form, columns, count)
        return label_codes(form, schema.labels).take(rules), rules


def _restyled(request: Request, given: Declaration | None) -> Request:
    """A schema may say how this table writes a column or a gap, but the kind is the model's."""
    if given is None:
        return request
    declared = msgspec.structs.replace(
        request.declared, missing=request.declared.missing + given.missing
    )
    if given.written and given.kind == declared.kind:
        declared = msgspec.structs.replace(declared, written=given.written)
        return replace(request, declared=declared, forced=True)
    return replace(request, declared=declared)


def warn_of(doubts: Iterable[str]) -> None:
    """Give a warning for each doubt, where only an array of answers is returned."""
    for doubt in doubts:
        warnings.warn(doubt, stacklevel=4)


def predictions(
    model: Model, source: Source, *, file: FileOptions = AS_FOUND, schema: Declared = None
) -> NDArray[Any]:
    """The model's answer for each row, labelled or not, in the labels' own spelling and type."""
    predictor = Predictor(model, source, file, schema)
    found = predictor.values()
    warn_of(predictor.doubts)
    return found
