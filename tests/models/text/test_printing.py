from decimal import Decimal

import pytest

from certlearn.models.condition import Condition
from certlearn.models.forms import Branch, Leaf, Score, Sum, Term, rule_labels
from certlearn.models.text.printing import condition_text, model_text, rule_texts
from tests.random_models import CLASSES, PRICES, models

YOUNG = Condition("age", "<=", Decimal(22), missing=True)
RED = Condition("colour", "in", categories=("red",))
GOOD, NO = Leaf("good"), Leaf("no way")


@pytest.mark.parametrize(
    ("condition", "text"),
    [
        (YOUNG, "age <= 22 (or missing)"),
        (YOUNG.negated(), "age > 22"),
        (Condition("age", "<=", Decimal("0.000005")), "age <= 5e-6"),
        (Condition("age", "<=", Decimal("5.0000000005")), "age <= 5.0000000005"),
        (Condition("age", "<=", Decimal("1.7e9")), "age <= 1700000000"),
        (Condition("mean radius", "<", Decimal("-0.50")), '"mean radius" < -0.5'),
        (Condition("day", ">", Decimal(19782)), "day > 2024-02-29"),
        (Condition("day", ">", Decimal("19782.5")), "day > 2024-02-29T12:00:00"),
        (Condition("day", ">", Decimal("1e-13")), "day > 1e-13"),
        (Condition("day", ">", Decimal("1e9")), "day > 1000000000"),
        (RED, 'colour = "red"'),
        (RED.negated(), 'colour != "red" (or missing)'),
        (Condition("colour", "not in", categories=("a", "b")), 'colour not in {"a", "b"}'),
        (Condition.is_missing("if").negated(), '"if" is not missing'),
    ],
)
def test_conditions_print_every_digit(condition, text):
    assert condition_text(condition, CLASSES) == text


def test_notes_line_up_beside_the_rules():
    tree = Branch((YOUNG,), Branch((RED,), GOOD, NO), Branch((RED, YOUNG), NO, GOOD))
    assert model_text(tree, CLASSES, ["a", "b", "", "d\n"]).splitlines() == [
        "if age <= 22 (or missing):",
        '    if colour = "red":  good  # a',
        '    else:  "no way"           # b',
        'elif colour = "red" and age <= 22 (or missing):  "no way"',
        "else:  good                   # d\\n",
    ]


def test_a_card_shows_its_cutoff_and_a_regression_its_range():
    terms = (Term(Decimal(2), when=RED), Term(Decimal(-1), when=YOUNG))
    assert model_text(Sum((Score(Decimal(-1), terms, "good"),), "1"), CLASSES).splitlines() == [
        "points:",
        '    + 2 if colour = "red"',
        "    - 1 if age <= 22 (or missing)",
        "if points > 1:  good",
        "else:  1",
    ]
    line = Sum((Score(Decimal(3), (Term(Decimal("0.5"), "age", Decimal(40)),)),))
    assert model_text(line, PRICES).splitlines() == [
        '"sale price" = 3',
        "    + 0.5 * age (40 if missing)",
        "kept between -2.5 and 100",
    ]


def test_a_rule_text_stands_alone_without_implied_cuts():
    child = Condition("age", "<=", Decimal(12))
    tree = Branch((YOUNG,), Branch((child,), GOOD, NO), Branch((RED, YOUNG), NO, GOOD))
    assert rule_texts(tree, CLASSES) == [
        "age <= 12",
        "age <= 22 (or missing) and age > 12 (or missing)",
        'age > 22 and colour = "red" and age <= 22 (or missing)',
        'age > 22 and not (colour = "red" and age <= 22 (or missing))',
    ]


def test_text_is_inert_and_has_one_note_a_rule():
    for _, form, schema in models(1, 20):
        rules = max(1, len(rule_labels(form)))
        text = model_text(form, schema, ["NOTE"] * (rules + 1))
        assert all(line.isprintable() for line in text.split("\n"))
        assert text.count("NOTE") == rules == len(rule_texts(form, schema))
