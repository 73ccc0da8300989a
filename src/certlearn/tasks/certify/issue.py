"""Certifying a model that was made elsewhere: a black box, or a readable one with no test set."""

from msgspec.structs import replace

from certlearn.certificate.candidate import Candidate, spelled
from certlearn.certificate.claims.sequential import SequentialClaim
from certlearn.certificate.contents import Saved
from certlearn.certificate.issue import issue, issue_sequential
from certlearn.certificate.sample import Sample
from certlearn.certificate.spec import ClaimSpec
from certlearn.certificate.statistic import Statistic
from certlearn.certificate.tally import losses_in_order
from certlearn.data.columns import Rows, text_key
from certlearn.families.simplify.evaluator import Evaluator
from certlearn.families.simplify.search import simplified
from certlearn.models.forms import BlackBox, Scored, Sum, conditions, merged
from certlearn.models.losses import is_binomial
from certlearn.models.model import Model, cheapest_model
from certlearn.support.errors import InputError, quoted, suggestion
from certlearn.support.parallel import Workers
from certlearn.tasks.certify.prices import prices_of
from certlearn.tasks.certify.result import Certification
from certlearn.tasks.certify.sequential.betting import sequential


def certify_fixed(rows: Rows, model: Candidate, spec: ClaimSpec, workers: Workers) -> Certification:
    """Certify a model that was fixed before these rows were seen."""
    saved, counts = issue(rows, model, spec, workers)
    if isinstance(model.form, BlackBox) and rows.schema.labels:
        tally = counts.tallies[0]
        saved = noticed(saved, _unanswered(int(tally.rows[tally.answer < 0].sum()), saved))
    return Certification(saved)


def certify_sequential(
    rows: Rows, model: Candidate, spec: ClaimSpec, workers: Workers
) -> Certification:
    """Test the target after each row in turn, and certify the first decision."""
    if not is_binomial(rows.schema) or spec.by is not None:
        raise InputError(
            "A sequential test takes one right or wrong answer at a time. It cannot be used "
            "with groups, subgroups or a range."
        )
    most = spec.goals["error"]
    test = sequential(losses_in_order(model.form, rows), most, spec.delta, spec.tried)
    claim = SequentialClaim(
        max_error=float(most), verdict=test.decision, contradicted=test.contradicted
    )
    saved = issue_sequential(rows, model, claim, Statistic(test.rows, test.errors), spec, workers)
    return Certification(saved, sequential=test)


def certify_spelled(
    rows: Rows, sample: Sample, model: Model, spec: ClaimSpec, workers: Workers, simplify: bool
) -> Certification:
    """Certify a readable model on the very rows that it was tuned on, by paying for its length."""

    def issued(model: Model) -> Saved:
        return issue(rows, spelled(model.family, model.form, sample), spec, workers)[0]

    if isinstance(model.form, Scored):
        return Certification(noticed(issued(model), *_unseen_categories(model, sample)))
    if not isinstance(model.form, Sum):
        model = cheapest_model(merged(model.form), model.schema)
    saved = noticed(issued(model), *_unseen_categories(model, sample))
    assert not isinstance(model.form, Scored)
    evaluator = Evaluator(model, sample, spec.delta / spec.tried)
    shorter = cheapest_model(simplified(model.form, evaluator), model.schema)
    simpler = None if shorter == model else issued(shorter)
    if simpler is None or _ceiling(simpler) >= _ceiling(saved):
        return Certification(saved, prices_of(model, evaluator))
    if not simplify:
        return Certification(saved, prices_of(model, evaluator), simpler)
    prices = prices_of(shorter, Evaluator(shorter, sample, spec.delta / spec.tried))
    return Certification(replace(simpler, notices=saved.notices), prices, original=saved)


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
    return (
        f"In {count:,} of {saved.certificate.rows:,} rows the prediction is missing or is not "
        f"one of the labels ({labels}). Each counts as an error."
    )


def _unseen_categories(model: Model, sample: Sample) -> list[str]:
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
