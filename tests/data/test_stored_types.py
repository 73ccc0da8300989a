"""Types and formats that other programs write: Parquet, table folders, Stata, SPSS, SAS, sheets."""

import datetime
import json
import sys
import uuid
import zipfile

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
import xlsxwriter

import certlearn
from certlearn import InputError
from certlearn.data.reading import read_columns, read_rows
from tests.saved_tables import cells

FAR = [datetime.datetime(year, 1, 1) for year in (1, 1600, 2024, 9999)]


def read(source):
    return {name: cells(column) for name, column in read_columns(source).columns.items()}


def days(moments):
    return [(moment - datetime.datetime(1970, 1, 1)).days for moment in moments]


def test_int96_times_beyond_the_reach_of_nanoseconds(tmp_path):
    table = pa.table({"t": pa.array(FAR, pa.timestamp("us"))})
    pq.write_table(
        table, tmp_path / "a.parquet", use_deprecated_int96_timestamps=True, store_schema=False
    )
    assert read(tmp_path / "a.parquet") == {"t": days(FAR)}


def test_fixed_offsets_periods_and_uuids(tmp_path):
    zone = datetime.timezone(datetime.timedelta(hours=5, minutes=30))
    frame = pd.DataFrame(
        {
            "t": [datetime.datetime(2024, 1, 1, 11, 30, tzinfo=zone)],
            "month": pd.period_range("2024-01", periods=1, freq="M"),
        }
    )
    frame.to_parquet(tmp_path / "a.parquet")
    expected = {"t": [19723.25], "month": [19723]}
    assert read(tmp_path / "a.parquet") == read(frame) == expected
    key = uuid.UUID(int=2**100 + 7)
    pq.write_table(pa.table({"id": pa.array([key.bytes], pa.uuid())}), tmp_path / "b.parquet")
    assert read(tmp_path / "b.parquet") == {"id": [str(key)]}


def test_an_unreadable_column_blocks_nothing_once_dropped_and_an_index_is_no_feature(tmp_path):
    frame = pd.DataFrame({"blob": [b"\xff", b"\xfe"], "x": [1, 2], "y": ["a", "b"]}, index=[9, 4])
    frame.rename_axis("row").to_parquet(path := tmp_path / "a.parquet")
    with pytest.raises(InputError, match=r'column "blob".*--drop'):
        read_rows(path, "y")
    data = read_rows(path, "y", drop=["blob"])
    assert [column.name for column in data.columns] == ["x"] and "index" in data.notices[0]


def delta_folder(folder, actions):
    (folder / "_delta_log").mkdir()
    for version, action in enumerate(actions):
        pl.DataFrame({"x": [version], "y": ["a"]}).write_parquet(folder / f"p{version}.parquet")
        lines = [*action, {"add": {"path": f"p{version}.parquet"}}]
        (folder / "_delta_log" / f"{version:020}.json").write_text(
            "\n".join(map(json.dumps, lines))
        )


def test_a_delta_table_is_read_if_it_has_only_grown(tmp_path):
    delta_folder(tmp_path, [[], []])
    assert read(tmp_path)["x"] == [0, 1]
    pl.DataFrame({"x": [9], "y": ["a"]}).write_parquet(tmp_path / "never committed.parquet")
    with pytest.raises(InputError, match=r"Delta Lake"):
        read(tmp_path)


def test_a_delta_table_that_was_updated_is_refused(tmp_path):
    delta_folder(tmp_path, [[], [{"remove": {"path": "p0.parquet"}}]])
    with pytest.raises(InputError, match=r"Delta Lake.*current version"):
        read(tmp_path)


@pytest.mark.parametrize(
    ("sign", "name"), [("metadata/v1.metadata.json", "Iceberg"), (".hoodie/a.commit", "Hudi")]
)
def test_iceberg_and_hudi_are_refused_in_whole_or_part(tmp_path, sign, name):
    for path in (tmp_path / sign, tmp_path / "data" / "a.parquet"):
        path.parent.mkdir()
        pl.DataFrame({"x": [1]}).write_parquet(path)
    for folder in (tmp_path, tmp_path / "data"):
        with pytest.raises(InputError, match=name):
            read(folder)


def test_verify_names_what_the_first_release_misread(tmp_path):
    """That release saw 2262 for every far date, and the rows of every version of a Delta table."""
    table = {"t": FAR * 10, "y": ["a", "a", "b", "b"] * 10}
    latest = datetime.datetime(2262, 4, 11, 23, 47, 16, 854775)
    seen = table | {"t": [moment if moment.year == 2024 else latest for moment in table["t"]]}
    certlearn.fit(seen, "y", family="stump", method="holdout").save(model := tmp_path / "m.json")
    content = json.loads(model.read_text())
    content["schema"]["cell_rules"] = 1
    model.write_text(json.dumps(content))
    pq.write_table(
        pa.table(table),
        tmp_path / "a.parquet",
        use_deprecated_int96_timestamps=True,
        store_schema=False,
    )
    result = certlearn.verify(model, tmp_path / "a.parquet")
    assert (
        not result.valid and 'misread dates before 1677 or after 2262, as in "t"' in result.reason
    )
    (folder := tmp_path / "lake").mkdir()
    delta_folder(folder, [[], [{"remove": {"path": "p0.parquet"}}]])
    with pytest.raises(InputError, match=r"Release 0\.1\.1 read the rows of every version"):
        certlearn.verify(model, folder)


ANSWERS = pd.DataFrame({"bmi": [21.5, 99.0, 30.0], "y": [0, 1, 0]})
LABELS = {"y": {0: "no", 1: "yes"}}


def test_stata_and_spss_with_value_labels_and_missing_codes(tmp_path):
    expected = {"bmi": [21.5, None, 30], "y": ["no", "yes", "no"]}
    stata = ANSWERS.assign(bmi=[21.5, "a", 30.0])
    pyreadstat.write_dta(
        stata, tmp_path / "a.dta", variable_value_labels=LABELS, missing_user_values={"bmi": ["a"]}
    )
    pyreadstat.write_sav(
        ANSWERS, tmp_path / "a.sav", variable_value_labels=LABELS, missing_ranges={"bmi": [99]}
    )
    assert read(tmp_path / "a.dta") == read(tmp_path / "a.sav") == expected


def test_a_label_on_one_code_among_numbers_is_said(tmp_path):
    labels = {"bmi": {99: "refused"}}
    pyreadstat.write_sav(ANSWERS, tmp_path / "a.sav", variable_value_labels=labels)
    assert '99 is "refused"' in read_columns(tmp_path / "a.sav").notices[0]


def test_sas_transport_damage_and_a_missing_extra(tmp_path, monkeypatch):
    pyreadstat.write_xport(ANSWERS, path := tmp_path / "a.xpt")
    assert read(path) == {"bmi": [21.5, 99, 30], "y": [0, 1, 0]}
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(InputError, match=r"as a SAS file"):
        read(path)
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with pytest.raises(InputError, match=r"certlearn\[stats\]"):
        read(path)


def test_durations_are_seconds_and_a_stray_format_is_no_cell(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet, clock = book.add_worksheet(), book.add_format({"num_format": "[h]:mm:ss"})
        sheet.write_row(0, 0, ["call", "y"])
        sheet.write_column(1, 0, [300 / 86_400, 25 / 24], clock)
        sheet.write_column(1, 1, ["a", "b"])
        sheet.write_blank(1_000_000, 16_000, None, clock)
    assert read(tmp_path / "a.xlsx") == {"call": [300, 90_000], "y": ["a", "b"]}


def test_times_in_an_open_document_sheet_are_seconds(tmp_path):
    word = '<table:table-cell office:value-type="string" office:string-value="{}"/>'.format
    time = '<table:table-cell office:value-type="time" office:time-value="PT01H30M00S"/>'
    rows = (word("t") + word("y"), time + word("a"))
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="S">{body}</table:table>')
    assert read(tmp_path / "a.ods") == {"t": [5400], "y": ["a"]}
