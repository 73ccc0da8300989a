"""`certify` and `export` as commands: fit's text can be exported, edited and certified again."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from certlearn import checker
from certlearn.cli import main

ROWS = "age;guess;ill\n" + "".join(
    f"{age},5;{'yes' if age > 57 else 'no'};{'yes' if age > 59 else 'no'}\n"
    for age in (20 + 37 * row % 70 for row in range(280))
)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("rows.csv").write_text(ROWS)
    Path("rules.txt").write_text("if age > 60.25: yes\nelse: no\n")

    def command(line, status=0):
        assert main(line.split()) == status
        captured = capsys.readouterr()
        return captured.err if status == 2 else captured.out

    return command


def test_json_has_the_contracts_keys_and_the_gate_sets_the_status(run):
    line = "certify rows.csv --target ill --prediction guess --json --max-error"
    certificate = json.loads(run(f"{line} 10%"))["certificate"]
    keys = {"method", "rows", "rows_counted", "errors", "bits", "error_upper", "claims"}
    assert keys <= certificate.keys()
    assert json.loads(run(f"{line} 0.04", status=1))["targets"][0]["rows_needed"] > 280
    assert "Valid" in run("verify rows.certificate.json rows.csv")
    assert "29 in all" in run("certify --errors 0 --rows 10 --max-error 0.1", status=1)


def test_export_edit_and_certify_again(run):
    run("certify rows.csv --target ill --rules rules.txt --simplify --out m.json --report m.html")
    assert "age &gt; 60" in Path("m.html").read_text()
    run("export m.json --to rules --out again.txt")
    assert Path("again.txt").read_text() == "if age > 60:  yes\nelse:  no\n"
    again = json.loads(run("certify rows.csv --target ill --rules again.txt --json"))
    assert again["certificate"] == json.loads(Path("m.json").read_text())["certificate"]


def test_each_export(run):
    run("certify rows.csv --target ill --rules rules.txt --out m.json")
    with closing(sqlite3.connect(":memory:")) as engine:
        engine.execute("CREATE TABLE people AS SELECT 61 AS age")
        query = run("export m.json --to sql --table-name people")
        assert engine.execute(query).fetchone()[-1] == "yes"
    namespace = {}
    exec(json.loads(run("export m.json --to python --json"))["text"], namespace)
    assert namespace["predict"]({"age": "61"}) == "yes"
    run("export m.json rows.csv --to rows --out plain.csv")
    assert checker.main(["m.json", "plain.csv"]) == 0


def test_bad_input_is_status_2(run):
    Path("bad.txt").write_text("if age > 60: yes\nelse maybe\n")
    assert "bad.txt, line 2, column 6" in run("certify rows.csv --target ill --rules bad.txt", 2)
    run("certify rows.csv --target ill --prediction guess --out box.json")
    assert "black box" in run("export box.json --to sql", 2)
    assert "Give the table" in run("export box.json --to rows", 2)
    assert "would overwrite" in run("export box.json rows.csv --to rows --out rows.csv", 2)
    assert "--model" in run("certify rows.csv --target ill --rules box.json", 2)
