"""Ranking certified models. Any rule may pick among them, since all their bounds hold at once."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from certlearn.bounds.estimates import near_mean_upper, near_upper
from certlearn.certificate.spec import ClaimSpec, Figure
from certlearn.certificate.statistic import Statistic
from certlearn.certificate.tally import Tally
from certlearn.data.columns import Schema
from certlearn.support.arrays import Floats, Ints

_SHORTFALL_WEIGHT = 3.0


@dataclass(frozen=True, slots=True)
class FitObjective:
    """Ranks models by their tallies and their prices in bits.

    Attributes:
        spec: The claims, with any class targets.
        schema: The table's schema.
        cost: What a missed positive costs, in false alarms.
        scale: How many counted units each tallied unit stands for.
        exact: Use the bounds themselves, not quick estimates of them.
    """

    spec: ClaimSpec
    schema: Schema
    cost: float | None = None
    scale: float = 1.0
    exact: bool = False

    def order(self, tallies: Sequence[Tally], bits: Floats) -> Ints:
        """The models from best to worst."""
        if self.spec.goals or self.cost is not None:
            return self.class_orders(tallies, bits, [1.0])[0]
        return np.lexsort((bits, self._ceilings([tally.count() for tally in tallies], bits)))

    def class_orders(
        self, tallies: Sequence[Tally], bits: Floats, slacks: Sequence[float]
    ) -> list[Ints]:
        """One order for each slack s, in which each target allows s times its rate of mistakes."""
        positive = str(self.spec.positive)
        counts: dict[Figure, list[Statistic]] = {
            "sensitivity": [tally.of_class(positive) for tally in tallies],
            "specificity": [tally.of_rest(positive) for tally in tallies],
            "precision": [tally.of_answer(positive) for tally in tallies],
        }
        bits = bits + math.log2(len(self.spec.tested) or 1)
        every = [count for of_figure in counts.values() for count in of_figure]
        ceilings = dict(
            zip(counts, self._ceilings(every, np.tile(bits, 3)).reshape(3, -1), strict=True)
        )
        seen = {figure: _rates(count) for figure, count in counts.items()}
        guesses, cost = seen["sensitivity"] + seen["specificity"] >= 1, self._cost(ceilings, counts)

        def order(slack: float) -> Ints:
            short, seen_short = self._shortfall(ceilings, slack), self._shortfall(seen, slack)
            # Models that meet the targets come first. Next are those whose observed rates meet
            # them, since more rows would certify these. Last are those no better than a guess.
            standing = np.where(short > 0, 1 + (seen_short > 0) + 2 * guesses, 0)
            return np.lexsort((bits, cost + _SHORTFALL_WEIGHT * short, standing))

        return [order(slack) for slack in slacks]

    def _shortfall(self, wrong: Mapping[Figure, Floats], slack: float) -> Floats:
        short = np.zeros(len(wrong["sensitivity"]))
        for figure, wanted in self.spec.goals.items():
            short += np.maximum(wrong[figure] - float(1 - wanted) * slack, 0)
        return short

    def _cost(
        self, wrong: Mapping[Figure, Floats], counts: Mapping[Figure, list[Statistic]]
    ) -> Floats:
        """The expected cost or, without a cost, the ceiling on the class that has no target."""
        missed, alarms = wrong["sensitivity"], wrong["specificity"]
        if self.cost is not None:
            positives = sum(count.rows for count in counts["sensitivity"])
            negatives = sum(count.rows for count in counts["specificity"])
            share = (self.cost * positives + 1) / (self.cost * positives + negatives + 2)
            return share * missed + (1 - share) * alarms
        if "sensitivity" not in self.spec.goals:
            return missed
        return alarms if len(self.spec.goals) == 1 else missed + alarms

    def _ceilings(self, counts: Sequence[Statistic], bits: Floats) -> Floats:
        delta = self.spec.delta
        if self.exact:
            pairs = zip(counts, bits.tolist(), strict=True)
            return np.array([count.ceiling(delta, price)[0] for count, price in pairs])
        rows, rates = np.array([count.rows for count in counts]) * self.scale, _rates(counts)
        if all(count.is_binomial for count in counts):
            return near_upper(rates * rows, rows, delta, bits)
        return near_mean_upper(rates, [count.variance for count in counts], rows, delta, bits)


def _rates(counts: Sequence[Statistic]) -> Floats:
    return np.array([count.seen if count.rows else 1.0 for count in counts])
