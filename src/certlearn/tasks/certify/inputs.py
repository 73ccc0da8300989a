"""Reading the table and the model that `certify` is given, in each of its modes."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from certlearn.certificate.contents import Saved
from certlearn.data.columns import Dataset, Field, Rows, Schema
from certlearn.data.options import AS_FOUND, FileOptions
from certlearn.data.read.raw import match_name
from certlearn.data.reading import Declared, Source, column_names, read_rows, read_rows_as
from certlearn.models.forms import BlackBox, used_columns
from certlearn.models.from_sklearn import tree_model
from certlearn.models.model import Model
from certlearn.models.text.parser import MAX_CHARACTERS, parse_rules
from certlearn.support.errors import InputError, quoted, suggestion
from certlearn.support.parallel import Workers
from certlearn.support.text import text_of

_SCANNED_CELLS = 2_000_000


@dataclass(frozen=True, slots=True)
class TableInput:
    """A table, and the options that say how to read it."""

    table: Source
    workers: Workers
    target: str | None
    group: str | None = None
    by: str | None = None
    range: Sequence[float] | None = None
    drop: Sequence[str] = ()
    schema: Declared = None
    file: FileOptions = AS_FOUND

    def rows(self, *, text: Sequence[str] = (), only: Sequence[str] | None = None) -> Rows:
        """With `only`, no other column is read, so that none can be a cause for refusal."""
        if self.target is None:
            raise InputError("Name the column of true answers with --target.")
        drop = self.drop
        if only is not None:
            names = column_names(self.table, file=self.file)
            kept = {match_name(name, names) for name in (self.target, self.by, *only) if name}
            drop = [name for name in names if name not in kept]
        return read_rows(
            self.table,
            self.target,
            drop=drop,
            group=self.group,
            range=self.range,
            schema=self.schema,
            file=self.file,
            text=text,
            workers=self.workers,
        )


def field_named(name: str, schema: Schema) -> Field | None:
    found = match_name(name, [field.name for field in schema.columns])
    return next((field for field in schema.columns if field.name == found), None)


def with_predictions(reading: TableInput, column: str) -> tuple[Rows, BlackBox]:
    is_label = reading.range is None
    rows = reading.rows(text=[column] if is_label else [], only=[column])
    field = field_named(column, rows.schema)
    if field is None or field.kind != ("text" if is_label else "number"):
        raise InputError(
            f"The table has no column of numbers named {quoted(column)} beside the target. "
            "Give --prediction one, or leave out --range if the answers are labels."
        )
    return rows, BlackBox("predictions", field.name)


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


def later_rows(reading: TableInput, old: Saved) -> Rows:
    """The rows under the saved problem statement, reading only what the model uses."""
    if old.schema is None:
        raise InputError(
            "That file certifies bare counts, and has no model to run. Give the new counts with "
            "--errors and --rows, and the old ceiling as --max-error."
        )
    form, schema, group = old.model.form, old.schema, reading.group or old.schema.group
    used = list(filter(None, [form.column])) if isinstance(form, BlackBox) else used_columns(form)
    fields = {f.name: f if f.name in used else Field(f.name, "dropped") for f in schema.columns}
    if group is not None:
        group = (field_named(group, schema) or Field(group, "dropped")).name
        fields.setdefault(group, Field(group, "dropped"))
    if reading.by is not None:
        by = field_named(reading.by, schema) or Field(reading.by, "dropped")
        fields[by.name] = Field(by.name, "text") if by.kind == "dropped" else by
    target = replace(schema.target, name=reading.target or schema.target.name)
    predicted = used if isinstance(form, BlackBox) and schema.range is None else []
    return read_rows_as(
        reading.table,
        replace(schema, columns=tuple(fields.values()), target=target, group=group),
        file=reading.file,
        needed=[
            name for name, f in fields.items() if f.kind != "dropped" and name not in predicted
        ],
        new_labels=True,
        text=predicted,
        workers=reading.workers,
    )


def subgroup_column(reading: TableInput, schema: Schema) -> str | None:
    """The `by` column as the schema spells it."""
    if reading.by is None:
        return None
    field, others = field_named(reading.by, schema), (schema.target.name, schema.group)
    if field is None or field.kind == "dropped" or field.name in others:
        usable = [f.name for f in schema.columns if f.name not in (*others, *reading.drop)]
        raise InputError(
            f"--by needs a column that is not the target, the group or dropped, and "
            f"{quoted(reading.by)} is none. {suggestion(reading.by, usable)}"
        )
    return field.name


def dependence_notices(reading: TableInput, rows: Rows) -> list[str]:
    """Repeated ids and copied rows, in the columns that a black box has no need to read."""
    if rows.schema.group is not None or rows.count * len(rows.schema.columns) > _SCANNED_CELLS:
        return []
    try:
        notices = reading.rows().notices
    except InputError:  # A column that cannot be read is no reason to refuse a black box.
        return []
    return [notice for notice in notices if "--group" in notice and notice not in rows.notices]


def readable_model(rules: Any, data: Dataset) -> Model:
    """The model in a rules file, in rules text, or in a fitted scikit-learn tree."""
    if isinstance(rules, Model):
        rules = rules.text + "\n"
    if isinstance(rules, str) and ("\n" in rules or rules.startswith("if ")):
        return parse_rules(rules, data.schema)
    if isinstance(rules, str | os.PathLike):
        return parse_rules(_rules_text(Path(rules)), data.schema, str(rules))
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
