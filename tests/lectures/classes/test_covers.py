import math
from itertools import product

import numpy as np
import pytest

import certlearn
from certlearn import InputError, bounds, covers
from certlearn.classes import Finite, Loss, LossMatrix, Thresholds


@pytest.mark.parametrize("gamma", [1, 0.5, 0.1, 0.03])
def test_the_grid_covers_the_line_with_the_fewest_points(gamma):
    grid, weights = covers.cover_of("linear", gamma), np.linspace(-1, 1, 2001)
    assert len(grid.points) == grid.size == math.ceil(1 / gamma)
    assert np.abs(grid.round(weights) - weights).max() <= gamma + 1e-15
    assert set(grid.round(weights)) == set(grid.points)


@pytest.mark.parametrize("dimensions", [2, 5, 300])
def test_rounding_stays_in_the_ball_and_within_gamma(dimensions):
    rng = np.random.default_rng(0)
    weights = rng.normal(size=(400, dimensions))
    weights /= np.linalg.norm(weights, axis=1, keepdims=True)
    weights[200:] *= rng.random((200, 1))
    cover = covers.cover_of("linear", 0.2, dimensions)
    rounded = cover.round(weights)
    assert np.linalg.norm(rounded - weights, axis=1).max() <= 0.2
    assert np.linalg.norm(rounded, axis=1).max() <= 1 + 1e-15
    assert 5**dimensions <= cover.size


@pytest.mark.parametrize(("gamma", "dimensions"), [(1, 2), (0.05, 2), (0.3, 3), (0.7, 4)])
def test_the_size_counts_every_cube_that_touches_the_ball(gamma, dimensions):
    cover = covers.cover_of("linear", gamma, dimensions)
    reach = math.ceil(1 / cover.step) + 1
    cubes = np.array(list(product(range(-reach, reach + 1), repeat=dimensions)))
    nearest = np.maximum(np.abs(cubes) - 0.5, 0) * cover.step
    assert (np.linalg.norm(nearest, axis=1) <= 1).sum() <= cover.size


def test_the_chosen_gamma_beats_the_lectures():
    for rows in (100, 10_000):
        chosen = bounds.cover_linear_1d(covers.choose_gamma(rows), rows)
        assert chosen.value <= bounds.cover_linear_1d(rows**-0.5, rows).value


def test_any_finite_set_of_thresholds_is_escaped():
    none = covers.cover_of("threshold", 0.9)
    cuts = np.linspace(-1, 1, 1000)
    missed, points = none.escape(cuts)
    assert none.size == math.inf and "no finite" in str(none)
    assert (np.sign(cuts - points) != np.sign(missed - np.array(points))).all()


def test_bad_covers_are_refused():
    with pytest.raises(InputError, match="gamma"):
        covers.cover_of("linear", 0)
    with pytest.raises(InputError, match="unit ball"):
        covers.cover_of("linear", 0.1, 2).round([1, 1])
    with pytest.raises(InputError, match="for 2 weights"):
        covers.cover_of("linear", 0.1, 2).round([0, 0, 0])


@pytest.mark.parametrize(("gamma", "dimensions"), [(0.3, 2), (0.5, 3), (1, 2)])
def test_the_points_of_a_small_ball_are_all_that_round_gives(gamma, dimensions):
    cover = covers.cover_of("linear", gamma, dimensions)
    weights = np.random.default_rng(0).normal(size=(2_000, dimensions))
    weights /= np.maximum(np.linalg.norm(weights, axis=1, keepdims=True), 1)
    assert set(map(tuple, cover.round(weights))) <= set(map(tuple, cover.points))
    assert len(cover.points) <= cover.size
    with pytest.raises(InputError, match="too large to list"):
        _ = covers.cover_of("linear", 0.01, 9).points


def test_a_listed_class_is_covered_at_every_gamma_and_its_bounds_hold():
    rng = np.random.default_rng(0)
    losses = np.clip(rng.random((9, 1)) + np.cumsum(rng.normal(0, 0.03, (9, 60)), axis=1), 0, 1)
    exact, sizes = certlearn.complexity(losses, family=LossMatrix(), jobs=1).rademacher, []
    for gamma in (1e-6, 0.05, 0.1, 0.2, 1):
        cover = covers.cover_of(LossMatrix(), gamma, table=losses)
        apart = np.abs(losses[:, :, None] - losses[:, None, list(cover.places)]).max(axis=0)
        assert apart.min(axis=1).max() <= gamma and exact <= cover.rademacher.value
        assert cover.bound(50).value == pytest.approx(
            2 * gamma + (np.log(cover.size) / 100) ** 0.5, abs=1e-8
        )
        sizes.append(cover.size)
    assert sizes == sorted(sizes, reverse=True) and (sizes[0], sizes[-1]) == (60, 1)
    assert cover.sizes[-1][1] == 1 and "Rademacher at most" in cover.text(verbose=True)


def test_listed_lines_get_the_least_cover_and_thresholds_none_smaller_than_their_labellings():
    x = np.linspace(-1, 1, 21)
    lines = {w: (lambda x, w=w: w * x) for w in np.arange(-50, 51) / 50}
    for target in (None, x / 2):
        family = Finite(lines, loss=Loss.absolute())
        assert covers.cover_of(family, 0.2, table=x, target=target).size == 5
    cuts = Finite([lambda x, t=t: x > t for t in np.linspace(-2, 2, 400)])
    assert [covers.cover_of(cuts, gamma, table=x).size for gamma in (0.99, 1)] == [22, 1]
    for family, table in ((cuts, None), ("linear", x), (Thresholds(), x)):
        with pytest.raises(InputError, match="table"):
            covers.cover_of(family, 0.5, table=table)
