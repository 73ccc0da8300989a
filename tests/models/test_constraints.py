import itertools
from decimal import Decimal

import numpy as np
import pytest

from certlearn import InputError
from certlearn.models.condition import Condition
from certlearn.models.constraints import Constraints
from certlearn.models.forms import Branch, Leaf, Score, Sum, Term, answers
from tests.tables import dataset

VALUES = [0, 0.5, 1, 1.5, 2, 2.5, 3, np.nan]
SHAPE = (len(VALUES), len(VALUES), 4)
ROWS = list(itertools.product(VALUES, VALUES, ["p", "q", "r", None]))
GRID = dataset(dict(zip("abc", zip(*ROWS, strict=True), strict=True)), np.arange(len(ROWS)) % 3)


def condition(rng):
    name, missing = "aabc"[rng.integers(4)], bool(rng.random() < 0.3)
    if name == "c":
        made = Condition(name, "in", categories=("pq"[rng.integers(2)],), missing=missing)
    elif rng.random() < 0.1:
        made = Condition.is_missing(name)
    else:
        op = ("<=", "<")[rng.integers(2)]
        made = Condition(name, op, Decimal(int(rng.integers(1, 3))), missing=missing)
    return made.negated() if rng.random() < 0.5 else made


def node(rng, depth):
    if depth == 0 or rng.random() < 0.2:
        return Leaf(str(rng.integers(3)))
    when = tuple(condition(rng) for _ in range(rng.integers(1, 3)))
    return Branch(when, node(rng, depth - 1), node(rng, depth - 1))


def score(rng, label):
    terms = [Term(Decimal(int(rng.integers(-3, 4))), when=condition(rng)) for _ in range(3)]
    terms += [Term(Decimal(int(rng.integers(-1, 2))), "a")] * int(rng.random() < 0.3)
    return Score(Decimal(int(rng.integers(-2, 3))), tuple(terms), label)


def keeps(form, direction):
    says = answers(form, GRID.schema, GRID.by_name, GRID.count) == 1
    return bool((direction * np.diff(says.reshape(SHAPE)[:-1].astype(int), axis=0) >= 0).all())


def along_a(direction):
    return Constraints(*[("a",), ()][::direction], positive="1")


def test_trees_and_rule_lists_are_allowed_exactly_when_they_are_monotone():
    rng, verdicts = np.random.default_rng(0), []
    for direction in [1, -1] * 300:
        form = node(rng, 3)
        verdicts.append(along_a(direction).allows(form, GRID.schema))
        assert verdicts[-1] == keeps(form, direction), form
    assert 0.2 < np.mean(verdicts) < 0.8


def test_an_allowed_sum_is_monotone():
    rng, allowed = np.random.default_rng(1), 0
    for direction in [1, -1] * 200:
        labels = [str(label) for label in rng.permutation(3)]
        form = Sum(tuple(score(rng, label) for label in labels[: rng.integers(1, 3)]), labels[2])
        if along_a(direction).allows(form, GRID.schema):
            allowed += 1
            assert keeps(form, direction), form
    assert 100 < allowed < 300


def test_a_number_must_follow_the_column_and_missing_values_are_free():
    above = Condition("a", ">", Decimal(1))
    terms = (Term(Decimal(2), when=above), Term(Decimal(-9), when=Condition.is_missing("a")))
    form = Sum((Score(Decimal(0), terms),))
    assert Constraints(increasing=("a",)).allows(form, GRID.schema)
    assert not Constraints(decreasing=("a",)).allows(form, GRID.schema)


def test_a_required_column_must_be_used():
    form = Branch((Condition("a", ">", Decimal(1)),), Leaf("1"), Leaf("0"))
    assert Constraints(required=("a",)).allows(form, GRID.schema)
    assert not Constraints(required=("a", "b")).allows(form, GRID.schema)
    assert not Constraints(required=("a",)).allows(Leaf("0"), GRID.schema)


@pytest.mark.parametrize(
    ("constraints", "words"),
    [
        (Constraints(required=("A",)), 'Did you mean "a"'),
        (Constraints(("a",), ("a",)), "both increasing and decreasing"),
        (Constraints(decreasing=("c",)), "no order"),
    ],
)
def test_senseless_constraints_are_refused(constraints, words):
    with pytest.raises(InputError, match=words):
        constraints.check(GRID.schema)
