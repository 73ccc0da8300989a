"""The four inverses: safe, tight, and strict about their arguments."""

import math
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import flint
import mpmath
import numpy as np
import pytest

from certlearn import InputError, bounds
from certlearn.bounds import binomial_lower, binomial_upper, inverses, kl_lower, kl_upper
from certlearn.bounds.balls import precise
from certlearn.bounds.estimates import near_kl_upper, near_upper
from certlearn.bounds.sizes import rows_needed
from certlearn.bounds.tails import log_cdf

TIGHT = Fraction(1, 10**11)
DELTAS = [Fraction(1, 20), Fraction(1, 2), Fraction(99, 100), Fraction(1, 10**9)]


def exact_cdf(k, n, p):
    up, down = p.numerator, p.denominator
    return Fraction(
        sum(math.comb(n, j) * up**j * (down - up) ** (n - j) for j in range(k + 1)), down**n
    )


def wide_cdf(k, n, p):
    """F(k; n, p) for p >= k/n, by plain summation at the caller's precision."""
    p = mpmath.mpf(p)
    term = total = mpmath.binomial(n, k) * p**k * (1 - p) ** (n - k)
    while k and term > total * 1e-30:
        term *= k * (1 - p) / ((n - k + 1) * p)
        total, k = total + term, k - 1
    return total


def test_binomial_ends_are_safe_and_tight_in_exact_arithmetic():
    rng = random.Random(1)
    for _ in range(400):
        n = rng.randint(1, 40)
        k, delta, bits = rng.randint(0, n - 1), rng.choice(DELTAS), rng.choice([0, 0, 7, 300])
        upper, lower = binomial_upper(k, n, delta, bits), binomial_lower(n - k, n, delta, bits)
        for read in (Fraction, lambda value: Fraction(repr(value))):
            assert exact_cdf(k, n, read(upper)) <= delta / 2**bits
            assert exact_cdf(k, n, 1 - read(lower)) <= delta / 2**bits
        assert exact_cdf(k, n, Fraction(upper) * (1 - TIGHT)) > delta / 2**bits
        assert exact_cdf(k, n, 1 - Fraction(lower) * (1 + TIGHT)) > delta / 2**bits


@mpmath.workdps(60)
def test_binomial_ceiling_is_safe_and_tight_on_many_rows():
    rng = random.Random(2)
    for _ in range(60):
        n = int(10 ** rng.uniform(3, 9))
        k, bits = int(min(n / 2, 10**5) ** rng.random()), rng.choice([0, 31.5, 5000])
        level, upper = mpmath.mpf("0.05") / mpmath.mpf(2) ** bits, binomial_upper(k, n, 0.05, bits)
        assert wide_cdf(k, n, upper) <= level < wide_cdf(k, n, upper * (1 - 1e-11))


@mpmath.workdps(400)
def test_kl_ends_are_safe_and_tight():
    def kl(q, p):
        q, p = mpmath.mpf(q), mpmath.mpf(p)
        return sum(a * mpmath.log(a / b) if b else mpmath.inf for a, b in ((q, p), (1 - q, 1 - p)))

    rng = random.Random(3)
    for _ in range(200):
        n, small, bits = int(10 ** rng.uniform(0, 9)), 10 ** rng.uniform(-9, 0), rng.choice([0, 90])
        mean = rng.choice([small, 1 - small])
        budget = (bits * mpmath.log(2) + mpmath.log(20)) / n
        upper, lower = kl_upper(mean, n, 0.05, bits), kl_lower(mean, n, 0.05, bits)
        assert lower < mean < upper
        assert kl(mean, upper) >= budget > kl(mean, max(upper * (1 - 1e-11), mean))
        assert kl(mean, lower) >= budget
        assert lower < 1e-300 or kl(mean, min(lower * (1 + 1e-11), mean)) < budget


@pytest.mark.parametrize("guess", [-12.0, -3.0, 0.0, 40.0])
def test_one_step_from_a_bad_guess_is_still_safe(monkeypatch, guess):
    monkeypatch.setattr(inverses, "_guess_log_odds", lambda *_: guess)
    monkeypatch.setattr(inverses, "_MOST_STEPS", 1)
    ceiling = bounds.row_pointer(5, 30, 0, 0.05).value  # This route has no cache.
    assert exact_cdf(5, 30, Fraction(ceiling)) <= Fraction(1, 20)


@precise
def test_the_tail_ball_holds_the_exact_tail_on_both_sides_of_the_mean():
    for p in (Fraction(1, 50), Fraction(1, 2), Fraction(9, 10)):
        for k in range(0, 301, 7):
            exact, found = exact_cdf(k, 300, p), log_cdf(k, 300, p)
            assert found.overlaps((flint.arb(exact.numerator) / exact.denominator).log())
            assert found.rad() < 1e-12


def test_known_small_inputs():
    assert binomial_lower(0, 12, 0.025) == 0
    assert round(binomial_upper(0, 12, 0.025), 6) == 0.264648
    assert round(binomial_lower(12, 12, 0.025), 6) == 0.735352
    assert binomial_upper(12, 12, 0.025) == 1
    assert round(binomial_upper(0, 800, 1e-9), 10) == 0.0255714499
    assert round(binomial_upper(0, 10, 0.05), 6) == 0.258866
    assert round(binomial_upper(0, 30, 0.05), 6) == 0.095034
    assert rows_needed(0, 0.1, 0.05) == 29
    assert [bounds.rows_for_errors(k, 0.02, 0.05) for k in range(4)] == [149, 236, 313, 386]
    assert 1 - bounds.grouped(0.2, 5, 0.025).value <= 0.284
    assert 1 - bounds.grouped_lower(0.2, 5, 0.025).value >= 0.995


def test_no_rows_or_endless_bits_show_nothing():
    assert binomial_upper(0, 0, 0.05) == kl_upper(0, 0, 0.05) == 1
    assert binomial_lower(0, 0, 0.05) == kl_lower(1, 0, 0.05) == 0
    for bits in (1e9, 1e300, 10**400):
        assert binomial_upper(3, 10, 0.05, bits) == kl_upper(0.3, 10, 0.05, bits) == 1
        assert binomial_lower(3, 10, 0.05, bits) == kl_lower(0.3, 10, 0.05, bits) == 0


def test_numpy_scalars_are_taken():
    found = binomial_upper(np.int32(10**5), np.int32(10**9), np.float64(0.05), np.int64(3))
    assert type(found) is float
    assert found == binomial_upper(10**5, 10**9, 0.05, 3)


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (binomial_upper, (5, 4, 0.05), "cannot exceed rows"),
        (binomial_upper, (-1, 4, 0.05), "errors must be a whole number"),
        (binomial_upper, (1.5, 4, 0.05), "errors must be a whole number"),
        (binomial_upper, (True, 4, 0.05), "errors must be a whole number"),
        (binomial_upper, (1, 10**16, 0.05), "rows must be"),
        (binomial_lower, (1, 4, 95), "For 95% confidence, use 0.05"),
        (binomial_lower, (1, 4, 0), "above 0"),
        (binomial_lower, (1, 4, "0.05"), "finite number"),
        (binomial_upper, (1, 4, 0.05, -1), "bits must be at least 0"),
        (binomial_upper, (1, 4, 0.05, math.inf), "finite number"),
        (kl_upper, (math.nan, 4, 0.05), "finite number"),
        (kl_lower, (1.1, 4, 0.05), "from 0 to 1"),
    ],
)
def test_bad_arguments(function, arguments, message):
    with pytest.raises(InputError, match=message):
        function(*arguments)


def test_threads_agree_and_leave_the_precision_alone():
    def ceiling(k):
        return kl_upper(k / 1000, 1000, 0.05)

    before = flint.ctx.prec
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(ceiling, range(300))) == list(map(ceiling, range(300)))
    assert flint.ctx.prec == before


def test_import_brings_in_no_array_library():
    script = (
        "import sys, certlearn.tasks.plan.run; assert not {'numpy', 'scipy'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("bits", [0, 25, 5000])
def test_estimates_are_near(bits):
    cases = [(round(n * q), n) for n in (0, 1, 20, 700, 10**8) for q in (0, 0.002, 0.3, 0.97, 1)]
    k, n = np.array(cases).T
    mean = k / np.maximum(n, 1)
    exact = [binomial_upper(*case, 0.05, bits) for case in cases]
    assert near_upper(k, n, 0.05, bits) == pytest.approx(exact, rel=1e-3)
    exact = [kl_upper(q, rows, 0.05, bits) for q, rows in zip(mean, n, strict=True)]
    assert near_kl_upper(mean, n, 0.05, bits) == pytest.approx(exact, rel=1e-6)
