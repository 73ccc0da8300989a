import json

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

import certlearn
from certlearn import InputError, bounds
from certlearn.cli import main
from certlearn.lectures.classes.memory import Memory
from certlearn.tasks.audit.sources import Population
from tests.tables import dataset


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    x = rng.random(3_000).round(5)
    return {"x": x, "y": (x > 0.4) ^ (rng.random(3_000) < 0.2)}


def always_true(X, y):
    return lambda X: True


def test_every_method_holds_and_the_memorizer_fails(tmp_path, capsys):
    plot, report = tmp_path / "trials.svg", tmp_path / "trials.html"
    words = ["audit", "threshold", "--rows", "60", "--trials", "6", "--family", "stump"]
    outputs = ["--plot", str(plot), "--report", str(report), "--json"]
    assert main([*words, "--sort-by-label", "--jobs", "1", *outputs]) == 0
    methods = {method["name"]: method for method in json.loads(capsys.readouterr().out)["methods"]}
    assert list(methods) == ["ladder", "occam", "holdout", "naive", "memorizer"]
    assert methods["ladder"]["verdict"] == methods["occam"]["verdict"] == "holds"
    memorizer = methods["memorizer"]
    assert memorizer["violations"] == 6 and memorizer["verdict"] == "fails"
    assert memorizer["mean_true_error"] == pytest.approx(0.5, abs=1e-3)
    assert "<svg" in plot.read_text() and "memorizer" in report.read_text()


def test_the_result_is_the_same_for_any_workers_and_each_trial_is_fresh(table):
    options = {"rows": 80, "trials": 5, "family": "stump", "method": "holdout"}
    steps = []
    one = certlearn.audit(table, "y", jobs=1, progress=lambda *step: steps.append(step), **options)
    assert one == certlearn.audit(table, "y", jobs=2, **options)
    assert len(set(one.methods[0].uppers)) == 5 and steps[-1] == (5, 5)


def test_a_sound_bound_passes_and_one_that_fails_a_little_too_often_is_caught(table):
    def run(delta):
        def bound(model, X, y):
            return bounds.binomial_upper(int((~y).sum()), len(y), delta)

        return certlearn.audit(table, "y", learner=always_true, bound=bound, trials=400, jobs=1)

    sound, unsound = run(0.05), run(0.2)
    assert sound.ok and sound.methods[0].violations and not unsound.ok
    assert sound.methods[0].true_errors[0] == np.mean(~table["y"])
    assert "always_true does not keep its promise" in str(unsound)


def test_an_estimator_with_the_naive_bound_fails_on_noise():
    result = certlearn.audit("noise", learner=DecisionTreeClassifier(), trials=5, jobs=1)
    assert result.methods[0].true_errors == (0.5,) * 5 and not result.ok


def test_groups_are_drawn_whole_and_weigh_the_same():
    population = Population(dataset({"x": [0, 1, 2, 3]}, "abba", groups="ghhh"))
    sample, rows = population.draw(np.random.default_rng(0), 20, by_label=True)
    assert sample.group_count == 20 and set(np.bincount(sample.groups)) == {1, 3}
    assert (np.diff(sample.target.values) >= 0).all() and (sample.columns[0].values == rows).all()
    assert population.true_error(np.array([True, False, False, False])) == 0.5


def test_the_quick_memorizer_is_the_real_one():
    rng = np.random.default_rng(0)
    features = {"x": rng.choice([1, 2, 3, np.nan], 200), "c": rng.choice(["a", "b", None], 200)}
    population = Population(dataset(features, rng.integers(0, 3, 200)))
    sample, rows = population.draw(rng, 15, by_label=False)
    answers = Memory(sample).answers(population.data.by_name, 200)
    assert (population.memorizer_losses(rows) == (answers != population.data.target.values)).all()


def test_regression_is_audited_in_shares_of_its_range(table):
    rows = {"x": table["x"], "price": 100 * table["x"] + 20 * table["y"]}
    options = {"task": "regression", "range": (0, 200), "method": "holdout", "jobs": 1}
    result = certlearn.audit(rows, "price", rows=400, trials=2, **options)
    holdout, naive = result.methods
    assert 0.02 < holdout.mean_true_error < holdout.mean_upper < 0.125 and naive.mean_upper > 0.06
    assert "shares of the range" in str(result)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"table": "rows.csv"}, "--target"),
        ({"rows": 0}, "rows must be"),
        ({"method": "naive"}, "Unknown method"),
        ({"plot": "trials.txt"}, ".png"),
        ({"drop": "x"}, "no options about columns"),
        ({"bound": abs}, "Give learner"),
        ({"learner": lambda X, y: 3}, "model with predict"),
        ({"learner": always_true, "bound": lambda *_: None}, "must give a number"),
        ({"learner": always_true, "bound": lambda *_: bounds.mdl_claim(9)}, "as family"),
        ({"learner": always_true, "statement": "all"}, "either learner or statement"),
        ({"statement": "mdl-clam"}, "Choose from: all, .*mdl-claim, .*massart"),
        ({"statement": "finite-erm", "family": "stump"}, "needs a listed class"),
        ({"statement": "closure", "table": "noise"}, "never wrong"),
        ({"statement": "all", "min_sensitivity": 0.9}, "for auditing fit"),
        ({"table": "coins"}, "--statement all"),
        ({"table": "coins", "family": "interval"}, "columns and labels"),
    ],
)
def test_bad_input_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        certlearn.audit(**({"table": "threshold"} | options))
