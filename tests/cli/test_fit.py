"""`fit`, `verify` and `shrink` from the command line: their JSON, exit status and refusals."""

import json
from pathlib import Path

import polars as pl
import pytest

import certlearn
from certlearn.cli import main
from tests.certificates import columns

FIT = ["fit", "stock.csv", "--target", "kind", "--family", "tree", "--max-depth", "2"]
VERIFY = ["verify", "stock.model.json", "stock.csv"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = pl.DataFrame({name: columns()[name] for name in ("size", "colour", "kind")})
    table.fill_nan(None).write_csv("stock.csv")


def printed(capsys, words, status=0):
    capsys.readouterr()
    assert main([*words, "--json"]) == status
    return json.loads(capsys.readouterr().out)


def edit_model(change):
    saved = json.loads(Path("stock.model.json").read_text())
    change(saved)
    Path("stock.model.json").write_text(json.dumps(saved))


def test_the_printed_object_and_the_saved_file_have_the_public_keys(capsys):
    shown = printed(capsys, [*FIT, "--confidence", "90%"])
    for result in (shown, json.loads(Path("stock.model.json").read_text())):
        assert {"family", "text", "conditions"} <= result["model"].keys()
        keys = {"method", "rows", "rows_counted", "errors", "bits", "error_upper", "claims"}
        assert keys <= result["certificate"].keys() and result["certificate"]["confidence"] == 0.9
    assert certlearn.load("stock.model.json").model.text == shown["model"]["text"]


def test_replay_checks_what_the_checker_cannot(capsys):
    main(FIT)
    plain, replayed = printed(capsys, VERIFY), printed(capsys, [*VERIFY, "--replay"])
    assert plain["valid"] and replayed["valid"]
    assert len(replayed["not_checked"]) == 7 < len(plain["not_checked"])
    assert set(plain["not_checked"]) <= {*replayed["checked"], *replayed["not_checked"]}


def test_replay_rejects_a_menu_that_the_design_rows_do_not_give(capsys):
    def reweigh_unused_entries(saved):
        rung = saved["model"]["rung"]
        used = {
            model.get("entry")
            for model in (saved["model"], *saved["front"])
            if model["rung"] == rung
        }
        menu = saved["rungs"][rung]["menu"]
        spare = max(set(range(len(menu))) - used, key=menu.__getitem__)
        menu[spare] -= 1
        menu.append(1)

    main(FIT)
    edit_model(reweigh_unused_entries)
    assert printed(capsys, VERIFY)["valid"]
    assert "menu" in printed(capsys, [*VERIFY, "--replay"], 1)["reason"]
    edit_model(lambda saved: saved.update(release="0.0.1"))
    assert "design rows alone" in " ".join(printed(capsys, [*VERIFY, "--replay"])["not_checked"])


def test_a_floor_from_the_first_release_is_doubted_until_a_replay_confirms_it(capsys):
    def said(*options):
        capsys.readouterr()
        assert main([*VERIFY, *options]) == 0
        return capsys.readouterr().out

    main([*FIT[:-1], "3"])
    assert "too high" not in said()
    edit_model(lambda saved: saved.update(release="0.1.0"))
    assert "too high" in said() and "Add --replay" in said()
    assert "too high" not in said("--replay")
    assert len(printed(capsys, [*VERIFY, "--replay"])["not_checked"]) == 7


def test_text_that_is_not_the_model_is_rejected(capsys):
    main(FIT)
    edit_model(lambda saved: saved["model"].update(text="if size <= 3: yes\nelse: no"))
    assert "printed text" in printed(capsys, VERIFY, 1)["reason"]


@pytest.mark.parametrize(("old", "new"), [("ochre", "Vermilion"), (",no", ",maybe")])
def test_a_changed_table_is_rejected(capsys, old, new):
    main(FIT)
    Path("stock.csv").write_text(Path("stock.csv").read_text().replace(old, new, 1))
    assert main(VERIFY) == 1 and "Rejected" in capsys.readouterr().out


def test_a_missed_target_exits_with_one_and_still_saves(capsys):
    shown = printed(capsys, [*FIT, "--min-sensitivity", "0.999"], 1)
    assert not shown["targets"][0]["met"] and printed(capsys, VERIFY)["valid"]


def test_shrink_saves_a_smaller_model(capsys):
    main(FIT)
    words = ["shrink", "stock.model.json", "--max-conditions", "1", "--out", "small.json"]
    assert printed(capsys, words)["model"]["conditions"] == 1
    assert main(["verify", "small.json", "stock.csv", "--verbose"]) == 0


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["fit", "gone.csv", "--target", "kind"], "gone.csv"),
        (["fit", "stock.csv", "--target", "knid"], 'Did you mean "kind"'),
        (["fit", "empty.csv", "--target", "kind"], "empty"),
        (["fit", "header.csv", "--target", "kind"], "no "),
        ([*FIT, "--confidence", "0.05"], "use 0.95"),
        ([*FIT, "--method", "ocam"], 'Did you mean "occam"'),
        ([*FIT, "--range", "0", "1"], "--task regression"),
        ([*FIT, "--cost", "-1"], "cost"),
    ],
)
def test_bad_input_gets_one_message_and_harms_no_file(capsys, words, message):
    Path("empty.csv").touch()
    Path("header.csv").write_text("size,kind\n")
    Path("earlier.json").write_text("earlier")
    assert main([*words, "--out", "earlier.json"]) == 2
    out, err = capsys.readouterr()
    assert not out and message in err and err.count("\n") == 1
    assert Path("earlier.json").read_text() == "earlier"


def test_the_table_is_never_overwritten(capsys):
    assert main([*FIT, "--out", "stock.csv"]) == 2 and "overwrite" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[: len(text) // 2], "is damaged"),
        (lambda text: text.replace('"version": 2', '"version": 3'), "newer certlearn"),
        (lambda text: text.replace('"column": "size"', '"column": "sise"'), "is damaged"),
        (lambda text: text.replace('"rows": 400', '"rows": 1, "rows": 400'), "key is repeated"),
        (lambda text: '{"format":' * 100_000, "nested too deeply"),
        (lambda text: "size,kind\n1,no\n", "not a certlearn model"),
        (lambda text: "", "not a certlearn model"),
    ],
)
def test_a_damaged_or_newer_model_file_is_refused(capsys, damage, message):
    main([*FIT[:4], "--family", "stump"])
    Path("stock.model.json").write_text(damage(Path("stock.model.json").read_text()))
    for command in ("verify", "predict"):
        capsys.readouterr()
        assert main([command, *VERIFY[1:]]) == 2 and message in capsys.readouterr().err
