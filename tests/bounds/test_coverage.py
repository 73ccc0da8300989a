"""Each bound holds on a source whose truth is known, and an unsound version of it is caught."""

from fractions import Fraction

import numpy as np
import pytest
from scipy.stats import binom

from certlearn import bounds

DELTA = 0.1
TRIALS = 4000


@pytest.fixture
def rng():
    return np.random.default_rng(7)


def only_the_first_holds(sound_misses, unsound_misses):
    """A sound bound exceeds the allowance on at most one seed in a million."""
    allowed = binom.isf(1e-6, len(sound_misses), DELTA)
    assert np.count_nonzero(sound_misses) <= allowed < np.count_nonzero(unsound_misses)


def each(function, values):
    """`function` of each value, called once for each distinct one."""
    distinct, place = np.unique(values, return_inverse=True)
    return np.array([function(value) for value in distinct.tolist()])[place]


def fewest_errors(rng, models, rows, error):
    """The least of so many independent error counts, by inverting its distribution function."""
    return binom.ppf(-np.expm1(-rng.exponential(size=TRIALS) / models), rows, error).astype(int)


def test_binomial_ceiling_and_floor(rng):
    k = rng.binomial(10, 0.5, TRIALS)
    only_the_first_holds(
        each(lambda k: bounds.binomial_upper(k, 10, DELTA), k) < 0.5,
        each(lambda k: bounds.binomial_upper(max(k - 1, 0), 10, DELTA), k) < 0.5,
    )
    only_the_first_holds(
        each(lambda k: bounds.binomial_lower(k, 10, DELTA), k) > 0.5,
        each(lambda k: bounds.binomial_lower(min(k + 1, 10), 10, DELTA), k) > 0.5,
    )


@pytest.mark.parametrize(
    ("ceiling", "too_few_bits"),
    [
        (lambda k, bits: bounds.binomial_upper(k, 200, DELTA, bits), 5),
        (lambda k, bits: 1 - bounds.binomial_lower(200 - k, 200, DELTA, bits), 5),
        (lambda k, bits: bounds.kl_upper(k / 200, 200, DELTA, bits), 2),
        (lambda k, bits: 1 - bounds.kl_lower(1 - k / 200, 200, DELTA, bits), 2),
        (lambda k, bits: bounds.hoeffding(k / 200, 200, DELTA, bits).value, 1),
    ],
)
def test_bits_pay_for_the_best_of_64(rng, ceiling, too_few_bits):
    k = fewest_errors(rng, 64, 200, 0.3)
    only_the_first_holds(*(each(lambda k, b=b: ceiling(k, b), k) < 0.3 for b in (6, too_few_bits)))


def test_hoeffding_radius(rng):
    deviation = abs(rng.binomial(200, 0.5, TRIALS) / 200 - 0.5)
    only_the_first_holds(*(deviation > bounds.hoeffding_radius(n, DELTA).value for n in (200, 800)))


@pytest.mark.parametrize(
    "promise",
    [
        lambda size: (1000, bounds.occam_excess(size, 1000, DELTA).value),
        lambda size: (1000, bounds.chebyshev_excess(size, 1000, DELTA).value),
        lambda size: (bounds.finite_erm_rows(size, 0.1, DELTA).rows, 0.1),
        lambda size: (min(bounds.chebyshev_rows(size, 0.1, DELTA).rows, 10**5), 0.1),
    ],
)
def test_excess_error_among_many_bad_models(rng, promise):
    def picks_a_bad_model(claimed_size):
        rows, excess = promise(claimed_size)
        good = rng.binomial(rows, max(0.499 - excess, 0), TRIALS)
        return fewest_errors(rng, 10**9, rows, 0.5) < good

    only_the_first_holds(picks_a_bad_model(10**9 + 1), picks_a_bad_model(1))


def test_expected_gap_needs_the_range_of_the_loss(rng):
    gap = (1 - 2 * fewest_errors(rng, 1024, 100, 0.5) / 100).mean()  # Fair losses of ±1.
    assert gap == pytest.approx(0.322, abs=0.003)
    assert (
        bounds.finite_expected(1024, 100).value < gap < bounds.finite_expected(1024, 100, 2).value
    )
    assert gap < bounds.erm_gap(bounds.finite_expected(1024, 100, 2)).value
    as_often_printed = 4e-6 + np.sqrt(np.log(1024) / 100)
    assert as_often_printed < gap < bounds.cover(1024, 1e-6, 100, 2).value


def test_linear_classes_in_the_mean(rng):
    walk = abs(2 * rng.binomial(100, 0.5, TRIALS) / 100 - 1).mean()  # x = 1, y = ±1, w = ±1.
    assert bounds.cover_linear_1d(0.01, 10**4).value < walk < bounds.cover_linear_1d(0.1, 100).value
    signed_axes = rng.multinomial(100, np.full(20, 0.05), TRIALS)
    gap = np.linalg.norm(signed_axes[:, :10] - signed_axes[:, 10:], axis=1).mean() / 100
    assert bounds.linear_ball(110).value < gap < bounds.linear_ball(100).value
    assert bounds.cover_linear_d(10, 0.01, 10**5).value < gap
    assert gap < bounds.cover_linear_d(10, 0.1, 100).value


def test_mdl_in_the_mean(rng):
    """One model of 1 bit has true loss −0.12, and 2^200 long ones have 0. Losses are ±1."""
    n = 10_000
    lucky = 2 * fewest_errors(rng, 2.0**200, n, 0.5) / n - 1
    good = 2 * rng.binomial(n, 0.44, TRIALS) / n - 1
    beyond = [np.mean(-lucky - bounds.mdl_penalty(bits, n)) for bits in (201, 0)]
    assert beyond[0] <= bounds.mdl_claim(n).value < beyond[1]

    def true_loss(constant):
        short = each(lambda mean: bounds.mdl_score(mean, n, 1, constant), good)
        long = each(lambda mean: bounds.mdl_score(mean, n, 201, constant), lucky)
        return np.where(short <= long, -0.12, 0).mean()

    assert true_loss(1) <= bounds.mdl_oracle(-0.12, n, 1).value < true_loss(0)


@pytest.fixture
def lookup_tables(rng):
    """Any labelling of 400 cells, fitted to 20,000 coin flips: its errors, and one draw of R."""
    cells = rng.multinomial(20_000, np.full(400, 1 / 400), 200)

    def fitted():
        heads = rng.binomial(cells, 0.5)
        return np.minimum(heads, cells - heads).sum(axis=1) / 20_000

    return fitted(), 0.5 - fitted()


@pytest.mark.parametrize("form", ["relative", "additive"])
def test_vc(lookup_tables, form):
    def misses(v):
        found = (bounds.vc(m, 20_000, DELTA, vc_dimension=v, form=form) for m in lookup_tables[0])
        return [ceiling.value < 0.5 for ceiling in found]

    only_the_first_holds(misses(400), misses(0))


def test_rademacher_needs_the_whole_supremum(lookup_tables):
    def misses(found):
        pairs = zip(*lookup_tables, strict=True)
        return [bounds.rademacher(m, found * r, 20_000, 1, DELTA).value < 0.5 for m, r in pairs]

    only_the_first_holds(misses(1), misses(0.2))


def test_symmetrization_and_massart(lookup_tables):
    gap, complexity = 0.5 - lookup_tables[0].mean(), lookup_tables[1].mean()
    assert (
        bounds.symmetrization(complexity / 4).value < gap < bounds.symmetrization(complexity).value
    )
    assert complexity < bounds.massart(2**400, 20_000).value
    assert bounds.massart(400, 20_000).value < complexity


def test_per_class_counts_only_that_class(rng):
    m = rng.binomial(200, 0.2, 500)
    pairs = list(zip(rng.binomial(m, 0.3), m, strict=True))
    only_the_first_holds(
        [bounds.per_class(k, m, DELTA, 1).value < 0.3 for k, m in pairs],
        [bounds.per_class(k, 200, DELTA, 1).value < 0.3 for k, _ in pairs],
    )


def test_per_leaf_pays_for_the_choice_of_region(rng):
    m = rng.multinomial(320, np.full(16, 1 / 16), 1000)
    cells = rng.binomial(m, 0.3) * 1000 + m

    def misses(bits):
        ceilings = each(lambda c: bounds.per_leaf(*divmod(c, 1000), DELTA, bits=bits).value, cells)
        return (ceilings < 0.3).any(axis=1)

    only_the_first_holds(misses(4), misses(2))


def test_delta_split_and_fixed_sequence(rng):
    k = rng.binomial(100, 0.3, (1000, 8))
    share = bounds.delta_split(DELTA, [Fraction(1, 8)] * 8)[0]
    split, unsplit = (
        (each(lambda k, d=d: bounds.binomial_upper(k, 100, d), k) < 0.3).any(axis=1)
        for d in (share, DELTA)
    )
    only_the_first_holds(split, unsplit)
    only_the_first_holds(
        [bounds.fixed_sequence([(k, 100, 0.299) for k in row], DELTA) for row in k],
        [bounds.fixed_sequence([(k, 100, 0.299) for k in sorted(row)], DELTA) for row in k],
    )


def test_best_in_class_needs_the_true_minimum(rng):
    k = rng.binomial(200, [0.3, 0.33, 0.36], (TRIALS, 3))
    floors = each(lambda k: bounds.best_in_class(k, 200, DELTA).value, k)
    only_the_first_holds(floors.min(axis=1) > 0.3, floors[:, 1] > 0.3)


def test_groups_count_once(rng):
    mean = rng.binomial(30, 0.3, TRIALS) / 30  # Groups of 20 rows, all right or all wrong.
    only_the_first_holds(
        *(each(lambda q, n=n: bounds.grouped(q, n, DELTA).value, mean) < 0.3 for n in (30, 600))
    )
    only_the_first_holds(
        *(
            each(lambda q, n=n: bounds.grouped_lower(q, n, DELTA).value, mean) > 0.3
            for n in (30, 600)
        )
    )


def box_error(rng, dimensions, rows):
    """The mass outside the smallest box around uniform points that are all positive."""
    return 1 - rng.beta(rows - 1, 2, (TRIALS, dimensions)).prod(axis=1)


@pytest.mark.parametrize(
    "ceiling",
    [
        lambda faces: bounds.closure_error(max(faces // 2, 1), 300, DELTA),
        lambda faces: bounds.compression(0, 300, faces, 10, DELTA),
        lambda faces: bounds.row_pointer(0, 300, faces, DELTA),
    ],
)
def test_a_box_pays_for_every_face(rng, ceiling):
    error = box_error(rng, 5, 300)
    only_the_first_holds(error > ceiling(10).value, error > ceiling(1).value)


def test_closure_tight_has_no_slack(rng):
    error = box_error(rng, 5, 300)
    only_the_first_holds(*(error > bounds.closure_tight(d, 300, DELTA).value for d in (5, 4)))


def test_closure_rows(rng):
    sizes = (bounds.closure_rows(d, 0.1, DELTA).rows for d in (5, 1))
    only_the_first_holds(*(box_error(rng, 5, rows) > 0.1 for rows in sizes))


def test_anytime_survives_many_looks(rng):
    looks = np.arange(1, 21) ** 2
    k = rng.binomial(np.diff(looks, prepend=0), 0.3, (1000, 20)).cumsum(axis=1)

    def misses(ends):
        found = each(lambda cell: ends(*divmod(cell, 1000)), k * 1000 + looks)
        return ((found[..., 0] > 0.3) | (found[..., 1] < 0.3)).any(axis=1)

    def safe(k, n):
        interval = bounds.anytime(k, n, DELTA, prior=(3, 7))
        return interval.lower, interval.upper

    def naive(k, n):
        return bounds.binomial_lower(k, n, DELTA / 2), bounds.binomial_upper(k, n, DELTA / 2)

    only_the_first_holds(misses(safe), misses(naive))
