"""What a column's cells are taken to mean."""

import datetime

import pytest

from certlearn import InputError
from certlearn.data.reading import read_columns, read_rows, read_rows_as
from tests.saved_tables import cells, one_column, written

DAY = (datetime.date(2024, 1, 31) - datetime.date(1970, 1, 1)).days


def test_marks_are_categories_in_text_and_missing_among_numbers(tmp_path):
    path = written(tmp_path, "pain,region,age,y\nNone,NA,?,0\nMild,EU,31,1\n,EU,NA,1\n")
    data = read_rows(path, "y")
    assert [cells(column) for column in data.columns] == [
        ["None", "Mild", None],
        ["NA", "EU", "EU"],
        [None, 31, None],
    ]
    assert data.notices == ('Read "?" and "NA" as missing in column "age".',)


def test_kinds_come_from_every_row(tmp_path):
    column, _ = one_column(tmp_path, ["1"] * 150 + ["2.5"])
    assert column.kind == "number" and column.values[-1] == 2.5


def test_one_slip_among_numbers_names_the_column_line_cell_and_way_on(tmp_path):
    values = [str(number) for number in range(500)]
    values[39] = "12..5"
    with pytest.raises(InputError, match=r'line 41, column "x": "12\.\.5" is not a number.*--drop'):
        one_column(tmp_path, values)
    column, _ = one_column(tmp_path, values, schema={"columns": {"x": "text"}})
    assert len(column.categories) == 500


def test_a_regular_word_among_a_few_numbers_makes_text_and_says_so(tmp_path):
    column, notices = one_column(tmp_path, ["0", "1", "2", "3+"] * 9)
    assert column.categories == ("0", "1", "2", "3+") and '"3+"' in notices


def test_leading_zeros_make_text(tmp_path):
    column, notices = one_column(tmp_path, ["00123", "00456", "78900"])
    assert cells(column) == ["00123", "00456", "78900"] and "leading zeros" in notices


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["1.234,5", "2"], [1234.5, 2]),
        (["1,234", "5,5"], [1.234, 5.5]),
        (["1,234", "1,234,567"], [1234, 1234567]),
        (["1.234", "1.234.567"], [1234, 1234567]),
        (["1,234", "0.5"], [1234, 0.5]),
        (["1\xa0234,5", "1 000"], [1234.5, 1000]),
        (["1'234.5", "12,34,567"], [1234.5, 1234567]),
        (["7%", "0.1 %", "-110%"], [0.07, 0.001, -1.1]),
        (["$1,200.50", "-$3", "$-4", "($5)", "$(6)"], [1200.5, -3, -4, -5, -6]),
        (["12,50 €", "3 €"], [12.5, 3]),
        (["−7", "8-", "+9", "１２"], [-7, -8, 9, 12]),
        (["1,5E-3", "2e3"], [0.0015, 2000]),
        ([" 5 ", "'6'", "5.000000001", "1700000001"], [5, 6, 5.000000001, 1700000001]),
    ],
)
def test_numbers_as_people_write_them(tmp_path, values, expected):
    assert cells(one_column(tmp_path, values)[0]) == expected


@pytest.mark.parametrize("values", [["10-20", "20-30"], ["2²", "3²"], ["1.2.3", "1.2.10"], ["A11"]])
def test_look_alikes_stay_text(tmp_path, values):
    assert cells(one_column(tmp_path, values)[0]) == values


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["1,234", "5,678"], 'line 2, column "x": "1,234" is ambiguous.*decimal comma'),
        (["01/02/2024", "03/04/2024"], '"01/02/2024" is ambiguous.*month first'),
        (["1.5", "2.5", "3,5"], 'line 4.*"3,5" is not written like the rest'),
        (["31/01/2024", "30/01/2024", "01/29/2024"], "line 4.*not written like the rest"),
        (["$1", "€2"], 'line 3.*another unit than "\\$1"'),
        (["1", "-inf"], 'line 3.*"-inf" is infinite'),
        (["1", "1e999"], "line 3.*too large"),
        (["2024-01-30"] * 9 + ["2024-02-30"], 'line 11.*"2024-02-30" is not a date'),
    ],
)
def test_doubtful_cells_are_refused(tmp_path, values, message):
    with pytest.raises(InputError, match=message):
        one_column(tmp_path, values)


def test_another_column_settles_an_ambiguity_even_when_it_is_not_read(tmp_path):
    table = read_columns(written(tmp_path, "a;b;c\n1,234;1.234;0,5\n"), ["a", "b"])
    assert [cells(column) for column in table.columns.values()] == [[1.234], [1234]]
    assert "ambiguous" in table.notices[0]


def test_points_are_decimal_unless_something_says_otherwise(tmp_path):
    assert one_column(tmp_path, ["1.234"], separator=",")[1] == ""
    column, notices = one_column(tmp_path, ["1.234"])
    assert cells(column) == [1.234] and "ambiguous" in notices


def test_a_declared_style_is_saved_and_does_not_spoil_a_clean_copy(tmp_path):
    path = written(tmp_path, "x;y\n1,234;a\n5,678;b\n")
    data = read_rows(path, "y", schema={"columns": {"x": {"written": "decimal comma"}}})
    copy = written(tmp_path, "x,y\n1.234,a\n5.678,b\n", "copy.csv")
    for rows in (data, read_rows_as(path, data.schema), read_rows_as(copy, data.schema)):
        assert cells(rows.columns[0]) == [1.234, 5.678]


@pytest.mark.parametrize(
    ("text", "hours"),
    [
        *((text, 0) for text in ("2024-01-31", "2024/1/31", "31/01/2024", "1/31/24", "31.1.2024")),
        *((text, 0) for text in ("31 Jan 2024", "31-JAN-24", "January 31st, 2024")),
        ("2024-01-31 18:00", 18),
        ("1/31/2024 12:00:00 AM", 0),
        ("1/31/2024 6:00 PM", 18),
        ("2024-01-31T06:00:00.000Z", 6),
        ("2024-01-31T11:30:00+05:30", 6),
        ("2024-01-31 01:00:00-0500", 6),
    ],
)
def test_dates_as_people_write_them(tmp_path, text, hours):
    column, _ = one_column(tmp_path, [text, ""])
    assert column.kind == "date" and cells(column) == [DAY + hours / 24, None]


def test_case_spaces_quotes_and_accents_do_not_split_a_category(tmp_path):
    values = ["Zürich", " Zürich ", "'Zürich'", "Zu\u0308rich", "ZÜRICH"]
    column, notices = one_column(tmp_path, values)
    assert column.categories == ("Zürich",) and "exact_case" in notices
    column, _ = one_column(tmp_path, values, schema={"columns": {"x": {"exact_case": True}}})
    assert column.categories == ("ZÜRICH", "Zürich")


def test_declared_categories_are_enforced(tmp_path):
    schema = {"columns": {"x": {"categories": ["red", "blue", 3]}}}
    assert cells(one_column(tmp_path, ["RED", "3"], schema=schema)[0]) == ["red", "3"]
    with pytest.raises(InputError, match=r'line 3.*"bleu" is not a declared.*Did you mean "blue"'):
        one_column(tmp_path, ["red", "bleu"], schema=schema)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "cannot be used"),
        ("[" * 100_000, "cannot be used"),
        ('{"x": "text"}', "unknown field.*looks like"),
        ('{"columns": {"x": "float"}}', "A kind is number, date or text"),
        ('{"columns": {"xx": "text"}}', 'no column "xx".*Did you mean "x"'),
        ('{"columns": {"x": {"kind": "text", "written": "day first"}}}', "both date and text"),
        ('{"columns": {"x": "date"}}', '"1" is not a date'),
    ],
    ids=range(7),
)
def test_bad_schema_files(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        one_column(tmp_path, ["1"], schema=written(tmp_path, text, "schema.json"))
