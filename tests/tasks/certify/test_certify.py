"""`certify` in each of its modes. Every certificate is saved and verified."""

from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.stats import binom
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.tree import DecisionTreeClassifier

from certlearn import InputError, bounds, certify
from certlearn.data import reading

RULES = 'if age > 60.4 and site != "Lund": yes\nelif noise > 0.987: yes\nelse: no'


def patients(seed, count=600, flipped=0.05):
    rng = np.random.default_rng(seed)
    age, site = rng.integers(20, 90, count), rng.choice(["Leeds", "Lund", "NA"], count)
    ill = (age > 60) & (site != "Lund")
    return pd.DataFrame(
        {
            "age": age,
            "sex": rng.integers(2, size=count),
            "site": site,
            "noise": rng.random(count),
            "ward": rng.integers(40, size=count),
            "guess": np.where(ill, "yes", "no"),
            "ill": np.where(ill ^ (rng.random(count) < flipped), "yes", "no"),
        }
    )


TABLE = patients(0)
WRONG = int((TABLE["guess"] != TABLE["ill"]).sum())


@pytest.mark.parametrize(
    ("errors", "rows", "confidence", "ceiling"),
    [(0, 12, 0.975, 0.264648), (12, 12, 0.975, 1.0), (0, 800, "0.999999999", 0.0255714499)],
)
def test_bare_counts(certified, errors, rows, confidence, ceiling):
    result = certified(errors=errors, rows=rows, confidence=confidence)
    assert result.certificate.error_upper == pytest.approx(ceiling, rel=2e-6)


def test_the_gate_says_how_many_rows_are_needed(certified):
    missed = certified(errors=0, rows=10, max_error="10%")
    assert not missed.ok
    assert missed.certificate.error_upper == pytest.approx(0.258866, abs=1e-6)
    assert "19 more rows, 29 in all" in str(missed)
    for errors, rows in enumerate((149, 236, 313, 386)):
        assert certify(errors=errors, rows=rows, max_error=0.02).ok
        assert not certify(errors=errors, rows=rows - 1, max_error=0.02).ok


def test_the_best_of_40_equal_models_needs_tried():
    trials, rows, error = 20_000, 500, 0.2
    best = Counter(np.random.default_rng(1).binomial(rows, error, (trials, 40)).min(axis=1))

    def failures(tried):
        ceilings = {k: certify(errors=k, rows=rows, tried=tried).certificate for k in best}
        return sum(count for k, count in best.items() if ceilings[k].error_upper < error)

    allowed = binom.isf(1e-6, trials, 0.05)
    assert failures(40) <= allowed < failures(20)
    assert failures(1) > trials / 2


def test_predictions_with_classes_and_subgroups(certified):
    result = certified(TABLE, "ill", prediction="Guess", by="site", tried=4)
    certificate = result.certificate
    assert certificate.error_upper == bounds.binomial_upper(WRONG, 600, 0.05, bits=2)
    assert 0.5 < certificate.sensitivity_lower < 1
    assert [claim.subgroup for claim in certificate.of_kind("subgroup")] == ["Leeds", "Lund", "NA"]
    assert "tuning against these rows is not" in str(result)


def test_predictions_match_labels_however_spelled_and_a_missing_one_is_an_error(
    certified, tmp_path
):
    path = tmp_path / "checks.csv"
    path.write_text("y,p,region,junk\n1,1.0,NA,1\n0,false,EU,12..5\n1,,NA,3\n0,2,EU,4\n1,NA,,5\n")
    result = certified(path, "y", prediction="p", by="region")
    assert result.certificate.errors == 3
    assert "In 3 of 5 rows the prediction is missing" in result.notices[-1]


def test_five_passages_are_five_units(certified):
    table = {"passage": np.repeat(range(5), 10), "y": ["a"] * 50, "p": ["a"] * 40 + ["b"] * 10}
    result = certified(table, "y", prediction="p", group="passage", confidence=0.975)
    assert result.certificate.rows_counted == 5
    assert 1 - result.certificate.error_upper <= 0.284


def test_repeated_ids_in_an_unread_column_get_a_notice():
    table = TABLE.rename(columns={"ward": "patient_id"})
    assert any("--group" in notice for notice in certify(table, "ill", prediction="guess").notices)


def test_losses_and_number_predictions_are_bounded_in_their_own_units(certified):
    table = {"loss": [1.0, 3.0] * 200, "truth": [2.0] * 400, "p": [None, 3.0, 2.0, 2.0] * 100}
    result = certified(table, loss="loss", range=(1, 5), max_error=2.5)
    shares = [0, 0.5] * 200
    assert result.certificate.error_upper == pytest.approx(1 + 4 * bounds.mean_upper(shares, 0.05))
    assert result.certificate.error_lower == pytest.approx(1 + 4 * bounds.mean_lower(shares, 0.05))
    assert result.ok
    result = certified(table, "truth", prediction="p", range=(0, 4))
    assert result.certificate.errors == 100 * (1 + 0.25)
    with pytest.raises(InputError, match="have no loss"):
        certify(table, loss="p", range=(0, 4))
    with pytest.raises(InputError, match="range"):
        certify(table, loss="loss", range=(0, 2))


@pytest.mark.parametrize("form", ["pandas", "polars", "file", "arrays"])
def test_any_estimator_on_held_out_rows(certified, tmp_path, form):
    train, features = patients(1), ["age", "noise"]
    estimator = LogisticRegression().fit(train[features], train["ill"])
    answers = estimator.predict(TABLE[features])
    TABLE.to_csv(tmp_path / "table.csv", index=False)
    table, target = {
        "pandas": (TABLE, "ill"),
        "polars": (pl.from_pandas(TABLE), "ill"),
        "file": (tmp_path / "table.csv", "ill"),
        "arrays": (TABLE[features], TABLE["ill"].to_numpy()),
    }[form]
    against = TABLE.assign(prediction=answers, y=TABLE["ill"])
    result = certified(table, target, model=estimator, against=against)
    assert result.certificate.errors == (answers != TABLE["ill"]).sum()


def test_a_regressor_fitted_on_arrays():
    X = TABLE[["age", "noise"]]
    estimator = LinearRegression().fit(X.to_numpy(), TABLE["age"])
    result = certify(X.assign(y=TABLE["age"] + 1), "y", model=estimator, range=(0, 100))
    assert result.certificate.errors == pytest.approx(6, abs=1e-4)


def test_a_tree_on_its_own_training_rows(certified):
    X, y = TABLE[["age", "noise"]].assign(lund=TABLE["site"] == "Lund"), TABLE["ill"]
    tree = DecisionTreeClassifier(max_depth=4, random_state=0).fit(X, y)
    result = certified(X, y, rules=tree, against=X.assign(y=y))
    assert (result.predict(X) == tree.predict(X)).all()
    assert result.simpler.model.conditions == 2
    assert "this ceiling is void" in certify(X, y, model=tree).notices[-1]


@pytest.mark.parametrize("options", [{}, {"group": "ward"}, {"by": "age", "drop": "guess"}])
def test_rules_are_priced_and_simplified(certified, options):
    table = patients(0, 900).assign(ward=np.arange(900) // 2)
    given = certified(table, "ill", rules=RULES, **options)
    assert given.certificate.method == "occam"
    assert [price.errors_saved > 0 for price in given.prices.conditions] == [True, True, False]
    assert "does not pay" in str(given)
    simpler = certified(table, "ill", rules=RULES, simplify=True, **options)
    assert simpler.model.text == given.simpler.model.text
    assert simpler.model.conditions == 2
    assert simpler.certificate.error_upper < given.certificate.error_upper


def test_a_harmful_rule_saves_nothing_though_it_is_worse_without_one_condition():
    rules = "if age < 30 and sex = 1: yes\nelse: no"
    assert all(p.errors_saved < 0 for p in certify(TABLE, "ill", rules=rules).prices.conditions)


def test_dropping_a_column_never_shortens_the_code():
    bits = [certify(TABLE, "ill", rules=RULES, drop=d).certificate.bits for d in (None, "guess")]
    assert bits[0] == bits[1]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_rules_file_with_a_mistyped_category(tmp_path, encoding):
    path = tmp_path / "rules.txt"
    path.write_text("if site = “Lünd”: no\r\nelse: yes\r\n", encoding)
    notices = certify(TABLE, "ill", rules=path).notices
    assert 'No row has "Lünd" in "site". Did you mean "Lund"?' in notices


def test_a_saved_model_on_later_rows(certified):
    old = certify(TABLE, "ill", rules=RULES)
    later = patients(2)[["ill", "noise", "site", "age", "sex"]]
    steady = certified(later, model=old, by="sex")
    assert (steady.ok, steady.drift.refuted, steady.certificate.bits) == (True, False, 0)
    drifted = certified(patients(3, flipped=0.5), model=old)
    assert (drifted.ok, drifted.drift.refuted) == (False, True)
    assert drifted.drift.error_lower == bounds.binomial_lower(drifted.certificate.errors, 600, 0.05)
    assert "are refuted" in str(drifted)
    assert certified(patients(2), model=old, group="ward").drift is None
    renamed = later.rename(columns={"ill": "outcome"}).replace({"outcome": {"yes": "unsure"}})
    assert certified(renamed, "outcome", model=old).certificate.errors > 150
    for table in (TABLE, pd.concat([TABLE, patients(2)])):
        with pytest.raises(InputError, match="no fresh test"):
            certify(table, model=old)


def test_a_saved_black_box_on_later_rows(certified):
    old = certify(TABLE, "ill", prediction="guess")
    assert certified(patients(3, flipped=0.3), model=old).drift.refuted


def test_sequential(certified):
    table = {"y": ["a", "b"] * 300, "good": ["a", "b"] * 300, "bad": ["a"] * 600}
    shown = certified(table, "y", prediction="good", sequential=True, max_error=0.02)
    assert (shown.ok, shown.sequential.decision) == (True, "shown")
    assert shown.certificate.rows_counted <= 250
    for column, target, decision in [("bad", 0.02, "refuted"), ("good", 0.001, "keep going")]:
        result = certified(table, "y", prediction=column, sequential=True, max_error=target)
        assert (result.ok, result.sequential.decision) == (False, decision)


def test_a_contradicted_sequential_test_fails_and_the_file_says_so(certified):
    table = {"y": ["a", "b"] * 500, "p": ["a", "b"] * 310 + ["a"] * 380}
    result = certified(table, "y", prediction="p", sequential=True, max_error=0.04)
    assert (result.sequential.decision, result.ok) == ("shown", False)
    assert not result.saved.targets[0].met
    assert "Do not rely" in result.certificate.warnings[0]


@pytest.mark.parametrize(
    ("most", "decision"), [(2.4, "shown"), (1.7, "refuted"), (2.02, "keep going")]
)
def test_a_sequential_test_of_losses_speaks_in_their_units(certified, most, decision):
    table = {"loss": [1.3, 2.7] * 200}
    result = certified(table, loss="loss", range=(1, 5), sequential=True, max_error=most)
    assert (result.sequential.decision, result.ok) == (decision, decision == "shown")
    assert f" {most}" in str(result).split("\n")[0]
    assert result.to_dict()["sequential"]["error_upper"] == pytest.approx(
        result.certificate.error_upper
    )


def test_a_streamed_folder_gives_the_same_certificate(tmp_path, monkeypatch):
    table = pl.from_pandas(patients(4, 70_000))
    for part in range(2):
        table.slice(part * 40_000, 40_000).write_parquet(tmp_path / f"{part}.parquet")
    held = certify(table, "ill", prediction="guess", by="sex").certificate
    monkeypatch.setattr(reading, "HELD_CELLS", 0)
    assert certify(tmp_path, "ill", prediction="guess", by="sex").certificate == held


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Name the model in one way"),
        ({"prediction": "guess", "rules": RULES}, "not --prediction and --rules"),
        ({"errors": 1}, "go together"),
        ({"errors": 1, "rows": 5}, "A table cannot be used with --errors"),
        ({"prediction": "gues"}, 'Did you mean "guess"'),
        ({"prediction": "ill"}, "is the target"),
        ({"prediction": "guess", "by": "sight"}, 'Did you mean "site"'),
        ({"prediction": "guess", "by": "ward", "group": "ward"}, "--by needs a column"),
        ({"prediction": "guess", "sequential": True}, "Add --max-error"),
        ({"prediction": "guess", "sequential": True, "max_error": 0.1, "by": "sex"}, "one stop"),
        ({"prediction": "guess", "max_error": 2}, "Write 2% as"),
        ({"prediction": "guess", "tried": 0}, "tried must be"),
        ({"rules": RULES, "sequential": True, "max_error": 0.1}, "--sequential cannot be used"),
        ({"rules": RULES, "drop": "noise"}, "line 2, column 6"),
        ({"rules": "absent.txt"}, "Cannot read the rules file"),
        ({"rules": LogisticRegression()}, "Give any other model as model="),
        ({"model": 5}, "an estimator with a predict method"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        certify(TABLE, "ill", **options)


def test_specificity_counts_no_answer_as_wrong_among_three_labels_too(certified):
    truth = np.array(["a", "b", "c"] * 100)
    guess = np.where(truth == "c", "", truth)
    guess[:3] = "b", "a", "a"
    guess[3] = ""
    table = {"truth": truth, "guess": guess}
    result = certified(table, "truth", prediction="guess", positive="a", cost=2)
    assert result.certificate.specificity_lower < 0.5
    lines = [line.split() for line in str(result).splitlines()]
    assert ["truly", '"a"', "98", "1", "1"] in lines
    assert ["truly", "another", "2", "99", "99"] in lines
