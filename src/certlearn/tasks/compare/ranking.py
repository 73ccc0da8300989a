"""Several models on the same items: their scores, ranks and gaps, with what can be proven of each.

There are three sets of claims: all score intervals; all ranks, with the wins behind them; and all
gaps. The claims of one set hold together at the stated confidence. The sets hold separately.

A missing score is unknown, so each claim uses the value that is worst for it. Every bound here
is monotone in each score, and so is then no tighter than the true scores would have made it.
"""

import math
from fractions import Fraction

import numpy as np

from certlearn.bounds import binomial_lower, binomial_upper
from certlearn.bounds.histograms import counted
from certlearn.bounds.mean import mean_ceiling
from certlearn.bounds.ranks import rank_intervals
from certlearn.support.arrays import Floats
from certlearn.support.errors import InputError, quoted
from certlearn.tasks.compare.gate import run_gate
from certlearn.tasks.compare.logs.align import Scores
from certlearn.tasks.compare.notices import notices_about, settle_missing
from certlearn.tasks.compare.pairs import EXACT_VALUES, Pairs, outward
from certlearn.tasks.compare.result import Compared, Standing
from certlearn.tasks.compare.units import Units, units_of


def compare_scores(
    scores: Scores,
    delta: Fraction,
    *,
    group: str | None = None,
    task_mean: str | None = None,
    span: tuple[float, float] = (0, 1),
    missing: str = "unknown",
    against: str | None = None,
    margin: Fraction | None = None,
) -> Compared:
    """Bound every score, rank and gap (`mean`, `ranks`). `span` is the worst score and the best."""
    absent = [int((a != b).sum()) for a, b in zip(scores.low, scores.high, strict=True)]
    scores = settle_missing(scores, absent, missing)
    units = units_of(scores, group, task_mean)
    worst, reach = Fraction(span[0]), Fraction(span[1]) - Fraction(span[0])
    pairs = Pairs(scores.models, units, abs(reach), delta)
    if against is not None and len(scores.models) == 1:
        raise InputError(
            f"--against needs a second model, but there is only {quoted(*pairs.names)}."
        )
    task_means = _task_means(scores) if task_mean is None else units.means
    order = np.argsort(-units.means, kind="stable").tolist()
    ranks = rank_intervals(pairs.wins).tolist()

    def scaled(share: float) -> float:
        return float(worst + reach * Fraction(share))

    def standing(model: int) -> Standing:
        ends = [worst + reach * end for end in _interval(units, model, delta / (2 * len(order)))]
        return Standing(
            scores.models[model],
            scaled(units.means[model]),
            outward(min(ends), -math.inf),
            outward(max(ends), math.inf),
            ranks[model][0],
            ranks[model][1],
            scaled(scores.low[model].mean()),
            None if task_means is None else scaled(task_means[model]),
            absent[model],
            tuple(scores.models[other] for other in order if pairs.wins[model, other]),
        )

    models = tuple(map(standing, order))
    anchor = models[0].name if against is None else against
    disagreement = None
    if units.binary and len(models) == 2 and units.low is units.high:
        disagreement = binomial_upper(int(pairs.square[0, 1]), units.count, delta)
    return Compared(
        models=models,
        could_be_best=tuple(model.name for model in models if model.rank_best == 1),
        gaps=tuple(pairs.gap(anchor, model.name) for model in models if model.name != anchor),
        gate=None if margin is None else run_gate(pairs, anchor, order, margin),
        disagreement_upper=disagreement,
        items=len(scores.items),
        units=units.count,
        group=group,
        tasks=units.tasks,
        binary=units.binary,
        range=(min(span), max(span)),
        lower_is_better=reach < 0,
        confidence=float(1 - delta),
        notices=(*scores.notices, *notices_about(scores, group or task_mean, _identical(pairs))),
        pairs=pairs,
    )


def _interval(units: Units, model: int, level: Fraction) -> tuple[Fraction, Fraction]:
    """Limits on a model's true score, from 0 (the worst) to 1. They hold the score seen."""
    low, high, n = units.low[model], units.high[model], units.count
    if units.binary:
        floor, ceiling = (
            binomial_lower(int(low.sum()), n, level),
            binomial_upper(int(high.sum()), n, level),
        )
        return Fraction(floor), Fraction(ceiling)
    down, up = (
        min(
            Fraction(mean_ceiling(*counted(x, EXACT_VALUES), level)[0]) + Fraction(units.rounding),
            Fraction(1),
        )
        for x in (1 - low, high)
    )
    seen = Fraction(units.means[model])
    return min(1 - down, seen), max(up, seen)


def _task_means(scores: Scores) -> Floats | None:
    """Each model's mean over tasks, if there are several."""
    numbers: dict[str, int] = {}
    tasks = np.array([numbers.setdefault(item.task, len(numbers)) for item in scores.items])
    if len(numbers.keys() - {""}) < 2:
        return None
    sizes = np.bincount(tasks)
    return np.array([(np.bincount(tasks, row) / sizes).mean() for row in scores.low])


def _identical(pairs: Pairs) -> list[tuple[str, str]]:
    alike = np.triu(np.maximum(pairs.square, pairs.square.T) < 1e-9, 1)
    return [(pairs.names[a], pairs.names[b]) for a, b in np.argwhere(alike)]
