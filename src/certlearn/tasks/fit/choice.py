"""From all the models found to the one that is saved, and its front of smaller ones."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from certlearn.certificate.candidate import Candidate
from certlearn.certificate.counting import Counter, Counts
from certlearn.certificate.rungs import Rung
from certlearn.certificate.tally import Tally
from certlearn.data.columns import Rows
from certlearn.models.spelling import bits_of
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
    sample, objective = context.sample, context.objective
    if objective.spec.task == "risk":
        best = [best_risk(candidates, rungs, context)]
        return best, Counter(best, rungs, objective.spec).count(rows, workers)
    tallies = Counter(candidates, rungs, objective.spec).tallies(sample.data, sample.positions)
    held = sample.data.count if sample.data.groups is None else len(np.unique(sample.data.groups))
    estimate = replace(objective, scale=sample.units / held)
    finalists = [candidates[i] for i in _best(candidates, tallies, rungs, estimate, _FINALISTS)]
    counts = Counter(finalists, rungs, objective.spec).count(rows, workers)
    kept = _best(finalists, counts.tallies, rungs, replace(objective, exact=True), 1)
    return [finalists[i] for i in kept], counts.of_models(kept)


def _best(
    models: Sequence[Candidate],
    tallies: list[Tally],
    rungs: Sequence[Rung],
    objective: FitObjective,
    top: int,
) -> list[int]:
    """The places of the `top` best, then of each model smaller than all that rank above it."""
    bits = np.array([bits_of(m.mass * rungs[m.rung].weight / objective.spec.tried) for m in models])
    order = objective.order(tallies, bits).tolist()
    kept = order[:top]
    if objective.spec.goals or objective.cost is not None:
        return kept  # A front is ranked by error, and that is not the objective here.
    fewest = models[order[0]].conditions
    for place in order[1:]:
        if models[place].conditions < fewest:
            fewest = models[place].conditions
            kept.append(place)
    return list(dict.fromkeys(kept))
