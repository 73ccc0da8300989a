"""`fit` on small tables whose right answers are known."""

import itertools
import signal
import threading
from fractions import Fraction

import numpy as np
import pytest

import certlearn
from certlearn import bounds
from certlearn.certificate.candidate import spelled
from certlearn.certificate.sample import sample_of
from certlearn.data.reading import read_rows
from certlearn.models.condition import Condition
from certlearn.models.decimals import decimal_of
from certlearn.models.forms import Branch, Leaf, losses
from certlearn.models.validity import belongs
from certlearn.tasks.fit import searches
from tests.certificates import columns

TABLE = {name: columns()[name] for name in ("size", "colour", "shelf", "kind")}
FAMILIES = ("auto", "tree", "stump", "rules", "box", "score", "linear")
METHODS = ("ladder", "occam", "holdout")


@pytest.mark.parametrize(("family", "method"), [*itertools.product(FAMILIES, METHODS)])
def test_each_family_and_method_gives_a_model_that_verifies(family, method):
    result = certlearn.fit(
        TABLE, "kind", family=family, method=method, max_conditions=3, max_depth=2
    )
    found = result.certificate
    assert family in ("auto", result.model.family) and belongs(
        result.model.family, result.model.form
    )
    assert 1 <= result.model.conditions <= 3
    assert found.error_upper == bounds.binomial_upper(
        found.errors, found.rows_counted, Fraction(1, 20), found.bits
    )
    assert found.error_upper < 0.42 and (found.bits == 0) == (method == "holdout")
    assert certlearn.verify(result, TABLE, replay=family == "tree").valid


@pytest.mark.parametrize("method", METHODS)
def test_regression_gives_a_ceiling_in_the_targets_units(method):
    table = {name: columns()[name] for name in ("size", "shelf", "price")}
    result = certlearn.fit(table, "price", task="regression", range=(0, 60), method=method)
    error = np.abs(result.predict(table) - table["price"]).mean()
    assert error < 2 and error < result.certificate.error_upper < 12
    assert result.predict({"size": [1e9, -1e9], "shelf": [0, 0]}).tolist() == [60, 0]
    assert certlearn.verify(result, table, replay=True).valid


def test_regression_needs_a_range_and_keeps_to_it():
    with pytest.raises(certlearn.InputError, match=r"--range LOW HIGH.*rare huge value"):
        certlearn.fit(columns(), "price", task="regression")
    with pytest.raises(certlearn.InputError, match="range"):
        certlearn.fit(columns(), "price", task="regression", range=(0, 20))


@pytest.mark.parametrize("seed", range(6))
def test_occam_finds_the_tree_with_the_least_bound(seed):
    rng = np.random.default_rng(seed)
    x = rng.integers(1, 5, size=(300, 2)) * 1.5
    y = np.where((x[:, 0] > 2 + seed % 3) & (x[:, 1] < 5), 0.9, 0.05 * seed) > rng.random(300)
    table = {"a": x[:, 0], "b": x[:, 1], "y": y}
    rows = read_rows(table, "y")
    tests = [(Condition(name, "<=", decimal_of(cut)),) for name in "ab" for cut in (2, 3, 5)]
    trees = leaves = [Leaf(label) for label in rows.schema.labels]
    for _ in range(2):
        trees = leaves + [Branch(t, a, b) for t in tests for a in trees for b in trees if a != b]
    sample = sample_of(rows)
    fewest = {}
    for tree in trees:
        errors = int(losses(tree, rows).sum())
        fewest[errors] = max(fewest.get(errors, 0), spelled("tree", tree, sample).mass)
    least = min(bounds.binomial_upper(k, 300, mass / 20) for k, mass in fewest.items())
    result = certlearn.fit(table, "y", family="tree", method="occam", max_depth=2)
    assert result.certificate.error_upper == pytest.approx(least, rel=1e-12)
    assert result.saved.search.optimal


def test_the_floor_comes_from_the_best_tree_of_its_depth():
    result = certlearn.fit(TABLE, "kind", family="stump")
    (floor,) = result.certificate.of_kind("floor")
    best = certlearn.OptimalTreeClassifier(max_depth=1).fit(
        np.nan_to_num(TABLE["size"])[:, None], TABLE["kind"]
    )
    assert (floor.depth, floor.rows, floor.errors) == (1, 400, best.errors_)
    assert floor.lower == bounds.binomial_lower(best.errors_, 400, Fraction(1, 20), 2)


@pytest.mark.parametrize("labels", [(-1, 1), (1, 2), ("cat", "Dog"), (False, True), (0.5, 1.5)])
def test_predictions_come_back_in_the_labels_own_type(labels):
    table = {"x": np.repeat([2e-6, 3e-6, 7e-6, 8e-6], 30), "y": np.repeat(labels, 60)}
    result = certlearn.fit(table, "y", family="tree")
    predicted = result.predict({"x": [3e-6, 7e-6]}).tolist()
    assert predicted == list(labels) and type(predicted[0]) is type(labels[0])
    assert 3e-6 <= result.model.form.when[0].cut < 7e-6


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "table",
    [
        {"x": [1.0], "y": ["a"]},
        {"x": [1, 2, 3, 4], "y": ["a"] * 4},
        {"x": [7] * 40, "c": ["k"] * 40, "y": ["a", "b"] * 20},
        {"x": [None] * 6, "y": ["a", "b", "c"] * 2},
        {"x": [1, 1, 2, 2] * 10, "y": ["a", "b"] * 20},
    ],
)
def test_a_table_with_nothing_to_learn_gives_a_constant_or_its_equal(table, method):
    result = certlearn.fit(table, "y", method=method)
    assert result.model.conditions == 0 or (result.predict(table) != table["y"]).mean() == 0.5
    assert certlearn.verify(result, table, replay=True).valid
    assert "constant" in result.text() or result.model.conditions


def test_a_category_is_printed_by_name_in_its_own_case():
    table = {"colour": ["Red", "Red", "Blue"] * 40, "y": [1, 1, 0] * 40}
    text = certlearn.fit(table, "y", family="tree").model.text
    assert 'colour = "Red"' in text or 'colour = "Blue"' in text


def test_the_result_does_not_depend_on_the_number_of_threads():
    assert certlearn.fit(TABLE, "kind", jobs=1).saved == certlearn.fit(TABLE, "kind", jobs=3).saved


def test_tried_pays_for_every_run():
    once, often = (
        certlearn.fit(TABLE, "kind", family="stump", method="holdout", tried=k) for k in (1, 8)
    )
    assert (
        often.certificate.bits == 3 and often.certificate.error_upper > once.certificate.error_upper
    )


def test_dropping_a_column_does_not_shorten_the_code():
    kept, dropped = (
        certlearn.fit(TABLE, "kind", family="stump", method="occam", drop=drop)
        for drop in ((), "shelf")
    )
    assert kept.certificate.bits == dropped.certificate.bits


def test_a_smaller_model_comes_from_the_front_with_its_ceiling(tmp_path):
    result = certlearn.fit(TABLE, "kind", family="tree")
    sizes, ceilings = zip(*result.front, strict=True)
    assert sizes[:2] == (0, 1) and list(ceilings) == sorted(ceilings, reverse=True)
    smaller = certlearn.shrink(result, 1, out=tmp_path / "small.json")
    assert (smaller.model.conditions, smaller.certificate.error_upper) == result.front[1]
    assert certlearn.verify(tmp_path / "small.json", TABLE, replay=True).valid


def test_copies_within_a_group_buy_nothing():
    once = TABLE | {"patient": np.arange(400)}
    often = {name: np.repeat(values, 5) for name, values in once.items()}
    one, five = (
        certlearn.fit(table, "kind", group="patient", family="stump", method="occam")
        for table in (once, often)
    )
    assert (five.certificate.rows, five.certificate.groups) == (2000, 400)
    assert five.certificate.error_upper == one.certificate.error_upper
    assert certlearn.verify(five, often, replay=True).valid


def test_a_large_table_is_searched_in_part_and_counted_in_full(monkeypatch):
    monkeypatch.setattr("certlearn.certificate.sample.SAMPLE_ROWS", 45_000)
    x = np.random.default_rng(0).integers(100, size=(70_000, 2))
    table = {
        "a": x[:, 0],
        "b": np.array(["left", "right"])[x[:, 1] % 2],
        "y": (x[:, 0] > 40) ^ (x[:, 1] < 5),
    }
    result = certlearn.fit(table, "y", family="stump", method="occam")
    assert (result.certificate.rows_counted, result.certificate.errors) == (
        70_000,
        (x[:, 1] < 5).sum(),
    )
    outcome = certlearn.verify(result, table, replay=True)
    assert outcome.valid and outcome.fast and not result.saved.search.optimal


@pytest.fixture
def ctrl_c():
    """A test run in the background starts with Ctrl-C ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.usefixtures("ctrl_c")
@pytest.mark.parametrize("how", ["time limit", "ctrl-c"])
def test_a_stopped_fit_discards_unfinished_menus_and_says_so(monkeypatch, how):
    whole, first = searches.menu_of, threading.Event()

    def slow_after_the_first(context, rung):
        if first.is_set():
            if how == "ctrl-c" and not context.budget.stop.is_set():
                signal.raise_signal(signal.SIGINT)
            assert context.budget.stop.wait(60)
        first.set()
        return whole(context, rung)

    monkeypatch.setattr(searches, "menu_of", slow_after_the_first)
    result = certlearn.fit(
        TABLE, "kind", family="stump", jobs=1, time_limit=0.5 if how == "time limit" else None
    )
    monkeypatch.undo()
    assert result.saved.search.stopped and "stopped early" in result.text()
    assert not any(rung.menu for rung in result.saved.rungs[2:])
    assert certlearn.verify(result, TABLE, replay=True).valid


def test_the_floor_says_that_it_does_not_cover_sets_of_categories():
    state = np.arange(1500) * 7 % 6
    table = {"state": [f"s{number}" for number in state], "y": state % 2}
    result = certlearn.fit(table, "y", family="stump")
    assert result.certificate.error_upper < 0.05 < 0.25 < result.certificate.error_floor
    assert "or less (one category a test) can get below" in result.text()
