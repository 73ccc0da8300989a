"""Kraft's inequality for the edit code of format 1."""

from decimal import Decimal

import msgspec
import numpy as np
import pytest

from certlearn import checker_v1 as checker
from certlearn.models.condition import Condition
from certlearn.models.forms import Branch, Leaf
from tests.tables import dataset

DESIGN = dataset({"x": [1, 2, 2, 3, np.nan], "c": ["p", "q", "p", None, "q"]}, "ababa")
A, B = Leaf("a"), Leaf("b")


def below(cut, missing=False):
    return Condition("x", "<=", Decimal(cut), missing=missing)


TESTS = [
    *[(below(cut, missing),) for cut in ("1", "2") for missing in (False, True)],
    (below("1.5"),),
    (Condition("c", "in", categories=("p",)),),
    (Condition("c", "in", categories=("q",)),),
    (Condition.is_missing("c"),),
    (below("1.5"), Condition("c", "in", categories=("p",))),
    (below("2"), Condition("c", "in", categories=("p",))),
]
STUMPS = [Branch(when, then, other) for when in TESTS for then in (A, B) for other in (A, B)]
EVERY_TREE = [A, B, *STUMPS] + [
    Branch(when, *sides)
    for when in TESTS
    for stump in STUMPS
    for leaf in (A, B)
    for sides in ((stump, leaf), (leaf, stump))
]
BASES = [
    A,
    Branch((below("1.5"),), A, B),
    Branch(TESTS[-2], A, Branch((below("1"),), B, A)),
]


def plain(thing):
    return msgspec.json.decode(msgspec.json.encode(thing))


@pytest.mark.parametrize("base", BASES)
def test_the_edits_of_a_model_share_at_most_one(base):
    problem = checker.Problem(plain(DESIGN.schema))
    code = checker.Edits(problem, {"x": [1.0, 2.0, 2.0, 3.0], "c": ["p", "q"]}.get)
    masses = [code.model(problem.form(plain(t)), problem.form(plain(base))) for t in EVERY_TREE]
    assert max(masses) == 1 - checker.EDITED < sum(masses) <= 1
