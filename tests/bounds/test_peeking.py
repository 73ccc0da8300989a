"""The sequential test: its definition, its validity under peeking, and when it stops."""

import math
from fractions import Fraction

import numpy as np
import pytest
from scipy.stats import binom

from certlearn.bounds import SequentialTest, sequential_upper
from certlearn.bounds.peeking import BETS
from certlearn.bounds.stopping import stops

LEVEL = Fraction(1, 20)


def wealth(k, n, target, against=False):
    """The published definition, in exact arithmetic."""
    total = 0
    for j in range(1, 32, 2):
        f = (1 - Fraction(j, 32) ** 2) ** (-1 if against else 1)
        total += Fraction(j, 256) * f**k / (1 - target + target * f) ** n
    return total


def test_the_weights_sum_to_one():
    assert sum(weight for weight, _ in BETS) == 1


@pytest.mark.parametrize("target", [Fraction(1, 10), Fraction(7, 10)])
def test_decisions_follow_the_definition(target):
    test = SequentialTest(target, LEVEL)
    for k in range(6):
        n = test.rows_to_show(k)
        assert wealth(k, n - 1, target) < 20 <= wealth(k, n, target)
        assert (test.decide(k, n - 1), test.decide(k, n)) == ("keep going", "shown")
    for n in (20, 45, 90):
        k = test.errors_to_refute(n)
        assert wealth(k - 1, n, target, True) < 20 <= wealth(k, n, target, True)
        assert (test.decide(k - 1, n), test.decide(k, n)) == ("keep going", "refuted")


def test_a_level_a_hair_too_strict_is_not_met():
    target = Fraction(1, 10)
    exactly = 1 / wealth(1, 70, target)
    assert SequentialTest(target, exactly * (1 + Fraction(1, 10**9))).decide(1, 70) == "shown"
    for digits in range(14, 60, 3):
        assert SequentialTest(target, exactly - exactly / 10**digits).decide(1, 70) == "keep going"


@pytest.mark.parametrize(("k", "n"), [(0, 30), (3, 60), (20, 40)])
def test_the_ceiling_is_the_least_target_shown(k, n):
    ceiling = Fraction(repr(sequential_upper(k, n, LEVEL).certified()))
    assert wealth(k, n, ceiling * (1 - Fraction(1, 10**10))) < 20 <= wealth(k, n, ceiling)


def test_the_ceiling_is_one_without_evidence():
    assert sequential_upper(0, 0, LEVEL).value == sequential_upper(5, 5, LEVEL).value == 1


@pytest.mark.parametrize("target", [0.02, 0.3])
def test_peeking_after_each_of_5000_labels(target):
    """The true error is the target itself, the worst case for both decisions."""
    trials, n = 1500, np.arange(1, 5001)
    k = (np.random.default_rng(11).random((trials, 5000), np.float32) < target).cumsum(1, np.int16)
    test = SequentialTest(target, LEVEL)
    to_show = [test.rows_to_show(errors) for errors in range(k.max() + 1)]
    shown = (k < np.searchsorted(to_show, n, side="right")).any(axis=1)
    refuted = (k >= [test.errors_to_refute(rows) for rows in n.tolist()]).any(axis=1)
    naive = (k < binom.ppf(0.05, n, target)).any(axis=1)
    allowed = binom.isf(1e-6, trials, 0.05)
    assert max(shown.sum(), refuted.sum()) <= allowed < naive.sum()


@pytest.mark.parametrize(("true_error", "most"), [(0, 250), (0.01, 1000), (0.015, 4800)])
def test_median_stops(true_error, most):
    assert stops(true_error, 0.02, LEVEL).rows_for(0.5) <= most


def test_the_law_of_the_stop_is_complete_and_ordered():
    law = stops(0.05, 0.1, LEVEL, bits=3)
    assert law.shown[-1] == pytest.approx(1, abs=1e-3)
    assert law.chance_by(law.rows[0] - 1) == 0
    assert law.chance_by(law.rows[0]) == pytest.approx(math.pow(0.95, law.rows[0]))
    assert law.rows_for(0.2) < law.rows_for(0.5) < law.mean < law.rows_for(0.9)
    assert law.rows_for(1) is None
