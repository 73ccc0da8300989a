"""Several models on the same items: their scores, ranks and gaps, with what can be proven of each.

There are three sets of claims: all score intervals; all ranks, with the wins behind them; and all
gaps. The claims of one set hold together at the stated confidence. The sets hold separately.

A missing score is unknown, so each claim uses the value that is worst for it. Every bound here
is monotone in each score, and so is then no tighter than the true scores would have made it.
"""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from certlearn.bounds import binomial_lower, binomial_upper, kl_lower, kl_upper
from certlearn.bounds.ranks import proven_wins, rank_intervals
from certlearn.support.arrays import Floats, Ints
from certlearn.tasks.compare.logs.align import Scores, group_numbers
from certlearn.tasks.compare.notices import notices_about, settle_missing
from certlearn.tasks.compare.pairs import Pairs, PairTests, outward
from certlearn.tasks.compare.result import Compared, Standing


def compare_scores(
    scores: Scores,
    delta: Fraction,
    *,
    group: str | None = None,
    span: tuple[float, float] = (0, 1),
    missing: str = "unknown",
    against: str | None = None,
) -> Compared:
    """Bound every score, rank and gap (`delta-split`, `paired`, `ranks`, `grouped`)."""
    absent = [int((a != b).sum()) for a, b in zip(scores.low, scores.high, strict=True)]
    scores = settle_missing(scores, absent, missing)
    low, high = scores.low, scores.high
    if group is not None:
        groups = group_numbers(scores.items, group)
        low = _means_by(groups, scores.low)
        high = low if scores.high is scores.low else _means_by(groups, scores.high)
    binary = scores.binary and group is None
    pairs = Pairs.of(low, high, binary)
    p_values = pairs.p_values()
    wins = proven_wins(p_values, delta)
    bottom, width = Fraction(span[0]), Fraction(span[1]) - Fraction(span[0])
    tests = PairTests(scores.models, low.mean(axis=1), pairs, p_values, wins, width, delta)
    task_means = _task_means(scores)
    order = np.argsort(-tests.means, kind="stable").tolist()
    ranks = rank_intervals(wins).tolist()
    level = delta / (2 * len(order))

    def scaled(share: float) -> float:
        return float(bottom + width * Fraction(share))

    def standing(model: int) -> Standing:
        lower, upper = _interval(low[model], high[model], binary, level)
        return Standing(
            scores.models[model],
            scaled(tests.means[model]),
            outward(lower, bottom, width, -math.inf),
            outward(upper, bottom, width, math.inf),
            ranks[model][0],
            ranks[model][1],
            scaled(scores.low[model].mean()),
            None if task_means is None else scaled(task_means[model]),
            absent[model],
            tuple(scores.models[other] for other in order if wins[model, other]),
        )

    models = tuple(map(standing, order))
    anchor = models[0].name if against is None else against
    disagreement = None
    if binary and len(models) == 2 and low is high:
        disagreement = binomial_upper(int(pairs.square[0, 1]), pairs.units, delta)
    return Compared(
        models,
        tuple(model.name for model in models if model.rank_best == 1),
        tuple(tests.gap(anchor, model.name) for model in models if model.name != anchor),
        disagreement,
        len(scores.items),
        pairs.units,
        group,
        binary,
        span,
        float(1 - delta),
        (*scores.notices, *notices_about(scores, group, _identical(pairs, scores.models))),
        tests,
    )


def _interval(low: Floats, high: Floats, binary: bool, level: Fraction) -> tuple[float, float]:
    units = len(low)
    if binary:
        return binomial_lower(int(low.sum()), units, level), binomial_upper(
            int(high.sum()), units, level
        )
    rounding = Fraction(units + 8, 2**53)  # The most that summing in floats moves a mean.
    least = max(Fraction(float(low.sum())) / units - rounding, Fraction(0))
    most = min(Fraction(float(high.sum())) / units + rounding, Fraction(1))
    return kl_lower(least, units, level), kl_upper(most, units, level)


def _means_by(groups: Ints, scores: Floats) -> Floats:
    sizes = np.bincount(groups)
    return np.array([np.bincount(groups, row) / sizes for row in scores])


def _task_means(scores: Scores) -> Floats | None:
    """Each model's mean over tasks, if there are several."""
    numbers: dict[str, int] = {}
    tasks = np.array([numbers.setdefault(item.task, len(numbers)) for item in scores.items])
    return _means_by(tasks, scores.low).mean(axis=1) if len(numbers.keys() - {""}) > 1 else None


def _identical(pairs: Pairs, names: Sequence[str]) -> list[tuple[str, str]]:
    alike = np.triu(np.maximum(pairs.square, pairs.square.T) < 1e-9, 1)
    return [(names[a], names[b]) for a, b in np.argwhere(alike)]
