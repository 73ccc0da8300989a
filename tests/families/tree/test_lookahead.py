"""Look-ahead trees: they find what greedy growth misses, and keep to their limits."""

import threading
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import numpy as np
import pytest

from certlearn import _grow
from certlearn.families.problem import Budget, Problem
from certlearn.families.tree.lookahead.bins import BinnedTable
from certlearn.families.tree.lookahead.search import distilled_trees, propose_trees
from certlearn.families.tree.lookahead.synthetic import synthetic_rows
from certlearn.models.condition import Condition
from certlearn.models.forms import Leaf, conditions, depth, losses, size
from certlearn.models.validity import belongs, fault
from tests.tables import dataset

WORK = Budget(20_000_000)


def best_tree(problem):
    return min(propose_trees(problem, WORK), key=problem.errors)


def noisy_table(rows, seed=0):
    """Numbers with gaps, a category, and three labels."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, 3))
    kind = rng.choice(list("abcdef"), rows)
    labels = np.digitize(x[:, 0] + x[:, 1] + (kind < "c") + rng.normal(size=rows) / 2, [0, 1])
    x[rng.random(x.shape) < 0.1] = np.nan
    kinds = [None if rng.random() < 0.1 else str(k) for k in kind]
    return dataset({"a": x[:, 0], "b": x[:, 1], "c": x[:, 2], "kind": kinds}, labels)


def test_it_looks_past_a_split_that_greedy_growth_prefers():
    rng = np.random.default_rng(0)
    a, b = rng.integers(2, size=(2, 400))
    decoy = np.where(rng.random(400) < 0.7, a ^ b, 1 - (a ^ b))
    problem = Problem(dataset({"decoy": decoy, "a": a, "b": b}, a ^ b), max_conditions=3)
    assert problem.errors(best_tree(problem)) == 0
    assert min(map(problem.errors, propose_trees(problem, Budget(0)))) > 0


def test_it_reaches_depth_eight():
    x = np.repeat(np.arange(9), 2 ** np.arange(3, 12))
    columns = {f"is{step}": (x == 8 - step) * 1 for step in range(8)}
    problem = Problem(dataset(columns, x))
    assert (problem.errors(tree := best_tree(problem)), depth(tree)) == (0, 8)


@pytest.mark.parametrize(
    ("max_depth", "max_conditions"), [(0, 15), (8, 0), (1, 15), (3, 5), (8, 15)]
)
def test_trees_are_valid_distinct_and_within_limits(max_depth, max_conditions):
    problem = Problem(noisy_table(300), None, max_depth, max_conditions)
    synthetic = synthetic_rows(problem.data, problem.row_weights, 600)
    for trees in propose_trees(problem, WORK, rivals=2), distilled_trees(problem, synthetic, WORK):
        assert isinstance(trees[0], Leaf) and len(set(trees)) == len(trees)
        for tree in trees:
            assert fault(tree, problem.data.schema) is None and belongs("tree", tree)
            assert depth(tree) <= max_depth and size(tree) <= max_conditions


def test_a_set_of_categories_is_one_condition_and_names_the_lighter_side():
    kinds = list("abcdefg") * 20
    tree = best_tree(Problem(dataset({"kind": kinds}, [kind in "be" for kind in kinds])))
    assert list(conditions(tree)) == [Condition("kind", "in", categories=("b", "e"))]


def test_a_long_set_of_categories():
    states = np.arange(600) % 40
    problem = Problem(dataset({"state": [f"s{state}" for state in states]}, states % 2), None, 1)
    assert problem.errors(best_tree(problem)) == 0


def test_a_column_with_more_categories_than_bins():
    kinds = [f"rare{index}" for index in range(400)] + ["common"] * 100
    tree = best_tree(Problem(dataset({"kind": kinds}, [kind == "common" for kind in kinds])))
    assert list(conditions(tree)) == [Condition("kind", "in", categories=("common",))]


@pytest.mark.parametrize("label_of_missing", [0, 1, 2])
def test_missing_values_go_left_right_or_apart(label_of_missing):
    x = [*range(60), *[np.nan] * 20]
    problem = Problem(dataset({"x": x}, [0] * 30 + [1] * 30 + [label_of_missing] * 20))
    tree = best_tree(problem)
    assert (problem.errors(tree), size(tree)) == (0, 1 + (label_of_missing == 2))


def test_it_prefers_a_wide_margin_and_cuts_near_its_middle():
    wide = np.concatenate([np.linspace(0, 0.1, 20), np.linspace(0.9, 1, 20)])
    data = dataset({"narrow": np.linspace(0, 1, 40), "wide": wide}, [0] * 20 + [1] * 20)
    assert best_tree(Problem(data)).when == (Condition("wide", "<=", Decimal("0.5")),)


def test_whole_numbers_get_whole_cuts():
    assert best_tree(Problem(dataset({"x": [22, 23] * 9}, [0, 1] * 9))).when[0].cut == 22


@pytest.mark.parametrize("pair", [(-1e308, 1e308), (0, 5e-324), (1, 1 + 2**-52), (1e17, 1e17 + 16)])
def test_extreme_values_are_told_apart(pair):
    problem = Problem(dataset({"x": list(pair) * 10}, [0, 1] * 10))
    assert problem.errors(best_tree(problem)) == 0
    synthetic = synthetic_rows(problem.data, problem.row_weights, 100)
    assert min(map(problem.errors, distilled_trees(problem, synthetic, WORK))) == 0


@pytest.mark.parametrize("scale", [1, 10**12])
def test_weights_decide_and_rows_of_no_weight_are_ignored(scale):
    data = dataset({"x": [0] * 30 + [1] * 60}, [0] * 60 + [1] * 10 + [2] * 20)
    weights = np.array([1] * 60 + [9] * 10 + [0] * 20) * scale
    tree = best_tree(Problem(data, weights))
    assert (tree.then, tree.otherwise) == (Leaf("0"), Leaf("1"))


def test_tables_with_nothing_to_learn_give_the_constant():
    data = dataset({"same": [1] * 6, "empty": [np.nan] * 6}, [0, 1, 1, 0, 1, 1])
    assert propose_trees(Problem(data), WORK) == [Leaf("1")]
    assert propose_trees(Problem(data.take(slice(0))), WORK) == [Leaf("0")]


def test_a_forest_teaches_better_trees_from_few_rows():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(4_000, 3))
    source = dataset(x, x[:, 0] + x[:, 1] + rng.normal(size=4_000) / 2 > 0)
    gains = []
    for start in range(0, 960, 80):
        problem = Problem(source.take(slice(start, start + 80)))
        distilled = distilled_trees(
            problem, synthetic_rows(problem.data, problem.row_weights, 2_000), WORK
        )
        direct = propose_trees(problem, WORK)
        gains.append(losses(direct[-1], source).mean() - losses(distilled[-1], source).mean())
    assert np.mean(gains) > 0.005


def test_equal_input_gives_equal_trees_on_any_thread():
    problem = Problem(noisy_table(300))
    with ThreadPoolExecutor(3) as pool:
        runs = list(pool.map(lambda _: propose_trees(problem, WORK, rivals=3), range(3)))
    assert runs[0] == runs[1] == runs[2]


def test_a_stop_ends_the_look_ahead_with_valid_trees():
    (stop := threading.Event()).set()
    problem = Problem(noisy_table(2_000))
    trees = propose_trees(problem, Budget(10**15, stop), rivals=10**9)
    assert all(fault(tree, problem.data.schema) is None for tree in trees)


@pytest.mark.parametrize(
    ("labels", "weights", "message"),
    [([0], [1], "shapes"), ([0, 2], [1, 1], "label"), ([0, 1], [1, -1], "negative")],
)
def test_the_kernel_refuses_arrays_that_it_cannot_index(labels, weights, message):
    arrays = BinnedTable(dataset({"x": [0, 1]}, [0, 1]).columns, np.zeros(2, np.int32)).arrays[:3]
    with pytest.raises(ValueError, match=message):
        _grow.votes(*arrays, np.array(labels, np.int32), np.array(weights, np.int32), 2, 1, 1)
