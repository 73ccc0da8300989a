"""Which of many certified models the user wants. The choice is free: every bound holds at once."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from certlearn import bounds
from certlearn.bounds.estimates import near_kl_upper, near_upper
from certlearn.certificate.saved import Figure
from certlearn.certificate.tally import Count, Tally
from certlearn.certificate.terms import Terms
from certlearn.support.arrays import Floats, Ints
from certlearn.table.columns import Schema

_SHORTFALL_WEIGHT = 3.0


@dataclass(frozen=True, slots=True)
class Aim:
    """Ranks models by their tallies and their prices in bits.

    `scale` is the number of counted units for each one in the tallies. `exact` uses the real
    bounds in place of quick estimates.
    """

    terms: Terms
    schema: Schema
    cost: float | None = None
    scale: float = 1.0
    exact: bool = False

    def errors(self, tallies: Sequence[Tally], bits: Floats) -> Floats:
        """Each model's ceiling on its error."""
        return self._ceilings([tally.count() for tally in tallies], bits)

    def order(self, tallies: Sequence[Tally], bits: Floats, leeway: float = 1.0) -> Ints:
        """The models from best to worst. Class targets allow `leeway` times their mistakes."""
        if not self.terms.goals and self.cost is None:
            return np.lexsort((bits, self.errors(tallies, bits)))
        labels = self.schema.labels
        positive = labels.index(str(self.terms.positive))
        counts: dict[Figure, list[Count]] = {
            "sensitivity": [tally.of_class(positive) for tally in tallies],
            "specificity": [tally.of_rest(positive) for tally in tallies],
            "precision": [tally.of_answer(positive) for tally in tallies],
        }
        bits = bits + math.log2(len(labels) * len(self.terms.class_kinds(len(labels))))
        ceilings = {figure: self._ceilings(count, bits) for figure, count in counts.items()}
        seen = {figure: _rates(count) for figure, count in counts.items()}
        short, seen_short = self._shortfall(ceilings, leeway), self._shortfall(seen, leeway)
        # When none meets the targets, prefer one that more rows would carry over them, and never
        # one that does no better than a guess.
        guesses = seen["sensitivity"] + seen["specificity"] >= 1
        standing = np.where(short > 0, 1 + (seen_short > 0) + 2 * guesses, 0)
        loss = self._loss(ceilings, counts) + _SHORTFALL_WEIGHT * short
        return np.lexsort((bits, loss, standing))

    def _shortfall(self, wrong: Mapping[Figure, Floats], leeway: float) -> Floats:
        short = np.zeros(len(wrong["sensitivity"]))
        for figure, wanted in self.terms.goals.items():
            short += np.maximum(wrong[figure] - float(1 - wanted) * leeway, 0)
        return short

    def _loss(self, wrong: Mapping[Figure, Floats], counts: Mapping[Figure, list[Count]]) -> Floats:
        """The expected cost; or else the ceiling on the class that no target holds down."""
        missed, alarms = wrong["sensitivity"], wrong["specificity"]
        if self.cost is not None:
            positives = sum(count.rows for count in counts["sensitivity"])
            negatives = sum(count.rows for count in counts["specificity"])
            share = (self.cost * positives + 1) / (self.cost * positives + negatives + 2)
            return share * missed + (1 - share) * alarms
        if "sensitivity" not in self.terms.goals:
            return missed
        return alarms if len(self.terms.goals) == 1 else missed + alarms

    def _ceilings(self, counts: Sequence[Count], bits: Floats) -> Floats:
        delta = self.terms.delta
        is_binomial = self.schema.range is None and self.schema.group is None
        if self.exact:
            return np.array(
                [
                    bounds.binomial_upper(int(count.errors), count.rows, delta, price)
                    if is_binomial
                    else bounds.kl_upper(Fraction(rate), count.rows, delta, price)
                    for count, rate, price in zip(counts, _rates(counts), bits, strict=True)
                ]
            )
        rows, rates = np.array([count.rows for count in counts]) * self.scale, _rates(counts)
        if is_binomial:
            return near_upper(rates * rows, rows, delta, bits)
        return near_kl_upper(rates, rows, delta, bits)


def _rates(counts: Sequence[Count]) -> Floats:
    return np.array([count.errors / count.rows if count.rows else 1.0 for count in counts])
