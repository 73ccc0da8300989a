"""The limits for a finite lot, against whole-number arithmetic."""

from fractions import Fraction
from math import comb

import numpy as np
import pytest

from certlearn import InputError
from certlearn.bounds import binomial_upper
from certlearn.bounds.lots import lot_lower, lot_upper, most_in_lot


def exactly(k, n, wrong, size):
    return Fraction(comb(wrong, k) * comb(size - wrong, n - k), comb(size, n))


def test_known_values():
    assert lot_upper(0, 200, 500, 0.05) == pytest.approx(0.01)
    assert (lot_lower(3, 8, 8, 0.05), lot_upper(3, 8, 8, 0.05)) == (0.375, 0.375)
    assert (lot_lower(0, 0, 8, 0.05), lot_upper(0, 0, 8, 0.05)) == (0, 1)
    endless = binomial_upper(300, 10**4, 0.05, 20)
    assert endless - 1e-6 < lot_upper(300, 10**4, 10**12, 0.05, 20) < endless
    with pytest.raises(InputError, match="cannot come from a lot of 5"):
        lot_upper(0, 6, 5, 0.05)


def test_it_inverts_the_hypergeometric_tail():
    rng = np.random.default_rng(0)
    for _ in range(150):
        size = int(rng.integers(1, 300))
        k, n = sorted(rng.integers(0, size + 1, 2).tolist())
        delta = Fraction(int(rng.choice([1, 50, 900])), 1009)
        most = most_in_lot(k, n, size, delta)
        assert sum(exactly(j, n, most, size) for j in range(k + 1)) >= delta
        assert most == size or sum(exactly(j, n, most + 1, size) for j in range(k + 1)) < delta


def test_exact_coverage():
    n, size = 25, 60

    def worst(short):
        limits = [most_in_lot(k, n, size, 0.05) - short for k in range(n + 1)]
        return max(
            sum(exactly(k, n, wrong, size) for k in range(n + 1) if limits[k] < wrong)
            for wrong in range(size + 1)
        )

    assert worst(0) <= 0.05 < worst(1)
