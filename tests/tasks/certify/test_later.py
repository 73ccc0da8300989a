"""A saved model on later rows: old rows are refused, and every claim is retested."""

import numpy as np
import pytest

from certlearn import InputError, certify, fit, load, shrink
from certlearn.bounds import binomial_lower
from tests.released.cases import DATA
from tests.released.tables import patients
from tests.tasks.certify.scored import scored, stacked, taken

OLD, LATER = scored(0), scored(1)
RULES = "if age > 68: yes\nelse: no"


def refuted(result):
    return {retest.name for retest in result.revalidation.refuted}


def test_a_fall_in_sensitivity_is_caught_though_the_error_holds(certified, tmp_path):
    rng = np.random.default_rng(0)

    def table(sensitivity, specificity, count=4000):
        ill, draws = rng.random(count) < 0.1, rng.random(count)
        return {
            "id": rng.random(count),
            "y": ill,
            "p": np.where(ill, draws < sensitivity, draws > specificity),
        }

    old = certify(table(0.65, 0.9), "y", prediction="p", min_sensitivity=0.55)
    result = certified(table(0.41, 0.95), model=old, report=tmp_path / "page.html")
    assert (old.ok, result.ok, result.drift.refuted) == (True, False, False)
    assert refuted(result) >= {"sensitivity", "target: sensitivity"}
    assert "specificity" not in refuted(result)
    assert "confirm" not in str(result)
    assert "refute" in result.notices[-1]
    assert "are refuted" in (tmp_path / "page.html").read_text("utf-8")


def test_the_claims_share_one_chance_of_a_false_alarm():
    result = certify(LATER, model=certify(OLD, "ill", prediction="guess", by="site"))
    others = [retest for retest in result.revalidation.retests if retest.name != "error"]
    (lund,) = (retest for retest in others if retest.name == 'error in "Lund"')
    errors = round(lund.seen * lund.rows)
    assert len(others) == 8
    assert lund.limit == pytest.approx(binomial_lower(errors, lund.rows, 0.05, bits=3))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (
            {"score": "risk", "min_npv": 0.9},
            {"AUC", "Brier score", "risk of band 1", "target: NPV"},
        ),
        ({"score": "risk", "by": "site"}, {'AUC in "Lund"'}),
        ({"score": "risk", "max_error": 0.12, "abstain": True}, {"error among rows answered"}),
        ({"score": "risk", "prevalence": 0.1, "min_precision": 0.25}, {"sensitivity"}),
        ({"prediction": "guess", "weight": "w", "max_weight": 4, "cost": 3}, {"cost"}),
        ({"prediction": "guess", "group": "pair"}, {"error"}),
        ({"prediction": "guess", "sequential": True, "max_error": 0.3}, {"target: error"}),
    ],
)
def test_each_kind_of_claim_stands_until_the_source_changes(certified, options, expected):
    old = certify(OLD, "ill", **options)
    steady = certified(LATER, model=old)
    assert steady.ok
    assert all(retest.limit is not None for retest in steady.revalidation.retests)
    assert refuted(certify(scored(2, 1500, shift=4), model=old)) >= expected


def test_an_interval_and_a_floor_on_a_loss(certified):
    interval = certify(OLD, "years", prediction="age", cover=0.9)
    assert certified(LATER, model=interval).ok
    assert "cover" in refuted(certify(LATER | {"age": LATER["age"] + 4}, model=interval))
    losses = certify(OLD, loss="risk", range=(0, 1))
    lower = certify(LATER | {"risk": LATER["risk"] / 2}, model=losses)
    assert [retest.bound for retest in lower.revalidation.refuted] == ["at least"]


def test_a_subgroup_that_is_gone_is_listed_as_not_tested():
    old = certify(OLD, "ill", prediction="guess", by="site")
    assert "not tested" in str(certify(taken(LATER, LATER["site"] == "Lund"), model=old))
    assert "not tested" in str(certify({name: LATER[name] for name in ("ill", "guess")}, model=old))


def test_shifted_inputs_are_shown():
    old = certify(OLD, "ill", rules="if age > 68 and marker > -1: yes\nelse: no")
    shifts = certify(LATER | {"age": LATER["age"] + 15}, model=old).revalidation.shifts
    psi = {shift.name: shift.psi for shift in shifts}
    assert psi["age"] > 0.25 and psi["rules"] > 0.05 > psi["marker"]


def test_old_rows_are_refused_in_any_order_or_mix():
    old = fit(OLD, "ill", family="stump", drop=["risk", "rank", "guess"], jobs=1)
    mixed = stacked(taken(OLD, slice(200)), LATER)
    shuffled = taken(mixed, np.random.default_rng(0).permutation(800))
    for table in (taken(OLD, slice(None, None, -1)), taken(OLD, slice(1, None, 3)), shuffled):
        with pytest.raises(InputError, match="no fresh test"):
            certify(table, model=old)


def test_old_rows_are_known_by_the_used_columns_and_through_later_files():
    old = certify(OLD, "ill", rules="if marker > 0 and age > 50: yes\nelse: no")
    bare = {name: OLD[name][::-1] for name in ("ill", "marker", "age")}
    for saved in (old, certify(LATER, model=old)):
        with pytest.raises(InputError, match="no fresh test"):
            certify(bare, model=saved)


def test_old_rows_of_few_kinds_are_refused_when_they_are_all_there():
    table = {"age": OLD["age"] // 10 * 10, "ill": OLD["ill"], "site": OLD["site"]}
    with pytest.raises(InputError, match="no fresh test"):
        certify(taken(table, slice(None, None, -1)), model=certify(table, "ill", rules=RULES))


def test_a_file_of_format_1_is_retested(certified):
    old, later = load(DATA / "saved" / "small-targets.json"), patients(900).tail(600)
    steady = certified(later, model=old)
    assert steady.ok and "no sketch" in steady.notices[-1]
    flipped = later.with_columns(sick=later["sick"].replace({"yes": "no", "no": "yes"}))
    assert refuted(certify(flipped, model=old)) >= {"error", "sensitivity", "target: sensitivity"}


def test_a_claim_that_later_rows_leave_empty_keeps_its_share():
    """Which are empty depends on the answers, so it must not set the others' level."""
    old = certify(OLD, "ill", prediction="guess")
    later = LATER | {"guess": np.full(len(LATER["guess"]), OLD["guess"][0])}
    others = [r for r in certify(later, model=old).revalidation.retests if r.name != "error"]
    (wrong,) = (r for r in others if r.name in ("sensitivity", "specificity") and not r.seen)
    level = 0.05 / len(others)
    assert any(retest.limit is None for retest in others)
    assert 1 - wrong.limit == pytest.approx(level ** (1 / wrong.rows), rel=1e-9)


def test_a_shrunk_file_still_knows_its_old_rows():
    large = fit(OLD, "ill", family="score", method="occam", drop=["risk", "rank", "guess"], jobs=1)
    small = shrink(large, 0)
    assert large.saved.model.conditions
    with pytest.raises(InputError, match="no fresh test"):
        certify(taken(OLD, slice(None, None, -1)), model=small)
    assert "no sketch" not in " ".join(certify(LATER, model=small).notices)
    assert "no sketch" in " ".join(certify({"ill": OLD["ill"][::-1]}, model=small).notices)
