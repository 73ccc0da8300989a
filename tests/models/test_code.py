"""Kraft's inequality for the spelled code, by enumeration, and its agreement with the checker."""

import itertools
import math
from decimal import Decimal
from fractions import Fraction

import msgspec
import numpy as np
import pytest

from certlearn import checker_v1 as checker
from certlearn.data.columns import Field, Schema
from certlearn.models import code, spelling
from certlearn.models.code import CODE_WEIGHTS, SpelledCode
from certlearn.models.condition import Condition
from certlearn.models.decimals import decimal_of
from certlearn.models.forms import Branch, Leaf, Score, Sum, Term
from tests.random_models import models

ONE_COLUMN = Schema((Field("x", "number"),), Field("y", "text"), ("a", "b"))
LEAVES = [Leaf("a"), Leaf("b")]


def test_numbers():
    numbers = {
        Decimal(sign * digits).scaleb(power)
        for sign in (1, -1)
        for digits in range(1000)
        for power in range(-8, 6)
    }
    assert 0.6 < sum(map(spelling.number_mass, numbers)) <= 1


def test_texts_of_each_length():
    ascii_texts = [chr(point) for point in range(128)]
    assert sum(map(spelling.text_mass, ascii_texts)) <= Fraction(1, 2)
    pairs = [a + b for a in ascii_texts for b in ascii_texts] + [*map(chr, range(128, 2048))]
    assert 0.13 < sum(map(spelling.text_mass, pairs)) <= Fraction(1, 6)


def test_conditions_on_a_column(monkeypatch):
    monkeypatch.setattr(code, "number_mass", lambda _: Fraction(1, 4))
    monkeypatch.setattr(SpelledCode, "category_mass", lambda *_: Fraction(1, 4))
    mass = SpelledCode(ONE_COLUMN).condition_mass

    def total(conditions):
        both = (c for one in conditions for c in (one, msgspec.structs.replace(one, missing=True)))
        return mass(Condition.is_missing("x")) + sum(map(mass, both))

    cuts = [Condition("x", op, Decimal(cut)) for op in ("<=", "<") for cut in range(4)]
    sets = [c for size in range(1, 5) for c in itertools.combinations("abcd", size)]
    assert total(cuts) == 1
    assert 0.6 < total(Condition("x", "in", categories=chosen) for chosen in sets) <= 1


def test_a_category_is_named_by_a_row_or_by_its_text():
    assert SpelledCode(ONE_COLUMN, 50).category_mass("x", "red") * 50 + code.BY_TEXT == 1


@pytest.fixture
def literals(monkeypatch):
    """Two conditions and two numbers that fill their codes, so that the sums are tight."""
    monkeypatch.setattr(SpelledCode, "condition_mass", lambda *_: Fraction(1, 2))
    monkeypatch.setattr(code, "number_mass", lambda _: Fraction(1, 2))
    upright = [Condition("x", "<=", Decimal(cut)) for cut in (1, 2)]
    return upright + [condition.negated() for condition in upright]


def share(family, forms):
    return sum(SpelledCode(ONE_COLUMN).mass(family, form) for form in forms) / CODE_WEIGHTS[family]


def structures(tests, size):
    """Every structure of exactly so many branches."""
    if not size:
        return LEAVES
    return [
        Branch(when, then, otherwise)
        for left in range(size)
        for then in structures(tests, left)
        for otherwise in structures(tests, size - 1 - left)
        for when in tests
    ]


def multisets(items, most):
    sizes = range(1, most + 1)
    return [c for size in sizes for c in itertools.combinations_with_replacement(items, size)]


def test_trees(literals):
    tests = [(condition,) for condition in literals[:2]]
    shares = [share("tree", structures(tests, size)) for size in range(4)]
    assert shares == [Fraction(math.comb(2 * s, s), (s + 1) * 2 ** (2 * s + 1)) for s in range(4)]
    assert sum(shares) <= 1


def test_rule_lists(literals):
    tests = multisets(literals, 3)
    boxes = share("rules", structures(tests, 1))
    assert 0.17 < boxes <= Fraction(1, 2) * Fraction(7, 8) * Fraction(1, 2)
    assert share("rules", LEAVES) + boxes + share("rules", structures(tests[:14], 2)) <= 1


def test_points_cards(literals):
    terms = [Term(Decimal(points), when=c) for points in (1, -1, 2, -2) for c in literals]
    for size, most in ((1, Fraction(1, 2)), (2, Fraction(1, 6))):
        cards = [
            Sum((Score(Decimal(intercept), chosen, label),), other)
            for chosen in itertools.combinations_with_replacement(terms, size)
            for reach in [int(sum(abs(term.weight) for term in chosen))]
            for intercept in range(-reach, reach + 1)
            for label, other in ("ab", "ba")
        ]
        mass_of_points = Fraction(2, 3) ** size  # Of 1 and 2 among all whole numbers.
        assert most * mass_of_points * 3 / 4 < share("score", cards) <= most * mass_of_points


def test_linear_models(literals):
    numbers = [Decimal(1), Decimal(2)]
    terms = [Term(weight, when=condition) for weight in numbers for condition in literals]
    terms += [Term(weight, "x", fill) for weight in numbers for fill in (Decimal(0), *numbers)]
    lines = [
        Sum((Score(intercept, chosen, label),), other)
        for size in range(3)
        for chosen in itertools.product(terms, repeat=size)
        for intercept in numbers
        for label, other in ("ab", "ba")
    ]
    assert Fraction(3, 8) <= share("linear", lines) <= Fraction(3, 4)


def test_one_condition_written_twice_does_not_collect_two_orders():
    schema = Schema((Field("c", "text"),), Field("y", "text"), ("a", "b"))
    one, other = (Condition("c", "in", categories=order) for order in (("p", "q"), ("Q", "p")))
    masses = [SpelledCode(schema).mass("box", Branch((one, c), *LEAVES)) for c in (one, other)]
    assert masses[0] == masses[1]


def test_the_families_leave_weight_in_reserve():
    assert sum(CODE_WEIGHTS.values()) == Fraction(3, 4)


def test_lengths_never_change():
    stump = Branch((Condition("x", "<=", Decimal("2.5")),), *LEAVES)
    cut = Fraction(11, 16) * Fraction(1, 5) * Fraction(1, 4) * Fraction(1, 81)
    expected = Fraction(5, 16) * Fraction(1, 32) * Fraction(13, 16) * Fraction(15, 16) * cut
    assert SpelledCode(ONE_COLUMN).mass("stump", stump) == expected


def test_quick_lengths_of_numbers_are_the_exact_ones():
    values = np.array(
        [0, 1, -22, 0.305, 5e-6, 1700000001, 0.1 + 0.2, 1e-9, 1e15, 1e300, 5e-324, 999.5]
    )
    exact = [spelling.bits_of(spelling.number_mass(decimal_of(value))) for value in values]
    assert spelling.number_bits(values) == pytest.approx(exact)


def test_the_checker_finds_the_same_lengths():
    def plain(thing):
        return msgspec.json.decode(msgspec.json.encode(thing))

    for family, form, schema in models(3, 40):
        problem = checker.Problem(plain(schema))
        theirs = checker.spelled_code(problem, 0, set())
        assert theirs.model(family, problem.form(plain(form))) == SpelledCode(schema).mass(
            family, form
        )
