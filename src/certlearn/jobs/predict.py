"""`predict`: a model's answer for every row of a table, one piece at a time."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np
import polars as pl
from numpy.typing import NDArray

from certlearn.families.forms import answers, route, rule_labels, used_columns
from certlearn.families.model import Model
from certlearn.support.arrays import Codes
from certlearn.support.errors import quoted
from certlearn.support.parallel import Workers
from certlearn.table.declared import Declared, declarations
from certlearn.table.labels import label_values
from certlearn.table.raw import Cells, Piece, match_name
from certlearn.table.sources import Source, open_table
from certlearn.table.survey import Survey, saved_requests


class Predictor:
    """A model set against a table. Only the columns that the model uses need be there."""

    def __init__(
        self, model: Model, source: Source, sheet: str | None = None, schema: Declared = None
    ) -> None:
        self._model, self._raw = model, open_table(source, sheet).held()
        used = set(used_columns(model.form))
        requests = saved_requests(self._raw, [f for f in model.schema.columns if f.name in used])
        for name, entry in declarations(schema, self._raw, all_present=False)[0].items():
            for place, request in enumerate(requests):
                if request.source == name and entry.written and entry.kind == request.declared.kind:
                    written = msgspec.structs.replace(request.declared, written=entry.written)
                    requests[place] = replace(request, declared=written, saved=False)
        survey = Survey(self._raw, requests, Workers())
        self._readings = [survey.reading(request) for request in requests]
        self._quick_pieces, self.count = survey.pieces, sum(survey.sizes)
        self.names = (self._free_name("prediction"), self._free_name("rule"))
        self.notices = (*self._raw.notices, *survey.notices, *self._renamings())

    def values(self) -> NDArray[Any]:
        """Every prediction: a label in its own type, or a number."""
        sources = [reading.source for reading in self._readings]
        runs = [self._answered(piece, *piece.read(sources))[0] for piece in self._quick_pieces]
        found = runs[0] if len(runs) == 1 else np.concatenate(runs)
        return found if self._model.schema.range else label_values(self._model.schema)[found]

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
                pl.Series(found) if schema.range else labels.gather(found),
                pl.Series(rules + 1),
            )
            yield pl.DataFrame(cells | dict(zip(self.names, added, strict=True)))

    def _answered(self, piece: Piece, count: int, cells: Cells) -> tuple[NDArray[Any], Codes]:
        form, schema = self._model.form, self._model.schema
        columns = {r.name: r.column(cells[r.source], piece) for r in self._readings}
        if schema.range:
            return answers(form, schema, columns, count), np.zeros(count, np.int32)
        rules = route(form, columns, count)
        return np.array([schema.labels.index(label) for label in rule_labels(form)])[rules], rules

    def _free_name(self, name: str) -> str:
        options = (name, *(f"{name}_{n}" for n in range(2, len(self._raw.names) + 2)))
        return next(option for option in options if not match_name(option, self._raw.names))

    def _renamings(self) -> Iterator[str]:
        for usual, name in zip(("prediction", "rule"), self.names, strict=True):
            if name != usual:
                yield f"The table has a column {quoted(usual)}, so the new one is {quoted(name)}."


def predictions(
    model: Model, source: Source, *, sheet: str | None = None, schema: Declared = None
) -> NDArray[Any]:
    """The model's answer for each row, labelled or not, in the labels' own spelling and type."""
    return Predictor(model, source, sheet, schema).values()
