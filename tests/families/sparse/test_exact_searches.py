"""Exact searches for boxes, rule lists and points cards, against brute force."""

from functools import partial
from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest

from certlearn.families.box import Box
from certlearn.families.box.search import search as search_boxes
from certlearn.families.problem import Budget, Price, Problem
from certlearn.families.rules import Rules
from certlearn.families.score import PointsCard
from certlearn.families.score.exact import truth_tables
from certlearn.families.score.search import CardSearch
from certlearn.families.sparse.lists import ListSearch
from certlearn.models.code import SpelledCode
from certlearn.models.forms import Branch, Leaf, size
from certlearn.models.validity import belongs, fault
from tests.oracles.sparse import Oracle
from tests.tables import dataset

SEEDS = range(6)
POSITIVE_BOX = SimpleNamespace(name="box", search=partial(search_boxes, inside=1))


def small_case(seed, kinds, most, labels=2):
    """Weighted noise. Kinds: n numbers and t text, m and u the same with gaps, b 0 or 1."""
    rng = np.random.default_rng(seed)
    rows = int(rng.integers(8, 30))
    draw = {
        "n": lambda: rng.choice(np.round(rng.normal(3, 20, 4), 2), rows),
        "m": lambda: rng.choice([0.25, 1.5, 70.0, np.nan], rows),
        "t": lambda: ["a", *rng.choice(["a", "bb", "ccc"], rows - 1).tolist()],
        "u": lambda: ["a", *rng.choice(["a", "bb", None], rows - 1)],
        "b": lambda: rng.integers(0, 2, rows),
    }
    columns = {f"{kind}{place}": draw[kind]() for place, kind in enumerate(kinds)}
    data = dataset(columns, [*range(labels), *rng.integers(0, labels, rows - labels)])
    problem = Problem(data, rng.integers(0, 6, rows), max_conditions=most)
    per_bit = [None, 0.02, 0.15][seed % 3]
    return problem, per_bit and Price(per_bit, SpelledCode(data.schema, rows * (seed % 2)))


def check(family, problem, price, best):
    for work in (0, 10_000_000, None):
        found = family.search(problem, price, Budget(work))
        assert found.lower_bound - 1e-9 <= best <= found.cost + 1e-9
    # The heuristics often find the optimum, which would hide a prune that loses it.
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ListSearch, "path", lambda *_: [])
        patch.setattr(CardSearch, "path", lambda *_: [])
        found = family.search(problem, price, Budget())
    charge = price.per_bit * price.code.bits(family.name, found.model) if price else 0
    assert found.cost == pytest.approx(problem.errors(found.model) + charge)
    assert found.cost == pytest.approx(best)
    assert found.optimal
    assert fault(found.model, problem.data.schema) is None
    assert belongs(family.name, found.model)
    assert size(found.model) <= problem.max_conditions
    return found.model


@pytest.mark.parametrize(
    ("kinds", "most", "labels"), [("nn", 4, 2), ("nmt", 2, 3), ("nun", 2, 2), ("bbbb", 3, 2)]
)
def test_box(kinds, most, labels):
    for seed in SEEDS:
        problem, price = small_case(seed, kinds, most, labels)
        check(Box(), problem, price, Oracle("box", problem, price).best_list(rules=1))


def test_box_with_a_given_label_inside():
    for seed in SEEDS:
        problem, price = small_case(seed, "nn", 3)
        model = check(POSITIVE_BOX, problem, price, Oracle("box", problem, price).best_list(1, "1"))
        assert not isinstance(model, Branch) or model.then == Leaf("1")


@pytest.mark.parametrize(
    ("kinds", "most", "labels"), [("nb", 3, 3), ("mt", 2, 2), ("nu", 2, 3), ("bbb", 3, 2)]
)
def test_rules(kinds, most, labels):
    for seed in SEEDS:
        problem, price = small_case(seed, kinds, most, labels)
        check(Rules(), problem, price, Oracle("rules", problem, price).best_list(rules=most))


@pytest.mark.parametrize(("kinds", "most", "points"), [("mt", 2, 2), ("nu", 2, 3), ("nb", 3, 2)])
def test_points_card(kinds, most, points):
    for seed in SEEDS:
        problem, price = small_case(seed, kinds, most)
        check(PointsCard(), problem, price, Oracle("score", problem, price).best_card(points))


def test_truth_tables_are_all_that_any_points_give_and_the_smallest():
    # The known counts of threshold functions that depend on all of 1 to 4 variables.
    assert [len(truth_tables(size)) for size in (1, 2, 3, 4)] == [2, 8, 72, 1536]
    holds = np.arange(16)[:, None] >> np.arange(4) & 1
    for points in product(range(1, 7), repeat=4):
        for cut in range(sum(points)):
            if kept := truth_tables(4).get(int((holds @ points > cut) @ (1 << np.arange(16)))):
                assert np.all(np.abs(kept.points) <= points)


def test_a_planted_card_of_four_is_found_and_proven():
    cells = np.array(list(product((0, 1), repeat=6)))
    labels = cells[:, :4] @ [3, 2, -2, 1] > 2
    labels[[5, 40]] ^= True
    found = PointsCard().search(Problem(dataset(cells, labels), max_conditions=4), None, Budget())
    assert (found.cost, found.optimal, size(found.model)) == (2, True, 4)


def plane_optimum(points, gains):
    """The most that a rectangle can gain, from prefix sums over every pair of corners."""
    grid = np.zeros((len(points) + 1,) * 2)
    grid[tuple(points.argsort(axis=0).argsort(axis=0).T + 1)] = gains
    sums = grid.cumsum(axis=0).cumsum(axis=1)
    strips = sums[:, None] - sums[None]
    strips = strips[np.tril_indices(len(sums))]
    return (strips - np.minimum.accumulate(strips, axis=1)).max()


@pytest.mark.parametrize("seed", range(4))
def test_box_on_coin_flips_in_the_plane(seed):
    rng = np.random.default_rng(seed)
    points, labels = rng.normal(size=(120, 2)), rng.integers(0, 2, 120)
    best = labels.sum() - plane_optimum(points, 2 * labels - 1)
    problem = Problem(dataset(points, labels))
    found = POSITIVE_BOX.search(problem, None, Budget())
    assert (found.cost, found.optimal) == (best, True)
    for work in range(2_000_000, 40_000_000, 4_000_000):
        assert POSITIVE_BOX.search(problem, None, Budget(work)).lower_bound <= best


def test_a_noisy_box_in_ten_columns_is_proven():
    rng = np.random.default_rng(0)
    points = rng.random((500, 10))
    truth = (points[:, 0] > 0.3) & (points[:, 1] < 0.7) & (points[:, 2] > 0.2)
    flips = rng.random(500) < 0.03
    found = Box().search(Problem(dataset(points, truth ^ flips)), None, Budget(10**9))
    assert found.optimal
    assert found.cost <= flips.sum()


@pytest.mark.parametrize("family", [Box(), Rules(), PointsCard()], ids=lambda family: family.name)
def test_sets_too_many_to_list_are_not_claimed(family):
    rng = np.random.default_rng(1)
    codes = np.repeat(np.arange(30), 3)
    labels = (codes % 2) ^ (rng.random(90) < 0.1)
    problem = Problem(dataset({"town": [f"t{code}" for code in codes]}, labels), max_conditions=1)
    by_town = np.minimum(np.bincount(codes, labels), np.bincount(codes, 1 - labels)).sum()
    assert family.search(problem, None, Budget(10**8)).lower_bound <= by_town
