"""Ranking certified models. Any rule may pick among them, since all their bounds hold at once."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from certlearn.bounds.estimates import near_mean_upper, near_upper
from certlearn.certificate.claims.base import Issuing
from certlearn.certificate.claims.figure import figure_count
from certlearn.certificate.claims.target import TargetClaim
from certlearn.certificate.figures import losses_from_classes
from certlearn.certificate.spec import MONOTONE, ClaimSpec, Figure
from certlearn.certificate.statistic import Statistic
from certlearn.certificate.tally import Tally
from certlearn.support.arrays import Floats, Ints

_SHORTFALL_WEIGHT = 3.0
# Shares of a ceiling. docs/ladder.md has what they cost.
_PER_CONDITION, _FOR_LOSING_RULE = 0.001, 0.1


@dataclass(frozen=True, slots=True)
class FitObjective:
    """Ranks counted models, given their prices in bits.

    Attributes:
        spec: The claims, with any targets.
        scale: How many counted units each tallied unit stands for.
        exact: Use the bounds themselves, not quick estimates of them.
    """

    spec: ClaimSpec
    scale: float = 1.0
    exact: bool = False

    def order(self, models: Sequence[Issuing], bits: Floats) -> Ints:
        """The models from best to worst."""
        if "cover" in self.spec.goals:
            widths = np.array([float(each.model.half_width or 0) for each in models])
            return np.lexsort((bits, widths))
        if self.spec.is_decision:
            return self.decision_orders(models, bits, [1.0])[0]
        return self.error_order(models, bits)[0]

    def error_order(self, models: Sequence[Issuing], bits: Floats) -> tuple[Ints, Floats]:
        """The order where error is the objective, and each model's ceiling.

        A ladder will give up a little of its ceiling for a model that is easier to defend.
        """
        tallies = [each.tally_in(None) for each in models]
        merits = ceilings = self._ceilings([tally.count() for tally in tallies], bits)
        if self.spec.method == "ladder":
            sizes = np.array([each.model.conditions for each in models])
            doubts = np.array([_has_losing_rule(tally) for tally in tallies])
            merits = ceilings * (1 + _PER_CONDITION * sizes + _FOR_LOSING_RULE * doubts)
        missed = ceilings > float(self.spec.allowed("error")) if "error" in self.spec.goals else 0
        return np.lexsort((bits, np.where(missed, ceilings + 2, merits))), ceilings

    def decision_orders(
        self, models: Sequence[Issuing], bits: Floats, slacks: Sequence[float]
    ) -> list[Ints]:
        """One order for each slack s, in which each target allows s times its rate of mistakes."""
        spec = self.spec
        bits = bits + math.log2(len(spec.tested) or 1)

        @cache
        def losses(figure: Figure) -> Floats:
            """Two rows: each model's loss as seen, and its ceiling."""
            if spec.prevalence is not None and figure not in MONOTONE:
                by_bayes = np.vectorize(partial(_by_bayes, figure, spec))
                return by_bayes(losses("sensitivity"), losses("specificity"))
            return self._losses(figure, models, bits)

        # A ceiling alone would favour a poor model whose losses vary little, such as a constant.
        to_lower = sum(losses(figure).mean(axis=0) for figure in spec.to_lower)
        guesses = np.zeros(len(models), bool)
        if spec.positive is not None and "answered error" not in spec.goals:
            guesses = losses("sensitivity")[0] + losses("specificity")[0] >= 1

        def order(slack: float) -> Ints:
            over = (np.maximum(losses(f) - spec.allowed(f) * slack, 0) for f in spec.goals)
            seen_short, short = sum(over, np.zeros((2, len(models))))
            # Models that meet the targets come first. Next are those whose observed rates meet
            # them, since more rows would certify these. Last are those no better than a guess.
            standing = np.where(short > 0, 1 + (seen_short > 0) + 2 * guesses, 0)
            return np.lexsort((bits, to_lower + _SHORTFALL_WEIGHT * short, standing))

        return [order(slack) for slack in slacks]

    def _losses(self, figure: Figure, models: Sequence[Issuing], bits: Floats) -> Floats:
        """For a target, those of the worst subgroup. A tuned model has what its own claim says."""
        is_target = figure in self.spec.tested
        found = np.zeros((2, len(models)))
        for subgroup in models[0].scopes if is_target else [None]:
            counts = [figure_count(figure, each.tally_in(subgroup), each) for each in models]
            found = np.maximum(found, [_rates(counts), self._ceilings(counts, bits)])
        for place, each in enumerate(models):
            if is_target and each.model.tuned:
                claims = TargetClaim.all_issued(each)
                found[1, place] = max(c.upper or 0.0 for c in claims if c.figure == figure)
        return found

    def _ceilings(self, counts: Sequence[Statistic], bits: Floats) -> Floats:
        delta = self.spec.delta
        if self.exact:
            pairs = zip(counts, bits.tolist(), strict=True)
            return np.array([count.ceiling(delta, price)[0] for count, price in pairs])
        rows, rates = np.array([count.rows for count in counts]) * self.scale, _rates(counts)
        if all(count.is_binomial for count in counts):
            return near_upper(rates * rows, rows, delta, bits)
        return near_mean_upper(rates, [count.variance for count in counts], rows, delta, bits)


def _has_losing_rule(tally: Tally) -> bool:
    """Whether some rule is wrong on most of its counted rows."""
    if not tally.labels:
        return False
    weights = tally.rows * tally.facts.get("weight", 1)
    leads = np.bincount(tally.rule, np.where(tally.answer == tally.truth, weights, -weights))
    return bool((leads < 0).any())


def _rates(counts: Sequence[Statistic]) -> Floats:
    return np.array([count.seen if count.rows else 1.0 for count in counts])


def _by_bayes(figure: Figure, spec: ClaimSpec, missed: float, alarms: float) -> float:
    return float(losses_from_classes(missed, alarms, spec)[figure])
