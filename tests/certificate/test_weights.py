"""The weights of claims made together sum to at most 1. Simulations are too slack to show it."""

from collections import defaultdict
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from certlearn import checker_v1 as checker
from certlearn.certificate import rungs
from certlearn.certificate.candidate import fixed, spelled, spelled_rule_masses
from certlearn.certificate.claims.base import bits_up
from certlearn.certificate.claims.floor import FLOOR_DEPTHS
from certlearn.certificate.format.v1 import FORMAT_1, LADDERS
from certlearn.certificate.menu import MENU_TOTAL
from certlearn.certificate.sample import sample_of
from certlearn.certificate.spec import ClaimSpec
from certlearn.models.code import SpelledCode
from certlearn.models.condition import Condition
from certlearn.models.forms import Branch, Leaf
from certlearn.support.parallel import Workers
from tests.certificates import issue
from tests.tables import dataset

METHODS = ("ladder", "occam", "holdout", "fixed", "sequential")
SIZES = sorted({1, 10**9, *(int(top) + step for top, *_ in LADDERS[:-1] for step in (-1, 0))})
STUMP = Branch((Condition("x", "<=", Decimal(2)),), Leaf("a"), Leaf("b"))


@pytest.mark.parametrize("method", METHODS)
def test_rungs_share_one_delta_and_the_checker_has_the_same(method):
    for units in SIZES:
        ours = FORMAT_1.rungs(method, units)
        assert sum(rung.weight for rung in ours) <= 1
        assert [(r.code, r.share, r.weight) for r in ours] == checker.preset_rungs(method, units)
    limits = (MENU_TOTAL, FLOOR_DEPTHS, rungs.DESIGN_ROWS)
    assert limits == (checker.MENU_TOTAL, checker.FLOOR_DEPTHS, checker.DESIGN_ROWS)


def test_the_hash_is_splitmix64_and_the_checker_has_the_same():
    published = [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4, 0x06C45D188009454F]
    assert rungs.unit_hashes(0, np.arange(3)).tolist() == published
    positions = [0, 5, 2**40]
    ours = rungs.unit_hashes(2**63 - 1, np.array(positions)).tolist()
    assert ours == [checker.unit_hash(2**63 - 1, position) for position in positions]


@pytest.mark.parametrize("labels", ["ab", "abc"])
@pytest.mark.parametrize("goals", [(), ("precision",), ("precision", "sensitivity")])
def test_each_set_of_claims_on_a_fixed_model_spends_at_most_one_delta(labels, goals):
    rows = dataset({"x": np.arange(12) % 5, "site": list("pqrp") * 3}, (labels * 6)[:12])
    wanted = dict.fromkeys(goals, Fraction(1, 2))
    spec = ClaimSpec("fixed", tried=3, positive="a", by="site", goals=wanted)
    spent = defaultdict(float)
    for claim in issue(rows, fixed(STUMP, "stump"), spec, Workers(1)).certificate.claims:
        assert 2**-claim.bits <= Fraction(claim.weight) * (1 + 1e-15)
        spent[claim.together] += 2**-claim.bits
    assert {"error", "classes", "rules", "subgroups"} <= spent.keys()
    assert all(0.2 < share <= 1 / 3 + 1e-15 for share in spent.values())


def test_the_paths_of_spelled_trees_share_half_of_the_code_for_rules(monkeypatch):
    monkeypatch.setattr(SpelledCode, "condition_mass", lambda *_: Fraction(1))
    rows, tree, total = dataset({"x": [1, 3]}, "ab"), Leaf("a"), 0
    for _ in range(5):  # Each full tree holds every path of its depth, with one of two labels.
        total += 2 * sum(spelled_rule_masses(spelled("tree", tree, sample_of(rows)), rows.schema))
        tree = Branch(STUMP.when, tree, tree)
    assert total == Fraction(1, 2) * (1 - Fraction(1, 32))


def test_bits_round_up():
    assert [bits_up(Fraction(1, count)) for count in (1, 2, 1024)] == [0, 1, 10]
    for mass in (Fraction(1, 3), Fraction(15, 16), Fraction(7, 10**3000)):
        least = -checker.log(mass, up=False) / checker.log(Fraction(2), up=False)
        assert least <= bits_up(mass) <= least * (1 + Fraction(1, 10**15))
