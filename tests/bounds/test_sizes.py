"""Following the advice on rows passes."""

import math
from fractions import Fraction

import numpy as np
import pytest

from certlearn.bounds import binomial_upper
from certlearn.bounds.advice import rows_needed_for_losses
from certlearn.bounds.histograms import rounded_up_losses
from certlearn.bounds.mean import mean_ceiling
from certlearn.bounds.sizes import rows_needed


@pytest.mark.parametrize(
    ("rate", "target", "bits"),
    [("0.01", 0.02, 0), ("0.001", 0.02, 0), ("0.013", 0.02, 12), ("0.3", 0.35, 0), ("0.7", 0.9, 0)],
)
def test_the_same_rate_passes_at_every_size_from_the_advice_on(rate, target, bits):
    def passes(n):
        return binomial_upper(math.ceil(n * Fraction(rate)), n, 0.05, bits) <= target

    needed = rows_needed(Fraction(rate), target, 0.05, bits)
    assert all(map(passes, range(needed, needed + 300)))
    assert not passes(needed - 1)


def test_a_rate_at_the_target_never_passes():
    assert rows_needed(0.02, 0.02, 0.05) is None
    assert rows_needed_for_losses([0, 0.5], [1, 1], 0.25, 0.05) is None
    assert rows_needed_for_losses([], [], 0.25, 0.05) is None


@pytest.mark.parametrize(
    ("values", "counts", "target", "bits"),
    [
        ([0.1], [1000], 0.115, 0),
        ([0.1], [1000], 0.101, 10),
        ([0, 0.25, 0.5, 1], [50, 30, 15, 5], 0.22, 0),
        ([0.05, 0.9], [99, 1], 0.07, 20),
    ],
)
def test_losses_in_the_same_proportions_pass_at_the_advised_size(values, counts, target, bits):
    values = rounded_up_losses(values)

    def passes(n):
        at_or_above = np.ceil(n * np.cumsum(counts[::-1]) / sum(counts))
        return mean_ceiling(values[::-1], np.diff(at_or_above, prepend=0), 0.05, bits)[0] <= target

    needed = rows_needed_for_losses(values, counts, target, 0.05, bits)
    assert all(map(passes, [*range(needed, needed + 5), 2 * needed]))
    assert not passes(int(needed * 0.85))


def test_losses_of_0_and_1_get_the_binomial_advice():
    assert rows_needed_for_losses([0, 1], [99, 1], 0.02, 0.05) == rows_needed(0.01, 0.02, 0.05)
