import math

import numpy as np
import pytest
from scipy.special import betainccinv

from certlearn.families.hull import Point, walk_hull

ROWS = 400


def binomial(errors, bits):
    if errors >= ROWS:
        return 1.0
    return float(betainccinv(errors + 1, ROWS - errors, 0.05 * 2.0 ** -min(bits, 900)))


def lecture(errors, bits):
    return errors / ROWS + math.sqrt((math.log(ROWS) + 2 * bits * math.log(2)) / ROWS)


def errors_only(errors, bits):
    return errors


def front(rng):
    """Random points; half of the fronts hug a level curve, where many vertices nearly tie."""
    bits = np.sort(rng.uniform(1, 120, rng.integers(1, 40)))
    if rng.random() < 0.5:
        errors = rng.integers(0, 200, len(bits))
    else:
        errors = [ROWS * (0.7 - lecture(0, b)) + rng.normal(0, 2) for b in bits]
    return [Point(i, max(0, int(k)), b) for i, (k, b) in enumerate(zip(errors, bits, strict=True))]


def solver(points):
    return lambda per_bit: min(points, key=lambda point: point.cost(per_bit))


@pytest.mark.parametrize("score", [binomial, lecture, errors_only])
def test_the_walk_equals_brute_force(score):
    rng = np.random.default_rng(0)
    for _ in range(300):
        points = front(rng)
        hull = walk_hull(solver(points), points[0], score)
        assert hull.proven
        assert score(hull.best.errors, hull.best.bits) == min(
            score(point.errors, point.bits) for point in points
        )


def test_a_capped_walk_claims_a_proof_only_when_it_has_the_optimum():
    rng, unproven = np.random.default_rng(1), 0
    for _ in range(300):
        points = front(rng)
        hull = walk_hull(solver(points), points[0], lecture, max_solves=2)
        assert hull.solves <= 2
        unproven += not hull.proven
        if hull.proven:
            assert hull.best == min(points, key=lambda point: lecture(point.errors, point.bits))
    assert unproven


def test_inexact_solves_end_with_the_best_point_seen_and_no_proof():
    rng = np.random.default_rng(2)
    for _ in range(100):
        points = [
            Point(0, 250, 0.5),
            *(Point(p.model, p.errors, p.bits, False) for p in front(rng)),
        ]

        def guess(_per_bit, points=points):
            return points[rng.integers(1, len(points))]

        hull = walk_hull(guess, points[0], lecture)
        assert not hull.proven
        assert hull.best == min(hull.points, key=lambda point: lecture(point.errors, point.bits))


def test_an_unpenalised_search_is_not_asked_for():
    points, asked = [Point(0, 150, 2), Point(1, 40, 20), Point(2, 0, 800)], []
    walk_hull(lambda price: asked.append(price) or solver(points)(price), points[0], binomial)
    assert min(asked) > 0.1
