import io
import pickle
import signal
import threading
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.datasets import load_breast_cancer, load_iris
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from certlearn import InputError, OptimalTreeClassifier
from certlearn.estimators.optimal_tree import progress as tree_watch
from certlearn.estimators.optimal_tree.costs import whole_costs
from certlearn.families.problem import Problem
from tests.oracles import trees as oracle
from tests.tables import dataset

TIES = "Repeating a row and weighting it give equally good trees, but not always the same one."
EXCEPTIONS = {
    "check_class_weight_classifiers": "Pure leaves ignore weights; CART passes only by a minimum "
    "leaf weight, which the check sets for it.",
    "check_sample_weight_equivalence_on_dense_data": TIES,
}


def noise(rows=2000, columns=10):
    rng = np.random.default_rng(0)
    return rng.random((rows, columns)), rng.integers(0, 2, rows)


@pytest.mark.filterwarnings("ignore")
def test_scikit_learn_checks():
    check_estimator(OptimalTreeClassifier(max_depth=2), expected_failed_checks=EXCEPTIONS)


def test_equals_brute_force_with_penalties_and_weights():
    for seed in range(80):
        rng = np.random.default_rng(seed)
        features, y = oracle.random_table(rng, most_rows=30)
        quarters = rng.integers(seed % 2, 9, len(y)) + (np.arange(len(y)) == 0)
        penalty, depth = rng.choice([0, 0.1, 0.5, 1, 2.25]), int(rng.integers(1, 5))
        X = pd.DataFrame(features).dropna(axis=1, how="all").assign(constant=1)
        tree = OptimalTreeClassifier(depth, penalty, n_jobs=1 + seed % 3)
        tree.fit(X, y, sample_weight=quarters / 4)
        least = oracle.least_errors(Problem(dataset(features, y), quarters, depth), 4 * penalty) / 4
        assert tree.optimal_
        assert tree.objective_ == tree.lower_bound_ == pytest.approx(least), seed
        assert tree.errors_ == pytest.approx(quarters @ (tree.predict(X) != y) / 4)
        assert tree.errors_ + penalty * tree.model_.conditions == pytest.approx(least)


def test_equals_brute_force_on_few_values_at_any_price():
    """Such tables are surveyed first, and the larger ones get pair counts."""
    for seed in range(40):
        rng = np.random.default_rng(seed)
        rows, depth = rng.choice([40, 150, 900]), 3 + seed % 3
        X = rng.integers(0, 4 - seed % 3 // 2, (rows, 3))
        y = np.where(rng.random(rows) < 0.1, rng.integers(0, 4, rows), X.sum(axis=1) // 2 % 4)
        y %= 2 + seed % 4 // 2 * 2
        penalty = rows * rng.choice([0.002, 0.01, 0.03, 0.08])
        tree = OptimalTreeClassifier(depth, penalty, n_jobs=1 + seed % 2).fit(X, y)
        least = oracle.least_errors(Problem(dataset(X, y), None, depth), penalty)
        assert tree.objective_ == tree.lower_bound_ == pytest.approx(least), seed
        assert np.sum(tree.predict(X) != y) + penalty * tree.model_.conditions == pytest.approx(
            least
        )


def test_pair_counts_that_span_several_words_equal_sweeps():
    """A text column is of no use here, but it turns surveys and pair counts off."""
    for seed in range(6):
        rng = np.random.default_rng(seed)
        X = pd.DataFrame(rng.integers(0, 6 + 3 * seed, (1500, 7))).add_prefix("x")
        y = (X.x0 + X.x3 * X.x6 // 8 + rng.integers(0, 5, 1500)) // 5 % (2 + seed % 3)
        tree = OptimalTreeClassifier(3, seed % 2 * 7)
        swept = tree.fit(X.assign(text=np.where(X.x1 < 3, "low", "high")), y).objective_
        assert tree.fit(X, y).objective_ == tree.lower_bound_ == swept


@pytest.mark.parametrize(
    "values",
    [[2e-6, 3e-6, 7e-6, 8e-6], [5, 5, 5.000000001, 6], [0, 1700000000, 1700000001, 1700000002]],
)
def test_close_values_are_told_apart_by_the_printed_cut(values):
    X, y = np.array(values)[:, None], np.array([0, 0, 1, 1])
    tree = OptimalTreeClassifier().fit(X, y)
    printed = float(str(tree).split("<=")[1].split(":")[0])
    assert tree.errors_ == 0
    assert (X[:, 0] > printed).tolist() == tree.predict(X).tolist() == y.tolist()


def test_float32_stands_for_its_shortest_decimal():
    X = np.array([[0.1], [0.2]], np.float32)
    tree = OptimalTreeClassifier().fit(X, [0, 1])
    assert "x0 <= 0.1" in str(tree)
    assert tree.predict(X).tolist() == tree.predict([[0.1], [0.2]]).tolist() == [0, 1]


@pytest.mark.parametrize(
    "y", [[-1, -1, 1], [1, 1, 2], ["No", "No", "no"], [True, True, False], [2.0, 2.0, 5.0], [7] * 3]
)
def test_labels_come_back_in_their_own_type(y):
    X = np.arange(3)[:, None]
    predictions = OptimalTreeClassifier().fit(X, np.array(y)).predict(X)
    assert predictions.tolist() == y
    assert predictions.dtype == np.array(y).dtype


def test_constant_columns_and_equal_rows():
    tree = OptimalTreeClassifier().fit(np.ones((5, 2)), [0, 1, 1, 0, 1])
    assert (tree.errors_, tree.optimal_, tree.model_.conditions) == (2, True, 0)
    assert tree.predict_proba(np.zeros((1, 2))).tolist() == [[0.4, 0.6]]


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_frames_are_matched_by_name(frame):
    X = frame({"size": [1.0, 1.0, 1.0], "colour": ["red", "red", "blue"]})
    tree = OptimalTreeClassifier().fit(X, [1, 1, 0])
    assert 'colour = "' in str(tree)
    assert tree.feature_names_in_.tolist() == ["size", "colour"]
    assert tree.predict(frame({"extra": [0, 0], "colour": ["blue", "red"]})).tolist() == [0, 1]
    with pytest.raises(InputError, match="colour"):
        tree.predict(frame({"size": [1.0]}))


def test_class_weights_find_the_rare_class():
    X, y = np.repeat([0, 1, 1], [80, 12, 8])[:, None], np.repeat([0, 0, 1], [80, 12, 8])
    assert OptimalTreeClassifier().fit(X, y).model_.conditions == 0
    for class_weight in ("balanced", {1: 2}):
        tree = OptimalTreeClassifier(class_weight=class_weight).fit(X, y)
        assert tree.predict([[0], [1]]).tolist() == [0, 1]


def test_weights_become_small_whole_numbers_where_they_can():
    assert whole_costs(np.array([0.1, 0.3, 0, 0.25]), 0, 4).weights.tolist() == [2, 6, 0, 5]
    costs = whole_costs(None, 0.005 * 1372, 1372)
    assert Fraction(costs.base, costs.unit) == Fraction("6.86")
    weights = np.random.default_rng(0).random(100)
    costs = whole_costs(weights, 0, 100)
    assert costs.weights * costs.step == pytest.approx(weights, abs=weights.sum() / 2**44)


@pytest.mark.parametrize(("depth", "columns"), [(3, 8), (4, 3), (5, 8), (6, 4)])
def test_threads_and_memory_do_not_change_the_result(depth, columns):
    X, y = load_breast_cancer(return_X_y=True)
    X, y = X[:250, :columns], y[:250]
    trees = [OptimalTreeClassifier(depth, n_jobs=n).fit(X, y) for n in (None, 2, 5, -1)]
    assert len({str(tree) for tree in trees}) == 1
    for limit in (0, 5000):
        starved = OptimalTreeClassifier(depth, memory_limit=limit).fit(X, y)
        assert (starved.errors_, starved.optimal_) == (trees[0].errors_, True)


@pytest.mark.parametrize(("depth", "n_jobs"), [(3, 2), (7, 1), (7, 3)])
def test_time_limit_gives_a_tree_and_a_bound(depth, n_jobs):
    X, y = noise(columns=40)
    tree = OptimalTreeClassifier(depth, time_limit=0.1, n_jobs=n_jobs).fit(X, y)
    assert not tree.optimal_
    assert tree.lower_bound_ < tree.errors_ == np.sum(tree.predict(X) != y)


@pytest.mark.parametrize(("depth", "n_jobs"), [(3, 1), (3, 2), (6, 2)])
def test_ctrl_c_interrupts_and_leaves_the_estimator_unfitted(depth, n_jobs):
    X, y = noise(columns=60)
    tree = OptimalTreeClassifier(depth, n_jobs=n_jobs)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        tree.fit(X, y)
    signal.signal(signal.SIGINT, previous)
    assert not hasattr(tree, "model_")


@pytest.mark.parametrize("terminal", [True, False])
def test_the_gap_is_shown_only_on_a_terminal(monkeypatch, terminal):
    screen = io.StringIO()
    monkeypatch.setattr(screen, "isatty", lambda: terminal)
    monkeypatch.setattr("sys.stderr", screen)
    monkeypatch.setattr(tree_watch, "QUIET_SECONDS", 0)
    monkeypatch.setenv("TERM", "xterm")
    OptimalTreeClassifier(5, time_limit=0.05).fit(*noise())
    assert ("gap" in screen.getvalue()) == terminal


def test_pickle_clone_and_pipelines():
    X, y = load_iris(return_X_y=True)
    tree = OptimalTreeClassifier(2).fit(X, y)
    assert str(pickle.loads(pickle.dumps(tree))) == str(tree) == str(clone(tree).fit(X, y))
    pipeline = make_pipeline(StandardScaler(), OptimalTreeClassifier())
    grid = GridSearchCV(pipeline, {"optimaltreeclassifier__max_depth": [1, 2]}, cv=3).fit(X, y)
    assert grid.best_score_ > 0.9


@pytest.mark.parametrize(
    "options",
    [
        {"max_depth": -1},
        {"max_depth": None},
        {"split_penalty": float("nan")},
        {"time_limit": "soon"},
        {"n_jobs": 0},
        {"memory_limit": "1GB"},
        {"class_weight": "equal"},
        {"class_weight": {"yes": 2}},
        {"class_weight": {0: -1}},
    ],
)
def test_a_bad_option_is_named(options):
    with pytest.raises(InputError, match=next(iter(options))):
        OptimalTreeClassifier(**options).fit(*noise(10))


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        (np.array([[1.0], [np.inf]]), [0, 1], "(?i)infinit"),
        (np.ones((2, 1)), [0, 1, 1], "inconsistent numbers"),
        (np.ones((2, 1)), ["a", None], "(?i)missing labels|unknown label"),
        (np.ones((2, 1)), [1, np.nan], "NaN"),
    ],
)
def test_bad_rows_are_named(X, y, message):
    with pytest.raises(ValueError, match=message):
        OptimalTreeClassifier().fit(X, y)
