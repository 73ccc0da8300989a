"""`predict`: apply a saved model to a table."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, BinaryIO

import numpy as np
import polars as pl
from msgspec.structs import replace
from numpy.typing import NDArray

from certlearn.data.infer.declared import Declared
from certlearn.data.options import file_options
from certlearn.data.read.sources import Source
from certlearn.data.writing import check_format, csv_chunks, separator_of, write_table
from certlearn.display.result import Result
from certlearn.display.words import plural
from certlearn.models.forms import BlackBox, Score, Sum, Term
from certlearn.models.model import Model
from certlearn.models.predictor import Predictor
from certlearn.support.errors import InputError, inert
from certlearn.support.files import PathLike, check_output
from certlearn.tasks.certified.result import Certified, opened


@dataclass(frozen=True, eq=False)
class Predictions(Result):
    """What `predict` did. `table` is the output as a polars frame, unless it went to `out`.

    `names` gives the name in `table` of each added column, by its usual name.
    """

    rows: int
    out: str | None
    notices: tuple[str, ...]
    table: pl.DataFrame | None = field(default=None, repr=False)
    names: Mapping[str, str] = field(default_factory=dict, repr=False)

    @property
    def prediction(self) -> NDArray[Any]:
        """Each row's label, in its own type, or its number. None is a referral."""
        return self._added("prediction")

    @property
    def rule(self) -> NDArray[Any]:
        """The rule that answered each row, counted from 1 down the printed model."""
        return self._added("rule")

    def _added(self, usual: str) -> NDArray[Any]:
        if self.table is None:
            raise InputError("The predictions were written out. To keep them, leave out `out`.")
        values = self.table[self.names[usual]]
        return np.array(values.to_list(), object) if values.has_nulls() else values.to_numpy()

    def to_dict(self) -> dict[str, Any]:
        found: dict[str, Any] = {"rows": self.rows, "out": self.out, "notices": list(self.notices)}
        if self.table is not None:
            found |= {usual: self.table[name].to_list() for usual, name in self.names.items()}
        return found

    def text(self, verbose: bool = False) -> str:
        saved = "" if self.out is None else f" Saved {inert(self.out)}."
        notes = (f"Note: {inert(notice)}" for notice in self.notices)
        return "\n".join([f"Predicted {plural(self.rows, 'row')}.{saved}", *notes])


def predict(
    model: PathLike | Certified,
    table: Source,
    *,
    out: PathLike | BinaryIO | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    header_row: int | None = None,
    missing_value: str | Iterable[str] | None = None,
    schema: Declared = None,
    strict: bool = False,
) -> Predictions:
    """Add `prediction` and `rule` to the table's columns, which are matched by name.

    A score also adds `risk` and `band`, a card `points` and `reason_1`..., and an interval `lower`
    and `upper`. A row that the model refers to a person has an empty prediction.

    `model` is a saved file or a result, and `table` a file or a frame. `sheet`, `encoding`,
    `separator`, `header_row` and `missing_value` say how to read it, as for `fit`.
    With `out`, the rows are streamed to that file (CSV, or Parquet by its name) or binary stream.
    `schema` can say how an ambiguous number or date is written.

    Cells unlike those that the model learned from are counted in `notices`: new categories, gaps
    where there were none, and values far out of range. With `strict`, the first such cell, or one
    that is ambiguous, raises `InputError` before anything is written.
    """
    file = file_options(sheet, encoding, separator, header_row, missing_value)
    if isinstance(out, str | os.PathLike):
        check_output(out, model, table, schema)
        check_format(out)
    predictor = Predictor(_model_of(opened(model)), table, file, schema)
    if strict:
        predictor.refuse_doubts()
    if out is None:
        frame = pl.concat(predictor.frames(), how="vertical_relaxed")
        return Predictions(predictor.count, None, predictor.notices, frame, predictor.names)
    if not isinstance(out, str | os.PathLike):
        out.writelines(csv_chunks(predictor.lines(",")))
        return Predictions(predictor.count, None, predictor.notices)
    separator = separator_of(out)
    write_table(predictor.frames() if separator is None else predictor.lines(separator), out)
    return Predictions(predictor.count, str(out), predictor.notices)


def _model_of(result: Certified) -> Model:
    """An interval around a black box is applied to the table's own column of predictions."""
    subject, schema = result.saved.model, result.saved.schema
    if not isinstance(subject.form, BlackBox) or subject.half_width is None or schema is None:
        return result.model
    column = Term(Decimal(1), subject.form.column, fill=Decimal("NaN"))
    form = Sum((Score(Decimal(0), (column,)),))
    return Model("linear", form, replace(schema, range=None), subject.half_width)
