import re

import numpy as np
import pytest

from certlearn.models.code import SpelledCode
from certlearn.models.forms import answers
from certlearn.models.text.parser import parse_rules
from certlearn.models.text.printing import model_text
from certlearn.models.validity import fault
from certlearn.support.errors import InputError
from tests.random_models import CLASSES, PRICES, models, pick
from tests.tables import dataset

CLEAN = """if age <= 22 (or missing):
    if colour = "red":  good
    else:  "no way"
elif "mean radius" >= 1.5 and colour not in {"Dark Blue", "été"}:  good
else:  1"""


def read(text, schema=CLASSES):
    return parse_rules(text, schema).text


def test_printed_text_reads_back_to_the_same_model_at_no_more_bits():
    for family, form, schema in models(2, 50):
        model = parse_rules(model_text(form, schema, ["5 rows, # if"] * 3), schema)
        assert model.form == form
        code = SpelledCode(schema, rows=500)
        assert code.mass(model.family, form) >= code.mass(family, form)


@pytest.mark.parametrize(
    "typed",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n") + "\r\n\r\n",
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("    ", "\t"),
        CLEAN.replace(" ", "\u00a0").replace("mean\u00a0r", "mean r").replace("k\u00a0B", "k B")
        .replace("no\u00a0way", "no way"),
        re.sub(r'"([^"]*)"', r"“\1”", CLEAN),
        re.sub(r'"([^"]*)"', r"‘\1’", CLEAN),
        CLEAN.replace('"', "'"),
        CLEAN.replace('"', ""),
        CLEAN.replace("<=", "≤").replace(">=", "≥").replace(" = ", "=="),
        re.sub("if|and|age|good|missing", lambda word: word.group().upper(), CLEAN),
        CLEAN.replace("elif", "else if").replace("else:", "otherwise:"),
        CLEAN.replace("elif", "if").replace("{", "[").replace("}", "]"),
        CLEAN.replace("é", "e\u0301"),
        CLEAN.replace(":  good", ":\n          good"),
        CLEAN.replace('":  good\n    else:', '" then good else'),
        "# Draft 2\n\n" + CLEAN.replace("\n", "  # why\n\n  // more\n"),
        "  " + CLEAN.replace("\n", "\n  "),
    ],
)  # fmt: skip
def test_rules_as_people_type_them(typed):
    assert read(typed) == CLEAN


@pytest.mark.parametrize(
    ("test", "holds"),
    [
        ("x < 5", [1, 1, 0, 0, 0]),
        ("x <= 5", [1, 1, 1, 0, 0]),
        ("x >= 5", [0, 0, 1, 1, 0]),
        ("x > 5 or missing", [0, 0, 0, 1, 1]),
        ("x = 5", [0, 0, 1, 0, 0]),
        ("x != 5", [1, 1, 0, 1, 0]),
        ("x != 5 (or missing)", [1, 1, 0, 1, 1]),
        ("x in {1,5}", [1, 0, 1, 0, 0]),
        ("x not in {5, 1}", [0, 1, 0, 1, 0]),
        ("1 < x <= 5", [0, 1, 1, 0, 0]),
        ("5 > x", [1, 1, 0, 0, 0]),
        ("x between 1 and 5", [1, 1, 1, 0, 0]),
        ("x is missing or x > 1 and x < 5", [0, 1, 0, 0, 1]),
        ("(x is missing or x > 1) and x < 5", [0, 1, 0, 0, 0]),
        ("x > −1 and x is not missing", [1, 1, 1, 1, 0]),
    ],
)
def test_comparisons_keep_their_exact_meaning(test, holds):
    x = [1, np.nextafter(5, 0), 5, np.nextafter(5, 6), np.nan]
    data = dataset({"x": x}, [0, 1, 0, 0, 0])
    form = parse_rules(f"if {test}: 1\nelse: 0", data.schema).form
    assert answers(form, data.schema, data.by_name, 5).tolist() == holds


def test_typed_sums():
    card = "Points:\n 2 points if age > 60\n -1 if colour = red\nif total >= 2: good\nelse: 1"
    assert parse_rules(card, CLASSES).family == "score"
    assert "if points > 1:  good" in read(card)
    assert read("sale price = 1 + 2 * age - 3 if day < 2024-02-29 14:30", PRICES).splitlines() == [
        '"sale price" = 1',
        "    + 2 * age",
        "    - 3 if day < 2024-02-29T14:30:00",
        "kept between -2.5 and 100",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# nothing", "line 1, column 1: expected a rule"),
        ("if agee > 1: good", 'line 1, column 4: there is no column "agee". Did you mean "age"?'),
        ("if age group > 1: good", 'no column "age group"'),
        ("\nif age > 1: god\nelse: 1", 'line 2, column 13: there is no label "god". Did you mean'),
        ("if age > 1: good", 'the "if" of line 1 needs its "else"'),
        ("if age > 1 good\nelse: 1", 'line 1, column 12: expected ":"'),
        ("if age > 1,000: good\nelse: 1", "column 10: write a number with digits"),
        ("if age > 5%: good\nelse: 1", "column 10: write a number with digits"),
        ("if age > 1e999: good\nelse: 1", "too large or too small"),
        ("if age = old: good\nelse: 1", 'expected a number, but found "old'),
        ("if colour > 1: good\nelse: 1", '"colour" holds text'),
        ('if colour = "": good\nelse: 1', "Write: colour is missing"),
        ('if colour = "red: good\nelse: 1', "column 13: this quotation mark is never closed"),
        ('if colour = "\\ud800": good\nelse: 1', "faulty escape"),
        ("if day < 01/02/2024: good\nelse: 1", "write a date as 2024-03-31"),
        ("if day < 2023-02-29: good\nelse: 1", "is not a date"),
        ("if y = good: good\nelse: 1", "is the target"),
        ("if age > 1:\ngood\nelse: 1", "line 2, column 1: expected a label or an indented rule"),
        ("if age > 1:\n  if age > 2: good\nelse: 1", 'line 3, column 1: the "if" of line 2'),
        ("if age > 1:\n  if age > 2: good\n  else: 1\n  else: 1", 'the "if" of line 1'),
        ("if age > 1: good\nelse: 1\nelse: 1", "line 3, column 1: the model is complete"),
        ("if __import__('os').system('x') > 0: good\nelse: 1", "there is no column"),
        ("score = 1 + 0.5 * age\nif score >= 0: good\nelse: 1", "is for two labels"),
        ("points:\n+1 if age > 1\nif points > 0: 1\nelse: 1", "used twice"),
        ("points:\n+1 if age = 1\nif points > 0: 1\nelse: good", "one condition"),
        ("score = 1 + 2 * colour", "text cannot be multiplied"),
    ],
)
def test_errors_say_where_and_why(text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("#" * 1_000_001, "1,000,000 characters"),
        ("if age > 1: good\n" * 201 + "else: 1", "more than 200 rules"),
        ("".join(" " * n + "if age > 1:\n" for n in range(900)), "nest more than 200"),
        ("if " + "(" * 5000, "nest more than 20"),
        ("if " + "(age > 1 or age < 0) and " * 50, "5,000 conditions"),
        ("if age > 0." + "1" * 5000, "800 digits"),
    ],
    ids=range(6),
)
def test_limits(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_the_deepest_rules_allowed_are_read_and_printed():
    nested = "".join(" " * n + "if age > 1:\n" for n in range(200)) + " " * 200 + "good\n"
    nested += "".join(" " * n + "else: 1\n" for n in reversed(range(200)))
    assert parse_rules(read(nested), CLASSES).conditions == 200


def damaged_texts(seed, count):
    rng = np.random.default_rng(seed)
    pieces = [
        *"\n\t \"“'\\#(){},:.-+*=<>!09e\0",
        " or ",
        " and ",
        "else:",
        "if ",
        "1e308",
        "missing",
    ]
    for _, form, schema in models(seed, count):
        for _ in range(5):
            text = model_text(form, schema)
            for _ in range(rng.integers(1, 3)):
                place = rng.integers(len(text) + 1)
                piece = pick(rng, pieces) * int(rng.integers(2))
                text = text[:place] + piece + text[place + rng.integers(4) :]
            yield text, schema


def test_damaged_text_gives_a_sound_model_or_a_located_error():
    for text, schema in damaged_texts(3, 25):
        try:
            model = parse_rules(text, schema)
        except InputError as error:
            assert re.match(r"The rules, line \d+, column \d+: ", str(error))
        else:
            assert fault(model.form, schema) is None
            assert parse_rules(model.text, schema).form == model.form
