"""From all the models found to the one that is saved, and its front of smaller ones."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from certlearn.certificate.candidate import Candidate
from certlearn.certificate.claims.base import Issuing
from certlearn.certificate.counting import Counter, Counts
from certlearn.certificate.rungs import Rung
from certlearn.certificate.tally import Tally
from certlearn.certificate.tuning import tuned
from certlearn.data.columns import Rows
from certlearn.models.spelling import bits_of
from certlearn.support.errors import InputError
from certlearn.support.parallel import Workers
from certlearn.tasks.fit.objective import FitObjective
from certlearn.tasks.fit.risk import best_risk
from certlearn.tasks.fit.searches import SearchContext

_FINALISTS = 4


def choose(
    candidates: Sequence[Candidate],
    rungs: Sequence[Rung],
    context: SearchContext,
    rows: Rows,
    workers: Workers,
) -> tuple[list[Candidate], Counts]:
    """Rank on the sample, count the finalists on the whole table, and rank those exactly."""
    sample, objective, spec = context.sample, context.objective, context.objective.spec
    if spec.task == "risk" and not spec.has_threshold:
        chosen = [best_risk(candidates, rungs, context)]
        return chosen, Counter(chosen, rungs, spec).count(rows, workers)

    def best(
        models: Sequence[Candidate],
        tallies: Sequence[Tally],
        subgroups: Sequence[dict[str, Tally]],
        objective: FitObjective,
        top: int,
    ) -> list[int]:
        counted = zip(models, tallies, subgroups, strict=True)
        issuings = [Issuing(spec, rows.schema, rungs[m.rung], m, t, s) for m, t, s in counted]
        return _best(_tuned(issuings), objective, top)

    counter, held = Counter(candidates, rungs, spec), (sample.data, sample.positions)
    units = sample.data.count if sample.data.groups is None else len(np.unique(sample.data.groups))
    estimate = replace(objective, scale=sample.units / units)
    places = best(
        candidates, counter.tallies(*held), counter.subgroups(*held), estimate, _FINALISTS
    )
    finalists = [candidates[place] for place in places]
    counts = Counter(finalists, rungs, spec).count(rows, workers)
    kept = best(finalists, counts.tallies, counts.subgroups, replace(objective, exact=True), 1)
    return [finalists[place] for place in kept], counts.of_models(kept)


def _tuned(models: Sequence[Issuing]) -> dict[int, Issuing]:
    """By place, each model with its threshold or half-width, less those too few rows count."""
    found, refusals = {}, []
    for place, model in enumerate(models):
        try:
            found[place] = tuned(model)
        except InputError as refusal:
            refusals.append(refusal)
    if not found:
        raise refusals[0]
    return found


def _best(by_place: dict[int, Issuing], objective: FitObjective, top: int) -> list[int]:
    """The places of the `top` best, then of each model smaller than all that rank above it."""
    places, models, spec = list(by_place), list(by_place.values()), objective.spec
    bits = np.array([bits_of(each.model.mass * each.rung.weight / spec.tried) for each in models])
    if spec.is_decision:  # A front is ranked by error, and that is not the objective here.
        return [places[rank] for rank in objective.order(models, bits)[:top]]
    order, ceilings = objective.error_order(models, bits)
    front = [order[0]]
    for rank in order[1:]:
        is_smaller = models[rank].model.conditions < models[front[-1]].model.conditions
        if is_smaller and ceilings[rank] >= ceilings[front[-1]]:
            front.append(rank)
    return [places[rank] for rank in dict.fromkeys([*order[:top], *front])]
