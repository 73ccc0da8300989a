"""`predict`: a model's answer for every row of a table, one piece at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from certlearn.data.cells.text import blanked
from certlearn.data.infer.convert import text_column
from certlearn.data.infer.declared import Declaration, Declared, declarations
from certlearn.data.infer.survey import Request, Survey, check_cells, saved_requests
from certlearn.data.labels import label_values
from certlearn.data.options import AS_FOUND, FileOptions
from certlearn.data.read.raw import Cells, Piece, match_name, runs_of
from certlearn.data.read.sources import Source, open_table
from certlearn.models.forms import answers, route, rule_labels, used_columns
from certlearn.models.model import Model
from certlearn.support.arrays import Codes
from certlearn.support.errors import quoted
from certlearn.support.parallel import Workers

RUN_ROWS = 1 << 18


class Predictor:
    """A model set against a table. Only the columns that the model uses need be there."""

    def __init__(
        self, model: Model, source: Source, file: FileOptions = AS_FOUND, schema: Declared = None
    ) -> None:
        self._model, self._raw = model, open_table(source, file)
        used = set(used_columns(model.form))
        saved = saved_requests(self._raw, [f for f in model.schema.columns if f.name in used])
        declared = declarations(schema, self._raw, all_present=False)[0]
        self._texts = [request for request in saved if request.declared.kind == "text"]
        requests = [_restyled(r, declared.get(r.source)) for r in saved if r not in self._texts]
        self._sources = [request.source for request in saved]
        survey = Survey(self._raw, requests, Workers())
        self._converters = [survey.converter(request) for request in requests]
        self._quick_pieces, self.count = survey.pieces, sum(survey.sizes)
        self.names = (self._free_name("prediction"), self._free_name("rule"))
        self.notices = (*self._raw.notices, *survey.notices, *self._renamings())

    def values(self) -> NDArray[Any]:
        """Every prediction: a label in its own type, or a number."""
        schema = self._model.schema
        runs: Sequence[Piece] = self._quick_pieces
        if len(runs) == 1:
            runs = runs_of(runs[0], self._sources, RUN_ROWS)
        workers = Workers(1 if self.count <= RUN_ROWS else None)
        found = np.concatenate(
            list(workers.map(lambda run: self._answered(run, *run.read(self._sources))[0], runs))
        )
        return found if schema.is_regression else label_values(schema).take(found)

    def frames(self, spelled: bool) -> Iterator[pl.DataFrame]:
        """The table's columns as they were, the prediction, and the rule's number from 1.

        Labels have their own type, or if `spelled` are the text that they were written as.
        """
        schema = self._model.schema
        labels = pl.Series(schema.labels if spelled else label_values(schema).tolist())
        for piece in self._raw.pieces:
            count, cells = piece.read(self._raw.names)
            found, rules = self._answered(piece, count, cells)
            added = (
                pl.Series(found) if schema.is_regression else labels.gather(found),
                pl.Series(rules + 1),
            )
            yield pl.DataFrame(cells | dict(zip(self.names, added, strict=True)))

    def _answered(self, piece: Piece, count: int, cells: Cells) -> tuple[NDArray[Any], Codes]:
        form, schema = self._model.form, self._model.schema
        columns = {r.name: r.column(cells[r.source], piece) for r in self._converters}
        for text in self._texts:
            check_cells(series := cells[text.source], text.source, piece)
            columns[text.name] = text_column(
                text.name, blanked(series, self._raw.missing), text.declared.exact_case
            )
        if schema.is_regression:
            return answers(form, schema, columns, count), np.zeros(count, np.int32)
        rules = route(form, columns, count)
        places = np.array([schema.labels.index(label) for label in rule_labels(form)], np.int32)
        return places.take(rules), rules

    def _free_name(self, name: str) -> str:
        options = (name, *(f"{name}_{n}" for n in range(2, len(self._raw.names) + 2)))
        return next(option for option in options if not match_name(option, self._raw.names))

    def _renamings(self) -> Iterator[str]:
        for usual, name in zip(("prediction", "rule"), self.names, strict=True):
            if name != usual:
                yield f"The table has a column {quoted(usual)}, so the new one is {quoted(name)}."


def _restyled(request: Request, declared: Declaration | None) -> Request:
    """A schema may say how this table writes a column, but the kind is the model's."""
    if declared and declared.written and declared.kind == request.declared.kind:
        return replace(request, declared=declared, saved=False)
    return request


def predictions(
    model: Model, source: Source, *, file: FileOptions = AS_FOUND, schema: Declared = None
) -> NDArray[Any]:
    """The model's answer for each row, labelled or not, in the labels' own spelling and type."""
    return Predictor(model, source, file, schema).values()
