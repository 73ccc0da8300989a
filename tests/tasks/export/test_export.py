"""Exported SQL and Python are run, and must add what `predict` adds to every row."""

import math
import sqlite3
from contextlib import closing
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from functools import cache

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sqlglot
from msgspec.structs import replace
from sqlglot import exp

import certlearn
from certlearn.data.columns import Field, Schema
from certlearn.models.condition import Condition
from certlearn.models.forms import BlackBox, Branch, Leaf, Score, Scored, Sum, Term
from certlearn.models.model import Model
from certlearn.models.text.parser import parse_rules
from certlearn.support.errors import InputError
from certlearn.tasks.export.plan import plan_of
from certlearn.tasks.export.python.module import python_text
from certlearn.tasks.export.sql.dialects import DIALECTS
from certlearn.tasks.export.sql.literals import double
from certlearn.tasks.export.sql.statement import sql_text
from tests import random_models
from tests.certificates import sample_path, table_of
from tests.random_models import CATEGORIES, CLASSES, DAYS, FIELDS, LABELS, NUMBERS, PRICES, pick
from tests.tasks.export.engines import (
    ANY_CELLS,
    TABLE,
    agreed,
    by_sqlite,
    module_of,
    on_every_engine,
)

TWO_LABELS = replace(CLASSES, labels=LABELS[2:4], cell_rules=2)


@cache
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


def scores(seed, count):
    """Each kind of scorer in turn, with any link, and with or without bands and cuts."""
    rng = np.random.default_rng(seed)

    def valued(node):
        if isinstance(node, Leaf):
            return Leaf(value=random_models.number(rng))
        return Branch(node.when, valued(node.then), valued(node.otherwise))

    def cuts(count):
        return sorted(map(Decimal, rng.choice(["-1", "0", "0.1", "0.3", "1", "2"], count, False)))

    for _ in range(count):
        card = Sum((random_models.card(rng, None),))
        terms = tuple(Term(Decimal("0.5"), when=c) for c in random_models.conditions(rng, 12))
        ties, line = Sum((Score(Decimal(0), terms),)), Sum((random_models.line(rng, None),))
        tree, column = valued(random_models.node(rng, 2)), BlackBox("scores", "age")
        for scorer in (card, ties, line, tree, column):
            link, edges = (
                pick(rng, ("none", "identity", "logistic", "bands")),
                cuts(pick(rng, (0, 2))),
            )
            risks = [Decimal(band + 3) / 8 for band in range(len(edges) + 1) if link != "none"]
            threshold, refer_from, *_ = *cuts(rng.integers(3))[::-1], None, None
            shape = (link, Decimal("-0.3"), Decimal("0.7"), tuple(edges), tuple(risks))
            yield Model("", Scored(scorer, *LABELS[2:4], threshold, refer_from, *shape), TWO_LABELS)


def every_form(seed, count):
    rng = np.random.default_rng(seed)
    yield from (Model(*model) for model in random_models.models(seed, count))
    yield from scores(seed, count)
    for schema in (PRICES, replace(PRICES, range=None)):
        yield Model("linear", Sum((random_models.line(rng, None),)), schema, Decimal("0.3"))
    yield Model("tree", Branch(random_models.conditions(rng, 1), Leaf(), Leaf("good")), CLASSES)
    yield Model("score", Scored(Sum((Score(Decimal(0), ()),)), *LABELS[2:4], 0), TWO_LABELS)


def one_column(rules, kind, labels=("a", "b"), **options):
    return parse_rules(rules, Schema((Field("x", kind),), Field("y", "text"), labels, **options))


@on_every_engine
def test_every_form_adds_what_predict_adds(engine):
    for model in every_form(5, {"postgres": 6, "python": 4}.get(engine, 2)):
        agreed(engine, model, awkward_rows())


@on_every_engine
@pytest.mark.parametrize(
    "name", ["referral", "risk bands", "tuned card", "referring tree", "cover"]
)
def test_saved_models_add_what_predict_adds(engine, name):
    frame = pl.DataFrame(table_of(name)).head(101)
    assert len(set(agreed(engine, certlearn.load(sample_path(name)).model, frame))) > 1


@pytest.mark.parametrize("dialect", DIALECTS)
def test_names_and_text_stay_what_they_are_in_every_dialect(dialect):
    """The query is read back by the dialect's grammar, which is all that tests some of them."""
    texts = (*CATEGORIES[2:6], "a\\", "\\'; --", "*/ `[x]` $1", "two -- words")
    tests = [Condition(f.name, "in", categories=texts) for f in FIELDS if f.kind == "text"]
    tests += [Condition(f.name, ">", Decimal(1)) for f in FIELDS if f.kind != "text"]
    model = Model("box", Branch(tuple(tests), Leaf(LABELS[3]), Leaf("good")), CLASSES)
    (tree,) = sqlglot.parse(sql_text(plan_of(model), "risk.loans", dialect), read=dialect)
    assert {c.name for c in tree.find_all(exp.Column) if c.table == "t"} - {"*"} == {
        field.name for field in FIELDS
    }
    assert set(texts) <= {text.name for text in tree.find_all(exp.Literal, exp.National)}
    assert ("risk", "loans") in {(table.db, table.name) for table in tree.find_all(exp.Table)}
    for model in scores(1, 1):
        assert sqlglot.parse_one(sql_text(plan_of(model), TABLE, dialect), read=dialect).selects


@on_every_engine
def test_every_category_and_cut_alone(engine):
    """One term a condition, weighted by powers of two, so that no wrong answer can hide."""
    frame, schema = awkward_rows(400), Schema(FIELDS, Field("y", "number"), range=(0.0, 2.0**52))
    tests = [Condition(n, "in", categories=(c,)) for n in ("colour", "code") for c in CATEGORIES]
    tests += [Condition("age", "<=", Decimal(repr(number))) for number in NUMBERS]
    tests += [Condition("day", "<", Decimal(repr(days))) for days in DAYS]
    tests += [Condition.is_missing(name) for name in ("age", "day", "colour")]
    terms = tuple(Term(Decimal(2**place), when=test) for place, test in enumerate(tests))
    agreed(engine, Model("linear", Sum((Score(Decimal(0), terms),)), schema), frame)


@on_every_engine
def test_sums_add_from_left_to_right_and_are_clipped(engine):
    schema = Schema((Field("x", "number"),), Field("y", "number"), range=(-1.0, 2.0))
    model = parse_rules("y = 1 + 1e16 * x (2 if missing) - 1e16 if x > 0", schema)
    assert agreed(engine, model, pl.DataFrame({"x": [1.0, 0.0, -1.0, None]})) == [0, 1, -1, 2]


@on_every_engine
def test_the_first_of_equal_scores_wins(engine):
    rules = "score for b = 0 + 1 * x\nscore for a = 1\nif highest score > 0: its label\nelse: c"
    model = one_column(rules, "number", ("a", "b", "c"))
    assert agreed(engine, model, pl.DataFrame({"x": [0.5, 1.0, 2.0]})) == ["a", "b", "b"]


@pytest.mark.parametrize(
    ("rules", "kind", "cells"),
    [
        ("x <= 9007199254740992", "number", [2**53 + 1, 2**53 + 2]),
        ("x = true", "text", [True, False]),
        ("x = 7", "text", [7, 8]),
        ("x = 7", "text", [7.0, 70.0]),
        ("x = οδος", "text", ["ΟΔΟΣ", "ΟΔΟ"]),
        ('x = "a\\nb"', "text", ["A\r\nB", "a b"]),
        ("x = абвгдежзийклмнопрстуфхцчшщъыьэюя", "text", ["АБВГДЕЖЗИЙКЛМНОПРСТУФХЦЧШЩЪЫЬЭЮЯ", "Я"]),
        ("x <= 2024-02-29", "date", [date(2024, 2, 29), date(2024, 3, 1)]),
        ("x <= 2024-02-29", "date", [datetime(2024, 2, 29, hour, tzinfo=UTC) for hour in (0, 1)]),
    ],
)
@on_every_engine
def test_column_types(engine, rules, kind, cells):
    model, frame = one_column(f"if {rules}: a\nelse: b", kind), pl.DataFrame({"x": cells})
    assert agreed(engine, model, frame) == ["a", "b"]


@pytest.mark.parametrize("dtype", [pl.Float32, pl.Decimal(9, 2)])
@on_every_engine
def test_narrow_numbers_are_read_by_their_digits(engine, dtype):
    model = one_column("if x <= 0.1: a\nelse: b", "number")
    assert agreed(engine, model, pl.DataFrame({"x": ["0.1", "0.11"]}).cast(dtype)) == ["a", "b"]


@pytest.mark.parametrize(
    ("labels", "label_type", "expected"),
    [
        (("-1", "1"), "integer", [-1, 1]),
        (("0.5", "2"), "float", [0.5, 2.0]),
        (("False", "True"), "boolean", [False, True]),
    ],
)
@on_every_engine
def test_labels_keep_their_type(engine, labels, label_type, expected):
    rules = f"if x <= 0: {labels[0]}\nelse: {labels[1]}"
    model = one_column(rules, "number", labels, label_type=label_type)
    assert agreed(engine, model, pl.DataFrame({"x": [0, 1]})) == expected


@pytest.mark.parametrize("engine", ANY_CELLS)
@pytest.mark.parametrize(
    ("rules", "kind", "cells"),
    [
        ("x is missing", "number", ["", "5"]),
        ("x > 9 (or missing)", "number", [" NA ", "5"]),
        ("x < 0", "number", ["-9007199254740993", "+.5e1"]),
        ("x = 7", "text", ["\u2003'7'", "7.0"]),
        ("x <= 2024-02-29", "date", ["2024-02-29T05:30:00+05:30", "2024-02-28T23:01-01:00"]),
        ("x <= 2024-02-29", "date", ["2024-02-29T00:00:00Z", "2024-02-29 00:00:00.001"]),
    ],
)
def test_columns_of_text(engine, rules, kind, cells):
    model, frame = one_column(f"if {rules}: a\nelse: b", kind), pl.DataFrame({"x": cells})
    assert agreed(engine, model, frame) == ["a", "b"]


def test_python_reads_the_missing_values_of_pandas():
    for kind in ("number", "date", "text"):
        model = one_column("if x is missing: a\nelse: b", kind)
        assert {module_of(model)["predict"]({"x": cell}) for cell in (pd.NA, pd.NaT, np.nan)} == {
            "a"
        }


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
        sql_text(plan_of(Model("tree", model.form, twins)), TABLE)
    with pytest.raises(InputError, match="NUL"):
        sql_text(plan_of(one_column('if x = "a\\u0000b": a\nelse: b', "text")), TABLE)
    deep = Leaf("a")
    for _ in range(100):
        deep = Branch(model.form.when, deep, Leaf("b"))
    with pytest.raises(InputError, match="nest"):
        python_text(plan_of(Model("tree", deep, model.schema)))
    with pytest.raises(InputError, match="nested too deeply"):
        sql_text(plan_of(Model("tree", deep, model.schema)), TABLE, "postgres")
    with pytest.raises(InputError, match="postgres"):
        certlearn.export(sample_path("ladder"), to="sql", dialect="oracle")
    with pytest.raises(InputError, match="--to sql"):
        certlearn.export(sample_path("ladder"), to="python", dialect="postgres")
