"""Reading later rows as a saved model needs them, and refusing those that it has seen."""

from collections.abc import Collection
from dataclasses import replace as with_fields
from fractions import Fraction

from msgspec.structs import replace

from certlearn.certificate.contents import Saved
from certlearn.certificate.sketch import Hashes, Sketch, row_hashes
from certlearn.data.columns import Field, Rows, Schema
from certlearn.data.fingerprint import block_digest, fingerprint
from certlearn.data.read.raw import match_name
from certlearn.data.reading import column_names, read_rows_as
from certlearn.models.forms import BlackBox, Scored, used_columns
from certlearn.support.errors import InputError, quoted
from certlearn.tasks.certify.inputs import TableInput, field_named

_MOST_FILTERS = 12
_NO_FRESH_TEST = (
    "the model was certified on, so they are no fresh test of it. Give only later rows, or check "
    "the old certificate with verify."
)


def as_sampled(reading: TableInput, old: Saved) -> TableInput:
    """Unless the options say otherwise, later rows were sampled as the old ones were.

    The positive label and the cost carry over too. Targets do not: the old ones are retested.
    """
    was, options = old.certificate, reading.options
    if options.positive is None:
        options = with_fields(options, positive=was.positive)
    if not options.sequential:
        options = with_fields(options, cost=options.cost or was.cost)
    if (options.prevalence, options.weight, options.max_weight) == (None, None, None):
        prevalence = None if was.prevalence is None else Fraction(repr(was.prevalence))
        options = with_fields(
            options, prevalence=prevalence, weight=was.weight, max_weight=was.max_weight
        )
    return with_fields(reading, options=options)


def later_rows(reading: TableInput, old: Saved) -> Rows:
    """The rows under the saved problem statement, reading only what the claims need."""
    if old.schema is None:
        raise InputError(
            "That file certifies bare counts, and has no model to run. Give the new counts with "
            "--errors and --rows, and the old ceiling as --max-error."
        )
    form, schema, options = old.model.form, old.schema, reading.options
    used, names = used_columns(form), column_names(reading.table, file=reading.file)
    if options.weight is not None and match_name(options.weight, names) is None:
        raise InputError(
            f"The table has no column of weights named {quoted(options.weight)}. Name it with "
            "--weight and --max-weight. For rows that were sampled equally, give a column of 1s."
        )
    fields = {f.name: f if f.name in used else Field(f.name, "dropped") for f in schema.columns}
    if (group := reading.group or schema.group) is not None:
        group = (field_named(group, schema) or Field(group, "dropped")).name
        fields.setdefault(group, Field(group, "dropped"))
    old_by = old.certificate.by if match_name(old.certificate.by or "", names) else None
    for name, kind in ((old_by, "text"), (options.by, "text"), (options.weight, "number")):
        if name is not None and match_name(name, [group or ""]) is None:
            field = field_named(name, schema) or Field(name, "dropped")
            fields[field.name] = replace(field, kind=kind) if field.kind == "dropped" else field
    stated = replace(schema, columns=tuple(fields.values()), group=group)
    rows = _read(reading, old, stated, [n for n, f in fields.items() if f.kind != "dropped"])
    if isinstance(form, Scored) and len(rows.schema.labels) > 2:
        raise InputError(
            f"These rows have the label {quoted(rows.schema.labels[2])}, and the model knows only "
            f"{quoted(form.positive)} and {quoted(form.otherwise)}. Relabel or remove those rows."
        )
    return rows


def refuse_old_rows(old: Saved, reading: TableInput) -> str | None:
    """Refuse a table that holds rows that the saved file, or one before it, was issued for.

    Returns a notice if there was nothing to tell them by.
    """
    assert old.schema is not None
    if _starts_with_old_rows(old, reading):
        count = old.certificate.rows
        raise InputError(
            f"The first {count:,} rows of this table are the ones that {_NO_FRESH_TEST}"
        )
    read: dict[tuple[str, ...], Hashes | None] = {}
    for kept in old.sketch.filters if old.sketch else ():
        if kept.columns not in read:
            read[kept.columns] = _hashes(reading, old, kept.columns)
        if (hashes := read[kept.columns]) is not None and kept.recognises(hashes):
            raise InputError(
                f"Some or all rows of this table are among those that {_NO_FRESH_TEST}"
            )
    if any(hashes is not None for hashes in read.values()):
        return None
    where = " in these columns" * bool(read)
    return (
        f"The old file keeps no sketch of its rows{where}: check that none of them is here again."
    )


def remembering(new: Saved, old: Saved) -> Saved:
    """The new file with the old one's filters too, so that it knows all the rows used so far."""
    if old.sketch is None:
        return new
    assert new.schema is not None
    known = {field.name for field in new.schema.columns if field.kind != "dropped"}
    sketch = new.sketch or Sketch(filters=(), spreads=())
    filters = (*(kept for kept in old.sketch.filters if known >= {*kept.columns}), *sketch.filters)
    first, *rest = filters or [None]  # The first rows may have shaped the model, so they stay.
    kept = tuple(filter(None, [first, *rest[1 - _MOST_FILTERS :]]))
    return replace(new, sketch=replace(sketch, filters=kept))


def _read(reading: TableInput, old: Saved, schema: Schema, names: Collection[str]) -> Rows:
    form = old.model.form
    is_labels = isinstance(form, BlackBox) and bool(schema.labels)
    predicted = [name for name in used_columns(form) if is_labels and name in names]
    return read_rows_as(
        reading.table,
        replace(schema, target=replace(schema.target, name=reading.target or schema.target.name)),
        file=reading.file,
        needed=[name for name in names if name not in predicted],
        new_labels=True,
        text=predicted,
        workers=reading.workers,
    )


def _hashes(reading: TableInput, old: Saved, names: tuple[str, ...]) -> Hashes | None:
    assert old.schema is not None
    try:
        rows = _read(reading, old, replace(old.schema, group=None), names)
    except InputError:  # It lacks a column of the old table, so there is nothing to compare.
        return None
    known = {field.name for field in rows.schema.columns if field.kind != "dropped"}
    return row_hashes(rows.blocks(), names) if known >= set(names) else None


def _starts_with_old_rows(old: Saved, reading: TableInput) -> bool:
    """By the fingerprint, which files of every format have."""
    assert old.schema is not None
    names = [field.name for field in old.schema.columns if field.kind != "dropped"]
    try:
        rows = _read(reading, old, old.schema, names)
    except InputError:
        return False
    count, digests = old.certificate.rows, []
    for block in rows.blocks():
        if block.start >= count:
            break
        digests.append(block_digest(block.take(slice(count - block.start))))
    return fingerprint(digests) == old.certificate.fingerprint
