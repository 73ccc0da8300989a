"""A model learns one spelling of a column and meets another: an export agrees or fails loudly."""

import csv
import io
import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import date
from decimal import Decimal
from functools import cache

import msgspec
import polars as pl
import pytest

import certlearn
from certlearn.data.profiles import recorded
from certlearn.data.reading import read_rows
from certlearn.models.text.parser import parse_rules
from certlearn.support.errors import InputError
from tests.tasks.export.engines import (
    ANY_CELLS,
    ENGINES,
    REFUSALS,
    agreed,
    by_predict,
    module_of,
    on_every_engine,
)

DECIMALS = pl.Series([Decimal("1.00"), Decimal("10.00")])
CODES = [["1", "10"], [1, 10], [1.0, 10.0], ["1.0", "10.0"], ["+1", "10."], DECIMALS]
FLAGS = [[True, False], ["TRUE", "false"], [1, 0], [1.0, 0.0], ["1", "0"]]
DAYS = [date(2024, 3, 4), date(2024, 4, 13)]

# A rule that holds for the first of two values, how they are read, and their spellings.
# Every export must read those of the first list, and may refuse those of the second.
SPELLINGS = {
    "codes": ("x = 1", {"kind": "text"}, CODES, []),
    "true and false": ("x = true", {}, FLAGS[:2], []),
    "signs": ('x = "+ve"', {}, [["+ve", "-ve"], ["'+ve", "'-ve"], [" +VE\t", "'-ve'"]], []),
    "spaces": ('x = "a b"', {}, [["a b", "ab"], ["A\xa0b", "a  b"], ["'a b'", "'a b"]], []),
    "commas": ("x > 100", {}, [[25500.0, 25.125]], [["25.500", "25,1"], ["25,500", "25.1"]]),
    "percent": ("x > 0.1", {}, [[0.169, 0.065]], [["16.9%", "6.5%"], ["0.169", "0.065"]]),
    "units": ("x > 5", {}, [[12, 1]], [["$12", "$1"], ["12.0", "1e0"], ["12", "<5"], ["12k", "1"]]),
    "days": (
        "x < 2024-04-01",
        {},
        [DAYS],
        [["04/03/2024", "13/04/2024"], ["2024/3/4", "2024/4/13"], ["4 Mar 2024", "13 Apr 2024"]],
    ),
}


def learned(rule, cells, **declared):
    """The rule, with the record of a table whose column `x` has these cells."""
    table = {"x": list(cells) * 2, "y": ["a", "b"] * len(cells)}
    rows = read_rows(table, "y", schema={"columns": {"x": declared}})
    return parse_rules(f"if {rule}: a\nelse: b", recorded(rows, ["x"]))


@cache
def models_of(name):
    """One for each spelling that the rule can be learned from."""
    rule, options, plain, others = SPELLINGS[name]
    spellings = plain[:1] if name in ("codes", "signs", "spaces") else (*plain, *others[:2])
    return [learned(rule, cells, **options) for cells in spellings]


@on_every_engine
@pytest.mark.parametrize("name", SPELLINGS)
def test_any_two_spellings_agree_or_fail(engine, name):
    _, _, plain, others = SPELLINGS[name]
    for model in models_of(name):
        for cells in FLAGS if name == "true and false" else plain:
            assert agreed(engine, model, pl.DataFrame({"x": cells})) == ["a", "b"]
        for frame in (pl.DataFrame({"x": cells}) for cells in others):
            try:
                found = ENGINES[engine](model, frame)
            except REFUSALS:
                continue
            assert found == by_predict(model, frame)


@on_every_engine
def test_flags_learned_as_numbers(engine):
    for cells in FLAGS[: None if engine != "sqlite" else -1]:
        assert agreed(engine, learned("x > 0.5", [1, 0]), pl.DataFrame({"x": cells})) == ["a", "b"]


@on_every_engine
def test_codes_that_the_table_told_apart_stay_apart(engine):
    frame = pl.DataFrame({"x": ["1.1", "1.10", "1.1.0", "01.1"]})
    model = learned('x = "1.10"', frame["x"], kind="text")
    assert agreed(engine, model, frame) == ["b", "a", "b", "b"]


@on_every_engine
@pytest.mark.parametrize(
    ("mark", "cells", "options"),
    [
        ("-999", [-999.0, 5.0], {}),
        ("-999", ["-999.0", "x"], {"kind": "text"}),
        ("Übrig", ["ÜBRIG", "x"], {}),
        ("9999-12-31", [date(9999, 12, 31), DAYS[0]], {}),
    ],
)
def test_declared_marks_are_missing(engine, mark, cells, options):
    model = learned("x is missing", cells, missing=[mark], **options)
    assert agreed(engine, model, pl.DataFrame({"x": cells})) == ["a", "b"]


@on_every_engine
def test_percentages_without_their_sign_are_refused(engine):
    model, frame = learned("x > 0.1", ["16.9%", "6.5%"]), pl.DataFrame({"x": [6.5]})
    with pytest.raises(InputError, match="percent"):
        by_predict(model, frame)
    with pytest.raises(REFUSALS, match="percent"):
        ENGINES[engine](model, frame)


@pytest.mark.parametrize("engine", ANY_CELLS)
def test_each_version_of_the_cell_rules_is_kept(engine):
    frame = pl.DataFrame({"x": ["a\u2009b", "'+ve"]})
    model = learned('x in {"a b", "+ve"}', ["a b", "+ve"])
    old = replace(model, schema=msgspec.structs.replace(model.schema, cell_rules=1))
    assert (agreed(engine, model, frame), agreed(engine, old, frame)) == (["a", "a"], ["b", "b"])


def test_python_matches_names_as_the_reader_does():
    predict = module_of(learned("x > 5", [9, 1]))["predict"]
    for header in ("id, x", "id,X", "id,\ufeffx\xa0"):
        assert list(map(predict, csv.DictReader(io.StringIO(f"{header}\n1, 9\n2, 1")))) == [
            "a",
            "b",
        ]
    for row in ({"z": 1}, {" x": 1, "x ": 9}):
        with pytest.raises(KeyError):
            predict(row)


@on_every_engine
def test_an_old_prediction_is_never_taken_for_the_new_one(engine):
    table = {"x": [1, 9], "Prediction": ["old", "older"], "y": ["a", "b"]}
    knows = parse_rules("if x < 5: a\nelse: b", read_rows(table, "y").schema)
    frame = pl.DataFrame(table).rename(str.lower)
    assert ENGINES[engine](knows, frame) == [{"prediction_2": "a"}, {"prediction_2": "b"}]
    if engine != "python":
        with pytest.raises(REFUSALS, match=r"(?i)ambiguous|more than once"):
            ENGINES[engine](learned("x < 5", [1, 9]), frame)


def test_a_table_gives_the_export_its_names(tmp_path):
    (rules := tmp_path / "rules.txt").write_text("if x < 5: a\nelse: b")
    result = certlearn.certify({"x": [1, 9] * 20, "y": ["a", "b"] * 20}, "y", rules=rules)
    query = certlearn.export(result, {"X": [9], "prediction": ["old"]}, to="sql")
    assert 't."X"' in query
    with closing(sqlite3.connect(":memory:")) as engine:
        engine.execute("CREATE TABLE data AS SELECT 9 AS X, 'old' AS prediction")
        engine.execute(f"CREATE VIEW scored AS {query}")
        assert engine.execute("SELECT prediction, prediction_2 FROM scored").fetchall() == [
            ("old", "b")
        ]
