"""Each way of naming the model to `certify`, from its inputs to its certificate."""

from dataclasses import replace
from typing import Any

from certlearn.certificate.candidate import Candidate, fixed
from certlearn.certificate.contents import Saved
from certlearn.certificate.issue import issue_bare
from certlearn.certificate.sample import sample_of
from certlearn.certificate.spec import positive_label
from certlearn.certificate.statistic import Statistic
from certlearn.data.columns import Rows
from certlearn.models.forms import BlackBox, Scored
from certlearn.support.errors import InputError
from certlearn.support.options import whole
from certlearn.tasks.certify import inputs
from certlearn.tasks.certify.estimator import predicted, scored, training_notice
from certlearn.tasks.certify.inputs import TableInput
from certlearn.tasks.certify.issue import certify_fixed, certify_spelled, noticed, unseen_categories
from certlearn.tasks.certify.later.retest import revalidation
from certlearn.tasks.certify.later.rows import as_sampled, later_rows, refuse_old_rows, remembering
from certlearn.tasks.certify.options import CertifyOptions
from certlearn.tasks.certify.result import Certification
from certlearn.tasks.certify.scores import (
    column_score,
    direction_notice,
    fixed_score,
    refuse_too_few,
)


def of_counts(errors: object, rows: object, options: CertifyOptions) -> Certification:
    count = whole(rows, "rows", 1, 10**15)
    seen = Statistic(count, whole(errors, "errors", 0, count))
    return Certification(issue_bare(seen, options.spec("fixed", None)))


def of_predictions(column: str, reading: TableInput) -> Certification:
    return _of_black_box(*inputs.with_predictions(reading, column), reading)


def of_losses(reading: TableInput) -> Certification:
    return _of_black_box(*inputs.with_losses(reading), reading)


def of_scores(column: str, reading: TableInput) -> Certification:
    rows, scorer = inputs.with_scores(reading, column)
    form = column_score(scorer, rows, reading.options)
    outcome = _of_fixed_score(rows, fixed(form), reading)
    return _noticed(outcome, *inputs.dependence_notices(reading, rows))


def of_estimator(estimator: Any, reading: TableInput, y: Any) -> Certification:
    reading, column = predicted(estimator, reading, y)
    outcome = of_predictions(column, reading)
    return _noticed(outcome, training_notice(estimator, outcome.certificate.rows))


def of_scorer(scorer: Any, reading: TableInput, y: Any) -> Certification:
    reading, column, negated = scored(scorer, reading, y)
    outcome = of_scores(column, reading)
    return _noticed(outcome, negated, training_notice(scorer, outcome.certificate.rows))


def of_rules(rules: Any, reading: TableInput) -> Certification:
    rows, options = reading.rows(), reading.options
    sample, schema = sample_of(rows), rows.schema
    positive = positive_label(options.positive, schema) if schema.labels else None
    model = inputs.readable_model(rules, sample.data, positive)
    is_risk = isinstance(model.form, Scored)
    if isinstance(model.form, Scored):
        reading = _about(model.form, reading, positive)
    candidate = replace(fixed(model.form, model.family), half_width=model.half_width)
    if not options.fixed:
        spec = reading.options.spec("occam", schema, risk=is_risk)
        outcome = certify_spelled(rows, sample, model, spec, reading.workers, options.simplify)
    elif is_risk and not options.sequential:
        outcome = _of_fixed_score(rows, candidate, reading)
    else:
        outcome = _of_fixed(rows, candidate, reading)
    fitted = training_notice(rules, rows.count, "leave out fixed=") if options.fixed else None
    return _noticed(outcome, *unseen_categories(model, sample), fitted)


def of_saved(old: Saved, reading: TableInput) -> Certification:
    """A saved model is fixed, so on later rows it costs no bits."""
    reading = as_sampled(reading, old)
    rows, form = later_rows(reading, old), old.model.form
    doubt = refuse_old_rows(old, reading)
    is_risk = old.certificate.task == "risk" and not reading.options.sequential
    if isinstance(form, Scored):
        asked = reading.options.positive
        reading = _about(form, reading, asked and positive_label(asked, rows.schema))
    model = replace(fixed(form, old.model.family), half_width=old.model.half_width)
    outcome = _of_fixed(rows, model, reading, is_risk)
    new = noticed(remembering(outcome.saved, old), doubt)
    assert old.schema is not None
    if reading.options.sequential:  # A limit at a fixed number of rows does not allow peeking.
        return replace(outcome, saved=noticed(new, "A sequential test does not retest old claims."))
    if rows.schema.group != old.schema.group:
        notice = "The old claims were not tested: they average over other units than these do."
        return Certification(noticed(new, notice))
    found = revalidation(old, new, rows, reading.workers)
    return Certification(noticed(new, found.notice), revalidation=found)


def _about(form: Scored, reading: TableInput, positive: str | None) -> TableInput:
    """A score says itself which label is the positive one."""
    if reading.options.positive is not None and positive != form.positive:
        raise InputError("A higher score means another label than --positive. Leave that out.")
    return replace(reading, options=replace(reading.options, positive=form.positive))


def _of_black_box(rows: Rows, form: BlackBox, reading: TableInput) -> Certification:
    outcome = _of_fixed(rows, fixed(form), reading)
    return _noticed(outcome, *inputs.dependence_notices(reading, rows))


def _of_fixed(
    rows: Rows, model: Candidate, reading: TableInput, is_risk: bool = False
) -> Certification:
    """A model that stays as it is. Only the width of an interval may be left to these rows."""
    form, spec = model.form, reading.options.spec("fixed", rows.schema, risk=is_risk)
    if form == BlackBox("losses"):
        inputs.refuse_missing_losses(rows)
        if "cover" in spec.goals:
            raise InputError("A column of losses has no interval. Leave out --cover.")
    inputs.refuse_outside_range(rows, form)
    if isinstance(form, Scored) and not form.has_answers and (spec.goals or spec.cost):
        raise InputError(
            "This score has no threshold, so it gives no answers to test. Leave out the targets, "
            "or have a threshold chosen with --score, or with --rules and no --sequential."
        )
    is_tuned = "cover" in spec.goals and model.half_width is None
    return certify_fixed(rows, replace(model, tuned=is_tuned), spec, reading.workers)


def _of_fixed_score(rows: Rows, model: Candidate, reading: TableInput) -> Certification:
    inputs.refuse_outside_range(rows, model.form)
    outcome = certify_fixed(
        rows, *fixed_score(rows, model, reading.options, reading.workers), reading.workers
    )
    refuse_too_few(outcome.saved)
    return _noticed(outcome, direction_notice(outcome.saved))


def _noticed(outcome: Certification, *notices: str | None) -> Certification:
    return replace(outcome, saved=noticed(outcome.saved, *notices))
