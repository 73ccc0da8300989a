"""Several models on the same items: their scores, ranks and gaps, with what can be proven of each.

There are three sets of claims: all score intervals; all ranks, with the wins behind them; and all
gaps. The claims of one set hold together at the stated confidence. The sets hold separately.

A missing score is unknown, so each claim uses the value that is worst for it. Every bound here
is monotone in each score, and so is then no tighter than the true scores would have made it.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np

from certlearn.bounds import binomial_lower, binomial_upper, kl_lower, kl_upper
from certlearn.bounds.paired import betting_gap_lower, betting_p, gap_upper, mcnemar_p
from certlearn.bounds.ranks import proven_wins, rank_intervals
from certlearn.support.arrays import Floats, Ints, Mask
from certlearn.support.errors import InputError, quoted, suggestion
from certlearn.tasks.compare.logs.align import Scores, group_numbers
from certlearn.tasks.compare.notices import notices_about, settle_missing


@dataclass(frozen=True, slots=True)
class Standing:
    """One model. `score` counts any of its `missing` scores as the lowest possible."""

    name: str
    score: float
    lower: float
    upper: float
    rank_best: int
    rank_worst: int
    item_mean: float
    task_mean: float | None
    missing: int
    beats: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Gap:
    """How far `first` scores above `second`.

    `p_value` is two-sided, for this pair alone; `separated` pays for every pair. For scores of
    0 or 1, `only_first` counts the items that only `first` is known to get right.
    """

    first: str
    second: str
    gap: float
    lower: float
    upper: float
    separated: bool
    p_value: float
    only_first: int | None
    only_second: int | None


@dataclass(frozen=True, slots=True, eq=False)
class Pairs:
    """For each ordered pair, the sum and the sum of squares of its least possible differences."""

    total: Floats
    square: Floats
    units: int
    binary: bool

    @classmethod
    def of(cls, low: Floats, high: Floats, binary: bool) -> "Pairs":
        """From one matrix product. For scores of 0 or 1, every figure is an exact whole number."""
        total = low.sum(axis=1)[:, None] - high.sum(axis=1)
        square = np.einsum("ij,ij->i", low, low)[:, None] + np.einsum("ij,ij->i", high, high)
        return cls(total, square - 2 * (low @ high.T), low.shape[1], binary)

    def wins_and_losses(self, first: int, second: int) -> tuple[int, int]:
        total, square = self.total[first, second], self.square[first, second]
        return int(square + total) // 2, int(square - total) // 2

    def p_values(self) -> Floats:
        """Against "the row's model is no better than the column's"."""
        if self.binary:
            return mcnemar_p((self.square - self.total) / 2, (self.square + self.total) / 2)
        rows = zip(self.total / self.units, self.square / self.units, strict=True)
        return np.array([betting_p(mean, square, self.units) for mean, square in rows])

    def floor(self, first: int, second: int, delta: Fraction) -> float:
        """A lower limit on the first model's true score minus the second's."""
        if self.binary:
            wins, losses = self.wins_and_losses(first, second)
            return 0.0 - gap_upper(losses, wins, self.units, delta)
        mean, square = (sums[first, second] / self.units for sums in (self.total, self.square))
        return float(betting_gap_lower(mean, square, self.units, delta))


@dataclass(frozen=True, slots=True, eq=False)
class Evidence:
    """Enough to bound the gap of any pair. Models are in the order read."""

    names: tuple[str, ...]
    means: Floats
    pairs: Pairs
    p_values: Floats
    wins: Mask
    width: Fraction
    delta: Fraction

    def gap(self, first: str, second: str) -> Gap:
        """Each limit pays for all ordered pairs, so a pair may be chosen after looking."""
        a, b = self._place(first), self._place(second)
        if a == b:
            raise InputError(f"A gap needs two models, but both are {quoted(first)}.")
        level = self.delta / (len(self.names) * (len(self.names) - 1))
        pairs = self.pairs
        return Gap(
            first,
            second,
            float((self.means[a] - self.means[b]) * self.width),
            _outward(pairs.floor(a, b, level), 0, self.width, -math.inf),
            _outward(0.0 - pairs.floor(b, a, level), 0, self.width, math.inf),
            bool(self.wins[a, b] or self.wins[b, a]),
            min(1.0, 2 * float(min(self.p_values[a, b], self.p_values[b, a]))),
            pairs.wins_and_losses(a, b)[0] if pairs.binary else None,
            pairs.wins_and_losses(b, a)[0] if pairs.binary else None,
        )

    def _place(self, name: str) -> int:
        if name not in self.names:
            raise InputError(f"There is no model {quoted(name)}. {suggestion(name, self.names)}")
        return self.names.index(name)


@dataclass(frozen=True)
class Comparison:
    """`models` are in order of score. `gaps` set one of them, by default the top, against the rest.

    `units` counts the independent draws: the items, or the groups if `group` is set.
    `disagreement_upper` is given for two models that score 0 or 1, and is a claim of its own.
    """

    models: tuple[Standing, ...]
    could_be_best: tuple[str, ...]
    gaps: tuple[Gap, ...]
    disagreement_upper: float | None
    items: int
    units: int
    group: str | None
    binary: bool
    range: tuple[float, float]
    confidence: float
    notices: tuple[str, ...]
    evidence: Evidence = field(repr=False)


def compare_scores(
    scores: Scores,
    delta: Fraction,
    *,
    group: str | None = None,
    span: tuple[float, float] = (0, 1),
    missing: str = "unknown",
    against: str | None = None,
) -> Comparison:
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
    evidence = Evidence(scores.models, low.mean(axis=1), pairs, p_values, wins, width, delta)
    task_means = _task_means(scores)
    order = np.argsort(-evidence.means, kind="stable").tolist()
    ranks = rank_intervals(wins).tolist()
    level = delta / (2 * len(order))

    def scaled(share: float) -> float:
        return float(bottom + width * Fraction(share))

    def standing(model: int) -> Standing:
        lower, upper = _interval(low[model], high[model], binary, level)
        return Standing(
            scores.models[model],
            scaled(evidence.means[model]),
            _outward(lower, bottom, width, -math.inf),
            _outward(upper, bottom, width, math.inf),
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
    return Comparison(
        models,
        tuple(model.name for model in models if model.rank_best == 1),
        tuple(evidence.gap(anchor, model.name) for model in models if model.name != anchor),
        disagreement,
        len(scores.items),
        pairs.units,
        group,
        binary,
        span,
        float(1 - delta),
        (*scores.notices, *notices_about(scores, group, _identical(pairs, scores.models))),
        evidence,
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


def _outward(share: float, bottom: Fraction | int, width: Fraction, side: float) -> float:
    """A limit in the scores' own units, rounded towards `side`."""
    exact = bottom + width * Fraction(share)
    return float(exact) if float(exact) == exact else math.nextafter(float(exact), side)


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
