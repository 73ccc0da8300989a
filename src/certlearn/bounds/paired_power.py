"""The power of the exact McNemar test, on which two models are compared (`paired`)."""

import math
from fractions import Fraction
from functools import cache
from statistics import NormalDist

from certlearn.bounds.arguments import MOST_ROWS
from certlearn.bounds.balls import nats, precise
from certlearn.bounds.power import chance_of_at_most, out_of_reach
from certlearn.bounds.sizes import shows
from certlearn.bounds.steps import Boundary, least

_HALF = Fraction(1, 2)
_BLOCK = 256
_MOST_DISAGREEMENTS = 10**8  # The work grows with the square root of this.
_DEVIATIONS = 7  # Counts further than this from their mean hold under 1e-11 of the chance.


class PairedPower:
    """Model A is right on a share `gap` more items than B, and they differ on `disagreement`.

    Of m items on which they differ, A's errors are Bin(m, (disagreement − gap)/(2·disagreement)).
    A wins if so few would have chance at most `level` under a fair coin. The power is the chance
    of that, averaged over m.
    """

    def __init__(self, gap: Fraction, disagreement: Fraction, level: Fraction) -> None:
        self._gap, self._differ, self._level = gap, disagreement, level
        self._worse = (disagreement - gap) / (2 * disagreement)
        self._too_many = Boundary(
            lambda m, k: not shows(k, m, _HALF, nats(level)), lambda m: m, 0.5
        )
        self._block = cache(self._powers_from)

    def power(self, items: int) -> float:
        """The chance that A is shown to be better on so many items."""
        if items * self._differ > 2 * _MOST_DISAGREEMENTS:
            raise out_of_reach(items)
        share = float(self._differ)
        if share == 1:
            return self._given(items)
        reach = _DEVIATIONS * math.sqrt(items * share * (1 - share)) + 15
        first = max(0, math.floor(items * share - reach))
        weight, weights, total = 1e-100, 0.0, 0.0
        for m in range(first, min(items, math.ceil(items * share + reach)) + 1):
            weights += weight
            total += weight * self._given(m)
            weight *= (items - m) * share / ((m + 1) * (1 - share))
        return total / weights

    def items(self, power: Fraction) -> int:
        """A number of items that has this power, while one fewer has not."""
        z = NormalDist().inv_cdf
        gap, share = float(self._gap), float(self._differ)
        deviations = z(float(power)) * math.sqrt(max(share - gap**2, 0))
        deviations -= z(float(self._level)) * math.sqrt(share)
        guess = (deviations / gap) ** 2 + 2 / gap
        if guess * share > _MOST_DISAGREEMENTS:
            raise out_of_reach(guess)
        if (found := least(lambda n: self.power(n) >= power, 1, MOST_ROWS, guess)) is None:
            raise out_of_reach(math.inf)
        return found

    def _given(self, m: int) -> float:
        return self._block(m - m % _BLOCK)[m % _BLOCK]

    @precise
    def _powers_from(self, first: int) -> list[float]:
        """The power given each of a block of m: exact at the first, then by recurrence."""
        k = self._too_many(first)  # The fewest errors with which A does not win.
        fair, true = _Walk(k, first, _HALF), _Walk(k, first, self._worse)
        level, powers = float(self._level), []
        for _ in range(_BLOCK):
            powers.append(true.fewer)
            fair.add_trial()
            true.add_trial()
            if fair.fewer + fair.exactly < level:
                fair.allow_one_more()
                true.allow_one_more()
        return powers


class _Walk:
    """P(Bin(n, p) < k) and P(Bin(n, p) = k), kept up to date as n and k grow."""

    def __init__(self, k: int, n: int, p: Fraction) -> None:
        self._k, self._n, self._p = k, n, float(p)
        self.fewer = chance_of_at_most(k - 1, n, p)
        self.exactly = chance_of_at_most(k, n, p) - self.fewer
        self._before = self.fewer - chance_of_at_most(k - 2, n, p)

    def add_trial(self) -> None:
        p, k, n = self._p, self._k, self._n + 1
        self.fewer -= p * self._before
        self.exactly = (1 - p) * self.exactly + p * self._before
        self._before *= (1 - p) * n / (n - k + 1)
        self._n = n

    def allow_one_more(self) -> None:
        p, k = self._p, self._k + 1
        self.fewer += self.exactly
        self._before = self.exactly
        self.exactly *= p * (self._n - k + 1) / ((1 - p) * k)
        self._k = k
