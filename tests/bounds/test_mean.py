"""The `mean` and `ratio` ceilings: their values, their witnesses and their coverage."""

import json
import math
from fractions import Fraction
from pathlib import Path

import mpmath
import numpy as np
import pytest
from scipy import stats

from certlearn import InputError, bounds
from certlearn.bounds.estimates import near_histogram_upper, near_mean_upper
from certlearn.bounds.histograms import complements, rounded_up_losses
from certlearn.bounds.mean import log_mean_p, mean_ceiling, ratio_ceiling
from tests.oracles.mean import exceeds, log_tail_from_witness, slopes_at

CASES = json.loads((Path(__file__).parents[1] / "reference_values.json").read_text())["cases"]


def counted(losses):
    return np.unique(rounded_up_losses(losses), return_counts=True)


def floats(texts):
    return [float(text) for text in texts]


@pytest.mark.parametrize("case", [case for case in CASES if case["id"] == "mean"])
def test_reference_values_to_eight_digits_on_the_safe_side(case):
    given, truth = case["in"], Fraction(case["out"]["upper"])
    losses = np.repeat(floats(given["values"]), given["counts"])
    level = float(given["delta"]), given["bits"]
    assert 0 <= Fraction(bounds.mean_upper(losses, *level)) - truth < truth * 1e-8
    assert 0 <= 1 - truth - Fraction(bounds.mean_lower(1 - losses, *level)) < truth * 1e-8


def test_the_reference_ratio():
    (case,) = (case for case in CASES if case["id"] == "ratio")
    values, counts, weights, most, delta = case["in"].values()
    upper, _ = ratio_ceiling(floats(values), floats(weights), counts, float(most), float(delta))
    assert 0 <= Fraction(upper) - Fraction(case["out"]["upper"]) < 1e-9


def test_it_agrees_with_the_exact_recursion():
    rng = np.random.default_rng(0)
    for _ in range(40):
        n, delta, bits = rng.integers(2, 40), rng.choice([0.9, 0.5, 0.05]), rng.choice([0, 9.5])
        losses, level = rng.beta(*rng.uniform(0.2, 3, 2), n), delta * 2.0**-bits
        weights = rng.uniform(0, 3, n)
        found = ratio_ceiling(losses, weights, np.ones(n), 3, delta, bits)[0]
        assert level * 0.999 < exceeds([*weights * (losses - found), 3 * (1 - found)]) <= level
        found = bounds.mean_upper(losses, delta, bits)
        assert level * 0.9999 < exceeds([*losses - found, 1 - found]) <= level
        assert math.exp(log_mean_p(losses, np.ones(n), found)) == pytest.approx(level, rel=1e-4)


def test_losses_of_0_and_1_give_the_binomial_limits():
    losses = [1] * 7 + [0] * 93
    assert mean_ceiling([0, 0.5, 1], [93, 0, 7], 0.05) == (
        bounds.binomial_upper(7, 100, 0.05),
        None,
    )
    assert bounds.mean_lower(losses, 0.05, 3) == bounds.binomial_lower(7, 100, 0.05, 3)
    weighted = ratio_ceiling([0, 1], [2, 2], [93, 7], 2, 0.05)[0]
    assert weighted == pytest.approx(bounds.binomial_upper(7, 100, 0.05), rel=1e-9)


def test_no_units_or_endless_bits_show_nothing():
    assert (bounds.mean_upper([], 0.05), bounds.mean_lower([], 0.05)) == (1, 0)
    assert ratio_ceiling([0.5], [0], [10], 1, 0.05) == (1, None)
    for bits in (5000, 1e300, 10**400):
        assert mean_ceiling([0.5], [10], 0.05, bits) == (1, None)
        assert bounds.mean_lower([0.5] * 10, 0.05, bits) == 0


@pytest.mark.parametrize("bits", [0, 40, 5000])
@pytest.mark.parametrize("n", [1, 2, 1000, 10**6, 10**9])
def test_two_values_give_a_stretched_binomial_ceiling_at_any_size(n, bits):
    for errors in {0, n // 10}:
        truth = 0.25 + 0.75 * bounds.binomial_upper(errors, n, 0.05, bits)
        upper, _ = mean_ceiling([0.25, 1], [n - errors, errors], 0.05, bits)
        assert -1e-15 <= upper - truth <= 1e-3 * (truth - 0.25 - 0.75 * errors / n)


def samples(rng):
    yield [0.25], [1]
    yield [0.125], [10**9]
    yield [0, 2.0**-30], [10**6, 1]
    yield [1 - 2.0**-12, 1], [1, 10**4]
    yield [0, 0.5, 1], [10**7, 10**9, 10**7]
    for n in (10, 300, 1500):
        yield counted(rng.beta(0.5, 2, n))
    yield counted(rng.exponential(1e-4, 1200))


@pytest.mark.parametrize("bits", [0, 30.5, 5000])
def test_the_standard_library_confirms_each_witness(bits):
    log_level = math.log(0.05) - bits * math.log(2)
    for values, counts in samples(np.random.default_rng(1)):
        upper, witness = mean_ceiling(values, counts, 0.05, bits)
        assert (witness is None) == (upper == 1)
        if witness is not None:
            assert witness.terms * len(values) <= max(40_000, 64 * len(values))
            found = log_tail_from_witness(slopes_at(upper, values, counts), witness)
            assert log_level - 1 < found <= log_level


def test_a_witness_confirms_nearby_higher_ceilings_and_no_lower_one():
    values, weights, counts = [0, 0.5, 1, 0.25], [1, 2, 0.5, 8], [40, 30, 5, 9]
    upper, witness = ratio_ceiling(values, weights, counts, 10, 0.05)

    def confirmed(u):
        return log_tail_from_witness(slopes_at(u, values, counts, weights, 10), witness) < -2.9957

    assert all(map(confirmed, [math.nextafter(upper, 0), upper, upper + 1e-6, upper + 0.01]))
    assert not any(map(confirmed, [upper - 1e-4, upper - 0.01, upper - 0.1]))


def test_no_witness_understates_the_tail():
    rng = np.random.default_rng(2)
    for _ in range(300):
        losses, u = rng.random(rng.integers(1, 12)), rng.random()
        witness = rng.uniform(0, 0.999) / (1 - u), 10 ** rng.uniform(-3, 2), rng.integers(1, 60)
        found = log_tail_from_witness(slopes_at(u, losses, [1] * len(losses)), witness)
        assert found >= math.log(exceeds([*losses - u, 1 - u]))


@mpmath.workdps(50)
def wide_sum(u, values, counts, witness):
    a, h, last, u = *map(mpmath.mpf, witness[:2]), witness[2], mpmath.mpf(u)
    slopes = [(float(v) - u, int(c)) for v, c in zip([*values, 1], [*counts, 1], strict=True)]

    def m(t):
        return mpmath.exp(-sum(c * mpmath.log(1 - (a + 1j * t) * w) for w, c in slopes))

    total = sum((m(k * h) / (a + 1j * k * h)).real * (h if k else h / 2) for k in range(last + 1))
    p = sum(c / (1 + ((1 - a * w) / (last * h * w)) ** 2) for w, c in slopes)
    return mpmath.log((total + abs(m(last * h)) / p) / mpmath.pi)


def test_the_allowance_for_rounding_is_needed_and_is_ample():
    rng, too_low = np.random.default_rng(3), 0
    for power in range(2, 14):
        values, counts = rng.random(4), rng.integers(1, 10**power, 4) + 20
        upper, witness = mean_ceiling(values, counts, 0.05, rng.choice([0, 100]))
        slopes, truth = slopes_at(upper, values, counts), wide_sum(upper, values, counts, witness)
        too_low += log_tail_from_witness(slopes, witness, rounding=0) < truth
        assert log_tail_from_witness(slopes, witness, rounding=2.0**-53) > truth
    assert too_low


def worst_miss_rate(ceiling, middle, n):
    """Over sources on 0, `middle` and 1, by adding up the chance of every sample."""
    tallies = np.array([(n - j - k, j, k) for j in range(n + 1) for k in range(n + 1 - j)])
    ceilings = np.array([ceiling([0, middle, 1], tally) for tally in tallies])
    ways = np.array([math.comb(n, j) * math.comb(n - j, k) for _, j, k in tallies], float)
    # The miss rate peaks where the true mean is just above a ceiling.
    means = np.repeat(ceilings[ceilings < 1] + 1e-12, 41)
    most = np.minimum(means / middle, (1 - means) / (1 - middle))
    middles = most * np.resize(np.linspace(0, 1, 41), len(means))
    ones = means - middles * middle
    sources = np.clip(np.column_stack([1 - middles - ones, middles, ones]), 0, 1)
    chances = ways * (sources[:, None, :] ** tallies).prod(axis=2)
    return (chances * (ceilings < means[:, None])).sum(axis=1).max()


@pytest.mark.parametrize(("middle", "n"), [(0.125, 5), (0.5, 10), (0.875, 7)])
def test_exact_coverage_on_three_point_sources(middle, n):
    def without_the_extra_unit(values, tally):
        return mean_ceiling(values, tally - [0, 0, min(tally[2], 1)], 0.1)[0]

    assert 0.09 < worst_miss_rate(lambda *given: mean_ceiling(*given, 0.1)[0], middle, n) <= 0.1
    assert worst_miss_rate(without_the_extra_unit, middle, n) > 0.1


def test_the_ratio_covers_when_the_rare_heavy_units_are_the_wrong_ones():
    n, heavy, most = 60, 0.03, 20  # Light units have weight 1 and loss 0.1; heavy ones, loss 1.
    truth = (heavy * most + (1 - heavy) * 0.1) / (heavy * most + 1 - heavy)

    def miss_rate(max_weight):
        ceilings = [
            ratio_ceiling([0.1, 1], [1, min(most, max_weight(k))], [n - k, k], max_weight(k), 0.05)
            for k in range(12)
        ]
        return sum(stats.binom.pmf(k, n, heavy) for k, c in enumerate(ceilings) if c[0] < truth)

    assert miss_rate(lambda _: most) <= 0.05
    assert miss_rate(lambda k: most if k else 1) > 0.15  # The greatest weight seen will not do.


def sources(rng, n):
    risk = rng.beta(2, 5, n)
    yield 1.1, rng.choice(5, n, p=[0.4, 0.35, 0.15, 0.07, 0.03]) / 4  # A rubric.
    yield 1.1, (risk - (rng.random(n) < risk)) ** 2  # Brier scores.
    yield 1.1, rng.binomial(10, rng.beta(3, 12, n)) / 10  # Groups of 10, 20% wrong.
    yield 1.1, rng.choice(3, n, p=[0.05, 0.9, 0.05]) / 2  # Paired gaps.
    yield 1.3, np.abs(rng.laplace(0, 0.06, n))  # Absolute error, 6% of its range.


def test_the_margin_is_near_that_of_the_t_interval_and_the_estimates_are_near_it():
    for most, losses in sources(np.random.default_rng(4), 3000):
        margin = mean_ceiling(*counted(losses), 0.05)[0] - losses.mean()
        assert 1 < margin / (stats.t.isf(0.05, 2999) * stats.sem(losses)) <= most
        for bits in (0, 30):
            margin = mean_ceiling(*counted(losses), 0.05, bits)[0] - losses.mean()
            near = near_histogram_upper(*counted(losses), 0.05, [bits, bits]) - losses.mean()
            assert near == pytest.approx([margin, margin], rel=0.01)
            near = near_mean_upper(losses.mean(), losses.var(), 3000, 0.05, bits) - losses.mean()
            assert 0.98 < near / margin < 1.3


def test_very_many_distinct_values_are_rounded_up_slightly():
    losses = np.random.default_rng(5).random(70_000)
    exact, _ = mean_ceiling(losses, np.ones(len(losses)), 0.05)
    assert exact < bounds.mean_upper(losses, 0.05) < exact + 0.02 * (exact - losses.mean())


def test_rounding_goes_up_and_keeps_0_and_1():
    rng = np.random.default_rng(6)
    losses = np.concatenate([[0, 1, 5e-324, 1 - 2.0**-53], 2.0 ** rng.uniform(-70, 0, 2000)])
    rounded = rounded_up_losses(losses)
    assert rounded[:4].tolist() == [0, 1, 2.0**-30, 1]
    assert ((losses <= rounded) & (rounded <= losses * (1 + 2.0**-11) + 2.0**-30)).all()
    assert (rounded_up_losses(rounded) == rounded).all()
    for x, rest in zip(losses, complements(losses), strict=True):
        assert Fraction(math.nextafter(rest, -1)) < 1 - Fraction(x) <= rest <= 1


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([0.5, 1.5], "number 2 is 1.5"),
        ([0.5, math.nan], "number 2 is nan"),
        ([0.5, None], "number 2 is nan"),
        ([[0.5], [0.2]], "flat list"),
        (0.5, "flat list"),
        (["high"], "flat list of numbers"),
        (np.ma.array([0.1, 0.2], mask=[0, 1]), "flat list of numbers"),
    ],
)
def test_bad_values_are_named(values, message):
    for bound in (bounds.mean_upper, bounds.mean_lower):
        with pytest.raises(InputError, match=message):
            bound(values, 0.05)
