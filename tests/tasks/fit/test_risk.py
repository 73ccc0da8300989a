"""`fit --task risk`: what it finds, what it keeps to, and what it refuses."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import certlearn
from certlearn import InputError, checker
from certlearn.cli import main
from certlearn.data.reading import read_columns
from certlearn.models.card import card_of
from certlearn.models.forms import conditions, scores_of, used_columns

GRADES = ["low", "fair", "high", "top"]
SCHEMA = {"columns": {"grade": {"categories": GRADES, "ordered": True}}}


def patients(rows, seed=0):
    """A table and its true risks. Risk falls and then rises with the dose."""
    rng = np.random.default_rng(seed)
    grade = rng.integers(4, size=rows)
    table = pd.DataFrame(
        {
            "age": rng.integers(20, 90, rows),
            "dose": rng.uniform(-2, 2, rows),
            "marker": np.where(rng.random(rows) < 0.1, np.nan, rng.exponential(size=rows)),
            "grade": np.take(GRADES, grade),
            "ward": rng.choice([f"w{place}" for place in range(25)], rows),
            "noise": rng.normal(size=rows),
        }
    )
    odds = (table.age - 55) / 20 + table.dose**2 / 2 + grade / 2 + 1.5 * table.marker.isna() - 3.5
    risks = 1 / (1 + np.exp(-odds.to_numpy()))
    return table.assign(y=np.where(rng.random(rows) < risks, "yes", "no")), risks


TABLE, _ = patients(1_200)
NEW, TRUE_RISKS = patients(20_000, seed=1)


def fitted(table=TABLE, **options):
    return certlearn.fit(table, "y", task="risk", jobs=1, schema=SCHEMA, **options)


def scores(result, table=NEW):
    columns = read_columns(table, used_columns(result.model.form)).columns
    return scores_of(result.model.form.scorer, columns, len(table))


def risks(result, table=NEW):
    return result.model.form.risks_at(scores(result, table))


@pytest.mark.parametrize("family", ["score", "linear", "tree", "auto"])
def test_each_family_ranks_well_keeps_its_claims_and_replays(family):
    result = fitted(family=family)
    certificate, form = result.certificate, result.model.form
    assert family in ("auto", result.model.family)
    assert 0.64 < certificate.auc_lower < roc_auc_score(NEW.y == "yes", scores(result))
    assert np.mean((risks(result) - (NEW.y == "yes")) ** 2) < certificate.brier_upper
    bands = form.bands_at(scores(result))
    assert len(certificate.bands) >= 2
    for place, band in enumerate(certificate.bands):
        assert band.lower < TRUE_RISKS[bands == place].mean() < band.upper
    verdict = certlearn.verify(result, TABLE, replay=True)
    assert verdict.ok
    assert checker.MENU_NOT_CHECKED not in verdict.not_checked


def test_the_default_is_a_short_card_of_the_columns_that_matter():
    result = fitted(patients(5_000)[0])
    assert result.saved.search.family == result.model.family == "score"
    assert set(used_columns(result.model.form)) == {"age", "dose", "marker", "grade"}
    assert card_of(result.model.form, result.model.schema).start == 0
    for condition in conditions(result.model.form):
        assert list(condition.categories) == GRADES[: len(condition.categories)]
    assert np.abs(risks(result) - TRUE_RISKS).mean() < 0.06
    assert fitted(family="auto", max_conditions=1).saved.search.family == "auto"


def test_a_missing_value_that_was_never_seen_scores_as_a_usual_one():
    result, rows = fitted(), NEW[:1]
    ages = [scores(result, rows.assign(age=age))[0] for age in (20, np.nan, 89)]
    assert ages[0] < ages[1] < ages[2]


def test_many_useless_columns_stay_off_the_card():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(600, 400))
    table = pd.DataFrame(x).add_prefix("x").assign(y=x[:, 0] + x[:, 1] + rng.logistic(size=600) > 1)
    result = certlearn.fit(table, "y", task="risk", method="holdout", max_conditions=6)
    names = [condition.column for condition in conditions(result.model.form)]
    assert sum(name in ("x0", "x1") for name in names) >= len(names) - 2 > 0


def test_a_sharp_rule_on_a_rare_outcome_is_found():
    x = np.random.default_rng(0).normal(size=(6_000, 3))
    table = pd.DataFrame(x, columns=list("abc")).assign(y=x[:, 0] > 2.7)
    result = certlearn.fit(table, "y", task="risk")
    assert "up to 2.7: 0    over 2.7: +1" in result.model.text
    assert result.model.conditions == 1
    assert result.certificate.bands[-1].risk > 0.8


@pytest.mark.parametrize("family", ["score", "linear", "tree"])
def test_directions_hold_even_against_the_rows(family):
    result = fitted(family=family, increasing=["DOSE", "age"], decreasing="grade")
    rows = NEW[:300]
    for name, values in (("dose", np.linspace(-2, 2, 9)), ("grade", GRADES[::-1])):
        found = [scores(result, rows.assign(**{name: value})) for value in values]
        assert (np.diff(found, axis=0) >= 0).all()
    assert "age" in used_columns(result.model.form)


@pytest.mark.parametrize("family", ["score", "linear"])
def test_required_columns_are_used(family):
    wanted = {"noise", "ward", "grade"}
    assert wanted <= set(used_columns(fitted(family=family, require=wanted).model.form))


def test_flags_repeat(tmp_path, capsys):
    TABLE.to_csv(path := tmp_path / "rows.csv", index=False)
    words = "--target y --task risk --require noise --require ward --increasing dose --out"
    out = tmp_path / "card.json"
    assert main(["fit", str(path), *words.split(), str(out)]) == 0
    assert "AUC" in capsys.readouterr().out
    saved = certlearn.load(out).saved.search.options
    assert (saved["require"], saved["increasing"]) == (["noise", "ward"], ["dose"])


@pytest.mark.parametrize("family", ["score", "linear", "tree"])
def test_risks_are_for_the_population_when_cases_were_oversampled(family):
    table, _ = patients(6_000)
    cases = table[(table.y == "yes") | (np.arange(len(table)) % 4 == 0)]
    weighted = cases.assign(w=np.where(cases.y == "yes", 1, 4))
    for result in (
        fitted(cases, family=family, prevalence=TRUE_RISKS.mean()),
        fitted(weighted, family=family, weight="w", max_weight=4),
    ):
        assert "w" not in used_columns(result.model.form)
        assert risks(result).mean() == pytest.approx(TRUE_RISKS.mean(), abs=0.03)
        bands = result.model.form.bands_at(scores(result))
        for place, band in enumerate(result.certificate.bands):
            assert band.risk == pytest.approx(risks(result)[bands == place].mean(), abs=0.04)


@pytest.mark.parametrize(
    "options",
    [
        {"group": "ward"},
        {"by": "grade"},
        {"method": "holdout"},
        {"method": "occam"},
        {"max_conditions": 0},
        {"max_conditions": 0, "method": "occam"},
        {"min_sensitivity": 0.8},
        {"cost": 4},
        {"time_limit": 1e-9},
        {"drop": ["age", "dose", "marker", "grade", "ward"], "family": "auto"},
    ],
    ids=str,
)
def test_other_options_give_a_file_that_verifies(options):
    result = fitted(table := TABLE[:500], **options)
    assert certlearn.verify(result, table).ok
    assert result.certificate.bands
    assert (result.certificate.auc_lower is None) == ("group" in options)
    assert (result.model.threshold is None) != bool({"cost", "min_sensitivity"} & set(options))


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"y": np.arange(1_200) < 4}, {}, '"True" is on only 4 of the 1,200 rows.*Collect more'),
        ({"y": np.arange(1_200) % 3}, {}, "yes/no outcome, and this one has 3 labels"),
        ({"y": ["ill", "well"] * 600}, {}, "--positive"),
        ({}, {"increasing": "ward"}, "no order"),
        ({}, {"increasing": "age", "decreasing": "Age"}, "both increasing and decreasing"),
        ({}, {"require": "agee"}, "--require needs a column.*age"),
        ({}, {"require": ["age", "dose"], "max_conditions": 1}, "Raise --max-conditions"),
        ({"noise": 1}, {"require": "noise"}, "No model that was found keeps every constraint"),
        ({}, {"require": "noise", "family": "tree", "max_depth": 1}, "keeps every constraint"),
        (
            {"noise": TABLE.noise / 1e300},
            {"require": "noise", "family": "linear", "max_conditions": 1},
            "keeps every",
        ),
        ({}, {"family": "box"}, "Risk has no box family. Use --family tree or score or linear"),
        ({}, {"family": "tree", "method": "occam"}, "cannot spell a tree"),
    ],
)
def test_refusals_say_what_to_do(change, options, message):
    with pytest.raises(InputError, match=message):
        fitted(TABLE.assign(**change), **options)
