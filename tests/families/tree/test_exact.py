import threading
from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.tree import DecisionTreeClassifier

from certlearn import _tree
from certlearn.families.problem import Budget, Price, Problem
from certlearn.families.tree import DecisionTree
from certlearn.families.tree.encoding import Encoding
from certlearn.families.tree.exact import COARSEST_UNIT, TreeSearch
from certlearn.families.tree.pricing import cheapest_cut
from certlearn.models.code import SpelledCode
from certlearn.models.decimals import shortest_cut
from certlearn.models.forms import Leaf, depth, merged, size
from certlearn.models.spelling import number_mass
from tests.oracles import trees as oracle
from tests.tables import dataset, planted_with_missing


def random_problem(seed, **options):
    rng = np.random.default_rng(seed)
    data = dataset(*oracle.random_table(rng, **options))
    max_depth = int(rng.choice([0, 1, 2, 2, 2, 3, 3, 3, 4, 5]))
    return Problem(data, oracle.random_weights(rng, data.count), max_depth, 2**max_depth - 1)


def on_every_path(problem, price, budget):
    search = TreeSearch(problem.data)
    first, *others = (
        search.search(problem, price, budget, instructions=name)
        for name in _tree.instruction_sets()
    )
    assert all(other == first for other in others)
    assert depth(first.model) <= problem.max_depth
    assert size(first.model) <= problem.max_conditions
    assert merged(first.model) == first.model
    return first


@pytest.mark.parametrize("block", range(4))
def test_equals_brute_force(block):
    for seed in range(500 * block, 500 * (block + 1)):
        problem = random_problem(seed)
        found = on_every_path(problem, None, Budget())
        least = oracle.least_errors(problem)
        assert found.cost == found.lower_bound == problem.errors(found.model) == least, seed


def test_equals_brute_force_with_a_price():
    for seed in range(120):
        problem = random_problem(seed, columns=2)
        code = SpelledCode(problem.data.schema, rows=seed % 2 * 24)
        heaviest = max(1, int(problem.row_weights.max()))
        price = Price([0, 0.003, 0.03, 0.1, 0.3][seed % 5] * heaviest, code)
        found = on_every_path(problem, price, Budget())
        cost = problem.errors(found.model) + price.per_bit * code.bits("tree", found.model)
        least = oracle.least_priced_cost(problem, price)
        assert found.optimal
        assert found.cost == pytest.approx(cost, rel=1e-12)
        assert found.cost == pytest.approx(least, rel=1e-12, abs=1 / COARSEST_UNIT), seed
        cut_short = DecisionTree().search(problem, price, Budget(seed * 100))
        assert cut_short.lower_bound <= found.cost + 1 / COARSEST_UNIT


@pytest.mark.parametrize("levels", [4, 9])
def test_equals_brute_force_on_many_rows_with_rare_errors(levels):
    """Few values bring pair counts into play, and a category or a price the core of rows."""
    for seed in range(12):
        rng = np.random.default_rng(seed)
        codes = rng.integers(0, levels, (3, 700))
        labels = np.where(rng.random(700) < 0.03, rng.integers(0, 3, 700), codes[:2].min(0) > 1)
        features = {"a": codes[0], "b": np.where(rng.random(700) < 0.03, np.nan, codes[1])}
        features["c"] = [f"c{code}" for code in codes[2]] if seed % 2 else codes[2]
        data = dataset(features, labels)
        problem = Problem(data, oracle.random_weights(rng, 700), 3)
        found = on_every_path(problem, None, Budget())
        assert found.lower_bound == problem.errors(found.model) == oracle.least_errors(problem)
        if seed < 3:
            problem, price = Problem(data, None, 3), Price(0.02, SpelledCode(data.schema))
            least = oracle.least_priced_cost(problem, price)
            found = on_every_path(problem, price, Budget())
            assert found.cost == pytest.approx(least, abs=1 / COARSEST_UNIT)


@pytest.mark.parametrize(
    ("rows", "levels"), [(300, 300), (300, 40), (2500, 30), (2500, 4), (70_000, 3)]
)
@pytest.mark.parametrize("classes", [2, 5])
def test_equals_running_sums_on_many_blocks(rows, levels, classes):
    """Long runs, more than 255 blocks' worth of rows and weights each have their own counters."""
    for seed in range(1 if rows > 10_000 else 2):
        rng = np.random.default_rng([seed, rows, levels, classes])
        X = rng.integers(0, levels, (rows, 2)).astype(float)
        y = (X.sum(axis=1) / levels + rng.random(rows) ** 4 * classes).astype(int) % classes
        weights = rng.integers(0, 9, rows) * 10 ** (3 * (levels == 30)) if seed else None
        problem = Problem(dataset(X, y), weights, 2)

        def stump(side, X=X, y=y, weights=problem.row_weights):
            return oracle.least_errors_of_stump(X[side], y[side], weights[side])

        sides = (column <= cut for column in X.T for cut in np.unique(column))
        found = on_every_path(problem, None, Budget())
        least = min(stump(side) + stump(~side) for side in sides)
        assert found.lower_bound == problem.errors(found.model) == least


@pytest.mark.parametrize("rows", [5000, 80_000])
def test_a_stump_on_distinct_values_equals_running_sums(rows):
    rng = np.random.default_rng(rows)
    X = rng.normal(size=(rows, 5))
    y = (X[:, 4] + rng.normal(size=rows) > 0) * rng.integers(1, 2 + rows // 10_000, rows)
    problem = Problem(dataset(X, y), None, 1)
    found = on_every_path(problem, None, Budget())
    least = oracle.least_errors_of_stump(X, y, problem.row_weights)
    assert found.lower_bound == problem.errors(found.model) == least


def test_equals_brute_force_on_wide_tables():
    """Axes are swept in batches, of which any may hold categories alone."""
    for seed in range(8):
        rng = np.random.default_rng(seed)
        codes = rng.integers(0, 4, (70, 60))
        text = range(0) if seed % 2 else range(32 * (seed % 3), 32 * (seed % 3 + 1))
        features = {f"x{i}": [f"c{c}" for c in x] if i in text else x for i, x in enumerate(codes)}
        data = dataset(features, rng.integers(0, 2 + seed // 4, 60))
        problem = Problem(data, oracle.random_weights(rng, 60), 2)
        found = on_every_path(problem, None, Budget())
        assert found.lower_bound == problem.errors(found.model) == oracle.least_errors(problem)


def test_equals_brute_force_on_yes_no_columns():
    """Nested, opposite and repeated columns. tests/native/tree.cpp tries thousands more."""
    for seed in range(24):
        rng = np.random.default_rng(seed)
        codes = rng.integers(0, 4, (2, 90))
        X = np.column_stack([codes[0] < 1, codes[0] < 3, codes[0] > 2, *(codes[1] == [[0], [2]])])
        X = np.column_stack([X, rng.random((90, 2)) < 0.4]).astype(float)
        y = (X @ rng.integers(0, 3, 7) + (rng.random(90) < 0.1)).astype(int) % (2 + seed % 3)
        problem = Problem(dataset(X, y), oracle.random_weights(rng, 90), 3 + seed % 2, 15)
        found = on_every_path(problem, None, Budget())
        assert found.lower_bound == problem.errors(found.model) == oracle.least_errors(problem)


@pytest.mark.parametrize("levels", [2, 12, 10**6])
def test_levels_that_cannot_pay_take_no_work(levels):
    rng = np.random.default_rng(levels)
    X = rng.integers(0, levels, (400, 6)).astype(float)
    y = ((X[:, 0] < levels / 2) & (X[:, 1] < levels / 2)) ^ (rng.random(400) < 0.05)
    table = Encoding.of_numbers(X, "abcdef").table
    (tree, lower, work), (deep_tree, deep_lower, deep_work) = (
        table.search(y.astype(np.int32), 2, depth, base=10) for depth in (5, 32)
    )
    assert tree.cost == lower == deep_tree.cost == deep_lower < 50
    assert deep_work <= 1.2 * work


def test_a_stop_before_the_splits_have_prices_leaves_a_tree_and_a_true_bound():
    problem = Problem(dataset(*load_breast_cancer(return_X_y=True)), None, 2)
    price, stopped = Price(0.1, SpelledCode(problem.data.schema)), Budget()
    stopped.stop.set()
    search = TreeSearch(problem.data)
    found, best = search.search(problem, price, stopped), search.search(problem, price, Budget())
    cost = problem.errors(found.model) + 0.1 * price.code.bits("tree", found.model)
    assert found.lower_bound < best.lower_bound == best.cost <= found.cost == pytest.approx(cost)
    assert size(found.model) > 0


def test_finds_a_planted_tree_whose_root_lets_missing_values_pass():
    """Rows between two scored splits have no missing value, and must be searched all the same."""
    for seed in range(330, 345):
        problem = Problem(dataset(*planted_with_missing(seed)), None, 3)
        found = DecisionTree().search(problem, None, Budget())
        assert found.lower_bound == problem.errors(found.model) == 0, seed


def test_the_optimum_is_the_same_mirrored_and_with_a_negligible_price():
    """Too large for brute force. Mirroring swaps a column's two ways with missing values, and a
    price turns off the bound on the rows between two splits."""
    for seed in range(10):
        rng = np.random.default_rng(seed)
        X = np.column_stack([rng.random(1500), rng.integers(0, 3, (1500, 3))])
        y = np.where(X[:, 0] > rng.uniform(0.2, 0.8), 2 + (X[:, 1] == X[:, 2]), X[:, 2] < X[:, 3])
        y = np.where(rng.random(1500) < 0.02 * seed, rng.integers(0, 4, 1500), y)
        X[np.argsort(X[:, 0])[: 10 + 5 * seed], 0] = np.nan
        plain, mirrored = (Encoding.of_numbers(sign * X, "abcd").table for sign in (1, -1))
        labels = y.astype(np.int32)
        least = plain.search(labels, 4, 3, unit=8, base=1)[1] // 8
        assert plain.search(labels, 4, 3)[1] == mirrored.search(labels, 4, 3)[1] == least, seed


def test_any_budget_gives_a_true_bound_and_a_true_cost():
    unfinished = 0
    for seed in range(60):
        problem = random_problem(seed, most_rows=60, columns=3)
        problem = replace(problem, max_depth=min(problem.max_depth, 3))
        least = oracle.least_errors(problem)
        for work in (0, 10_000, 40_000, 150_000):
            found = on_every_path(problem, None, Budget(work))
            assert found.lower_bound <= least <= found.cost == problem.errors(found.model), seed
            unfinished += not found.optimal
    assert unfinished > 20


def test_keeps_to_the_number_of_conditions():
    for seed in range(100):
        problem = replace(random_problem(seed), max_conditions=seed % 5)
        found = on_every_path(problem, None, Budget())
        shallow = min(problem.max_depth, (problem.max_conditions + 1).bit_length() - 1)
        assert found.lower_bound == oracle.least_errors(problem)
        assert found.cost == problem.errors(found.model)
        assert found.cost <= oracle.least_errors(replace(problem, max_depth=shallow))


@pytest.mark.parametrize("load", [load_breast_cancer, load_digits])
@pytest.mark.parametrize("max_depth", [1, 2, 3, 4])
def test_first_answer_is_as_good_as_cart(load, max_depth):
    X, y = load(return_X_y=True)
    cart = DecisionTreeClassifier(max_depth=max_depth, random_state=0).fit(X, y)
    found = DecisionTree().search(Problem(dataset(X, y), None, max_depth), None, Budget(0))
    assert found.cost <= np.sum(cart.predict(X) != y)


def test_more_work_narrows_the_gap():
    X, y = load_breast_cancer(return_X_y=True)
    problem = Problem(dataset(X[:, :8], y), None, 3)
    found = [
        DecisionTree().search(problem, None, Budget(work)) for work in (0, 10**7, 3 * 10**7, None)
    ]
    bounds, costs = [f.lower_bound for f in found], [f.cost for f in found]
    assert bounds == sorted(bounds)
    assert costs == sorted(costs, reverse=True)
    assert 0 < bounds[2] <= bounds[3] == costs[3] < costs[0]


def test_stop_ends_a_search_that_would_never_finish():
    rng = np.random.default_rng(0)
    problem = Problem(dataset(rng.random((2000, 10)), rng.integers(0, 2, 2000)), None, 6, 63)
    budget = Budget()
    threading.Timer(0.05, budget.stop.set).start()
    found = DecisionTree().search(problem, None, budget)
    assert found.lower_bound < found.cost == problem.errors(found.model)


def test_prepared_columns_serve_other_labels_and_no_other_columns():
    rng = np.random.default_rng(0)
    X = rng.integers(0, 9, (40, 3))
    data = dataset(X, np.arange(40) % 2)
    search = TreeSearch(data)
    for _ in range(5):
        target = replace(data.target, values=rng.integers(0, 2, 40))
        problem = Problem(replace(data, target=target), None, 2)
        assert search.search(problem, None, Budget()).cost == oracle.least_errors(problem)
    with pytest.raises(ValueError, match="prepared"):
        search.search(Problem(dataset(X + 1, np.arange(40) % 2)), None, Budget())


def test_no_rows_and_no_columns():
    data = dataset({"x": [1, 2, 3]}, "abb")
    price = Price(1.0, SpelledCode(data.schema))
    for empty in (data.take(slice(0)), replace(data, columns=())):
        for found in (DecisionTree().search(Problem(empty), p, Budget()) for p in (None, price)):
            assert isinstance(found.model, Leaf)
            assert found.optimal


def test_a_cut_is_the_shortest_in_the_gap_of_its_own_node():
    X, y = load_breast_cancer(return_X_y=True)
    data = dataset(X[:, :4], y)

    def check(node, rows):
        if isinstance(node, Leaf):
            return
        (condition,) = node.when
        values, holds = rows.by_name[condition.column].values, condition.holds(rows.by_name)
        assert condition.cut == shortest_cut(values[holds].max(), values[~holds].min())
        check(node.then, rows.take(holds))
        check(node.otherwise, rows.take(~holds))

    check(DecisionTree().search(Problem(data, None, 3), None, Budget()).model, data)


def test_cheapest_cut_has_the_fewest_bits_in_its_gap():
    ends = [-120, -95, -12, -9, -8.5, -0.5, 0, 0.5, 3, 9, 9.5, 10, 25, 90, 95, 101]
    decimals = [*oracle.SHORT_DECIMALS, *(-d for d in oracle.SHORT_DECIMALS)]
    for index, low in enumerate(ends):
        for high in ends[index + 1 :]:
            cut = cheapest_cut(low, high)
            assert low <= cut < high
            assert number_mass(cut) == max(number_mass(d) for d in decimals if low <= d < high)


@pytest.mark.parametrize("rows", [5, 60, 3000])
def test_ranks_are_exact_however_values_are_spread(rows):
    rng = np.random.default_rng(rows)
    extremes = [np.nan, 0.0, -0.0, 5e-324, -1.7e308, 1.7e308]
    columns = np.column_stack(
        [
            rng.normal(size=rows),
            10.0 ** rng.uniform(-300, 300, rows),
            1 + rng.integers(0, 50, rows) * 2.0**-52,
            np.r_[1e9, 1e3, rng.random(rows - 2) * 1e-9],
            rng.choice(extremes, rows),
            rng.integers(0, 9, rows) * 5e-324,
            np.resize([0.0, 1, -0.0], rows),
            np.r_[np.resize([3, 1], rows - 1), 2],
            np.resize([1, np.nan, np.nan], rows),
        ]
    )
    for layout in (columns, np.asfortranarray(columns), columns[::-1, ::-1]):
        encoding = Encoding.of_numbers(layout, "abcdefghi")
        for axis in map(encoding.table.axis, range(encoding.table.axis_count)):
            values, ranks = np.unique(layout[:, axis.column], return_inverse=True)
            assert np.array_equal(encoding.distinct_values(axis), values[~np.isnan(values)])
            assert np.array_equal(
                encoding.table.ranks(axis), (ranks + axis.missing_passes) % len(values)
            )
        assert encoding.table.axis_count >= 9
