"""The checker's own tails, against exact sums and against the package's bounds."""

import math
from fractions import Fraction

import mpmath
import pytest

from certlearn import bounds
from certlearn import checker_v1 as checker
from certlearn.certificate.format.files import as_json
from certlearn.certificate.issue import issue_bare
from certlearn.certificate.spec import ClaimSpec
from certlearn.certificate.statistic import Statistic


def precise(value):
    return mpmath.mpf(value.numerator) / value.denominator


@pytest.mark.parametrize(("k", "n"), [(0, 1), (3, 20), (40, 299), (100, 700), (320, 1500)])
def test_the_binomial_tail_is_just_above_the_exact_one(k, n):
    p = Fraction(37, 100)
    exact = sum(math.comb(n, j) * p**j * (1 - p) ** (n - j) for j in range(k + 1))
    with mpmath.workdps(90):
        excess = precise(checker.binomial_tail(Fraction(k), n, p)) - mpmath.log(precise(exact))
    assert 0 <= excess < 1e-19


def test_the_kl_tail_is_just_above_the_exact_one():
    with mpmath.workdps(90):
        q, p = mpmath.mpf(25) / 400, mpmath.mpf(1) / 5
        exact = -100 * (q * mpmath.log(q / p) + (1 - q) * mpmath.log((1 - q) / (1 - p)))
        excess = precise(checker.kl_tail(Fraction(25, 4), 100, Fraction(1, 5))) - exact
    assert 0 <= excess < 1e-50


def test_the_betting_tail_crosses_where_the_package_says():
    upper = Fraction(bounds.sequential_upper(3, 900, Fraction(1, 20)).value)
    tails = [checker.betting_tail(Fraction(3), 900, upper * s) for s in (1, Fraction(9999, 10000))]
    assert tails[0] <= checker.log(Fraction(1, 20), up=False) < tails[1]


@pytest.mark.parametrize(
    ("errors", "rows", "tried"),
    [(0, 1, 1), (1, 1, 1), (0, 10, 1), (9, 10, 3), (0, 10**9, 2**5000), (10**7, 10**9, 40)],
    ids=range(6),
)
def test_the_checker_confirms_the_packages_ceilings(errors, rows, tried):
    saved = as_json(issue_bare(Statistic(rows, errors), ClaimSpec("fixed", tried=tried, version=1)))
    checker.Checker(saved).judge(None)
    lower = math.nextafter(saved["certificate"]["error_upper"] * (1 - 1e-12), 0)
    saved["certificate"]["error_upper"] = saved["certificate"]["claims"][0]["upper"] = lower
    with pytest.raises(checker.Rejected, match="does not follow"):
        checker.Checker(saved).judge(None)
