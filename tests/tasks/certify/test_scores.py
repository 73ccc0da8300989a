"""Scores, cards, targets, weights and intervals. Every certificate is verified."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC

from certlearn import CertifiedRiskClassifier, InputError, bounds, certify, load
from tests.tasks.certify.scored import scored

TABLE, TRUTH = scored(0), scored(1, 100_000)
CARD = "age  up to 50: 0   over 50 to 70: +2   over 70: +4\nmarker  up to 0: 0   over 0: +2\n"


def true_figures(column, threshold):
    alarm, ill = TRUTH[column] >= threshold, TRUTH["ill"] == "yes"
    return {
        "sensitivity": alarm[ill].mean(),
        "specificity": 1 - alarm[~ill].mean(),
        "precision": ill[alarm].mean(),
        "npv": 1 - ill[~alarm].mean(),
    }


def test_risks_get_a_brier_score_and_a_ranking_does_not(certified):
    risks, ranks = (certified(TABLE, "ill", score=name).certificate for name in ("risk", "rank"))
    assert 0.75 < risks.auc_lower < 0.9 and 0.1 < risks.brier_upper < 0.2
    assert all(band.lower < band.risk < band.upper for band in risks.bands)
    assert (ranks.brier_upper, ranks.error_upper, ranks.bands[0].risk) == (None, None, None)
    assert ranks.auc_lower > 0.75


@pytest.mark.parametrize(
    "goals",
    [
        {"sensitivity": 0.9},
        {"precision": 0.6},
        {"npv": 0.9},
        {"sensitivity": 0.6, "specificity": 0.7},
        {"precision": 0.55, "npv": 0.8},
    ],
)
def test_a_threshold_truly_meets_its_targets(certified, goals):
    result = certified(TABLE, "ill", score="rank", **{f"min_{k}": v for k, v in goals.items()})
    true = true_figures("rank", result.saved.model.threshold)
    assert result.ok
    assert all(true[figure] >= wanted for figure, wanted in goals.items())
    assert min(true["sensitivity"], true["specificity"]) > 0.4


def test_the_rows_that_were_set_aside_are_stated():
    result = certify({"s": [0.1, 0.4, 0.6, 0.9] * 200, "y": [0, 1, 0, 1] * 200}, "y", score="s")
    aside = result.saved.rungs[0].design_rows
    assert f"{aside} of the 800 rows were set aside for the bands." in result.text()


def test_a_cost_and_a_referral(certified):
    costly = certified(TABLE, "ill", score="risk", cost=4)
    alarm, ill = TRUTH["risk"] >= costly.saved.model.threshold, TRUTH["ill"] == "yes"
    best = np.minimum(4 * TRUTH["risk"], 1 - TRUTH["risk"]).mean()
    assert np.where(ill, 4 * ~alarm, alarm).mean() < min(1.15 * best, costly.certificate.cost_upper)
    referring = certified(TABLE, "ill", score="risk", max_error=0.12, abstain=True)
    assert referring.ok and 0.3 < referring.certificate.coverage_lower < 0.9


def test_on_labels_the_targets_are_gates_for_each_subgroup(certified):
    table = TABLE | {"guess": np.where(TABLE["site"] == "Lund", "no", TABLE["ill"])}
    options = {"prediction": "guess", "min_sensitivity": 0.3}
    assert certified(table, "ill", **options).ok
    assert not certified(table, "ill", by="site", **options).ok


def test_an_oversampled_class_does_not_flatter_precision(certified):
    """Each negative stands for 18, and so the precision is a fraction of that in the rows."""
    table = TABLE | {"w": np.where(TABLE["ill"] == "yes", 1, 18)}
    options = {"prediction": "guess", "min_precision": 0.6}
    assert certified(table, "ill", **options).ok
    for sampling in ({"weight": "w", "max_weight": 18}, {"prevalence": 0.025}):
        result = certified(table, "ill", **options, **sampling)
        assert 0.05 < result.certificate.precision_lower < 0.2
        assert not any("read off" in notice for notice in result.notices)
        assert (result.ok, result.saved.targets[0].rows_needed) == (False, None)


def test_a_finite_lot(certified):
    assert certified(errors=0, rows=200, lot_size=500).certificate.error_upper == 0.01
    with pytest.raises(InputError, match="cannot come from a lot"):
        certify(errors=0, rows=200, lot_size=100)


@pytest.mark.parametrize("positive", ["yes", "no"])
def test_every_way_of_giving_a_score(certified, positive):
    train, frame = pd.DataFrame(scored(2, 300)), pd.DataFrame(TABLE)
    X, y = frame[["age", "marker"]], frame["ill"]
    model = LogisticRegression().fit(train[X.columns], train["ill"])
    risks = model.predict_proba(X)[:, list(model.classes_).index(positive)]
    options = {"positive": positive, "against": {"score": risks, "y": y, **X}}
    expected = certified(X, y, score=model, **options).certificate
    assert expected.auc_lower > 0.75
    for score in (risks, list(risks), model.predict_proba, lambda _: risks):
        assert certify(X, y, score=score, positive=positive).certificate == expected
    margins = LinearSVC().fit(train[X.columns], train["ill"])
    assert certify(frame, "ill", score=margins, positive=positive).certificate.auc_lower > 0.7


@pytest.mark.parametrize("estimator", [KNeighborsClassifier, CertifiedRiskClassifier])
def test_an_estimator_on_its_own_rows_is_called_out(estimator):
    X, y = pd.DataFrame(TABLE)[["age", "marker"]], TABLE["ill"]
    assert "is void" in certify(X, y, score=estimator().fit(X, y)).notices[-1]


def test_a_typed_card_pays_for_its_length_unless_it_was_fixed(certified):
    paid = certified(TABLE, "ill", rules=CARD, min_precision=0.4)
    free = certified(TABLE, "ill", rules=CARD, min_precision=0.4, fixed=True)
    assert [r.certificate.of_kind("auc")[0].bits > 50 for r in (paid, free)] == [True, False]
    assert paid.certificate.auc_lower < free.certificate.auc_lower
    again = certified(TABLE, "ill", rules=free.model.text + "\n", min_precision=0.4, fixed=True)
    assert (again.model.form, again.certificate.method) == (free.model.form, "fixed")
    with pytest.raises(InputError, match="another label than --positive"):
        certify(TABLE, "ill", rules=free.model, positive="no")


def test_fixed_rules_cost_no_bits(certified):
    result = certified(TABLE, "ill", rules="if age > 68: yes\nelse: no", fixed=True).certificate
    assert result.error_upper == bounds.binomial_upper(result.errors, 600, 0.05)


def test_an_interval_needs_no_range(certified):
    result = certified(TABLE, "years", prediction="age", cover=0.9).certificate
    assert 0.9 <= (abs(TRUTH["years"] - TRUTH["age"]) <= result.half_width).mean() < 0.95
    assert result.error_upper is None


def test_predictions_outside_the_range_are_refused_and_never_clipped():
    table = {"y": [99.0, 50.0, 98.0], "p": [100.0, 51.0, 140.0]}
    for options in ({}, {"sequential": True, "max_error": 10}):
        with pytest.raises(InputError, match="row 3, the prediction 140 is outside the range"):
            certify(table, "y", prediction="p", range=(0, 100), **options)


def test_saved_risks_must_stay_within_0_to_1():
    old, later = certify(TABLE, "ill", score="risk"), scored(4)
    with pytest.raises(InputError, match=r"the risk .* is outside the range from 0 to 1"):
        certify(later | {"risk": 100 * later["risk"]}, model=old)


@pytest.mark.parametrize("sampling", [{}, {"group": "pair"}, {"weight": "w", "max_weight": 4}])
def test_a_reversed_score_is_noted(sampling):
    result = certify(TABLE, "ill", score="risk", positive="no", **sampling)
    assert "negate the score" in result.notices[-1]


def test_rules_that_need_another_option_name_it():
    tree = "score:\n  if age <= 60:  0.1\n  else:  0.6\nrisk of yes = score\n"
    with pytest.raises(InputError, match="Add --fixed"):
        certify(TABLE, "ill", rules=tree)
    with pytest.raises(InputError, match="Add --range"):
        certify(TABLE, "age", rules="age = -1\n  + 1 * years\n")


def test_a_score_that_no_row_has_is_refused():
    with pytest.raises(InputError, match="missing in every row"):
        certify(TABLE | {"risk": np.full(600, np.nan)}, "ill", score="risk")


def test_rows_without_weight_show_no_figure(certified):
    table = TABLE | {"w": 1.0 * (TABLE["ill"] == "no")}
    result = certified(table, "ill", score="risk", weight="w", max_weight=1, min_specificity=0.7)
    assert "sensitivity - at least 0%" in " ".join(result.text().split())


def test_with_no_row_reserved_no_risk_is_printed(certified):
    result = certified(TABLE, "ill", score="risk", group="site")
    assert [band.risk for band in result.certificate.bands] == [None]
    assert "placed" not in result.text()


def test_a_missing_score_is_noted(certified):
    table = TABLE | {"risk": np.where(np.arange(600) < 7, np.nan, TABLE["risk"])}
    assert "In 7 of 600 rows the score" in certified(table, "ill", score="risk").notices[-1]


@pytest.mark.parametrize(
    ("options", "is_met"),
    [
        ({"min_sensitivity": 0.5, "by": "site"}, True),
        ({"min_sensitivity": 0.95, "min_specificity": 0.05}, False),
        ({"min_specificity": 0.05, "group": "pair"}, True),
        ({"min_precision": 0.5}, True),
    ],
)
def test_a_threshold_among_missing_scores(certified, options, is_met):
    table = TABLE | {"risk": np.where(np.arange(600) % 8, TABLE["risk"], np.nan)}
    assert certified(table, "ill", score="risk", **options).ok == is_met
    with pytest.raises(InputError, match='label "yes" have no score'):
        certify(table, "ill", score="risk", min_sensitivity=0.95)


def test_probabilities_given_as_predictions_are_sent_to_score():
    with pytest.raises(InputError, match="give it as --score"):
        certify(TABLE, "ill", prediction="risk")


def test_how_the_file_was_read_is_saved(tmp_path):
    path = tmp_path / "checks.csv"
    path.write_text("Checks of May\ny|p\na|a\nb|a\n")
    certify(path, "y", prediction="p", separator="|", header_row=2, out=tmp_path / "saved.json")
    assert load(tmp_path / "saved.json").saved.file.flags == [
        "--separator",
        "|",
        "--header-row",
        "2",
    ]


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({}, {"score": "guess"}, "Give a column of labels as --prediction"),
        ({}, {"score": "rsk"}, 'Did you mean "risk"'),
        ({}, {"score": np.ones((600, 2))}, "one score a row"),
        ({}, {"score": np.ones(5)}, "5"),
        ({}, {"score": 5}, "score must be"),
        ({"ill": np.arange(600) % 3}, {"score": "risk", "positive": 1}, "3 labels"),
        ({"ill": np.arange(600) < 3}, {"score": "risk"}, "only 3 of these rows"),
        ({}, {"score": "risk", "fixed": True}, "--fixed cannot be used with --score"),
        ({}, {"rules": CARD, "simplify": True}, "--simplify lowers the plain error"),
        ({}, {"score": "risk", "weight": "w", "max_weight": 3}, "the weight"),
    ],
)
def test_bad_input(change, options, message):
    with pytest.raises(InputError, match=message):
        certify(TABLE | change, "ill", **options)


def test_a_target_by_subgroup_speaks_only_of_the_subgroups_that_occur():
    """A subgroup that no row is in was never tested."""
    result = certify(scored(0), "ill", prediction="guess", by="site", min_sensitivity=0.1)
    count = len(set(scored(0)["site"]))
    assert f'In each of the {count} subgroups of "site", sensitivity' in str(result)
