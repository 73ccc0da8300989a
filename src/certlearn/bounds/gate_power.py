"""The power of the release gate (`gate`) on scores of 0 or 1."""

import math
from fractions import Fraction
from functools import cache
from statistics import NormalDist

import numpy as np
from scipy.special import betainc

from certlearn.bounds.mean import log_mean_p
from certlearn.bounds.power import out_of_reach
from certlearn.bounds.steps import least, least_on_ladder

_MOST_ITEMS = 10**9
_DEVIATIONS = 5
_NODES = 20  # Between so many counts of wins, the most losses that pass are interpolated.


class GatePower:
    """The new model truly leads by `gap`, and just one of the two is right on `disagreement`.

    The gate passes if the `mean` bound at level `delta` puts the lead above −`margin`. For each
    number of items won, that allows so many lost; the power is the chance of no more, averaged.
    """

    def __init__(
        self, margin: Fraction, gap: Fraction, disagreement: Fraction, delta: Fraction
    ) -> None:
        self._target, self._room = float((1 + margin) / 2), float(margin + gap)
        self._wins, self._losses = float((disagreement + gap) / 2), float((disagreement - gap) / 2)
        self._delta, self._variance = float(delta), float(disagreement - gap**2)

    def power(self, items: int) -> float:
        """The chance of passing on so many items."""
        if items > _MOST_ITEMS:
            raise out_of_reach(items)
        centre = items * self._wins
        reach = _DEVIATIONS * math.sqrt(centre * (1 - self._wins)) + 4
        won = np.arange(
            max(math.floor(centre - reach), 0), min(math.ceil(centre + reach), items) + 1
        )
        nodes = np.unique(np.linspace(won[0], won[-1], _NODES).round())
        allowed = np.floor(np.interp(won, nodes, [self._most_lost(items, int(n)) for n in nodes]))
        chances = _cdf(won, items, self._wins) - _cdf(won - 1, items, self._wins)
        lost_share = min(self._losses / (1 - self._wins), 1) if self._losses else 0.0
        return float(chances @ _cdf(allowed, items - won, lost_share) / chances.sum())

    def items(self, power: Fraction) -> int:
        """A number of items that has this power, while about 1% fewer have not."""
        deviations = NormalDist().inv_cdf(float(power)) - NormalDist().inv_cdf(self._delta)
        guess = self._variance * (deviations / self._room) ** 2 + 2 / self._room
        if guess > _MOST_ITEMS:
            raise out_of_reach(guess)
        found = least_on_ladder(lambda n: self.power(n) >= power, 100, _MOST_ITEMS, guess)
        if found is None:
            raise out_of_reach(_MOST_ITEMS)
        return found

    def _most_lost(self, items: int, won: int) -> float:
        """The most items lost that pass, or −1, plus the part of one more that would fit."""

        @cache
        def excess(lost: int) -> float:
            log_p = log_mean_p([0, 0.5, 1], [won, items - won - lost, lost], self._target)
            return log_p - math.log(self._delta)

        even, deviations = won + items * (2 * self._target - 1), NormalDist().inv_cdf(self._delta)
        near = even + deviations * math.sqrt(won + even)
        too_many = least(lambda lost: excess(lost) > 0, 0, items - won, near)
        if not too_many:
            return items - won if too_many is None else -1
        return too_many - excess(too_many) / (excess(too_many) - excess(too_many - 1))


def _cdf(k: np.ndarray, n: np.ndarray | int, p: float) -> np.ndarray:
    """P(Bin(n, p) <= k)."""
    inner = betainc(np.maximum(n - k, 1), np.maximum(k + 1, 1), 1 - p)
    return np.where(k < 0, 0.0, np.where(k >= n, 1.0, inner))
