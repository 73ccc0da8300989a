"""Ranking certified models. Any rule may pick among them, since all their bounds hold at once."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from certlearn import bounds
from certlearn.bounds.estimates import near_kl_upper, near_upper
from certlearn.certificate.spec import ClaimSpec, Figure
from certlearn.certificate.tally import Count, Tally
from certlearn.data.columns import Schema
from certlearn.models.losses import is_binomial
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
        labels = self.schema.labels
        positive = labels.index(str(self.spec.positive))
        counts: dict[Figure, list[Count]] = {
            "sensitivity": [tally.of_class(positive) for tally in tallies],
            "specificity": [tally.of_rest(positive) for tally in tallies],
            "precision": [tally.of_answer(positive) for tally in tallies],
        }
        bits = bits + math.log2(len(labels) * len(self.spec.class_kinds(len(labels))))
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

    def _cost(self, wrong: Mapping[Figure, Floats], counts: Mapping[Figure, list[Count]]) -> Floats:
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

    def _ceilings(self, counts: Sequence[Count], bits: Floats) -> Floats:
        delta = self.spec.delta
        if self.exact:
            return np.array(
                [
                    bounds.binomial_upper(int(count.errors), count.rows, delta, price)
                    if is_binomial(self.schema)
                    else bounds.kl_upper(Fraction(rate), count.rows, delta, price)
                    for count, rate, price in zip(counts, _rates(counts), bits, strict=True)
                ]
            )
        rows, rates = np.array([count.rows for count in counts]) * self.scale, _rates(counts)
        if is_binomial(self.schema):
            return near_upper(rates * rows, rows, delta, bits)
        return near_kl_upper(rates, rows, delta, bits)


def _rates(counts: Sequence[Count]) -> Floats:
    return np.array([count.errors / count.rows if count.rows else 1.0 for count in counts])
