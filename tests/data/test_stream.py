"""A streamed table gives exactly the blocks that it would in memory, however it is cut."""

import pickle

import numpy as np
import polars as pl
import pytest

from certlearn import InputError
from certlearn.data import columns, reading, stream
from certlearn.data.columns import Dataset
from certlearn.data.profiles import recorded
from certlearn.data.read import delimited, parquet
from certlearn.data.reading import read_rows, read_rows_as
from tests.saved_tables import cells, contents, written


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(reading, "HELD_CELLS", 0)
    monkeypatch.setattr(delimited, "PIECE_BYTES", 3_000)
    monkeypatch.setattr(parquet, "PIECE_CELLS", 1_024)
    monkeypatch.setattr(stream, "PIECES_A_PART", 2)
    for module in (columns, stream):
        monkeypatch.setattr(module, "BLOCK_ROWS", 64)


def table(rows=700):
    rng = np.random.default_rng(5)
    labels = rng.choice(["a", "b", None], rows, p=[0.5, 0.4, 0.1])
    labels[200:400] = None  # Whole pieces have no labelled row.
    return pl.DataFrame(
        {
            "x": rng.random(rows),
            "n": rng.integers(0, 9, rows),
            "late": ["1.5"] * 300 + ["w", "Y\nz", "y\nz", None] * ((rows - 300) // 4),
            "who": [f"p{n}" for n in rng.integers(0, 150, rows)],
            "y": labels.tolist(),
        }
    )


def saved(frame, folder, form):
    if form == "csv":
        frame.write_csv(folder / "table")
    elif form == "parquet":
        frame.write_parquet(folder / "table", row_group_size=100)
    else:
        (folder / "table").mkdir()
        (folder / "table" / "_SUCCESS").touch()
        for name, (start, rows) in {"2": (0, 150), "3": (150, 0), "10": (150, 999)}.items():
            frame.slice(start, rows).write_parquet(folder / "table" / f"part-{name}.parquet")
    return folder / "table"


def described(blocks):
    return [(b.start, contents(b), [c.categories for c in b.columns]) for b in blocks]


@pytest.mark.parametrize("form", ["csv", "parquet", "folder"])
@pytest.mark.parametrize("group", [None, "who"])
def test_blocks_parts_and_take_equal_those_in_memory(tmp_path, form, group):
    held = read_rows(table(), "y", group=group)
    rows = read_rows(saved(table(), tmp_path, form), "y", group=group)
    assert isinstance(held, Dataset) and not isinstance(rows, Dataset)
    assert (rows.schema, rows.count, rows.group_count) == (
        held.schema,
        held.count,
        held.group_count,
    )
    assert rows.notices == held.notices
    parts = pickle.loads(pickle.dumps(rows.parts()))
    assert len(parts) > 1
    assert described(block for part in parts for block in part.blocks()) == described(held.blocks())
    assert described(rows.blocks()) == described(held.blocks())
    for positions in (np.arange(3, held.count, 7), np.array([held.count - 1]), np.arange(0)):
        assert contents(rows.take(positions)) == contents(held.take(positions))


def test_a_streamed_regression_under_a_saved_schema(tmp_path):
    frame = table().with_columns(y=pl.when(pl.col("y") == "a").then(pl.col("x") * 2))
    held = read_rows(frame, "y", range=(0, 2))
    assert contents(read_rows_as(saved(frame, tmp_path, "csv"), held.schema)) == contents(held)


def test_late_cells_are_judged_like_early_ones(tmp_path):
    def read(last):
        lines = ["x,y", *(f"{n}.5,{n % 2}" for n in range(2_000)), f"{last},1"]
        return read_rows(written(tmp_path, "\n".join(lines)), "y")

    for last, value in [("NaN", None), ("?", None), ('"1,000.5"', 1000.5), (" 7", 7), ("007", 7)]:
        rows = read(last)
        assert cells(rows.take(np.array([2_000])).columns[0]) == [value]
        assert any("missing" in notice for notice in rows.notices) == (value is None)
    for last, message in [("1..5", "not a number"), ("inf", "infinite"), ("1,2", "field 3")]:
        with pytest.raises(InputError, match=f"line 2,002.*{message}"):
            read(last)


@pytest.mark.parametrize("last", ["007", " 007", '"007"', "2.5", "-0", "99999999999999999999"])
def test_a_late_cell_among_whole_numbers_is_read_as_in_one_piece(tmp_path, monkeypatch, last):
    lines = ["y,x", *(f"{n % 2},{n}" for n in range(2_000)), f"1,{last}"]
    path = written(tmp_path, "\n".join(lines))
    in_pieces = contents(read_rows(path, "y"))
    monkeypatch.setattr(delimited, "PIECE_BYTES", 1 << 20)
    assert in_pieces == contents(read_rows(path, "y"))
    assert in_pieces[0][0][1] == ("text" if "007" in last else "number")


def test_folders_that_name_a_column(tmp_path):
    for label in (0, 1):
        (tmp_path / f"y={label}" / "site=a%20b").mkdir(parents=True)
        pl.DataFrame({"x": [label + 0.5]}).write_parquet(
            tmp_path / f"y={label}/site=a%20b/0.parquet"
        )
    rows = read_rows(tmp_path, "y")
    assert rows.schema.label_type == "integer"
    assert contents(rows) == (
        [("x", "number", [0.5, 1.5]), ("site", "text", ["a b"] * 2)],
        [0, 1],
        None,
    )


def test_files_of_a_folder_may_differ_in_order_and_type_but_not_in_columns(tmp_path):
    pl.DataFrame({"x": [1], "y": [0]}).write_parquet(tmp_path / "a.parquet")
    pl.DataFrame({"y": [1.0], "x": ["2.5"]}).write_parquet(tmp_path / "b.parquet")
    assert contents(read_rows(tmp_path, "y")) == ([("x", "number", [1, 2.5])], [0, 1], None)
    pl.DataFrame({"y": [1]}).write_parquet(tmp_path / "c.parquet")
    with pytest.raises(InputError, match=r'c.parquet has the column "x"'):
        read_rows(tmp_path, "y")


@pytest.mark.parametrize("form", ["csv", "parquet"])
def test_a_file_that_changes_between_passes_is_refused(tmp_path, form):
    rows = read_rows(saved(table(), tmp_path, form), "y")
    saved(table(600), tmp_path, form)
    with pytest.raises(InputError, match="changed while it was being read"):
        list(rows.blocks())


def test_a_streamed_table_has_the_profile_that_it_would_in_memory(tmp_path):
    frame = table().with_columns(pl.col("n").replace(3, None))
    rows = read_rows(saved(frame, tmp_path, "csv"), "y")
    used = ["x", "n", "late"]
    schema = recorded(rows, used)
    assert not isinstance(rows, Dataset) and schema == recorded(reading.in_memory(rows), used)
    x, n, late, who = (field.seen for field in schema.columns)
    assert (x.gaps, n.gaps, n.span, late.gaps, who) == (False, True, (0, 8), True, None)
    assert len(late.categories) == 3
