import json
from fractions import Fraction
from itertools import accumulate
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import multinomial

from certlearn.bounds import binomial_upper
from certlearn.bounds.mean import log_mean_p
from certlearn.bounds.paired import gap_upper, mcnemar_p, moment_p
from certlearn.bounds.ranks import holm, proven_wins, rank_intervals
from certlearn.support.errors import InputError

CASES = json.loads((Path(__file__).parents[1] / "reference_values.json").read_text())["cases"]


def cases(name):
    return [(case["in"], case["out"]) for case in CASES if case["id"] == name]


@pytest.mark.parametrize(("given", "expected"), cases("paired"))
def test_paired_reference_values(given, expected):
    assert mcnemar_p(given["a"], given["b"]) == pytest.approx(float(expected["p"]), rel=1e-12)


@pytest.mark.parametrize(("given", "expected"), cases("ranks"))
def test_ranks_reference_values(given, expected):
    wrong = np.array(given["only_wrong"])
    wins = proven_wins(mcnemar_p(wrong, wrong.T), Fraction(given["delta"]))
    assert rank_intervals(wins).tolist() == expected["ranks"]


@pytest.mark.parametrize(("a", "b"), [(0, 900), (3, 17), (700, 1500), (14_600, 15_400), (60, 40)])
def test_float_tail_is_far_inside_the_margin_that_holm_allows(a, b):
    ways = accumulate(range(a), lambda ways, k: ways * (a + b - k) // (k + 1), initial=1)
    exact = Fraction(sum(ways), 2 ** (a + b))
    assert abs(Fraction(float(mcnemar_p(a, b))) / exact - 1) < 1e-11


def test_identical_columns_bound_the_gap():
    assert gap_upper(0, 0, 30, 0.05) == pytest.approx(0.115703, abs=1e-6)
    assert (1 - Fraction(gap_upper(0, 0, 30, 0.05))) ** 30 <= Fraction(1, 40)


@pytest.mark.parametrize("call", [lambda: gap_upper(20, 20, 30, 0.05), lambda: mcnemar_p(0.5, 2)])
def test_impossible_counts_are_refused(call):
    with pytest.raises(InputError):
        call()


def test_gap_covers_exactly_where_a_one_term_bound_does_not():
    n, delta = 25, 0.1
    outcomes = np.array([(a, b, n - a - b) for a in range(n + 1) for b in range(n + 1 - a)])
    sound = np.array([gap_upper(a, b, n, delta) for a, b, _ in outcomes])
    careless = np.array([binomial_upper(a, n, delta) - b / n for a, b, _ in outcomes])

    def worst(limits):
        return max(
            multinomial.pmf(
                outcomes[limits < (a - b) / 20], n, np.array([a, b, 20 - a - b]) / 20
            ).sum()
            for a in range(1, 19)
            for b in range(1, 20 - a)
        )

    assert worst(sound) <= delta < worst(careless)


def test_holm_stops_at_the_first_failure_and_never_trusts_underflow():
    assert holm(np.array([0.04, 0.001, 0.03]), 0.05).tolist() == [False, True, False]
    assert holm(np.array([0.04, 0.001, 0.02]), 0.05).all()
    assert not holm(np.array([0.0]), Fraction(1, 10**320)).any()


@pytest.mark.parametrize("seed", range(20))
def test_two_moments_never_understate_the_p_value(seed):
    rng = np.random.default_rng(seed)
    units = int(rng.integers(1, 300))
    losses = rng.beta(*sorted(rng.uniform(0.1, 5, 2)), units)
    differences, exact = 1 - 2 * losses, log_mean_p(losses, np.ones(units), 0.5)
    rough = np.log(moment_p(differences.mean(), np.mean(differences**2), units))
    assert exact <= rough <= min(exact / 2 + 3, 0)


def test_the_mean_bound_at_no_gap_is_the_exact_mcnemar_test():
    for a, b in [(0, 8), (10, 25), (60, 40), (4800, 5200)]:
        log_p = log_mean_p([0, 0.5, 1], [b, 1000, a], 0.5)
        assert np.exp(log_p) == pytest.approx(mcnemar_p(a, b), rel=1e-6)
