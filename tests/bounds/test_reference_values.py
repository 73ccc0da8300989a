"""Each reference value, worked out at 80 digits, is reproduced by a public function."""

import json
from fractions import Fraction
from pathlib import Path

import pytest

from certlearn import bounds

CASES = json.loads((Path(__file__).parents[1] / "reference_values.json").read_text())["cases"]
TESTED_ELSEWHERE = {"paired", "ranks", "mean", "ratio"}


def upper(bound):
    return {"upper": bound.certified()}


def size(found):
    return {"n": found.rows, "unrounded": found.unrounded}


def binomial(k, n, delta, bits=0):
    return {
        "upper": bounds.binomial_upper(k, n, delta, bits),
        "one_minus_upper": bounds.binomial_lower(n - k, n, delta, bits),
    }


def kl(mean, n, delta, bits):
    return {
        "upper": bounds.kl_upper(mean, n, delta, bits),
        "one_minus_upper": bounds.kl_lower(1 - mean, n, delta, bits),
    }


def mdl(k, n, bits):
    scores = {f"score_c{c}": bounds.mdl_score(Fraction(k, n), n, bits, c) for c in (1, 3)}
    return {"pen": bounds.mdl_penalty(bits, n), **scores}


def growth(n, d):
    return {
        "thresholds": bounds.growth("threshold", n).value,
        "two_way_thresholds": bounds.growth("two-way-threshold", n).value,
        "intervals": bounds.growth("interval", n).value,
        "affine_halfspaces": bounds.growth("halfspace", n, d).value,
        "boxes_sauer": bounds.growth("box", n, d).value,
    }


def vc(k, n, v, delta):
    return {
        form: bounds.vc(Fraction(k, n), n, delta, vc_dimension=v, form=form).value
        for form in ("additive", "relative")
    }


def massart(n):
    return {"exact": bounds.threshold_rademacher(n).value, "bound": bounds.massart(n + 1, n).value}


def anytime(k, n, delta):
    interval = bounds.anytime(k, n, delta)
    return {"lower": interval.lower, "upper": interval.upper}


def plan(p, eps, delta, power, bits):
    found = bounds.plan(p, eps, delta, power, bits)
    return {
        "n_first": found.rows,
        "max_errors": found.max_errors,
        "power_at_first": found.power,
        "n_stable": found.rows_stable,
    }


FUNCTIONS = {
    "finite-expected": lambda *given: {"gap": bounds.finite_expected(*given).value},
    "finite-erm": lambda *given: size(bounds.finite_erm_rows(*given)),
    "chebyshev": lambda *given: size(bounds.chebyshev_rows(*given)),
    "occam-excess": lambda *given: {"eps": bounds.occam_excess(*given).value},
    "closure": lambda *given: size(bounds.closure_rows(*given)),
    "mdl-rule": mdl,
    "cover-linear-1d": lambda *given: {"gap": bounds.cover_linear_1d(*given).value},
    "cover-linear-d": lambda *given: {"gap": bounds.cover_linear_d(*given).value},
    "binomial": binomial,
    "binomial-lower": lambda *given: {"lower": bounds.binomial_lower(*given)},
    "occam-binomial": binomial,
    "occam-kl": kl,
    "per-class": lambda *given: upper(bounds.per_class(*given)),
    "per-leaf": lambda *given: upper(bounds.per_leaf(*given)),
    "compression": lambda *given: upper(bounds.compression(*given)),
    "closure-tight": lambda *given: upper(bounds.closure_tight(*given)),
    "row-pointer": lambda k, n, s, bits, delta: upper(bounds.row_pointer(k, n, s, delta, bits)),
    "growth": growth,
    "vc": vc,
    "massart": massart,
    "rademacher": lambda *given: upper(bounds.rademacher(*given)),
    "best-in-class": lambda *given: {"lower": bounds.best_in_class(*given).certified()},
    "grouped": lambda *given: upper(bounds.grouped(*given)),
    "anytime": anytime,
    "plan-zero": lambda *given: size(bounds.plan_zero(*given)),
    "plan": plan,
}


def test_every_id_has_a_function():
    assert {case["id"] for case in CASES} == FUNCTIONS.keys() | TESTED_ELSEWHERE


@pytest.mark.parametrize("decimal", [Fraction, float])
@pytest.mark.parametrize(
    "case", [c for c in CASES if c["id"] in FUNCTIONS], ids=lambda case: case["id"]
)
def test_value_is_reproduced_on_the_safe_side(case, decimal):
    given = [decimal(value) if isinstance(value, str) else value for value in case["in"].values()]
    found = FUNCTIONS[case["id"]](*given)
    assert found.keys() >= case["out"].keys() - {"one_minus_upper"}
    for name, value in found.items():
        truth = Fraction(case["out"][name])
        if isinstance(value, int):
            assert value == truth
            continue
        assert value == pytest.approx(float(truth), rel=1e-12, abs=0)
        readings = Fraction(value), Fraction(repr(value))
        if name in ("lower", "one_minus_upper"):
            assert max(readings) <= truth
        elif name not in ("unrounded", "power_at_first"):
            assert min(readings) >= truth
