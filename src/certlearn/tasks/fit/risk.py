"""What the fit of a risk does in its own way: one refusal, its spelled models, and its choice."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import islice
from typing import cast

import numpy as np

from certlearn.bounds.estimates import near_mean_upper
from certlearn.certificate.candidate import Candidate, spelled
from certlearn.certificate.claims.base import Issuing
from certlearn.certificate.claims.risk.auc import AucClaim
from certlearn.certificate.counting import Counter
from certlearn.certificate.rungs import Rung
from certlearn.data.columns import Rows
from certlearn.families.problem import Budget
from certlearn.families.risk.problem import RiskProblem, log_odds
from certlearn.models.forms import Score, Scored, Sum, size, used_columns
from certlearn.models.spelling import bits_of
from certlearn.support.arrays import Floats
from certlearn.support.errors import InputError, quoted
from certlearn.tasks.fit.menus.risk import entry_of
from certlearn.tasks.fit.menus.scores import proposed_scores, risk_problem
from certlearn.tasks.fit.menus.screening import screened
from certlearn.tasks.fit.searches import SearchContext, SearchResult

FEWEST_OF_A_LABEL = 10
BY_ALL_ROWS = 1.5
"""The weight in the choice of a model's AUC on all rows' smoothed outcomes. Its floor has 1."""
BY_LOG_LOSS = 0.5
"""That of its log loss on the counted rows, over the base rate's. AUC hardly sees a sharp rule."""
PER_CONDITION, PER_BIT = 0.0005, 0.005
"""In AUC. Bits are charged so only where no floor on AUC is stated."""
_JUDGED_ROWS, _STOPGAP_ROWS = 30_000, 2_000


def too_few(rows: Rows) -> str | None:
    """What to tell the user, if one of two labels is too rare for a risk to be certified."""
    labels = rows.schema.labels
    counts = np.zeros(len(labels), np.int64)
    for block in rows.blocks():
        counts += np.bincount(block.target.values, minlength=len(labels))
        if len(labels) != 2 or counts.min() >= FEWEST_OF_A_LABEL:
            return None
    return (
        f"The label {quoted(labels[counts.argmin()])} is on only {counts.min()} of the "
        f"{rows.count:,} rows, too few to learn a risk and then certify it. That takes at least "
        f"{FEWEST_OF_A_LABEL}, and useful limits take about 100. Collect more rows, or widen the "
        "outcome. A card from elsewhere needs fewer: see certify --rules --fixed."
    )


def search_spelled_risks(context: SearchContext) -> SearchResult:
    """Sums learned on every row, which therefore pay for their spelling."""
    options, schema = context.options, context.sample.data.schema
    if not (families := [name for name in options.families(schema) if name != "tree"]):
        raise InputError(
            "--method occam cannot spell a tree of risks. Leave it out, or use --family score."
        )
    if (problem := _on_all_rows(context)) is None:
        return SearchResult(optimal=False)
    found = proposed_scores(problem, families, context.budget)
    forms = ((each.family.code, form) for each in found for form in each.forms if size(form))
    return SearchResult(tuple(_spelled(*pair, problem, context) for pair in forms), optimal=False)


def search_stopgap(context: SearchContext) -> SearchResult:
    """A card from a few rows, in case no menu ends in time. Many rows can pay its bits."""
    data, spec = context.sample.thinned(_STOPGAP_ROWS), context.objective.spec
    family = [name for name in ("linear", "score") if name in context.options.families(data.schema)]
    if (problem := risk_problem(data, context.options, spec)) is None:
        return SearchResult()
    first = islice(proposed_scores(problem, family[-1:], context.budget), 1)
    found = (_spelled(each.family.code, each.forms[0], problem, context) for each in first)
    return SearchResult(tuple(found))


def constant_risks(context: SearchContext) -> list[Candidate]:
    """The base rate, so that there is a model even if no search ends."""
    if (problem := _on_all_rows(context)) is None:
        raise InputError("Every row has a weight of 0. Check the column given to --weight.")
    form = problem.scored(Sum((Score(Decimal(0), ()),)), log_odds(problem.share))
    return [_spelled("linear", form, problem, context)]


def best_risk(
    candidates: Sequence[Candidate], rungs: Sequence[Rung], context: SearchContext
) -> Candidate:
    """The model likeliest to rank new rows well, of those whose floor on AUC is near the best.

    The floor alone would favour a rung that is lucky in its counted rows. All the models' claims
    hold at once, so the choice may read every row, design rows too.
    """
    sample, spec = context.sample, context.objective.spec
    if len(candidates) == 1 or (problem := _on_all_rows(context, candidates)) is None:
        return candidates[0]
    tallies = Counter(candidates, rungs, spec).tallies(sample.data, sample.positions)
    schema, scale, worths = sample.data.schema, sample.rows / sample.data.count, []
    forms = [cast(Scored, model.form) for model in candidates]
    targets = problem.outcomes if any(map(problem.beats_teacher, forms)) else problem.smoothed
    for model, form, tally in zip(candidates, forms, tallies, strict=True):
        bits = bits_of(model.mass * rungs[model.rung].weight / spec.tried)
        weights = np.asarray(tally.rows * tally.facts.get("weight", 1), np.float64)
        outcomes = (tally.truth == schema.labels.index(form.positive)).astype(np.float64)
        if spec.states_auc(schema):
            issuing = Issuing(spec, schema, rungs[model.rung], model, tally)
            wrong = AucClaim(together="auc").statistic(tally, issuing)
            moments = wrong.seen, wrong.variance, wrong.rows * scale
            floor = 1 - float(near_mean_upper(*moments, spec.delta, bits)) if wrong.rows else 0.0
        else:
            floor = _auc(tally.score, weights * outcomes, weights) - PER_BIT * bits
        smooth = _auc(problem.scores(form), problem.weights * targets, problem.weights)
        loss = np.sum(weights * problem.losses(form, tally.score, outcomes))
        base = -np.sum(weights * np.log(np.where(outcomes, problem.share, 1 - problem.share)))
        worth = floor + BY_ALL_ROWS * smooth - BY_LOG_LOSS * float(loss / (base or 1))
        worths.append(round(worth - PER_CONDITION * size(form), 9))
    return candidates[worths.index(max(worths))]


def _on_all_rows(context: SearchContext, models: Sequence[Candidate] = ()) -> RiskProblem | None:
    options, spec = context.options, context.objective.spec
    data = context.sample.thinned(_JUDGED_ROWS)
    needed = {spec.weight, *options.constraints(data.schema).required}
    needed.update(name for model in models for name in used_columns(model.form))
    return risk_problem(screened(data, needed, Budget()), options, spec)


def _spelled(code: str, form: Scored, problem: RiskProblem, context: SearchContext) -> Candidate:
    sample = context.sample
    entry = entry_of(code, form, problem, context.objective.spec, sample.units)
    if entry.cuts:
        raise InputError(
            "This target needs cuts that are placed by rows set aside. Use --method ladder, and "
            "allow it time to end."
        )
    assert isinstance(entry.form, Scored)
    return replace(spelled(code, entry.form, sample), tuned=entry.tuned)


def _auc(scores: Floats, positives: Floats, weights: Floats) -> float:
    """`positives` is the part of each row's weight that is positive."""
    places = np.unique(scores, return_inverse=True)[1]
    above, below = np.bincount(places, positives), np.bincount(places, weights - positives)
    pairs = float(above.sum() * below.sum())
    return float(np.sum(above * (below.cumsum() - below / 2))) / pairs if pairs else 0.5
