"""Kinds, counts, and the arguments of the named bounds."""

import itertools
import math

import pytest

from certlearn import InputError, bounds


@pytest.mark.parametrize(
    "bound",
    [
        bounds.finite_expected(8, 100),
        bounds.erm_gap(bounds.linear_ball(100)),
        bounds.mdl_claim(100),
        bounds.mdl_oracle(0.1, 100, 5),
        bounds.cover(8, 0.1, 100),
        bounds.cover_linear_1d(0.1, 100),
        bounds.cover_linear_d(3, 0.1, 100),
        bounds.symmetrization(0.1),
    ],
    ids=lambda bound: bound.id,
)
def test_an_expectation_certifies_nothing(bound):
    assert bound.kind == "expectation"
    assert "in expectation" in str(bound)
    with pytest.raises(InputError, match="on average"):
        bound.certified()
    with pytest.raises(TypeError):
        float(bound)


def test_a_share_of_delta_is_recorded():
    assert bounds.per_class(1, 50, 0.05, 0.5).delta == 0.025
    assert str(bounds.best_in_class(0, 9, 0.05)) == (
        "least true error >= 0.0, except with probability 0.05 (best-in-class)"
    )


def test_every_public_name_exists():
    assert all(callable(getattr(bounds, name)) for name in bounds.__all__)


@pytest.mark.parametrize(
    ("family", "dimensions"),
    [
        *((name, 1) for name in ("threshold", "two-way-threshold", "interval")),
        *((name, 3) for name in ("box", "halfspace", "halfspace-through-origin")),
    ],
)
def test_growth_leaves_the_powers_of_two_at_the_vc_dimension(family, dimensions):
    v = bounds.vc_dimension(family, dimensions)
    for n in range(v + 4):
        count = bounds.growth(family, n, dimensions).value
        assert count <= bounds.sauer(v, n).value
        assert (count == 2**n) == (n <= v)


def test_vc_takes_a_count_or_a_dimension():
    by_count = bounds.vc(0.1, 500, 0.05, labellings=bounds.sauer(3, 1000).value)
    assert by_count.value == pytest.approx(bounds.vc(0.1, 500, 0.05, vc_dimension=3).value)
    rows = bounds.vc_rows(3, 0.2, 0.05, mean=0.1).rows
    before, at = (bounds.vc(0.1, n, 0.05, vc_dimension=3).value for n in (rows - 1, rows))
    assert at <= 0.2 < before


@pytest.mark.parametrize("n", range(1, 10))
def test_threshold_complexity_by_enumeration(n):
    walks = itertools.product((-1, 1), repeat=n)
    exact = sum(max(itertools.accumulate(walk, initial=0)) for walk in walks) / 2**n / n
    assert bounds.threshold_rademacher(n).value == pytest.approx(exact)
    assert exact <= bounds.massart(n + 1, n).value
    assert bounds.massart(n + 1, n, math.sqrt(n) / 2).value == pytest.approx(
        bounds.massart(n + 1, n).value
    )


def test_whole_sample_sizes_are_not_rounded_up_again():
    assert bounds.chebyshev_rows(1, 0.1, 0.05).rows == 2000


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bounds.delta_split(0.05, [0.6, 0.5]), "sum to at most 1"),
        (lambda: bounds.per_class(1, 9, 0.05, 0), "above 0"),
        (lambda: bounds.erm_gap(bounds.mdl_claim(9)), "expected gap"),
        (lambda: bounds.mdl_oracle(0.1, 9, 3, constant=0.5), "at least 1"),
        (lambda: bounds.compression(8, 10, 4, 4, 0.05), "6 rows that do not define"),
        (lambda: bounds.compression(0, 10, 5, 4, 0.05), "kept must be"),
        (lambda: bounds.vc(0.1, 9, 0.05), "exactly one"),
        (lambda: bounds.vc_rows(3, 0.1, 0.05, mean=0.1), "Raise max_error"),
        (lambda: bounds.growth("intervals", 9), 'Did you mean "interval"'),
        (lambda: bounds.growth("interval", 9, 2), "one dimension"),
        (lambda: bounds.finite_expected(0, 9), "class_size"),
        (lambda: bounds.finite_expected(2, 0), "rows"),
        (lambda: bounds.cover(2, 0, 9), "gamma"),
        (lambda: bounds.anytime(1, 9, 0.05, prior=1), "pair"),
        (lambda: bounds.plan(0.1, 0.1, 0.05), "must be below max_error"),
        (lambda: bounds.plan(0.099999, 0.1, 0.05), "too large"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(InputError, match=message):
        call()
