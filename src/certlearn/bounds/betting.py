"""The sequential test of `peeking` for any losses in [0, 1], kept as a histogram.

Losses of 0 and 1 give exactly the decisions and the ceilings of `SequentialTest`.
"""

from fractions import Fraction

import numpy as np
from flint import arb
from numpy.typing import ArrayLike

from certlearn.bounds.arguments import MOST_ROWS
from certlearn.bounds.balls import Number, precise
from certlearn.bounds.histograms import (
    extended,
    histogram,
    least_losses,
    losses_of,
    zero_one_counts,
)
from certlearn.bounds.peeking import (
    BETS,
    Decision,
    SequentialTest,
    Wealth,
    error_gains,
    least_shown,
)
from certlearn.bounds.steps import least
from certlearn.support.arrays import Floats, Mask

# A unit's gain is below 3 in size and is worked out to within 2^-46, its share of the sum's
# rounding included. The rest is room for a checker that works in floats too.
_ROUNDING = 2.0**-42
_AT_ONCE = 4096


class BettingTest(SequentialTest):
    """`sequential`: a test of "true mean loss <= max_error" that may be asked after every unit.

    The losses may have been rounded up, so it bets against the target on their `least_losses`.
    """

    def decide_losses(self, values: ArrayLike, counts: ArrayLike) -> Decision:
        """The answer when `counts` units have had each of the `values`."""
        losses, sizes = histogram(values, counts)
        n = int(sizes.sum())
        if self._in_favour.is_enough(_gains(losses, sizes, self._in_favour.factors), n):
            return "shown"
        if self._against.is_enough(_gains(least_losses(losses), sizes, self._against.factors), n):
            return "refuted"
        return "keep going"

    def first_decision(
        self, values: ArrayLike, counts: ArrayLike, later: ArrayLike
    ) -> tuple[Decision, Floats, Floats]:
        """Add the `later` losses in order to the histogram so far, up to the first decision.

        Returns the decision, and the histogram at that point (with every loss, if there is none).
        """
        seen, losses = histogram(values, counts), losses_of(later, "losses")
        for first in range(0, len(losses), _AT_ONCE):
            block = losses[first : first + _AT_ONCE]
            likely = _may_be_enough(self._in_favour, *seen, block) | _may_be_enough(
                self._against, least_losses(seen[0]), seen[1], least_losses(block)
            )
            for last in np.flatnonzero(likely):
                then = extended(*seen, block[: last + 1])
                if (decision := self.decide_losses(*then)) != "keep going":
                    return decision, *then
            seen = extended(*seen, block)
        return "keep going", *seen

    def clean_rows_to_show(self, values: ArrayLike, counts: ArrayLike) -> int | None:
        """How many more units with no loss show the target, after these `values` and `counts`."""
        losses, sizes = histogram(values, counts)
        gains, n = _gains(losses, sizes, self._in_favour.factors), int(sizes.sum())
        return least(lambda more: self._in_favour.is_enough(gains, n + more), 0, MOST_ROWS)


def sequential_ceiling(
    values: ArrayLike, counts: ArrayLike, delta: Number, bits: Number = 0
) -> float:
    """`sequential_upper` for a histogram: the least target that the test calls shown."""
    losses, sizes = histogram(values, counts)
    return least_shown(_gains(losses, sizes, [f for _, f in BETS]), int(sizes.sum()), delta, bits)


@precise
def _gains(values: Floats, counts: Floats, factors: list[Fraction]) -> list[arb]:
    if found := zero_one_counts(values, counts):
        return error_gains(found[0], factors)
    radius = _ROUNDING * (float(counts.sum()) + 64)
    return [arb(float((counts * np.log1p(values * float(f - 1))).sum()), radius) for f in factors]


def _may_be_enough(wealth: Wealth, values: Floats, counts: Floats, later: Floats) -> Mask:
    """After each of the `later` losses, whether the wealth may be enough. It misses no time."""
    starts, _, per_row = np.array(wealth.rough).T
    stakes = np.array([float(f - 1) for f in wealth.factors])
    so_far = starts + counts @ np.log1p(np.outer(values, stakes)) + counts.sum() * per_row
    logs = so_far + np.cumsum(np.log1p(np.outer(later, stakes)) + per_row, axis=0)
    slack = 1e-8 + 1e-12 * counts.sum()
    return np.exp(np.clip(logs, -50, 1)).sum(axis=1) >= 1 - slack
