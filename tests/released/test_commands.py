"""Every command, flag, JSON key, exit status and output column of release 0.1.1 is still there."""

import shutil
from pathlib import Path

import polars as pl
import pytest

import certlearn
from tests.released.cases import COMMANDS, LADDER, RUNS, run, run_json
from tests.released.describe import flags, shape
from tests.released.promises import pins, shape_breaks

FLAGS, OUTCOMES = pins("flags"), pins("runs")


@pytest.mark.parametrize("command", FLAGS)
def test_a_command_keeps_its_flags(command):
    assert FLAGS[command] and not set(FLAGS[command]) - set(flags(command))


def test_version_and_short_help():
    assert run("--version") == (0, f"{certlearn.__version__}\n")
    status, text = run("-h")
    assert status == 0 and all(command in text for command in COMMANDS.split())


@pytest.mark.parametrize("name", OUTCOMES)
def test_a_run_keeps_its_status_and_json(name):
    status, output = run_json(RUNS[name])
    assert status == OUTCOMES[name]["status"], output
    if "certificate" in output:  # A claim of a newer kind is a new entry, and changes no old one.
        claims = output["certificate"]["claims"]
        claims[:] = [claim for claim in claims if claim["kind"] != "figure"]
    assert not shape_breaks(OUTCOMES[name]["json"], shape(output))


@pytest.mark.parametrize("name", ["verify", "predict", "shrink", "export", "report"])
def test_confidence_is_taken_where_help_does_not_list_it(name):
    assert run(f"{RUNS[name]} --confidence 90%")[0] == 0


@pytest.mark.parametrize("name", ["certify counts missed", "verify altered", "no such file"])
def test_the_status_is_the_same_without_json(name):
    assert run(RUNS[name])[0] == OUTCOMES[name]["status"] != 0


@pytest.mark.parametrize(
    ("table", "added"),
    [("small.csv", ["prediction", "rule"]), ("clash.csv", ["prediction_2", "rule_2"])],
)
def test_predict_keeps_the_input_and_adds_its_columns(table, added):
    status, text = run(f"predict {LADDER} {table}")
    given, written = pl.read_csv(table), pl.read_csv(text.encode())
    assert status == 0 and written.columns == given.columns + added
    assert written.select(given.columns).equals(given)
    assert run(f"predict {LADDER} {table} --out out.parquet")[0] == 0
    assert pl.read_parquet("out.parquet").columns == written.columns


def test_files_get_their_default_names(tmp_path, monkeypatch):
    shutil.copy("small.csv", tmp_path)
    monkeypatch.chdir(tmp_path)
    run(RUNS["cost"].removesuffix(" --out out.json"))
    run(RUNS["loss"].removesuffix(" --out out.json"))
    run("report small.model.json small.csv")
    written = {path.name for path in Path().iterdir()} - {"small.csv"}
    assert written == {"small.model.json", "small.certificate.json", "small.html"}
