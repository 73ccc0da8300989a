"""Reading the table and the model that `certify` is given, in each of its modes."""

import dataclasses
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from certlearn.data.columns import Dataset, Field, Rows, Schema
from certlearn.data.options import AS_FOUND, FileOptions
from certlearn.data.read.raw import match_name
from certlearn.data.reading import Declared, Source, column_names, read_rows
from certlearn.models.forms import AnyForm, BlackBox, Scored, core_of
from certlearn.models.from_sklearn import tree_model
from certlearn.models.model import Model
from certlearn.models.text.parser import MAX_CHARACTERS, parse_rules
from certlearn.support.errors import InputError, quoted, suggestion
from certlearn.support.parallel import Workers
from certlearn.support.text import text_of
from certlearn.tasks.certify.options import CertifyOptions

_SCANNED_CELLS = 2_000_000


@dataclass(frozen=True, slots=True)
class TableInput:
    """A table, how to read it, and what to certify on it."""

    table: Source
    workers: Workers
    target: str | None
    options: CertifyOptions
    group: str | None = None
    range: Sequence[float] | None = None
    drop: Sequence[str] = ()
    schema: Declared = None
    file: FileOptions = AS_FOUND

    @property
    def is_regression(self) -> bool:
        return self.range is not None or self.options.cover is not None

    def rows(self, *, text: Sequence[str] = (), only: Sequence[str] | None = None) -> Rows:
        """With `only`, no other column is read, so that none can be a cause for refusal."""
        if self.target is None:
            raise InputError("Name the column of true answers with --target.")
        drop, options = self.drop, self.options
        if only is not None:
            names = column_names(self.table, file=self.file)
            for flag, name in (("--by", options.by), ("--weight", options.weight)):
                if name is not None and match_name(name, names) is None:
                    hint = suggestion(name, names)
                    raise InputError(f"The table has no column {quoted(name)} for {flag}. {hint}")
            wanted = (self.target, options.by, options.weight, *only)
            kept = {match_name(name, names) for name in wanted if name}
            drop = [name for name in names if name not in kept]
        rows = read_rows(
            self.table,
            self.target,
            drop=drop,
            group=self.group,
            range=self.range,
            regression=self.is_regression,
            schema=self.schema,
            file=self.file,
            text=text,
            workers=self.workers,
        )
        # Weights often follow the label, by design, and are no leak.
        weight = match_name(options.weight or "", [field.name for field in rows.schema.columns])
        leak = f"The target can be read off column {quoted(weight or '')}."
        notices = tuple(notice for notice in rows.notices if not notice.startswith(leak))
        return dataclasses.replace(rows, notices=notices)  # type: ignore[type-var]


def field_named(name: str, schema: Schema) -> Field | None:
    found = match_name(name, [field.name for field in schema.columns])
    return next((field for field in schema.columns if field.name == found), None)


def with_predictions(reading: TableInput, column: str) -> tuple[Rows, BlackBox]:
    is_label = not reading.is_regression
    rows = reading.rows(text=[column] if is_label else [], only=[column])
    field = field_named(column, rows.schema)
    if field is None or field.kind != ("text" if is_label else "number"):
        raise InputError(
            f"The table has no column of numbers named {quoted(column)} beside the target. "
            "Give --prediction one, or leave out --range and --cover if the answers are labels."
        )
    return rows, BlackBox("predictions", field.name)


def with_scores(reading: TableInput, column: str) -> tuple[Rows, BlackBox]:
    if reading.drop:
        raise InputError("--drop cannot be used with a --score column. Leave out one of them.")
    rows = reading.rows(only=[column])
    field = field_named(column, rows.schema)
    if field is None:
        hint = suggestion(column, [each.name for each in rows.schema.columns])
        raise InputError(f"The table has no column {quoted(column)} beside the target. {hint}")
    if field.kind != "number":
        raise InputError(
            f"--score needs a column of numbers, and {quoted(field.name)} is none. Give a column "
            "of labels as --prediction."
        )
    return rows, BlackBox("scores", field.name)


def with_losses(reading: TableInput) -> tuple[Rows, BlackBox]:
    """The column of losses takes the place of the target."""
    if reading.range is None:
        raise InputError(
            "Declare the least and the most that a loss could ever be, as in --range 0 1. "
            "It must not be read off these rows."
        )
    return reading.rows(only=[]), BlackBox("losses")


def refuse_missing_losses(rows: Rows) -> None:
    """A run that crashed has no loss, and leaving it out would flatter the model."""
    if any(notice.startswith("Left out") for notice in rows.notices):
        raise InputError(
            f"Some rows have no loss in {quoted(rows.schema.target.name)}. Give each the top of "
            "the range if the model failed there, or remove it if it was never scored."
        )


def refuse_outside_range(rows: Rows, form: AnyForm) -> None:
    """Predictions must lie in the range, and risks in 0 to 1. Clipping would change the model."""
    is_risk = isinstance(form, Scored) and form.link == "identity"
    core, span = core_of(form), (0.0, 1.0) if is_risk else rows.schema.range
    if span is None or not isinstance(core, BlackBox) or core.column is None:
        return
    fix = (
        "Give probabilities, or certify the column afresh with --score, as a mere ranking."
        if is_risk
        else "Declare a range that holds every prediction too, or clip the predictions in the "
        "model that you will run."
    )
    for block in rows.blocks():
        values = block.by_name[core.column].values
        if (outside := (values < span[0]) | (values > span[1])).any():
            row = int(outside.argmax())
            raise InputError(
                f"In labelled row {block.start + row + 1:,}, the "
                f"{'risk' if is_risk else 'prediction'} {values[row]:.15g} is outside the range "
                f"from {span[0]:.15g} to {span[1]:.15g}. {fix}"
            )


def dependence_notices(reading: TableInput, rows: Rows) -> list[str]:
    """Repeated ids and copied rows, in the columns that a black box has no need to read."""
    if rows.schema.group is not None or rows.count * len(rows.schema.columns) > _SCANNED_CELLS:
        return []
    try:
        notices = reading.rows().notices
    except InputError:  # A column that cannot be read is no reason to refuse a black box.
        return []
    return [notice for notice in notices if "--group" in notice and notice not in rows.notices]


def readable_model(rules: Any, data: Dataset, positive: str | None) -> Model:
    """The model in a rules file, in rules text, or in a fitted scikit-learn tree."""
    if isinstance(rules, Model):
        rules = rules.text + "\n"
    if isinstance(rules, str) and ("\n" in rules or rules.startswith("if ")):
        return parse_rules(rules, data.schema, positive=positive)
    if isinstance(rules, str | os.PathLike):
        return parse_rules(_rules_text(Path(rules)), data.schema, str(rules), positive)
    if hasattr(rules, "tree_") and hasattr(rules, "classes_") and rules.n_outputs_ == 1:
        return tree_model(rules, data)
    raise InputError(
        "rules must be a rules file, its text, or a fitted DecisionTreeClassifier with one "
        f"target; got {type(rules).__name__}. Give any other model as model=, with held-out rows."
    )


def _rules_text(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            raw = stream.read(4 * MAX_CHARACTERS + 8)  # Enough for the parser to see any excess.
    except OSError as error:
        raise InputError(f"Cannot read the rules file {path}: {error.strerror}.") from None
    text = text_of(raw, f"The rules file {path}")
    if text.lstrip().startswith("{"):
        raise InputError(
            f"{path} looks like a saved model, not rules. Give it as --model with later rows, "
            "or write its rules with: certlearn export MODEL --to rules"
        )
    return text
