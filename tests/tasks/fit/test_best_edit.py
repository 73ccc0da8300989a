"""The search for edits repairs a menu model where that pays, and only within its code."""

from decimal import Decimal

import numpy as np
import pytest

from certlearn.certificate.edits import EditCode
from certlearn.certificate.grid import Grid
from certlearn.families.family import Budget, Problem
from certlearn.families.registry import FAMILIES
from certlearn.models.condition import Condition
from certlearn.models.forms import Branch, Leaf, Score, Sum, depth, size
from certlearn.models.spelling import bits_of
from certlearn.models.validity import belongs, fault
from certlearn.tasks.fit.edits import best_edit
from tests.tables import dataset

NO, YES = Leaf("False"), Leaf("True")
X = np.random.default_rng(0).random((2_200, 3))


def above(column, cut):
    return Condition(column, ">", Decimal(cut))


def edited(form, labels, per_bit=2.0, family="tree", **limits):
    """The best edit, and its share of errors on the counted rows."""
    data = dataset(X, labels)
    code, problem = (
        EditCode(Grid(data.take(slice(200)))),
        Problem(data.take(slice(200, None)), **limits),
    )
    edit = best_edit(form, code, problem, per_bit, family=family)
    assert code.mass(edit, form) > 0
    return edit, problem.errors(edit) / problem.data.count


def test_a_cut_moves():
    edit, error = edited(Branch((above("x0", "0.3"),), YES, NO), X[:, 0] > 0.6)
    assert size(edit) == 1 and error < 0.02


def test_one_cut_of_a_box_moves():
    box = Branch((above("x0", "0.5"), Condition("x1", "<=", Decimal("0.4"))), YES, NO)
    edit, error = edited(box, (X[:, 0] > 0.5) & (X[:, 1] <= 0.8), family="box")
    assert edit.when[0] == box.when[0] and error < 0.02


def test_a_leaf_is_relabelled():
    assert edited(NO, X[:, 0] > 0.001)[0] == YES


def test_a_harmful_branch_is_pruned():
    harmful = Branch((Condition("x1", "<=", Decimal("0.5")),), NO, YES)
    edit, error = edited(Branch((above("x0", "0.5"),), harmful, NO), X[:, 0] > 0.5)
    assert (size(edit), error) == (1, 0)


def test_a_leaf_grows_as_far_as_the_limits_and_the_family_allow():
    stump, labels = Branch((above("x0", "0.5"),), YES, NO), (X[:, 0] > 0.5) & (X[:, 1] > 0.3)
    edit, error = edited(stump, labels)
    assert size(edit) == 2 and error < 0.02
    for narrowed in ({"max_depth": 1}, {"max_conditions": 1}, {"family": "stump"}):
        assert depth(edited(stump, labels, **narrowed)[0]) == 1


def test_nothing_changes_when_bits_are_dear_or_the_model_is_a_sum():
    stump, line = (
        Branch((above("x0", "0.55"),), YES, NO),
        Sum((Score(Decimal(1), (), "True"),), "False"),
    )
    assert edited(stump, X[:, 0] > 0.6, per_bit=15)[0] == stump
    assert edited(line, X[:, 0] > 0.6)[0] == line


@pytest.mark.parametrize("family", ["tree", "stump", "rules", "box"])
def test_an_edit_is_valid_and_never_costs_more_than_its_base(family):
    rng = np.random.default_rng(1)
    kinds = rng.choice(["a", "b", "c", "d", None], 900)
    gappy = np.where(rng.random(900) < 0.2, np.nan, X[:900, 1])
    labels = np.digitize(X[:900, 0] + X[:900, 1] + (kinds == "b"), [0.8, 1.4])
    data = dataset({"x": X[:900, 0], "gappy": gappy, "kind": list(kinds)}, labels)
    design = data.take(slice(30))
    code = EditCode(Grid(design))
    problem = Problem(data.take(slice(30, None)), rng.integers(1, 4, 870), 3, 6)
    changed = 0
    for base in FAMILIES[family].propose(Problem(design, None, 3, 6), Budget(10**6)):
        edit = best_edit(base, code, problem, 2.0, family=family)
        costs = [problem.errors(form) + 2 * bits_of(code.mass(form, base)) for form in (edit, base)]
        assert costs[0] <= costs[1] and size(edit) <= 6
        assert belongs(family, edit) and fault(edit, data.schema) is None
        changed += edit != base
    assert changed
