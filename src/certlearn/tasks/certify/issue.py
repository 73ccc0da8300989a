"""Certifying a model that was made elsewhere: a black box, or a readable one with no test set."""

from dataclasses import replace as with_fields
from fractions import Fraction

import numpy as np
from msgspec.structs import replace

from certlearn.certificate.candidate import Candidate, spelled
from certlearn.certificate.claims.sequential import SequentialClaim
from certlearn.certificate.contents import Saved
from certlearn.certificate.issue import issue, issue_sequential
from certlearn.certificate.sample import Sample
from certlearn.certificate.spec import ClaimSpec
from certlearn.certificate.statistic import Statistic
from certlearn.certificate.tally import LOSS_SCALE, losses_in_order, scaled
from certlearn.data.columns import Rows, text_key
from certlearn.families.simplify.evaluator import Evaluator
from certlearn.families.simplify.search import simplified
from certlearn.models.forms import REFER, BlackBox, Scored, Sum, conditions, merged, rule_labels
from certlearn.models.losses import loss_of
from certlearn.models.model import Model, cheapest_model
from certlearn.support.errors import InputError, quoted, suggestion
from certlearn.support.parallel import Workers
from certlearn.support.rounding import rounded_up
from certlearn.tasks.certify.prices import prices_of
from certlearn.tasks.certify.result import Certification
from certlearn.tasks.certify.scores import spelled_score
from certlearn.tasks.certify.sequential.betting import sequential


def certify_fixed(rows: Rows, model: Candidate, spec: ClaimSpec, workers: Workers) -> Certification:
    """Certify a model that was fixed before these rows were seen."""
    if spec.method == "sequential":
        return _certify_sequential(rows, model, spec, workers)
    saved, counts = issue(rows, model, spec, workers)
    tally = counts.tallies[0]
    if isinstance(model.form, BlackBox) and rows.schema.labels:
        saved = noticed(saved, _unanswered(int(tally.rows[tally.answer < 0].sum()), saved))
    elif isinstance(model.form, Scored):
        saved = noticed(saved, _unscored(int(tally.rows[tally.score == -np.inf].sum()), saved))
    return Certification(saved)


def _certify_sequential(
    rows: Rows, model: Candidate, spec: ClaimSpec, workers: Workers
) -> Certification:
    """Test the target after each row in turn, and certify the first decision."""
    loss = loss_of(rows.schema, given=model.form == BlackBox("losses"))
    most = loss.as_share(spec.goals["error"])
    if not 0 < most < 1:
        raise InputError("--max-error must lie inside what the range allows. Check both.")
    losses = losses_in_order(model.form, rows)
    test = sequential(losses, most, spec.delta, spec.tried)
    claim = SequentialClaim(
        max_error=float(most), verdict=test.decision, contradicted=test.contradicted
    )
    stop = Statistic(test.rows, test.errors)
    if not loss.is_binary:
        values, repeats = np.unique(losses[: test.rows], return_counts=True)
        total = Fraction(int(scaled(values) @ repeats), LOSS_SCALE)
        stop = Statistic(test.rows, rounded_up(total), values, repeats)
    saved = issue_sequential(rows, model, claim, stop, spec, workers)
    return Certification(saved, sequential=test)


def certify_spelled(
    rows: Rows, sample: Sample, model: Model, spec: ClaimSpec, workers: Workers, simplify: bool
) -> Certification:
    """Certify a readable model on the very rows that it was tuned on, by paying for its length."""

    def issued(model: Model) -> Saved:
        if isinstance(model.form, Scored):
            candidate = spelled_score(rows, sample, model, spec, workers)
        else:
            candidate = spelled(model.family, model.form, sample)
            candidate = with_fields(candidate, tuned="cover" in spec.goals)
        return issue(rows, candidate, spec, workers)[0]

    if model.half_width is not None and "cover" not in spec.goals:
        raise InputError(
            "These rules have an interval, whose width these rows may have shaped. Add --cover to "
            "set it afresh, or --fixed if it was fixed before these rows were seen."
        )
    is_about_error = (
        not isinstance(model.form, Scored)
        and REFER not in rule_labels(model.form)
        and spec.goals.keys() <= {"error"}
        and (spec.cost, spec.prevalence, spec.weight) == (None, None, None)
    )
    if simplify and not is_about_error:
        raise InputError(
            "--simplify lowers the plain error of rules that answer every row, and would ignore "
            "a risk, a cost, weights or any other target. Leave it out."
        )
    if not isinstance(model.form, Sum | Scored):
        model = cheapest_model(merged(model.form), model.schema)
    saved = issued(model)
    if not is_about_error:
        return Certification(saved)
    assert not isinstance(model.form, Scored)
    evaluator = Evaluator(model, sample, spec.delta / spec.tried)
    shorter = cheapest_model(simplified(model.form, evaluator), model.schema)
    simpler = None if shorter == model else issued(shorter)
    if simpler is None or _ceiling(simpler) >= _ceiling(saved):
        return Certification(saved, prices_of(model, evaluator))
    if not simplify:
        return Certification(saved, prices_of(model, evaluator), simpler)
    prices = prices_of(shorter, Evaluator(shorter, sample, spec.delta / spec.tried))
    return Certification(simpler, prices, original=saved)


def noticed(saved: Saved, *notices: str | None) -> Saved:
    return replace(saved, notices=(*saved.notices, *filter(None, notices)))


def _ceiling(saved: Saved) -> float:
    return saved.certificate.error_upper or 0.0


def _unanswered(count: int, saved: Saved) -> str | None:
    if not count:
        return None
    assert saved.schema is not None
    labels = ", ".join(map(quoted, saved.schema.labels[:5])) + ", ..." * bool(
        saved.schema.labels[5:]
    )
    refers = saved.certificate.answered_error_upper is not None
    referred = ", and as referred" * refers
    return (
        f"In {count:,} of {saved.certificate.rows:,} rows the prediction is missing or is not "
        f"one of the labels ({labels}). Each counts as an error{referred}."
    )


def _unscored(count: int, saved: Saved) -> str | None:
    if not count:
        return None
    if count == saved.certificate.rows:
        raise InputError("The score is missing in every row. Check the column given to --score.")
    return (
        f"In {count:,} of {saved.certificate.rows:,} rows the score is missing. Each counts as "
        "the lowest score, so treat future ones alike."
    )


def unseen_categories(model: Model, sample: Sample) -> list[str]:
    """A category that matches no row is most often a slip of the keyboard."""
    columns, notices = sample.data.by_name, []
    named = dict.fromkeys((c.column, text) for c in conditions(model.form) for text in c.categories)
    held = {
        name: {text_key(text, columns[name].exact_case) for text in columns[name].categories}
        for name in {name for name, _ in named}
    }
    for name, text in named:
        if text_key(text, columns[name].exact_case) not in held[name]:
            hint = suggestion(text, columns[name].categories[:1_000])
            notices.append(f"No row has {quoted(text)} in {quoted(name)}. {hint}")
    return notices[:10]
