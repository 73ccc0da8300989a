"""The options that say how a file is read."""

import polars as pl
import pytest

from certlearn import InputError, fit, verify
from certlearn.data.options import FileOptions, file_options
from certlearn.data.read import files
from certlearn.data.reading import read_columns, read_rows
from tests.saved_tables import cells, written


def read(path, **options):
    options = dict.fromkeys(FileOptions.__struct_fields__) | options
    table = read_columns(path, file=file_options(**options))
    return {name: cells(column) for name, column in table.columns.items()}


@pytest.mark.parametrize(("encoding", "city"), [("cp1250", "Łódź"), ("shift_jis", "東京")])
def test_an_encoding_that_is_never_guessed_can_be_named(tmp_path, encoding, city):
    path = written(tmp_path, f"city,n\n{city},1\n".encode(encoding))
    assert read(path, encoding=encoding) == {"city": [city], "n": [1]}
    with pytest.raises(InputError, match=r"not whole text in utf-8.*--encoding"):
        read(path, encoding="utf-8")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16-le"])
@pytest.mark.parametrize("lines", range(30, 46))
def test_accents_that_start_late_or_across_chunks(tmp_path, monkeypatch, encoding, lines):
    monkeypatch.setattr(files, "CHUNK_BYTES", 64)
    path = written(tmp_path, ("x,y\n" + "ab,1\n" * lines + "é€,1\n" * 40).encode(encoding))
    assert read(path)["x"] == ["ab"] * lines + ["é€"] * 40


@pytest.mark.parametrize(("mark", "option"), [(":", ":"), ("¦", "¦"), ("\t", "tab"), (" ", " ")])
def test_a_separator_can_be_named(tmp_path, mark, option):
    path = written(tmp_path, "a,b_c\nx,y_1\n".replace("_", mark))
    assert read(path, separator=option) == {"a,b": ["x,y"], "c": [1]}


def test_a_header_row_can_be_named(tmp_path):
    rows = [["Q1", "Q2"]] * 250 + [["age", "y"], ["31", "a"]]
    pl.DataFrame(rows, orient="row").write_excel(tmp_path / "a.xlsx", include_header=False)
    text = written(tmp_path, "a, b\n" * 250 + "age;y\n31;a\n")
    for path in (tmp_path / "a.xlsx", text):
        assert read(path, header_row=251) == {"age": [31], "y": ["a"]}
        with pytest.raises(InputError, match="no names in row 253"):
            read(path, header_row=253)


def test_missing_values_by_spelling_or_value(tmp_path):
    path = written(tmp_path, "n;t;y\n-999,0;Refused;a\n2,5;b;-999\nrefused;00;b\n0;-999;a\n")
    expected = {
        "n": [None, 2.5, None, None],
        "t": [None, "b", "00", None],
        "y": ["a", None, "b", "a"],
    }
    assert read(path, missing_value=[-999, "refused", 0]) == expected
    assert read_rows(path, "y", file=FileOptions(missing_value=("-999", "refused"))).count == 3
    frame = pl.DataFrame({"i": [-999, 1], "f": [2.0, -999.0]})
    assert read(frame, missing_value=-999) == {"i": [None, 1], "f": [2, None]}
    assert frame["i"][0] == -999


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"encoding": "klingon"}, "Unknown --encoding"),
        ({"encoding": "base64"}, "Unknown --encoding"),
        ({"separator": "||"}, "one character"),
        ({"separator": '"'}, "one character"),
        ({"header_row": 0}, "at least 1"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        read({"x": [1]}, **options)


def test_verify_uses_the_saved_options_and_a_plain_copy_needs_none(tmp_path):
    body = "Łódź:-9:a\nBrno:2:b\n" * 20
    path = written(tmp_path, f"Q1:Q2:Q3\ncity:n:y\n{body}".encode("cp1250"))
    options = {"encoding": "cp1250", "separator": ":", "header_row": 2, "missing_value": "-9"}
    result = fit(path, "y", family="stump", method="holdout", **options)
    copy = written(tmp_path, f"city:n:y\n{body}".replace(":", ","), "copy.csv")
    assert verify(result, path).valid and verify(result, copy).valid
