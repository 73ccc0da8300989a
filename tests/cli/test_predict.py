"""`predict`: what it writes, where, and what it refuses."""

import csv
import gzip
import io
import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import certlearn
from certlearn.cli import main
from certlearn.data.read import delimited

LATER = "zip;Colour;note\n00123;RED;1.234,5\n00456;blue;\n00789;;x\n00999;never seen;y\n"


@pytest.fixture(scope="module")
def fitted():
    colours = ["red", "blue", "green", "grey"] * 25
    table = {
        "colour": colours,
        "unused": [1] * 100,
        "y": [1 if c == "red" else -1 for c in colours],
    }
    return certlearn.fit(table, target="y", family="stump", method="occam")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, fitted):
    monkeypatch.chdir(tmp_path)
    fitted.save("m.json")
    Path("later.csv").write_text(LATER)


def rows_of(text):
    return list(csv.reader(io.StringIO(text)))


def test_the_input_passes_through_as_it_was(capfd):
    assert main(["predict", "m.json", "later.csv"]) == 0
    assert rows_of(capfd.readouterr().out) == [
        ["zip", "Colour", "note", "prediction", "rule"],
        ["00123", "RED", "1.234,5", "1", "1"],
        ["00456", "blue", "", "-1", "2"],
        ["00789", "", "x", "-1", "2"],
        ["00999", "never seen", "y", "-1", "2"],
    ]


def test_json_is_one_object(capsys):
    assert main(["predict", "m.json", "later.csv", "--json", "--confidence", "90%"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["prediction"] == [1, -1, -1, -1] and found["rule"] == [1, 2, 2, 2]


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.csv.gz", "out.parquet"])
def test_each_format_in_many_pieces(monkeypatch, name):
    monkeypatch.setattr(delimited, "PIECE_BYTES", 200)
    Path("later.csv").write_text(LATER + LATER.partition("\n")[2] * 9)
    assert main(["predict", "m.json", "later.csv", "--out", name]) == 0
    if name.endswith("parquet"):
        frame = pl.read_parquet(name)
    else:
        data = (gzip.decompress if name.endswith("gz") else bytes)(Path(name).read_bytes())
        separator = "\t" if name.endswith("tsv") else ","
        frame = pl.read_csv(data, separator=separator, schema_overrides={"zip": pl.String})
    assert frame["zip"].to_list() == ["00123", "00456", "00789", "00999"] * 10
    assert frame["prediction"].to_list() == [1, -1, -1, -1] * 10


def test_text_that_a_spreadsheet_would_run_stays_text(fitted):
    risky = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1", "-1e3+A1"]
    safe = ["-7", "+1.5e3", "-1.234,5 €", "-", "a=b"]
    cells = risky + safe
    certlearn.predict(fitted, {"=note": cells, "colour": ["red"] * len(cells)}, out="out.csv")
    found = [row[0] for row in rows_of(Path("out.csv").read_text())]
    assert found == ["'=note", *(f"'{cell}" for cell in risky), *safe]


def test_frames_keep_their_types_and_nothing_is_overwritten(fitted):
    frame = pl.DataFrame({"colour": ["red"], "tags": [[1, 2]], "prediction": [0.5]})
    result = certlearn.predict(fitted, frame)
    assert result.table.columns == [*frame.columns, "prediction_2", "rule"]
    assert result.table.select(frame.columns).equals(frame) and "prediction_2" in result.notices[0]
    assert result.prediction.dtype == np.int64 and fitted.predict(frame).tolist() == [1]
    certlearn.predict(fitted, frame, out="out.csv")
    assert rows_of(Path("out.csv").read_text())[1] == ["red", "[1, 2]", "0.5", "1", "1"]


def test_no_rows_give_a_header(fitted):
    Path("later.csv").write_text("colour,n\n")
    assert certlearn.predict(fitted, "later.csv", out="out.csv").rows == 0
    assert Path("out.csv").read_text() == "colour,n,prediction,rule\n"


@pytest.fixture(scope="module")
def regression():
    x = np.random.default_rng(0).random(300) * 10
    return certlearn.fit({"x": x, "y": 2 * x}, target="y", task="regression", range=(0, 20))


def test_regression_and_an_ambiguity_that_the_schema_settles(regression):
    Path("later.csv").write_text("x;n\n1,500;1\n")
    with pytest.raises(certlearn.InputError, match="ambiguous"):
        certlearn.predict(regression, "later.csv")
    schema = {"columns": {"x": {"written": "decimal comma"}, "absent": "text"}}
    result = certlearn.predict(regression, "later.csv", schema=schema)
    assert result.prediction == pytest.approx([3], abs=0.1) and result.rule.tolist() == [1]


def test_a_large_frame_is_shared_among_threads_in_order(regression, monkeypatch):
    x = np.linspace(0, 10, 100)
    at_once = regression.predict({"x": x})
    monkeypatch.setattr("certlearn.models.predictor.RUN_ROWS", 7)
    assert np.array_equal(regression.predict({"x": x}), at_once)
    x[49] = np.inf
    with pytest.raises(certlearn.InputError, match="row 50"):
        regression.predict({"x": x})


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_a_late_fault_leaves_the_earlier_output_whole(regression, monkeypatch, name):
    monkeypatch.setattr(delimited, "PIECE_BYTES", 200)
    Path("later.csv").write_text("x\n" + "1.5\n" * 200 + "inf\n")
    Path(name).write_text("earlier")
    with pytest.raises(certlearn.InputError, match="line 202"):
        certlearn.predict(regression, "later.csv", out=name)
    assert Path(name).read_text() == "earlier"


@pytest.mark.parametrize(
    ("table", "out", "message"),
    [
        ("color,unused\nred,1\n", "out.csv", 'no column "colour", which the model needs'),
        (LATER, "later.csv", "would overwrite"),
        (LATER, "m.json", "would overwrite"),
        (LATER, "out.xlsx", "Cannot write a .xlsx file"),
    ],
    ids=range(4),
)
def test_refusals(capsys, table, out, message):
    Path("later.csv").write_text(table)
    assert main(["predict", "m.json", "later.csv", "--out", out]) == 2
    assert message in capsys.readouterr().err
    assert sorted(path.name for path in Path().iterdir()) == ["later.csv", "m.json"]
