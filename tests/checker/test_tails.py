"""The checker's tails, against exact sums and against the package's bounds."""

import math
from collections import Counter
from fractions import Fraction

import mpmath
import numpy as np
import pytest

from certlearn import checker
from certlearn.bounds.betting import BettingTest, sequential_ceiling
from certlearn.bounds.mean import mean_ceiling
from certlearn.certificate.format.files import as_json
from certlearn.certificate.issue import issue_bare
from certlearn.certificate.spec import ClaimSpec
from certlearn.certificate.statistic import Statistic
from tests.oracles.mean import exceeds

DELTA = Fraction(1, 20)
LEVEL = checker.log(DELTA, up=False)


def precise(value):
    return mpmath.mpf(value.numerator) / value.denominator


def excess(tail, chance):
    with mpmath.workdps(90):
        return precise(tail) - mpmath.log(precise(chance))


def losses_of(values, counts, weights=None):
    weights = [1.0] * len(values) if weights is None else weights
    histogram = Counter()
    for value, weight, count in zip(values, weights, counts, strict=True):
        histogram[float(value), float(weight)] += int(count)
    return checker.Losses(histogram.total(), 0.0, histogram)


@pytest.mark.parametrize(("k", "n"), [(0, 1), (3, 20), (40, 299), (100, 700)])
def test_the_binomial_tail_is_just_above_the_exact_one(k, n):
    p = Fraction(37, 100)
    exact = sum(math.comb(n, j) * p**j * (1 - p) ** (n - j) for j in range(k + 1))
    assert 0 <= excess(checker.binomial_tail(k, n, p), exact) < 1e-19


@pytest.mark.parametrize(
    ("k", "n", "wrong", "lot"), [(0, 200, 6, 500), (8, 18, 11, 20), (90, 400, 700, 2000)]
)
def test_the_lot_tail_is_just_above_the_exact_one(k, n, wrong, lot):
    ways = sum(math.comb(wrong, j) * math.comb(lot - wrong, n - j) for j in range(k + 1))
    tail = checker.lot_tail(k, n, lot, Fraction(wrong - 1, lot))
    assert 0 <= excess(tail, Fraction(ways, math.comb(lot, n))) < 1e-19 if ways else tail < -1e6


@pytest.mark.parametrize("values", [(0.0, 1.0), (0.125, 0.7001953125)])
def test_the_betting_tail_crosses_where_the_package_says(values):
    upper = Fraction(sequential_ceiling(values, [900, 30], DELTA))
    losses = losses_of(values, [900, 30])
    assert checker.betting_tail(losses, upper) <= LEVEL
    assert checker.betting_tail(losses, upper * Fraction(999_999, 10**6)) > LEVEL


@pytest.mark.parametrize("seed", range(10))
def test_no_witness_takes_the_sum_below_the_exact_tail(seed):
    random = np.random.default_rng(seed)
    values, weights = random.integers(0, 9, 7) / 8, random.integers(1, 4, 7) + 0.0
    losses, u = losses_of(values, [1] * 7, weights), random.uniform(0.3, 0.95)
    slopes = [
        Fraction(w) * (Fraction(x) - Fraction(u)) for x, w in zip(values, weights, strict=True)
    ]
    exact = exceeds([*slopes, 3 * (1 - Fraction(u))])
    for _ in range(20):
        a, h = random.uniform(0.01, 0.99) / (3 * (1 - u)), 10 ** random.uniform(-2, 1)
        assert (
            excess(checker.mean_tail(losses, 3.0, u, a, h, int(random.integers(1, 99))), exact) >= 0
        )


def exact_sum(values, counts, u, a, h, last):
    """The witness's bound with no rounding, and so no allowance."""
    slopes = [(mpmath.mpf(x) - u, c) for x, c in zip([*values, 1], [*counts, 1], strict=True)]
    line = [mpmath.mpc(a, mpmath.mpf(h) * k) for k in range(last + 1)]
    moments = [mpmath.exp(-sum(c * mpmath.log(1 - s * w) for w, c in slopes)) for s in line]
    terms = [(m / s).real * h for m, s in zip(moments, line, strict=True)]
    squares = [(c, (line[-1].imag * w / (1 - a * w)) ** 2) for w, c in slopes]
    cut_off = abs(moments[-1]) / sum(c * z / (1 + z) for c, z in squares)
    return mpmath.log((sum(terms) - terms[0] / 2 + cut_off) / mpmath.pi)


@pytest.mark.parametrize("units", [30, 3_000, 3 * 10**8])
@pytest.mark.parametrize("bits", [0, 300])
def test_the_allowance_covers_the_rounding_and_the_package_leaves_room_for_it(units, bits):
    values, counts = [0.0, 0.25, 0.875], [units // 2, units // 3, units // 6]
    u, witness = mean_ceiling(values, counts, DELTA, bits)
    witness = float(witness.tilt), float(witness.step), int(witness.terms)
    tail = checker.mean_tail(losses_of(values, counts), 1.0, u, *witness)
    assert tail <= checker.log(DELTA / 2**bits, up=False)
    with mpmath.workdps(50):
        room = precise(tail) - exact_sum(values, counts, u, *witness)
    assert checker.ROUNDING * units < room < 1e-3


@pytest.mark.parametrize(
    ("errors", "rows", "more"),
    [
        (0, 1, {}),
        (1, 1, {}),
        (9, 10, {"tried": 3}),
        (0, 10**9, {"tried": 2**5000}),
        (10**6, 10**9, {"tried": 40}),
        (3, 200, {"lot_size": 500}),
        (3, 200, {"lot_size": 200}),
    ],
    ids=range(7),
)
def test_the_checker_confirms_the_packages_ceilings_and_nothing_lower(errors, rows, more):
    saved = as_json(issue_bare(Statistic(rows, errors), ClaimSpec("fixed", **more)))
    checker.Checker(saved).judge(None)
    lower = math.nextafter(saved["certificate"]["error_upper"] * (1 - 1e-12), 0)
    saved["certificate"]["error_upper"] = saved["certificate"]["claims"][0]["upper"] = lower
    with pytest.raises(checker.Rejected, match="does not follow"):
        checker.Checker(saved).judge(None)


@pytest.mark.parametrize(("target", "verdict"), [("0.5001", "keep going"), ("0.4999", "refuted")])
def test_the_bets_against_a_target_allow_for_the_rounding_of_losses(target, verdict):
    values, counts, target = [0.5 + 2**-12], [10**6], Fraction(target)
    tail = checker.betting_tail(losses_of(values, counts), target, against=True)
    assert BettingTest(target, DELTA).decide_losses(values, counts) == verdict
    assert (tail <= LEVEL) == (verdict == "refuted")
