"""One table, saved in many ways, is read the same; a damaged one is refused by name."""

import bz2
import datetime
import gzip
import io
import json
import lzma
import os
import tempfile
import zipfile
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from certlearn import InputError
from certlearn.data import limits
from certlearn.data.options import FileOptions
from certlearn.data.reading import column_names, read_columns, read_rows, read_rows_as
from tests.saved_tables import cells, contents, written

CLEAN = """\
income,rate,day,city,paid,y
12000,0.1,2024-01-31,Zürich,true,yes
,1.5,2024-02-03,New York,false,no
-7,0.000000000125,2023-12-13,,true,no
1500000,2,,Paris,false,yes
"""
LINES = CLEAN.splitlines()
FRAME = pl.read_csv(CLEAN.encode(), try_parse_dates=True)


def zipped(data):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("table.csv", data)
    return buffer.getvalue()


def saved_by(write):
    write(buffer := io.BytesIO())
    return buffer.getvalue()


FILES = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "sep line": "sep=:\n" + CLEAN.replace(",", ":"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no final newline": CLEAN.rstrip(),
    "blank rows": "\n\n".join(LINES) + "\n  \n,,,,,\n",
    "title": "Loans, by branch\nExported today\n\n" + CLEAN,
    "padded title": "Loans,,,,,\n,,,,,\n" + CLEAN,
    "group names": "Money,,When,Where,,\n" + CLEAN,
    "totals": CLEAN + "Total,3.6,,,,\n",
    "margins": "".join(f",{line},\n" for line in LINES),
    "spaces": CLEAN.replace(",", " , "),
    "quotes": FRAME.write_csv(quote_style="always"),
    "spaces before quotes": FRAME.write_csv(quote_style="always").replace(",", ", "),
    **{
        code: CLEAN.encode(code)
        for code in ("utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252")
    },
    "gzip": gzip.compress(CLEAN.encode("utf-16")),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "zip": zipped(CLEAN),
    "parquet": saved_by(FRAME.write_parquet),
    "xlsx": saved_by(FRAME.write_excel),
    "json": FRAME.write_json(),
    "json lines": FRAME.write_ndjson(),
    "json lines with NaN": FRAME.write_ndjson().replace("null", "NaN"),
}
FRAMES = {
    "polars": lambda: FRAME,
    "lazy": FRAME.lazy,
    "polars types": lambda: FRAME.cast(
        {"income": pl.Decimal(12, 2), "rate": pl.Float32, "city": pl.Categorical}
    ),
    "arrow": FRAME.to_arrow,
    "pandas": FRAME.to_pandas,
    "pandas objects": lambda: FRAME.to_pandas().astype(object),
    "pandas nullable": lambda: FRAME.to_pandas().convert_dtypes(),
    "pandas on arrow": lambda: FRAME.to_pandas(use_pyarrow_extension_array=True),
    "pandas types": lambda: (
        FRAME.to_pandas()
        .astype({"city": "category", "y": "category", "rate": "float32"})
        .assign(day=lambda f: f.day.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"))
    ),
    "lists": lambda: FRAME.to_dict(as_series=False),
    "arrays": lambda: {series.name: series.to_numpy() for series in FRAME},
}


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return read_rows(written(tmp_path_factory.mktemp("clean"), CLEAN), "y")


def test_the_clean_file(clean):
    assert [c.kind for c in clean.columns] == ["number", "number", "date", "text", "text"]
    assert cells(clean.columns[1]) == [0.1, 1.5, 1.25e-10, 2] and clean.notices == ()


@pytest.mark.parametrize("name", [*FILES, *FRAMES])
def test_every_form_gives_the_same_rows(tmp_path, clean, name):
    source = written(tmp_path, FILES[name], "a [1].dat") if name in FILES else FRAMES[name]()
    data = read_rows(source, "y")
    assert data.schema == clean.schema and contents(data) == contents(clean)


def test_a_copy_in_another_order_and_case_matches_the_saved_schema(tmp_path, clean):
    copy = written(tmp_path, FRAME.select(FRAME.columns[::-1]).write_csv().upper())
    assert contents(read_rows_as(copy, clean.schema)) == contents(clean)


def test_standard_input_can_be_read_twice(monkeypatch, clean):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(FILES["gzip"])))
    assert column_names("-") == tuple(FRAME.columns)
    assert contents(read_rows("-", "y")) == contents(clean)


def test_working_copies_are_removed(tmp_path, monkeypatch):
    path = written(tmp_path, FILES["gzip"])
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    read_rows(path, "y")
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("name", "words"),
    [("cp1252", "Windows-1252"), ("title", "Skipped 2 rows"), ("totals", "totals")],
)
def test_guesses_are_told(tmp_path, name, words):
    assert words in read_rows(written(tmp_path, FILES[name]), "y").notices[0]


def test_aligned_columns_are_split_at_spaces_but_phrases_are_not(tmp_path):
    columns = read_columns(written(tmp_path, '  x  city \n1.5  "New York"\n 20  Paris\n')).columns
    assert [cells(column) for column in columns.values()] == [[1.5, 20], ["New York", "Paris"]]
    assert column_names(written(tmp_path, "my label\nvery good\nnot good\n")) == ("my label",)


@pytest.mark.skipif(not Path("/dev/fd").is_dir(), reason="needs /dev/fd")
def test_a_pipe_can_be_read_twice():
    readable, writable = os.pipe()
    with os.fdopen(readable):
        os.write(writable, CLEAN.encode())
        os.close(writable)
        assert column_names(f"/dev/fd/{readable}") == tuple(FRAME.columns)
        assert read_rows(f"/dev/fd/{readable}", "y").count == 4


def test_quotes_inside_and_around_cells(tmp_path):
    path = written(tmp_path, 'a,b\n5" pipe,"x, ""y""\r\nz"\n7" pipe,w\n')
    columns = read_columns(path).columns
    assert cells(columns["a"]) == ['5" pipe', '7" pipe']
    assert cells(columns["b"]) == ['x, "y"\nz', "w"]


def test_a_row_index_without_a_name_is_a_column(tmp_path):
    assert column_names(written(tmp_path, ",x\n0,a\n1,b\n")) == ("Unnamed: 0", "x")
    assert column_names(written(tmp_path, "a,,b\nx,y,z\nu,v,w\n")) == ("a", "Unnamed: 1", "b")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("x,y\n", "a header but no rows"),
        ("x,y", "a header but no rows"),
        ("x,y\n1,\n", 'no row with a value for "y"'),
        ("x,x ,y\n1,2,3\n", 'two columns named "x"'),
        ("x,yy\n1,2\n", 'no column "y" for the target. Did you mean "yy"'),
        ('x,z,y\n"a\nb",2,3\n\n4,5\n', "line 5 has 2 of the 3 fields"),
        ("x,y\n1,2\n3,4,5\n6,7\n", 'line 3: field 3 holds "5"'),
        ('x,y\n1,a\n2,"b\n3,c\n', "line 3: a quote is opened"),
        ('{"y": 1}\n{"y": 2,}\n', "line 2: this is not JSON"),
        ('{"y": 1, "x": [1]}\n', 'line 1, column "x": cells must be.*--drop'),
        ('{"y": ' + "[" * 100_000, "too deeply nested"),
        (FILES["gzip"][:-20], "Cannot unpack"),
        (FILES["parquet"][:-20], "as Parquet"),
        (FILES["xlsx"][:-20], "Cannot unpack"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "as a workbook"),
        (bytes(range(256)), "not a table in a known format"),
        (b"x,y\n\x81\xff,1\n", "Save it as UTF-8"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "bytes",
)
def test_bad_files_are_refused_by_name(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read_rows(written(tmp_path, content), "y")


def test_bad_sources_are_refused_by_name(tmp_path):
    path = written(tmp_path, CLEAN, "loans.csv")
    for source, options, message in [
        (tmp_path / "loan.csv", {}, 'no file.*Did you mean "loans.csv"'),
        (tmp_path, {}, "holds no .parquet files"),
        (path, {"file": FileOptions("one")}, "not a workbook"),
        ([[1, 2]], {}, "not list"),
        ({"x": [1], "y": [1, 2]}, {}, "one value a row"),
        (pd.DataFrame([[1, 2]], columns=["y", "y"]), {}, "two columns named"),
    ]:
        with pytest.raises(InputError, match=message):
            read_rows(source, "y", **options)


def test_sheets(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
        book.add_worksheet("Cover").write(0, 0, "Read me")
        first, second = book.add_worksheet("2023"), book.add_worksheet("Later")
        for row, values in enumerate([["zip", "x", "y"], ["007", 1 / 3, 1], ["010", "NA", 0]], 2):
            first.write_row(row, 1, values)
        for row, values in enumerate([["x", "z"], *([n, 1] for n in range(5)), ["1..2", 0]], 2):
            second.write_row(row, 0, values)
    data = read_rows(path, "y")
    assert [cells(column) for column in data.columns] == [["007", "010"], [1 / 3, None]]
    assert data.schema.label_type == "integer" and '"2023"' in data.notices[0]
    for target, sheet, message in [
        ("z", None, '"Later"; choose a sheet with --sheet'),
        ("z", "later", 'sheet "Later", row 9, column "x"'),
        ("z", "Latter", 'Did you mean "Later"'),
    ]:
        with pytest.raises(InputError, match=message):
            read_rows(path, target, file=FileOptions(sheet))


def test_other_types_in_frames():
    columns = read_columns(
        {
            "wait": np.array([90, "NaT"], "m8[s]"),
            "masked": np.ma.array([1, 2], mask=[False, True]),
            "mixed": [Decimal("1.5"), "2"],
            "huge": [10**30, None],
            "at": [datetime.datetime(1970, 1, 2, 12), None],
            "cut": pd.cut(pd.Series([1, 9]), [0, 5, 10]),
            "grade": pd.Series([2, 10], dtype="category"),
            "broken": ["a\ud800", None],
            "sparse": pd.Series([0, 1.5], dtype="Sparse[float]"),
        }
    ).columns
    assert {name: cells(column) for name, column in columns.items()} == {
        "wait": [90, None],
        "masked": [1, None],
        "mixed": [1.5, 2],
        "huge": [1e30, None],
        "at": [1.5, None],
        "cut": ["(0, 5]", "(5, 10]"],
        "grade": ["2", "10"],
        "broken": ["a?", None],
        "sparse": [0, 1.5],
    }


def test_a_column_that_cannot_be_read_can_be_dropped():
    frame = pl.DataFrame({"tags": [[1], [2]], "y": [0, 1]})
    assert read_rows(frame, "y", drop=["tags"]).schema.columns[0].kind == "dropped"


@pytest.mark.parametrize(
    ("limit", "content", "message"),
    [
        ("COLUMNS", ",".join(f"c{n}" for n in range(200)) + "\n", "200 columns"),
        ("CELL_BYTES", "x,y\na,0\n" + "b" * 200 + ",1\n", 'line 3, column "x": the cell is longer'),
        ("CATEGORIES", "x,y\n" + "".join(f"a{n},0\n" for n in range(200)), "different texts"),
        ("LABELS", "y\n" + "".join(f"a{n}\n" for n in range(200)), "different labels"),
        ("PACKING_ALLOWANCE", gzip.compress(b"y\n" + b"0\n" * 10**6), "unpacks to more than"),
        ("HELD_BYTES", json.dumps([{"y": 1}] * 100), "limit for its format"),
        ("HELD_BYTES", FILES["xlsx"], "limit for its format"),
    ],
    ids=range(7),
)
def test_limits(tmp_path, monkeypatch, limit, content, message):
    monkeypatch.setattr(limits, limit, 100)
    with pytest.raises(InputError, match=message):
        read_rows(written(tmp_path, content), "y")


def test_a_line_without_end_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "LINE_BYTES", 1 << 20)
    with pytest.raises(InputError, match="longer than the limit"):
        read_rows(written(tmp_path, "x" * (3 << 20)), "y")


def test_a_sheet_with_one_far_cell_is_refused_before_it_is_laid_out(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "y")
        sheet.write(20_000, 16_000, 1)
    with pytest.raises(InputError, match="limit for its format"):
        read_rows(path, "y")
