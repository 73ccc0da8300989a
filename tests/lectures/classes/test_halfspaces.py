from itertools import product

import numpy as np
import pytest

import certlearn
from certlearn.lectures.classes import halfspaces
from certlearn.lectures.classes.arrangement import Arrangement, count_regions
from certlearn.lectures.classes.separation import lifted, separate


def size(points):
    return certlearn.complexity(points, family="halfspace").projection_size


@pytest.mark.parametrize(("count", "dimensions"), [(30, 1), (40, 2), (16, 3), (11, 5), (12, 20)])
def test_points_in_general_position_have_covers_count(count, dimensions):
    points = np.random.default_rng(0).normal(size=(count, dimensions))
    expected = certlearn.bounds.growth("halfspace", count, dimensions).value
    assert count_regions(lifted(points)[0]) == expected


def test_collinear_is_decided_on_the_decimals_as_written_with_no_tolerance():
    assert size([[0, 0.1], [1, 0.2], [2, 0.3]]) == 6
    assert size([[0, 0.1], [1, 0.2], [2, 0.30000000000000004]]) == 8
    assert size([[0, 0], [1e-300, 1e-300], [1e300, 1e300]]) == 6


def test_a_hair_of_margin_is_found_and_predicted_exactly():
    points, labels = [[0, 0.1], [1, 0.2], [2, 0.30000000000000004]], [1, 0, 1]
    result = certlearn.erm(points, labels, family="halfspace")
    assert result.errors == 0
    assert result.predict(points).tolist() == labels


@pytest.mark.parametrize("dimensions", [2, 3, 4])
def test_sweeps_counting_and_the_simplex_method_agree_on_crowded_grids(dimensions):
    rng = np.random.default_rng(dimensions)
    for _ in range(3):
        vectors = lifted(np.unique(rng.integers(0, 3, (8, dimensions)), axis=0).astype(float))[0]
        possible = []
        for labels in map(np.array, product((False, True), repeat=len(vectors))):
            result = separate(vectors, labels)
            if result.normal is None:
                assert (
                    separate(vectors[result.inseparable], labels[result.inseparable]).normal is None
                )
            else:
                assert (np.where(labels, 1, -1) * (vectors @ result.normal) > 0).all()
                possible.append(labels)
        assert count_regions(vectors) == len(possible)
        arrangement = Arrangement(vectors)
        for gains in rng.integers(-5, 6, (40, len(vectors))):
            assert arrangement.best(gains) @ gains == (np.array(possible) @ gains).max()


def test_beyond_the_exact_limit_the_floor_is_proven_and_the_gap_is_paid(monkeypatch):
    rng = np.random.default_rng(1)
    points = rng.normal(size=(80, 2)).round(2)
    labels = points.sum(axis=1) + rng.normal(size=80) > 0
    exact = certlearn.erm(points, labels, family="halfspace")
    monkeypatch.setattr(halfspaces, "within_reach", lambda *_: False)
    rough = certlearn.erm(points, labels, family="halfspace")
    assert exact.optimal and not rough.optimal
    assert 0 < rough.training_loss - rough.gap <= exact.training_loss <= rough.training_loss
    assert rough.excess_upper == min(exact.excess_upper + rough.gap, 1)


def test_separable_rows_are_fitted_in_any_dimension():
    rng = np.random.default_rng(2)
    points = rng.normal(size=(200, 8)).round(3)
    result = certlearn.erm(points, points @ rng.normal(size=8) > 0.3, family="halfspace")
    assert result.optimal and result.errors == 0
