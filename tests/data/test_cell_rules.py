"""What version 2 of the cell rules reads, and that version 1 still reads as release 0.1.1 did."""

import datetime

import msgspec
import pandas as pd
import polars as pl
import pytest

from certlearn import InputError
from certlearn.data.columns import Field, Schema
from certlearn.data.options import FileOptions
from certlearn.data.reading import read_columns, read_rows, read_rows_as
from tests.saved_tables import cells, one_column, written

MANY = [f"{5 + number / 4}" for number in range(40)]
PAIN = ("none", "mild", "severe", "critical")


def day(year, month, number):
    return (datetime.date(year, month, number) - datetime.date(1970, 1, 1)).days


def under_first_rules(path, kind):
    schema = Schema((Field("x", kind),), Field("y", "text"), ("a", "b"))
    return read_rows_as(path, schema)


def test_limits_lie_just_past_their_number(tmp_path):
    column, notices = one_column(tmp_path, ["<5", "< 5", "≤5", ">90", "90+", "<0", *MANY] * 3)
    assert cells(column)[:6] == [4.995, 4.995, 5, 90.09, 90, -0.001]
    assert '"<5" is 4.995' in notices


def test_a_limit_is_no_target(tmp_path):
    path = written(tmp_path, "x,y\n" + "".join(f"1,{cell}\n" for cell in ["<5", *MANY]))
    with pytest.raises(InputError, match=r'line 2.*"<5" is a limit'):
        read_rows(path, "y", range=(0, 100))


def test_many_numbers_never_become_categories_unasked(tmp_path):
    values = [*MANY, *["pending", "haemolysed"] * 20]
    with pytest.raises(InputError, match=r"line 42.*--missing-value pending.*as categories"):
        one_column(tmp_path, values)
    options = FileOptions(missing_value=("pending", "haemolysed"))
    assert cells(one_column(tmp_path, values, file=options)[0])[39:41] == [14.75, None]


def test_percentages_and_plain_numbers_do_not_mix(tmp_path):
    with pytest.raises(InputError, match=r'line 3.*"10" is in another unit than "5%"'):
        one_column(tmp_path, ["5%", "10"])
    assert cells(one_column(tmp_path, ["5%", "0"])[0]) == [0.05, 0]
    old = under_first_rules(written(tmp_path, "x,y\n5%,a\n10,b\n"), "number")
    assert cells(old.columns[0]) == [0.05, 10]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [("Dec-2011", (2011, 12, 1)), ("March 2020", (2020, 3, 1)), ("15.01.24", (2024, 1, 15))],
)
def test_months_and_short_dates(tmp_path, cell, expected):
    assert cells(one_column(tmp_path, [cell])[0]) == [day(*expected)]


def test_a_guessed_century_is_said(tmp_path):
    assert '"1/15/45" is in 2045' in one_column(tmp_path, ["1/15/45"])[1]


def test_odd_spaces_and_guards_do_not_split_a_category(tmp_path):
    path = written(tmp_path, "x,y\nNew York,a\nNew\xa0York,b\n+ve,a\n'+ve,b\n")
    assert read_rows(path, "y").columns[0].categories == ("+ve", "New York")
    assert len(under_first_rules(path, "text").columns[0].categories) == 4


def test_categories_that_are_nearly_alike_get_a_note(tmp_path):
    for slip in ("Oslo.", "Ｏｓｌｏ"):
        assert "different categories" in one_column(tmp_path, ["Oslo", slip])[1]
    assert one_column(tmp_path, ["Oslo", ".", "..."])[1] == ""


def test_padded_numbers_are_read_as_bare_ones(tmp_path):
    assert cells(one_column(tmp_path, [" 7", " ", " NA", " 1.5 "])[0]) == [7, None, None, 1.5]
    assert cells(one_column(tmp_path, [" 7", " 007"])[0]) == ["7", "007"]


def test_declared_missing_values_are_saved_and_apply_to_later_tables(tmp_path):
    path = written(tmp_path, "a,b,y\n-999,-999,u\n7,refused,v\n")
    schema = {"columns": {"a": {"missing": [-999]}}, "missing": ["Refused"]}
    data = read_rows(path, "y", schema=schema)
    for rows in (data, read_rows_as(path, data.schema)):
        assert [cells(column) for column in rows.columns] == [[None, 7], [-999, None]]


@pytest.mark.parametrize("source", ["schema", "polars", "pandas", "parquet"])
def test_an_order_is_kept_with_the_categories_that_no_row_holds(tmp_path, source):
    table, schema = {"x": ["severe", "none", None, "mild"], "y": list("abab")}, None
    if source == "schema":
        schema = {"columns": {"x": {"categories": PAIN, "ordered": True}}}
    elif source == "polars":
        table = pl.DataFrame(table, schema_overrides={"x": pl.Enum(PAIN)})
    else:
        table = pd.DataFrame(table).astype({"x": pd.CategoricalDtype(PAIN, ordered=True)})
    if source == "parquet":
        table.to_parquet(table := tmp_path / "a.parquet")
    data = read_rows(table, "y", schema=schema)
    assert data.schema.columns[0].order == PAIN
    assert str(data.columns[0].ranks.tolist()) == "[2.0, 0.0, nan, 1.0]"
    later = read_rows_as({"x": ["CRITICAL", "odd"], "y": list("ab")}, data.schema)
    assert str(later.columns[0].ranks.tolist()) == "[3.0, nan]"


@pytest.mark.parametrize("categories", [None, ["a", "A"]])
def test_an_order_needs_distinct_categories(categories):
    schema = {"columns": {"x": {"ordered": True, "categories": categories}}}
    with pytest.raises(InputError, match=r"ordered"):
        read_columns({"x": ["a"]}, schema=schema)


def test_rows_of_wording_under_the_names_are_no_data(tmp_path):
    body = "".join(f"{30 + n},{70 + n},{'ab'[n % 2]}\n" for n in range(8))
    path = written(tmp_path, "Q1,Q2,y\nYour age,Weight (kg),Outcome\n" + body)
    data = read_rows(path, "y")
    assert data.count == 8 and data.schema.labels == ("a", "b")
    assert "--header-row 2" in data.notices[0]
    with pytest.raises(InputError, match=r"Row 2 has it.*--header-row 2"):
        read_rows(path, "Outcome")
    assert read_rows_as(path, as_released(data.schema, labels=("a", "b", "Outcome"))).count == 9


def as_released(schema, **changes):
    fields = tuple(Field(field.name, "text") for field in schema.columns)
    return msgspec.structs.replace(schema, columns=fields, cell_rules=1, **changes)


@pytest.mark.parametrize("as_sheet", [False, True])
@pytest.mark.parametrize(
    "footer",
    [
        [[], ["Total amount funded in scheme 1: 123456"], ["Total amount funded in scheme 2: 0"]],
        [["Source: our own survey"]],
        [["Total", "6", ""], ["Mean", "2", ""]],
    ],
)
def test_footers_are_left_out_with_a_note(tmp_path, footer, as_sheet):
    rows = [["k", "n", "y"], ["p", "1", "a"], ["q", "2", "b"], ["p", "3", "a"], *footer]
    path = written(tmp_path, "".join(",".join(row) + "\n" for row in rows))
    if as_sheet:
        grid = pl.DataFrame([(row + [""] * 3)[:3] for row in rows], orient="row")
        grid.write_excel(path := tmp_path / "a.xlsx", include_header=False)
    table = read_columns(path)
    assert cells(table.columns["n"]) == [1, 2, 3] and len(table.notices) == 1


def test_a_line_that_is_cut_short_is_no_footer(tmp_path):
    with pytest.raises(InputError, match=r"line 4.*cut short"):
        read_columns(written(tmp_path, "k,n,y\nNew York,1,a\nSan Jose,2,b\nSan Die"))
