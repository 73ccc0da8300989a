"""Plans against plain scans over every size."""

import random
from fractions import Fraction

import numpy as np
import pytest
from scipy.stats import binom

from certlearn import bounds
from certlearn.bounds.paired_power import PairedPower
from certlearn.bounds.steps import least


def most_errors(rows, rate, level):
    k = binom.ppf(level, rows, rate)
    return k - (binom.cdf(k, rows, rate) > level)


def test_least_finds_the_step_from_any_guess():
    for step in range(-1, 14):
        for near in (None, *range(-2, 15)):
            expected = None if step > 11 else max(step, 2)
            assert least(lambda x, step=step: x >= step, 2, 11, near) == expected


def test_plan_equals_a_scan():
    rng = random.Random(5)
    for _ in range(60):
        target = rng.uniform(0.03, 0.9)
        p, bits = target * rng.uniform(0.01, 0.75), rng.choice([0, 0, 9])
        delta, power = rng.choice([0.45, 0.05, 0.001]), rng.choice([0.1, 0.51, 0.8, 0.999])
        found = bounds.plan(p, target, delta, power, bits)
        n = np.arange(1, 2 * found.rows_stable + 100)
        k = most_errors(n, target, delta / 2**bits)
        enough = binom.cdf(k, n, p) >= power
        assert found.rows == n[enough][0]
        assert found.rows_stable == n[~enough].max(initial=0) + 1
        assert found.max_errors == k[found.rows - 1]
        assert bounds.binomial_upper(found.max_errors, found.rows, delta, bits) <= target
        assert bounds.binomial_upper(found.max_errors + 1, found.rows, delta, bits) > target


@pytest.mark.parametrize(
    ("gap", "differ", "level"),
    [
        ("0.05", "0.2", "0.025"),
        ("0.1", "0.1", "0.025"),
        ("0.1", "1", "1e-6"),
        ("0.02", "0.5", "0.2"),
    ],
)
def test_separation_equals_a_direct_sum(gap, differ, level):
    gap, differ, level = map(Fraction, (gap, differ, level))
    test = PairedPower(gap, differ, level)
    items = test.items(Fraction(4, 5))
    for n in (1, 30, items - 1, items):
        m = np.arange(n + 1)
        wins = binom.cdf(most_errors(m, 0.5, float(level)), m, float((1 - gap / differ) / 2))
        assert test.power(n) == pytest.approx(binom.pmf(m, n, float(differ)) @ wins, abs=1e-9)
    assert test.power(items - 1) < 0.8 <= test.power(items)
