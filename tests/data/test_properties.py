"""Seeded properties of the reader: what is written is read, and damage never crashes it."""

import csv
import datetime
import gzip
import io
import random

import polars as pl
import pytest

from certlearn import InputError
from certlearn.data.read import delimited
from certlearn.data.reading import read_rows, read_rows_as
from tests.saved_tables import cells, contents, written

WORDS = ["red", "a,b", "a;b", 'say "hi"', "two\nlines", "é", "None", "x\ty", "=1+1", "it's", "a|b"]


def random_table(rng):
    """Columns of Python values. The first row leaves no doubt about kinds or styles."""
    rows = rng.randint(1, 25)

    def column(first, draw):
        return [first, *(None if rng.random() < 0.2 else draw() for _ in range(rows))]

    def number():
        return rng.choice([rng.randint(-5000, 5000), round(rng.gauss(0, 1e4), 3), rng.random()])

    day = datetime.date(2020, 1, 25)
    table = {
        "amount": column(0.5, number),
        "the word": column("red", lambda: rng.choice(WORDS)),
        "day": column(day, lambda: day + datetime.timedelta(rng.randint(-9000, 9000))),
        "y": [rng.choice(["no", "yes"]) for _ in range(rows + 1)],
    }
    return dict(rng.sample(list(table.items()), len(table)))


def random_file(rng, table):
    marks = str.maketrans(*rng.choice([(",.", ",."), (",.", ".,"), (",.", " ,")]))
    number, date = rng.choice(["{}", "{:,}"]), rng.choice(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y"])

    def spelled(value):
        if isinstance(value, int | float):
            return number.format(value).translate(marks)
        if isinstance(value, datetime.date):
            return value.strftime(date)
        return rng.choice(["{}", " {} "]).format(value or "")

    writer = csv.writer(
        text := io.StringIO(newline=""),
        delimiter=rng.choice(",;\t|"),
        lineterminator=rng.choice(["\n", "\r\n"]),
        quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    )
    writer.writerows([["A title"], []] if rng.random() < 0.3 else [])
    writer.writerow(table)
    for row in zip(*table.values(), strict=True):
        writer.writerows([map(spelled, row), *([[]] if rng.random() < 0.1 else [])])
    data = text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    return gzip.compress(data) if rng.random() < 0.2 else data


@pytest.mark.parametrize("seed", range(25))
def test_what_is_written_is_read(tmp_path, monkeypatch, seed):
    rng = random.Random(seed)
    table = random_table(rng)
    monkeypatch.setattr(delimited, "PIECE_BYTES", rng.choice([400, 1 << 20]))
    data = read_rows(written(tmp_path, random_file(rng, table)), "y")
    days = [day and (day - datetime.date(1970, 1, 1)).days for day in table["day"]]
    assert {c.name: cells(c) for c in (*data.columns, data.target)} == table | {"day": days}
    copy = pl.DataFrame(table, strict=False).select(sorted(table))
    assert contents(read_rows_as(copy, data.schema)) == contents(data)


def damaged(rng, data):
    data = bytearray(data)
    for _ in range(rng.randint(1, 4)):
        at = rng.randrange(len(data) + 1)
        data[at : at + rng.choice([0, 0, 1, 9, 999])] = rng.choices(
            b'",;\r\n\0\xff.-9e {', k=rng.randint(0, 2)
        )
    return bytes(data)


@pytest.mark.parametrize("seed", range(40))
def test_damage_gives_rows_or_one_clear_error(tmp_path, seed):
    rng = random.Random(seed)
    table = random_table(rng)
    frame, buffer = pl.DataFrame(table, strict=False), io.BytesIO()
    write = rng.choice(
        [frame.write_parquet, frame.write_ndjson, frame.write_excel, None, None, None]
    )
    write(buffer) if write else buffer.write(random_file(rng, table))
    try:
        data = read_rows(written(tmp_path, damaged(rng, buffer.getvalue())), "y")
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert all(len(column.values) == data.count for column in data.columns)
