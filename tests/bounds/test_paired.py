import json
from fractions import Fraction
from itertools import accumulate
from pathlib import Path

import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import binom, multinomial

from certlearn.bounds import binomial_lower, binomial_upper, kl_lower
from certlearn.bounds.paired import _stakes, betting_gap_lower, betting_p, gap_upper, mcnemar_p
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
def test_two_moments_never_overstate_the_wealth(seed):
    rng = np.random.default_rng(seed)
    units, gap = int(rng.integers(1, 300)), rng.uniform(-0.5, 0.2)
    differences = 2 * rng.beta(*rng.uniform(0.1, 5, 2), units) - 1
    stakes = _stakes(units)[:, None]
    logs = np.log(1 - stakes + stakes * (differences + 1) / (gap + 1)).sum(axis=1)
    true_p = min(1, np.exp(np.log(len(stakes)) - logsumexp(logs)))
    assert betting_p(differences.mean(), np.mean(differences**2), units, gap) >= true_p


@pytest.mark.parametrize(
    ("values", "chances"),
    [((-1, 1), (0.5, 0.5)), ((-1, 0.05), (0.04, 0.96)), ((-0.3, 0, 0.9), (0.2, 0.7, 0.1))],
)
def test_betting_floor_covers(values, chances):
    trials, delta = 1500, 0.1
    draws = np.random.default_rng(1).choice(values, (trials, 60), p=chances)
    floors = betting_gap_lower(draws.mean(1), np.mean(draws**2, 1), 60, delta)
    assert np.sum(floors > np.dot(values, chances)) <= binom.isf(1e-6, trials, delta)


def test_a_t_interval_misses_rare_large_losses():
    draws = np.random.default_rng(1).choice((-1, 0.05), (1500, 60), p=(0.04, 0.96))
    floors = draws.mean(1) - 1.296 * draws.std(1, ddof=1) / np.sqrt(60)
    assert np.sum(floors > 0.008) > binom.isf(1e-6, 1500, 0.1)


def test_betting_gains_from_pairing():
    """Small steady differences prove a lead that the mean alone cannot."""
    assert betting_gap_lower(0.03, 0.002, 400, 0.05) > 0 > 2 * kl_lower(0.515, 400, 0.05) - 1


def test_betting_never_beats_the_exact_limit_when_every_unit_is_a_win():
    for units in (1, 5, 40):
        assert betting_gap_lower(1, 1, units, 0.05) <= 2 * binomial_lower(units, units, 0.05) - 1
    assert betting_gap_lower(-1, 1, 40, 0.05) == -1
