"""Projections, searches and Rademacher draws of every built-in class, on points with many ties."""

from functools import partial
from itertools import combinations

import numpy as np
import pytest

from certlearn.classes import Boxes, Halfspaces, Intervals, Stumps, Thresholds, Trees
from certlearn.families.problem import Budget, Problem
from certlearn.lectures.classes.samples import relabelled
from tests.oracles import labellings as oracle
from tests.tables import dataset


def unions(points, count):
    found = single = oracle.boxes(points)
    for _ in range(count - 1):
        found = {tuple(map(max, a, b)) for a in found for b in single}
    return found


CASES = {
    "thresholds": (Thresholds(), oracle.thresholds, (1,), 8),
    "thresholds below": (Thresholds("below"), lambda x: oracle.thresholds(-x), (1,), 8),
    "two-way thresholds": (Thresholds("both"), partial(oracle.trees, depth=1), (1,), 8),
    "two intervals": (Intervals(2), partial(unions, count=2), (1,), 8),
    "three intervals": (Intervals(3), partial(unions, count=3), (1,), 9),
    "intervals": (Intervals(), oracle.boxes, (1,), 8),
    "boxes": (Boxes(), oracle.boxes, (1, 2, 3), 7),
    "halfspaces": (Halfspaces(), oracle.halfspaces, (1, 2, 3, 4), 6),
    "stumps": (Stumps(), partial(oracle.trees, depth=1), (1, 2, 4), 8),
    "trees": (Trees(2), partial(oracle.trees, depth=2), (1, 2), 7),
}


def unlabelled(points):
    return relabelled(dataset(points, [0] * len(points)), np.zeros(len(points), bool))


def is_shattered(truth, rows):
    return len({tuple(labels) for labels in truth[:, list(rows)].tolist()}) == 2 ** len(rows)


@pytest.mark.parametrize("name", CASES)
def test_a_class_agrees_with_its_listed_members(name):
    family, listed, dimensions, most = CASES[name]
    rng = np.random.default_rng(0)
    for trial in range(12):
        count = most if trial % 3 else rng.integers(1, most)
        shape = (count, dimensions[trial % len(dimensions)])
        points = rng.integers(0, rng.choice([2, 3, 9]), shape)
        truth, data = np.array(sorted(listed(points))), unlabelled(points)
        check_projection(family, data, truth)
        supremum = family.supremum(data)
        for _ in range(3):
            labels, weights = rng.random(count) < 0.5, rng.integers(0, 4, count)
            problem = Problem(relabelled(data, labels), weights)
            found = family.search(problem, None, Budget())
            assert found.cost == found.lower_bound == ((truth != labels) @ weights).min()
            assert family.scaled_losses(found.model, problem.data) @ weights == found.cost
            signed = rng.integers(-3, 4, count)
            top = ((truth != labels) @ signed).max()
            assert family.largest_sum(problem.data, signed, Budget()) == (top, top)
            best = ((truth - 0.5) @ (2 * labels - 1)).max() / count
            assert supremum(labels, Budget()) == pytest.approx((best, best))


def check_projection(family, data, truth):
    projection, count = family.projection(data, Budget()), data.count
    assert projection.size() == len(truth) <= family.growth(data, count)[0]
    assert len(truth) <= family.safe_growth(data, count)
    assert projection.labellings.astype(int).tolist() == truth.tolist()
    missing = projection.missing()
    assert (missing is None) == (len(truth) == 2**count)
    if missing:
        assert list(missing.labels) not in truth[:, list(missing.rows)].tolist()
    subsets = (rows for size in range(count + 1) for rows in combinations(range(count), size))
    largest = max(len(rows) for rows in subsets if is_shattered(truth, rows))
    witness, none_larger = projection.largest_shattered(count)
    assert none_larger and len(witness) == largest and is_shattered(truth, witness)
    assert largest <= family.vc_limits(data)[1]
