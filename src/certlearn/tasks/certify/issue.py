"""Certifying a model that was made elsewhere: a black box, or a readable one with no test set."""

from msgspec.structs import replace

from certlearn.certificate.candidate import Candidate, spelled
from certlearn.certificate.counting import Counter, Counts
from certlearn.certificate.issue import issue_counted, issue_sequential, rungs_for
from certlearn.certificate.sample import Sample
from certlearn.certificate.saved import Saved
from certlearn.certificate.spec import ClaimSpec
from certlearn.certificate.tally import Count, mistakes
from certlearn.data.columns import Rows, text_key
from certlearn.families.simplify.evaluator import Evaluator
from certlearn.families.simplify.search import simplified
from certlearn.models.forms import BlackBox, Sum, conditions, merged
from certlearn.models.losses import is_binomial
from certlearn.models.model import Model, cheapest_model
from certlearn.support.errors import InputError, quoted, suggestion
from certlearn.support.parallel import Workers
from certlearn.tasks.certify.prices import prices_of
from certlearn.tasks.certify.result import Certification
from certlearn.tasks.certify.sequential.betting import sequential


def certify_fixed(rows: Rows, model: Candidate, spec: ClaimSpec, workers: Workers) -> Certification:
    """Certify a model that was fixed before these rows were seen."""
    counts = _counted(rows, model, spec, workers)
    saved = issue_counted(rows, [model], counts, spec)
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
    test = sequential(mistakes(model.form, rows), spec.goals["error"], spec.delta, spec.tried)
    saved = issue_sequential(
        rows, model, Count(test.rows, test.errors), test.decision, spec, workers
    )
    return Certification(saved, sequential=test)


def certify_spelled(
    rows: Rows, sample: Sample, model: Model, spec: ClaimSpec, workers: Workers, simplify: bool
) -> Certification:
    """Certify a readable model on the very rows that it was tuned on, by paying for its length."""

    def issued(model: Model) -> Saved:
        candidate = spelled(model.family, model.form, sample)
        return issue_counted(rows, [candidate], _counted(rows, candidate, spec, workers), spec)

    if not isinstance(model.form, Sum):
        model = cheapest_model(merged(model.form), model.schema)
    saved = noticed(issued(model), *_unseen_categories(model, sample))
    evaluator = Evaluator(model, sample, spec.delta / spec.tried)
    shorter = cheapest_model(simplified(model.form, evaluator), model.schema)
    simpler = None if shorter == model else issued(shorter)
    if simpler is None or simpler.certificate.error_upper >= saved.certificate.error_upper:
        return Certification(saved, prices_of(model, evaluator))
    if not simplify:
        return Certification(saved, prices_of(model, evaluator), simpler)
    prices = prices_of(shorter, Evaluator(shorter, sample, spec.delta / spec.tried))
    return Certification(replace(simpler, notices=saved.notices), prices, original=saved)


def noticed(saved: Saved, *notices: str | None) -> Saved:
    return replace(saved, notices=(*saved.notices, *filter(None, notices)))


def _counted(rows: Rows, model: Candidate, spec: ClaimSpec, workers: Workers) -> Counts:
    return Counter([model], rungs_for(rows, spec), spec.seed, spec.by).count(rows, workers)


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
