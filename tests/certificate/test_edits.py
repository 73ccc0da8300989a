"""Kraft's inequality for the grid and the edit code, and their agreement with the checker."""

from decimal import Decimal

import msgspec
import numpy as np
import pytest

from certlearn import checker
from certlearn.certificate.edits import EDITED, EditCode
from certlearn.certificate.grid import Grid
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


@pytest.mark.parametrize("base", BASES)
def test_the_edits_of_a_model_share_at_most_one(base):
    code = EditCode(Grid(DESIGN))
    masses = [code.mass(tree, base) for tree in EVERY_TREE]
    assert 1 - EDITED < sum(masses) <= 1
    assert sum(code.part_mass(tree, base) for tree in EVERY_TREE) <= 1


@pytest.mark.parametrize("base", BASES)
def test_the_checker_finds_the_same_lengths(base):
    def plain(thing):
        return msgspec.json.decode(msgspec.json.encode(thing))

    problem, code = checker.Problem(plain(DESIGN.schema)), EditCode(Grid(DESIGN))
    theirs = checker.Edits(problem, {"x": [1.0, 2.0, 2.0, 3.0], "c": ["p", "q"]}.get)
    old = problem.form(plain(base))
    for tree in EVERY_TREE[::3]:
        assert theirs.model(problem.form(plain(tree)), old) == code.mass(tree, base)


@pytest.mark.parametrize("rows", [2, 7, 500])
def test_a_grid_and_the_moves_on_it_share_at_most_one(rows):
    values = np.random.default_rng(rows).normal(size=rows)
    grid = Grid(dataset({"x": values}, ["a"] * rows))
    cuts = grid.cuts("x")
    assert list(cuts) == sorted(cuts) and 0.4 < sum(cuts.values()) <= 1
    for old in (Decimal(-9), Decimal("0.0123"), next(iter(cuts))):
        assert sum(grid.move_mass("x", old, new) for new in cuts) <= 1


def test_the_median_is_the_cheapest_cut():
    cuts = Grid(dataset({"x": np.arange(1001)}, ["a"] * 1001)).cuts("x")
    assert max(cuts, key=cuts.get) == 500
