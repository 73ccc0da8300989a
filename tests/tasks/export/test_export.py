"""Exported SQL and Python are run, and must answer as the model does on every row."""

import math
import sqlite3
from contextlib import closing
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
from msgspec.structs import replace

from certlearn.data.columns import Field, Schema
from certlearn.data.labels import label_values
from certlearn.data.reading import columns_of
from certlearn.models.condition import Condition
from certlearn.models.forms import Branch, Leaf, Score, Sum, Term, answers
from certlearn.models.model import Model
from certlearn.models.text.parser import parse_rules
from certlearn.support.errors import InputError
from certlearn.tasks.export.python import python_text
from certlearn.tasks.export.sql.literals import double, identifier
from certlearn.tasks.export.sql.query import sql_text
from tests.random_models import CATEGORIES, DAYS, FIELDS, NUMBERS, models, pick

TABLE = 'my "rows"'


def awkward_rows(count=120):
    """Values on and beside every cut, missing cells, and categories spelled carelessly."""
    rng = np.random.default_rng(4)
    numbers = [math.nextafter(n, n + side * 1e30) for n in NUMBERS if n for side in (-1, 0, 1)]
    epoch, tick = datetime(1970, 1, 1), timedelta(microseconds=1)
    moments = [epoch + timedelta(days) + side * tick for days in DAYS for side in (-1, 0, 1)]
    texts = [*CATEGORIES, *(c.upper() for c in CATEGORIES), *(f"\u00a0{c} \t" for c in CATEGORIES)]
    texts += ["", " ", "unseen", "NA", "'red'", "E\u0301te\u0301", "KİWİ", "\u212aiwi", "STRAẞE"]
    cells = {"number": [*numbers, 0.0, math.nan], "date": moments, "text": texts}
    return pl.DataFrame(
        {
            f.name: [
                None if rng.random() < 0.15 else pick(rng, cells[f.kind]) for _ in range(count)
            ]
            for f in FIELDS
        }
    )


def by_model(model, frame):
    table = columns_of(frame, model.schema.columns)
    found = answers(model.form, model.schema, table.columns, table.count)
    return (found if model.schema.range else label_values(model.schema)[found]).tolist()


def by_python(model, rows):
    namespace = {}
    exec(python_text(model).encode(), namespace)
    return [namespace["predict"](row) for row in rows]


def by_sqlite(model, frame):
    rows = [[str(c) if isinstance(c, date) else c for c in row] for row in frame.iter_rows()]
    with closing(sqlite3.connect(":memory:")) as engine:
        engine.execute(
            f"CREATE TABLE {identifier(TABLE)} ({', '.join(map(identifier, frame.columns))})"
        )
        engine.executemany(
            f"INSERT INTO {identifier(TABLE)} VALUES ({', '.join('?' * frame.width)})", rows
        )
        return [row[-1] for row in engine.execute(sql_text(model, TABLE))]


@pytest.fixture(scope="module")
def by_duckdb():
    def run(model, frame):
        engine.register(TABLE, frame.to_arrow())
        return [row[-1] for row in engine.execute(sql_text(model, TABLE)).fetchall()]

    with duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False}) as engine:
        yield run


@pytest.fixture
def agreed(by_duckdb):
    def check(model, frame):
        expected = by_model(model, frame)
        assert by_python(model, frame.iter_rows(named=True)) == expected
        assert by_sqlite(model, frame) == expected
        assert by_duckdb(model, frame) == expected
        return expected

    return check


def one_column(rules, kind, labels=("a", "b"), **options):
    return parse_rules(rules, Schema((Field("x", kind),), Field("y", "text"), labels, **options))


def test_every_form_answers_as_the_model_does(agreed):
    frame = awkward_rows()
    for family, form, schema in models(5, 8):
        agreed(Model(family, form, schema), frame)


def test_every_category_and_cut_alone(agreed):
    """One term a condition, weighted by powers of two, so that no wrong answer can hide."""
    frame, schema = awkward_rows(400), Schema(FIELDS, Field("y", "number"), range=(0.0, 2.0**52))
    tests = [Condition(n, "in", categories=(c,)) for n in ("colour", "code") for c in CATEGORIES]
    tests += [Condition("age", "<=", Decimal(repr(number))) for number in NUMBERS]
    tests += [Condition("day", "<", Decimal(repr(days))) for days in DAYS]
    tests += [Condition.is_missing(name) for name in ("age", "day", "colour")]
    terms = tuple(Term(Decimal(2**place), when=test) for place, test in enumerate(tests))
    agreed(Model("linear", Sum((Score(Decimal(0), terms),)), schema), frame)


def test_sums_add_from_left_to_right_and_are_clipped(agreed):
    schema = Schema((Field("x", "number"),), Field("y", "number"), range=(-1.0, 2.0))
    model = parse_rules("y = 1 + 1e16 * x (2 if missing) - 1e16 if x > 0", schema)
    assert agreed(model, pl.DataFrame({"x": [1.0, 0.0, -1.0, None]})) == [0, 1, -1, 2]


def test_the_first_of_equal_scores_wins(agreed):
    rules = "score for b = 0 + 1 * x\nscore for a = 1\nif highest score > 0: its label\nelse: c"
    model = one_column(rules, "number", ("a", "b", "c"))
    assert agreed(model, pl.DataFrame({"x": [0.5, 1.0, 2.0]})) == ["a", "b", "b"]


@pytest.mark.parametrize(
    ("rules", "kind", "cells"),
    [
        ("x <= 9007199254740992", "number", [2**53 + 1, 2**53 + 2]),
        ("x is missing", "number", ["", "5"]),
        ("x > 9 (or missing)", "number", [" NA ", "5"]),
        ("x = true", "text", [True, False]),
        ("x = 7", "text", [7, 8]),
        ("x = οδος", "text", ["ΟΔΟΣ", "ΟΔΟ"]),
        ('x = "a\\nb"', "text", ["A\r\nB", "a b"]),
        ("x = абвгдежзийклмнопрстуфхцчшщъыьэюя", "text", ["АБВГДЕЖЗИЙКЛМНОПРСТУФХЦЧШЩЪЫЬЭЮЯ", "Я"]),
        ("x <= 2024-02-29", "date", [date(2024, 2, 29), date(2024, 3, 1)]),
        ("x <= 2024-02-29", "date", ["2024-02-29T05:30:00+05:30", "2024-02-28T23:01-01:00"]),
        ("x <= 2024-02-29", "date", ["2024-02-29T00:00:00Z", "2024-02-29 00:00:00.001"]),
        ("x <= 2024-02-29", "date", [datetime(2024, 2, 29, hour, tzinfo=UTC) for hour in (0, 1)]),
    ],
)
def test_column_types(agreed, rules, kind, cells):
    model, frame = one_column(f"if {rules}: a\nelse: b", kind), pl.DataFrame({"x": cells})
    assert agreed(model, frame) == ["a", "b"]


@pytest.mark.parametrize("dtype", [pl.Float32, pl.Decimal(9, 2)])
def test_narrow_numbers_are_read_by_their_digits(by_duckdb, dtype):
    model = one_column("if x <= 0.1: a\nelse: b", "number")
    frame = pl.DataFrame({"x": ["0.1", "0.11"]}).cast(dtype)
    cells = [{"x": cell} for cell in frame["x"].to_numpy()]
    assert (
        by_model(model, frame) == by_duckdb(model, frame) == by_python(model, cells) == ["a", "b"]
    )


@pytest.mark.parametrize(
    ("labels", "label_type", "expected"),
    [
        (("-1", "1"), "integer", [-1, 1]),
        (("0.5", "2"), "float", [0.5, 2.0]),
        (("False", "True"), "boolean", [False, True]),
    ],
)
def test_labels_keep_their_type(agreed, labels, label_type, expected):
    rules = f"if x <= 0: {labels[0]}\nelse: {labels[1]}"
    model = one_column(rules, "number", labels, label_type=label_type)
    assert agreed(model, pl.DataFrame({"x": [0, 1]})) == expected


def test_python_reads_the_missing_values_of_pandas():
    for kind in ("number", "date", "text"):
        model = one_column("if x is missing: a\nelse: b", kind)
        assert set(by_python(model, [{"x": cell} for cell in (pd.NA, pd.NaT, np.nan)])) == {"a"}


def test_sqlite_reads_every_literal_as_the_same_float():
    rng = np.random.default_rng(6)
    values = [float(f"{rng.integers(10**9)}e{rng.integers(-30, 9)}") for _ in range(8_000)]
    with closing(sqlite3.connect(":memory:")) as engine:
        assert [engine.execute(f"SELECT {double(v)}").fetchone()[0] for v in values] == values


def test_a_missing_column_is_an_error_in_sqlite_not_a_string():
    with pytest.raises(sqlite3.OperationalError, match="no such column"):
        by_sqlite(one_column("if x = x: a\nelse: b", "text"), pl.DataFrame({"z": ["x"]}))


def test_what_a_language_cannot_hold_is_refused():
    model = one_column("if x > 0: a\nelse: b", "number")
    twins = replace(model.schema, columns=(Field("x", "number"), Field("X", "number")))
    with pytest.raises(InputError, match="cannot tell the columns"):
        sql_text(Model("tree", model.form, twins), TABLE)
    with pytest.raises(InputError, match="NUL"):
        sql_text(one_column('if x = "a\\u0000b": a\nelse: b', "text"), TABLE)
    deep = Leaf("a")
    for _ in range(100):
        deep = Branch(model.form.when, deep, Leaf("b"))
    with pytest.raises(InputError, match="nest"):
        python_text(Model("tree", deep, model.schema))
