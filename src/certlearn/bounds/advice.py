"""How many units the `mean` ceiling needs to come down to a target."""

from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from certlearn.bounds.arguments import as_written, chance
from certlearn.bounds.balls import Number
from certlearn.bounds.histograms import histogram, zero_one_counts
from certlearn.bounds.mean import surely_passes
from certlearn.bounds.sizes import rows_needed
from certlearn.bounds.steps import least_on_ladder
from certlearn.support.arrays import Floats
from certlearn.support.rounding import rounded_down

_MOST_UNITS = 10**12


def rows_needed_for_losses(
    values: ArrayLike, counts: ArrayLike, max_error: Number, delta: Number, bits: Number = 0.0
) -> int | None:
    """`rows_needed` for `mean_upper`: units from which losses in these proportions pass.

    It allows for the proportions being rounded to whole units in the worst way. Give it the losses
    as they will be counted, that is, after `rounded_up_losses`.
    """
    losses, sizes = histogram(values, counts)
    if not len(losses):
        return None
    if found := zero_one_counts(losses, sizes):
        return rows_needed(Fraction(*found), max_error, delta, bits)
    target = rounded_down(as_written(chance(max_error, "max_error")))
    order = np.argsort(-losses)
    losses, at_or_above = losses[order], np.cumsum(sizes[order]) / sizes.sum()
    if losses @ sizes[order] / sizes.sum() >= target:
        return None

    def worst_counts(n: int) -> Floats:
        return np.diff(np.minimum(n * at_or_above + 1, n), prepend=0)

    def enough(n: int) -> bool:
        return surely_passes(losses, worst_counts(n), target, delta, bits)

    return least_on_ladder(enough, 1000, _MOST_UNITS, sizes.sum())
