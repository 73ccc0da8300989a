"""Each way of naming the model to `certify`, from its inputs to its certificate."""

import dataclasses
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from certlearn.certificate.candidate import Candidate, fixed
from certlearn.certificate.contents import Saved
from certlearn.certificate.issue import issue_bare
from certlearn.certificate.rungs import Method
from certlearn.certificate.sample import sample_of
from certlearn.certificate.spec import ClaimSpec, Figure, Task, positive_label
from certlearn.certificate.statistic import Statistic
from certlearn.data.columns import Rows, Schema
from certlearn.models.forms import BlackBox
from certlearn.models.losses import loss_of
from certlearn.support.errors import InputError
from certlearn.support.options import Share, rate, whole
from certlearn.tasks.certify import inputs
from certlearn.tasks.certify.drift import drift_of, refuse_old_rows
from certlearn.tasks.certify.estimator import predicted
from certlearn.tasks.certify.inputs import TableInput
from certlearn.tasks.certify.issue import (
    certify_fixed,
    certify_sequential,
    certify_spelled,
    noticed,
)
from certlearn.tasks.certify.result import Certification


@dataclass(frozen=True, slots=True)
class Asked:
    """The options that shape the claims. `max_error` is in the target's units if it has a range."""

    delta: Fraction
    tried: int
    max_error: Share | None
    positive: object
    sequential: bool

    def spec(self, method: Method, schema: Schema | None, by: str | None = None) -> ClaimSpec:
        positive = None
        if schema is not None and schema.labels:
            positive = positive_label(self.positive, schema)
        elif self.positive is not None:
            raise InputError("There are no labels here. Leave out --positive.")
        goals: dict[Figure, Fraction] = {}
        if self.max_error is not None:
            has_units = loss_of(schema).has_units
            goals["error"] = (_amount if has_units else rate)(self.max_error, "max_error")
        task: Task = "regression" if schema and schema.is_regression else "classification"
        return ClaimSpec(method, self.delta, self.tried, 0, positive, by, goals, task=task)


def of_counts(errors: object, rows: object, asked: Asked) -> Certification:
    count = whole(rows, "rows", 1, 10**15)
    seen = Statistic(count, whole(errors, "errors", 0, count))
    return Certification(issue_bare(seen, asked.spec("fixed", None)))


def of_predictions(column: str, reading: TableInput, asked: Asked) -> Certification:
    return _of_black_box(*inputs.with_predictions(reading, column), reading, asked)


def of_losses(reading: TableInput, asked: Asked) -> Certification:
    return _of_black_box(*inputs.with_losses(reading), reading, asked)


def of_estimator(estimator: Any, reading: TableInput, y: Any, asked: Asked) -> Certification:
    reading, column = predicted(estimator, reading, y)
    outcome = of_predictions(column, reading, asked)
    tree = getattr(estimator, "tree_", None)
    if tree is None or tree.n_node_samples[0] != outcome.saved.certificate.rows:
        return outcome
    notice = (
        "This tree was fitted on exactly as many rows as are counted here. If they are the same "
        "rows, this ceiling is void: give the tree as rules= instead, which pays for that."
    )
    return _noticed(outcome, notice)


def of_saved(old: Saved, reading: TableInput, asked: Asked) -> Certification:
    """A saved model is fixed, so on later rows it costs no bits."""
    rows = inputs.later_rows(reading, old)
    if rows.count >= old.certificate.rows:
        refuse_old_rows(old, reading.table, reading.file)
    if asked.positive is None:
        asked = dataclasses.replace(asked, positive=old.certificate.positive)
    outcome = _of_fixed(rows, fixed(old.model.form, old.model.family), reading, asked)
    assert old.schema is not None
    if asked.sequential:  # A floor at a fixed number of rows does not allow peeking.
        return outcome
    if rows.schema.group != old.schema.group:
        notice = "The old ceiling was not tested: it averages over other units than this one does."
        return _noticed(outcome, notice)
    return Certification(outcome.saved, drift=drift_of(old, outcome.saved))


def of_rules(rules: Any, reading: TableInput, asked: Asked, simplify: bool) -> Certification:
    rows = reading.rows()
    sample = sample_of(rows)
    model = inputs.readable_model(rules, sample.data)
    spec = asked.spec("occam", rows.schema, inputs.subgroup_column(reading, rows.schema))
    return certify_spelled(rows, sample, model, spec, reading.workers, simplify)


def _of_black_box(rows: Rows, form: BlackBox, reading: TableInput, asked: Asked) -> Certification:
    outcome = _of_fixed(rows, fixed(form), reading, asked)
    return _noticed(outcome, *inputs.dependence_notices(reading, rows))


def _of_fixed(rows: Rows, model: Candidate, reading: TableInput, asked: Asked) -> Certification:
    if model.form == BlackBox("losses"):
        inputs.refuse_missing_losses(rows)
    by = inputs.subgroup_column(reading, rows.schema)
    spec = asked.spec("sequential" if asked.sequential else "fixed", rows.schema, by)
    run = certify_sequential if asked.sequential else certify_fixed
    return run(rows, model, spec, reading.workers)


def _noticed(outcome: Certification, *notices: str) -> Certification:
    return dataclasses.replace(outcome, saved=noticed(outcome.saved, *notices))


def _amount(value: Share, name: str) -> Fraction:
    try:
        return Fraction(repr(float(value)))
    except (ValueError, OverflowError):
        raise InputError(f"{name} must be a number in the range's units, got {value!r}.") from None
