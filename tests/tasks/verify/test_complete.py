"""`verify` leads with what a ceiling rests on, and only `--strict` makes that an exit status."""

import json

import msgspec
import numpy as np
import polars as pl
import pytest

import certlearn
from certlearn import checker
from certlearn.certificate.format.files import as_json, from_json
from certlearn.cli import main
from certlearn.data.reading import read_rows
from certlearn.support.parallel import Workers
from certlearn.tasks.fit.options import FitOptions
from certlearn.tasks.verify.checking import verify_rows
from certlearn.tasks.verify.replay import replayed
from tests.certificates import certificate, columns, rows_of, score_columns


def verified(saved, name, replay=True):
    return verify_rows(saved, rows_of(name), [], Workers(1), replay)


@pytest.mark.parametrize("name", ["ladder", "holdout", "shrunk", "target", "groups", "fitted risk"])
def test_a_ceiling_from_design_rows_is_unconfirmed_until_it_is_replayed(name):
    before, after = (verified(certificate(name), name, replay) for replay in (False, True))
    assert before.valid and not before.complete and "unconfirmed" in before.text().splitlines()[0]
    first = "Valid, with provisos. " if name == "groups" else "Valid. "
    assert after.complete and after.text().startswith(first)


def test_a_spelled_ceiling_needs_no_replay_though_its_floor_does():
    outcome = verified(certificate("occam"), "occam", replay=False)
    assert outcome.rests_on is None and not outcome.complete
    assert outcome.text().startswith("Valid. The ceiling is confirmed, but not the floor")
    assert verified(certificate("black box"), "black box", replay=False).complete


def with_another_menu():
    saved = as_json(certificate("ladder"))
    menu = saved["rungs"][saved["model"]["rung"]]["menu"]
    menu[-1:] = [menu[-1] - 1, 1]
    used = {model["entry"] for model in (saved["model"], *saved["front"]) if "entry" in model}
    assert len(menu) - 2 not in used
    return saved


@pytest.mark.parametrize("disguise", [{"release": "0.1.1"}, {"release": "9"}, {"search": None}])
def test_a_menu_that_fails_its_replay_cannot_hide(disguise):
    forged = with_another_menu()
    assert "menu" in verified(from_json(forged, "m"), "ladder").reason
    outcome = verified(from_json(forged | disguise, "m"), "ladder")
    assert outcome.valid and not outcome.to_dict()["complete"]
    assert "ceiling is unconfirmed" in outcome.text().splitlines()[0]


def test_a_replay_must_set_aside_the_rows_that_the_claims_do():
    """A precision target has a ladder of its own. A menu of the usual one has seen counted rows."""
    table = {name: np.tile(values, 2) for name, values in columns().items()}
    fitted = certlearn.fit(table, "kind", family="stump", min_precision=0.5, jobs=1)
    assert certlearn.verify(fitted, table, strict=True, jobs=1)
    saved = as_json(fitted.saved)
    saved["search"]["options"] = FitOptions(family="stump").to_saved()
    outcome = verify_rows(from_json(saved, "m"), read_rows(table, "kind"), [], Workers(1), True)
    assert "another split" in outcome.reason


def test_a_replay_compares_the_preset_cuts():
    saved = as_json(certificate("fitted risk"))
    saved["model"]["cuts"].append({"threshold": "-99"})
    subject = from_json(saved, "m").model
    forged = msgspec.structs.replace(certificate("fitted risk"), model=subject)
    with pytest.raises(checker.Rejected, match="its menu"):
        replayed(forged, rows_of("fitted risk"), [checker.MENU_NOT_CHECKED], Workers(1))


def test_strict_changes_the_exit_status_of_an_unconfirmed_file_alone(tmp_path, capsys):
    model, table = str(tmp_path / "m.json"), str(tmp_path / "t.parquet")
    pl.DataFrame(columns()).write_parquet(table)
    (tmp_path / "m.json").write_text(json.dumps(as_json(certificate("holdout"))))
    assert not certlearn.verify(model, table).complete
    assert certlearn.verify(model, table, strict=True, jobs=1).complete  # It replays.
    unsearched = as_json(certificate("holdout")) | {"search": None}
    (tmp_path / "m.json").write_text(json.dumps(unsearched))
    flags = ([], ["--replay"], ["--strict"])
    assert [main(["verify", model, table, "--jobs", "1", *more]) for more in flags] == [0, 0, 1]
    assert capsys.readouterr().out.count("fails --strict") == 1
    assert certlearn.verify(model, table) and not certlearn.verify(model, table, strict=True)


@pytest.mark.parametrize("asked", [{}, {"min_precision": 0.75}, {"min_sensitivity": 0.8}])
def test_a_reserved_scores_bands_and_cuts_are_replayed(asked):
    result = certlearn.certify(score_columns(), target="outcome", score="risk", **asked)
    before, after = (certlearn.verify(result, score_columns(), replay=r) for r in (False, True))
    assert before.rests_on == checker.RESERVED_NOT_CHECKED and after.complete


@pytest.mark.parametrize("name", ["risk", "precision"])
def test_bands_or_cuts_that_the_reserved_rows_do_not_give_are_rejected(name):
    assert verified(certificate(name), name, replay=False).valid
    assert "reserved rows give" in verified(certificate(name), name).reason


def test_strict_fails_a_claim_that_a_warning_undoes():
    table = {"loss": [0.0] * 400 + [1.0] * 200}
    result = certlearn.certify(table, loss="loss", range=(0, 1), max_error=0.04, sequential=True)
    outcome = certlearn.verify(result, table, strict=True)
    assert certlearn.verify(result, table) and outcome.complete and not outcome
