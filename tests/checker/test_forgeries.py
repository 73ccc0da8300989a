"""Files that agree with themselves, and whose claims still do not follow.

Most are issued by the package with one of its rules switched off, as a forger would issue them.
"""

from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

import pytest

from certlearn import checker
from certlearn.certificate import issue as issuing
from certlearn.certificate import tuning
from certlearn.certificate.candidate import Candidate, fixed
from certlearn.certificate.claims import target
from certlearn.certificate.claims.base import Claim
from certlearn.certificate.claims.classes import ClassClaim
from certlearn.certificate.claims.risk.band import BandClaim
from certlearn.certificate.claims.subgroup import SubgroupClaim
from certlearn.certificate.format.files import as_json
from certlearn.certificate.spec import ClaimSpec
from certlearn.data.reading import read_rows
from certlearn.models.forms import BlackBox
from certlearn.tasks.fit.ladder import fit_rows
from certlearn.tasks.verify.evidence import fast_evidence, plain_evidence
from tests import certificates
from tests.certificates import COLUMN, CUTS, FITTED, ONE, issue, rows_of
from tests.checker.altering import content, objection

just_below, allowed_rank = tuning.just_below, target.allowed_rank


def claims_of(saved, kind):
    return [claim for claim in saved["certificate"]["claims"] if claim["kind"] == kind]


@pytest.mark.parametrize(
    ("name", "owner", "rule", "forged", "reason"),
    [
        ("black box", ClassClaim, "share", lambda *_: Fraction(1), "weight"),
        ("black box", SubgroupClaim, "share", lambda *_: Fraction(1), "weight"),
        ("risk", BandClaim, "share", lambda *_: Fraction(1, 3), "weight"),
        ("two targets", target, "TEST_SHARE", Fraction(99, 100), "weight"),
        ("cost", Candidate, "cut_mass", Fraction(1), "must pay"),
        ("two targets", Candidate, "cut_mass", Fraction(1), "must pay"),
        ("sensitivity", ClassClaim, "mass", lambda *_: Fraction(1), "must pay"),
        ("risk", BandClaim, "rests_on_design", lambda *_: False, "rows and errors"),
        ("risk bands", Claim, "rests_on_design", lambda *_: False, "rows and errors"),
        ("precision", Claim, "rests_on_design", lambda *_: False, "fails|rows and errors"),
        ("npv missed", target, "_way", lambda *_: ("test", 0), "in that way"),
        ("weights", target, "_way", lambda *_: ("test", 0), "in that way"),
        ("sensitivity", target, "allowed_rank", lambda *x: allowed_rank(*x) - 1, "preset errors"),
        (
            "sensitivity",
            tuning,
            "just_below",
            lambda *x: just_below(*x) - Decimal("1e-3"),
            "scores",
        ),
    ],
)
def test_a_rule_that_was_switched_off_is_missed(name, owner, rule, forged, reason, monkeypatch):
    monkeypatch.setattr(owner, rule, forged)
    saved = as_json(certificates.certificate.__wrapped__(name))
    assert any(words in objection(saved, name) for words in reason.split("|"))


def test_a_target_that_its_test_does_not_pass_is_rejected(monkeypatch):
    monkeypatch.setattr(tuning, "_threshold", lambda _: Decimal("0.9"))
    monkeypatch.setattr(target, "passes", lambda *_: True)
    for name in ("wards", "grouped target"):
        saved = as_json(certificates.certificate.__wrapped__(name))
        assert saved["targets"][0]["met"] and "does not follow" in objection(saved, name)


def test_a_run_must_pass_at_every_cut():
    """The last cut alone would pass: the forger borrows the weight of an earlier one that fails."""
    rows, cuts = rows_of("precision"), (replace_weight(CUTS[-1], 4096), replace_weight(CUTS[0], 0))
    spec = ClaimSpec("reserved", positive="yes", goals={"precision": Fraction(4, 5)})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tuning, "_best_preset_cut", lambda _: cuts[1])
        patch.setattr(target, "_way", lambda *_: ("test", 2))
        saved = as_json(issue(rows, replace(fixed(COLUMN), tuned=True, cuts=cuts), spec))
    (claim,) = claims_of(saved, "target")
    assert claim["errors"] / claim["rows"] < 0.1 and "fails" in objection(saved, "precision")


def replace_weight(cut, weight):
    return type(cut)(threshold=cut.threshold, weight=weight)


def test_a_split_that_the_rows_did_not_seed_is_rejected():
    rows, options = rows_of("holdout"), FITTED["holdout"]
    spec = replace(options.spec("holdout", rows.schema), split_seed=1)
    saved = fit_rows(rows, options, ONE, floor=False, spec=spec)
    assert "split's seed" in objection(as_json(saved), "holdout")
    with pytest.raises(checker.Rejected, match="split's seed"):
        checker.Checker(as_json(saved)).judge(fast_evidence(saved, rows, ONE))


@pytest.mark.parametrize("kind", ["class", "precision", "rule", "subgroup", "target", "band"])
@pytest.mark.parametrize("edit", ["copy", "swap", "drop", "repeat"])
def test_each_claim_must_be_there_once_and_in_its_place(kind, edit):
    saved = content(name := "occam" if kind == "rule" else "wards")
    claims = saved["certificate"]["claims"]
    at = claims.index(claims_of(saved, kind)[0])
    first, second = claims[at : at + 2]
    edits = {"copy": [first, first], "swap": [second, first], "drop": [first]}
    claims[at : at + 2] = edits.get(edit, [first, second, second])
    assert "that is due" in objection(saved, name)


@pytest.mark.parametrize("name", ["ladder", "regression", "wards", "weights", "lot", "sequential"])
def test_no_assumption_can_be_removed(name):
    for place in range(len(content(name)["certificate"]["assumptions"])):
        saved = content(name)
        del saved["certificate"]["assumptions"][place]
        assert "must assume" in objection(saved, name)


@pytest.mark.parametrize(
    ("edit", "reason"), [({"errors": 190}, "floor is above"), ({"rows": 399}, "too few rows")]
)
def test_a_floor_that_cannot_be_true_of_the_table_is_rejected(edit, reason, monkeypatch):
    honest = issuing.issue_counted

    def inflated(rows, models, counts, spec, menus, floor):
        return honest(rows, models, counts, spec, menus, (floor[0], replace(floor[1], **edit)))

    monkeypatch.setattr("certlearn.tasks.fit.ladder.issue_counted", inflated)
    saved = as_json(certificates.certificate.__wrapped__("occam"))
    assert reason in objection(saved, "occam")


def test_a_menu_model_cannot_be_edited():
    saved = content("holdout")
    saved["model"]["base"] = {"form": "leaf", "label": "yes"}
    assert "not its base" in objection(saved, "holdout")


def test_cuts_that_no_design_rows_gave_are_rejected():
    spec = ClaimSpec("fixed", positive="yes", cost=Fraction(3))
    saved = issue(rows_of("cost"), replace(fixed(COLUMN), tuned=True, cuts=CUTS), spec)
    assert "design rows" in objection(as_json(saved), "cost")


@pytest.mark.parametrize(
    ("name", "asked"),
    [
        ("grouped target", {"prevalence": Fraction(1, 10)}),
        ("grouped target", {"weight": "weight", "max_weight": 4.0}),
        ("wards", {"prevalence": Fraction(1, 10), "by": "ward"}),
        ("wards", {"lot_size": 500, "by": "ward"}),
        ("wards", {"lot_size": 500, "weight": "weight", "max_weight": 4.0}),
    ],
)
def test_what_no_theorem_covers_is_rejected(name, asked):
    saved = as_json(issue(rows_of(name), fixed(COLUMN), ClaimSpec("fixed", positive="yes")))
    saved["certificate"] |= {k: float(v) if k == "prevalence" else v for k, v in asked.items()}
    assert "no theorem covers" in objection(saved, name)


def judged(saved, rows):
    judge = checker.Checker(saved)
    judge.judge(plain_evidence(judge, rows))


def test_a_sequential_test_that_all_its_rows_contradict_must_say_so():
    truth = ["a", "b"] * 500
    rows = read_rows({"guess": truth[:300] + ["a"] * 700, "y": truth}, "y")
    saved = as_json(
        certificates.sequential_test(rows, BlackBox("predictions", "guess"), Fraction(1, 25))
    )
    certificate = saved["certificate"]
    assert certificate["claims"][0]["verdict"] == "shown"
    for reason, mend in [
        ("contradict", lambda: certificate["claims"][0].update(contradicted=True)),
        ("outcome", lambda: saved["targets"][0].update(met=False)),
        ("warning", lambda: certificate.update(warnings=[checker.CONTRADICTED])),
    ]:
        with pytest.raises(checker.Rejected, match=reason):
            judged(saved, rows)
        mend()
    judged(saved, rows)


def test_predictions_that_were_clipped_are_rejected():
    rows = read_rows({"guess": [1.0, 2.0, 50.0], "y": [1.0, 2.0, 9.0]}, "y", range=(0, 10))
    spec = ClaimSpec("fixed", task="regression")
    saved = issue(rows, fixed(BlackBox("predictions", "guess")), spec)
    for attempt in (lambda: judged(as_json(saved), rows), lambda: fast_evidence(saved, rows, ONE)):
        with pytest.raises(checker.Rejected, match="outside the declared range"):
            attempt()


@pytest.mark.parametrize("witness", [(1, 1, 10**9), (1e9, 1, 9), (0, 1, 9), (1, 0, 9), (1, 1, 0)])
def test_a_witness_out_of_range_is_refused_at_once(witness):
    saved = content("losses")
    saved["certificate"]["claims"][0]["witness"][1:] = witness
    assert "witness is out of range" in objection(saved, "losses")


@pytest.mark.parametrize("known_by", ["predictions", "counts"])
def test_a_black_box_cannot_answer_with_the_target_itself(known_by):
    saved = content("lot")
    unnamed = saved["schema"]["target"] if known_by == "counts" else saved["schema"]["columns"][1]
    unnamed["name"] = ""
    saved["model"]["form"] |= {"known_by": known_by, "column": None}
    with pytest.raises(checker.Rejected, match="out of place"):
        checker.Checker(saved)


@pytest.mark.parametrize(("name", "column"), [("weights", "weight"), ("wards", "ward")])
def test_an_assumption_must_name_the_column_that_was_used(name, column):
    saved = content(name)
    said = saved["certificate"]["assumptions"]
    said[:] = [text.replace(f'"{column}"', '"batch"') for text in said]
    assert "must assume" in objection(saved, name)


@pytest.mark.parametrize("column", ['a "b" \\', "zero\u200bwidth", "größe"])
def test_a_column_of_any_name_can_be_assumed_about(column):
    rows = read_rows({column: ["a", "b"], "guess": ["0", "1"], "y": [0, 1]}, "y", text=["guess"])
    spec = ClaimSpec("fixed", by=column)
    judged(as_json(issue(rows, fixed(BlackBox("predictions", "guess")), spec)), rows)


def test_labels_that_are_one_string_cannot_admit_a_positive_that_no_row_has():
    """No row is then a missed positive, so the NPV and the cost would be perfect."""
    rows = read_rows({"guess": ["0", "1"], "y": [1, 0]}, "y", text=["guess"])
    saved = as_json(issue(rows, fixed(BlackBox("predictions", "guess")), ClaimSpec("fixed")))
    saved["schema"]["labels"], saved["certificate"]["positive"] = "01", "01"
    with pytest.raises(checker.Rejected, match="list of texts"):
        checker.Checker(saved)


def test_the_text_of_a_column_of_scores_is_listed_as_not_checked():
    saved = content("sensitivity")
    judge = checker.Checker(saved)
    assert checker.TEXT_NOT_CHECKED in judge.account()[1]


def test_an_interval_that_the_rows_chose_needs_a_claim_on_its_cover():
    saved = content("regression")
    saved["model"] |= {"half_width": "0.001", "tuned": True}
    saved["certificate"]["half_width"] = 0.001
    assert "no theorem covers" in (objection(saved, "regression") or "")
