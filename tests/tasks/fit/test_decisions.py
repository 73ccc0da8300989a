"""Thresholds, referral, intervals and unequal sampling in `fit`, judged on fresh rows."""

import numpy as np
import pytest

import certlearn
from certlearn import CertifiedClassifier, CertifiedRegressor, InputError
from certlearn.tasks.fit import ladder
from certlearn.tasks.fit.searches import SearchResult


def table(rows=1500, seed=0, labels=2):
    rng = np.random.default_rng(seed)
    a, b = rng.normal(size=(2, rows)).round(2)
    level = 2 * a + b - 1.5 + rng.logistic(size=rows)
    y = np.array(["no", "yes", "very"])[np.digitize(level, [0, 2.5][: labels - 1])]
    return {"a": a, "b": b, "site": rng.choice(["p", "q"], rows), "y": y}


LATER = table(20_000, 1)


def fitted(rows, **options):
    result = certlearn.fit(rows, "y", jobs=1, **options)
    assert certlearn.verify(result, rows, replay=True).complete
    return result


@pytest.mark.parametrize("family", ["auto", "rules"])
def test_an_npv_target_is_met_on_fresh_rows(family):
    result = fitted(table(), min_npv=0.9, family=family, max_conditions=4)
    cleared = result.predict(LATER) == "no"
    assert result.ok and np.mean(LATER["y"][cleared] == "no") >= 0.9 and cleared.mean() > 0.3
    assert (result.model.threshold is not None) == (family == "auto")


def test_a_lone_sensitivity_target_pays_nothing_for_its_cut():
    result = fitted(table(), min_sensitivity=0.8, family="linear", method="holdout")
    (claim,) = result.certificate.of_kind("target")
    assert claim.bits == 0 and 0.8 <= result.certificate.sensitivity_lower < 0.81


def test_each_subgroup_must_pass():
    rows = table()
    rows["a"] = np.where(rows["site"] == "q", rows["a"] - 1, rows["a"])
    result = fitted(rows, min_sensitivity=0.8, by="site", family="linear", max_conditions=1)
    found = result.predict(rows) == "yes"
    assert result.ok and found[(rows["y"] == "yes") & (rows["site"] == "q")].mean() > 0.8


@pytest.mark.parametrize(("labels", "family"), [(2, "linear"), (3, "tree")])
def test_referral_answers_many_rows_at_the_error_asked(labels, family):
    later, most = table(20_000, 1, labels), 0.05 * labels
    rows = table(2500, 0, labels)
    X, y = (np.column_stack([t["a"], t["b"]]) for t in (rows, later)), rows["y"]
    estimator = CertifiedClassifier(family, max_error=most, abstain=True).fit(next(X), y)
    answers = estimator.predict(next(X))
    answered = np.array([answer is not None for answer in answers])
    assert np.mean(answers[answered] != later["y"][answered]) <= most
    assert 0.3 < estimator.certificate_.coverage_lower <= answered.mean() < 1
    assert "refer" in estimator.model_.text


@pytest.mark.parametrize("method", ["ladder", "occam"])
def test_an_interval_needs_no_range(method):
    rows, later = ({"a": t["a"], "y": 100 * t["a"] + 10 * t["b"]} for t in (table(), LATER))
    result = fitted(rows, task="regression", cover=0.9, method=method)
    reach = result.certificate.half_width
    assert result.certificate.error_upper is None and reach < 26
    assert np.mean(np.abs(result.predict(later) - later["y"]) <= reach) >= 0.9


def test_the_regressor_gives_its_interval():
    rows = table()
    X, y = rows["a"][:, None], 100 * rows["a"] + 10 * rows["b"]
    low, high = CertifiedRegressor(cover=0.9).fit(X, y).predict_interval(X).T
    assert 0.9 < np.mean((low <= y) & (y <= high)) < 0.96
    with pytest.raises(InputError, match="too few"):
        CertifiedRegressor(cover=0.99).fit(X[:40], y[:40])


@pytest.mark.parametrize(
    "sampling", [{"weight": "w", "max_weight": 9}, {"prevalence": 0.05, "drop": "w"}]
)
def test_the_search_heeds_how_the_rows_were_sampled(sampling):
    """Where x is 1, positives are the majority of these rows, but a minority of the population."""
    rng = np.random.default_rng(0)
    x = rng.integers(3, size=3000)
    y = rng.random(3000) < np.array([0.05, 0.7, 0.99])[x]
    rows = {"x": x, "w": np.where(y, 1, 9), "y": y}
    result = fitted(rows, family="stump", **sampling)
    assert result.predict({"x": [0, 1, 2]}).tolist() == [False, False, True]
    assert result.certificate.error_floor is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"abstain": True}, "needs --max-error"),
        ({"cover": 0.9}, "Add --task regression"),
        ({"weight": "a"}, "go together"),
        ({"weight": "a", "max_weight": 1}, "Each must be from 0"),
        ({"prevalence": 0.1, "group": "site"}, "each say how the rows were sampled"),
        ({"by": "sight"}, 'Did you mean "site"'),
    ],
)
def test_options_that_cannot_go_together_say_why(options, message):
    with pytest.raises(InputError, match=message):
        certlearn.fit(table(100), "y", **options)


def test_replacing_a_certificate_of_the_same_rows_points_to_tried(tmp_path):
    def notes(rows, **options):
        result = certlearn.fit(rows, "y", family="stump", out=tmp_path / "m.json", **options)
        return [notice for notice in result.notices if "--tried" in notice]

    assert not notes(table(200)) and not notes(table(200))
    assert "--tried 2" in notes(table(200), seed=1)[0]
    assert "--tried 2" in notes(table(200), seed=1, drop="b")[0]
    assert not notes(table(200), tried=2)
    assert not notes(table(200, 5), seed=3)


@pytest.mark.parametrize("options", [{"task": "risk"}, {"min_sensitivity": 0.8}, {"cost": 3}])
def test_a_long_table_still_gets_a_model_if_no_menu_ends_in_time(options, monkeypatch):
    def out_of_time(context, *_):
        context.budget.stop.set()
        return SearchResult()

    monkeypatch.setattr(ladder, "search_rung", out_of_time)
    result = certlearn.fit(LATER, "y", time_limit=600, jobs=1, **options)
    floors = result.certificate.sensitivity_lower + result.certificate.specificity_lower
    assert result.saved.search.stopped and result.ok and floors > 1.25


def test_an_interval_around_a_black_box_is_applied_to_its_later_predictions():
    rows = {"guess": np.arange(200.0), "y": np.arange(200) + np.arange(200) % 3}
    result = certlearn.certify(rows, "y", prediction="guess", cover=0.9)
    later = certlearn.predict(result, {"guess": [5.0, np.nan]}).table
    assert later.select("lower", "upper").rows() == [(3, 7), (None, None)]
