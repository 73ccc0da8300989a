"""The weights of claims made together sum to at most 1. Simulations are too slack to show it."""

from collections import defaultdict
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from certlearn import checker as checker_v2
from certlearn import checker_v1 as checker
from certlearn.certificate import rungs
from certlearn.certificate.candidate import Cut, fixed, spelled, spelled_rule_masses
from certlearn.certificate.claims.base import Issuing, bits_up
from certlearn.certificate.claims.floor import FLOOR_DEPTHS, FLOOR_ROWS
from certlearn.certificate.claims.target import TargetClaim
from certlearn.certificate.format.v1 import FORMAT_1, LADDERS
from certlearn.certificate.format.v2 import FORMAT_2
from certlearn.certificate.menu import MENU_TOTAL
from certlearn.certificate.sample import sample_of
from certlearn.certificate.spec import ClaimSpec
from certlearn.models.code import SpelledCode
from certlearn.models.condition import Condition
from certlearn.models.forms import BlackBox, Branch, Leaf, Scored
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


def test_a_floor_is_searched_on_the_rows_that_both_checkers_require():
    assert FLOOR_ROWS == checker.FLOOR_ROWS == checker_v2.FLOOR_ROWS == 40_000


def test_the_hash_is_splitmix64_and_the_checker_has_the_same():
    published = [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4, 0x06C45D188009454F]
    assert rungs.unit_hashes(0, np.arange(3)).tolist() == published
    positions = [0, 5, 2**40]
    ours = rungs.unit_hashes(2**63 - 1, np.array(positions)).tolist()
    assert ours == [checker.unit_hash(2**63 - 1, position) for position in positions]


def spent_by_set(saved):
    """The part of δ that each set of claims spends. A target's subgroups share one test."""
    levels = {}
    for place, claim in enumerate(saved.certificate.claims):
        assert 2**-claim.bits <= Fraction(claim.weight) * (1 + 1e-15)
        levels[claim.together, claim.figure if claim.kind == "target" else place] = 2**-claim.bits
    spent = defaultdict(float)
    for (together, _), level in levels.items():
        spent[together] += level
    return spent


@pytest.mark.parametrize("labels", ["ab", "abc"])
@pytest.mark.parametrize("goals", [(), ("precision",), ("precision", "sensitivity", "npv")])
def test_each_set_of_claims_on_a_fixed_model_spends_at_most_one_delta(labels, goals):
    rows = dataset({"x": np.arange(12) % 5, "site": list("pqrp") * 3}, (labels * 6)[:12])
    wanted = dict.fromkeys(goals, Fraction(1, 2))
    spec = ClaimSpec("fixed", tried=3, positive="a", by="site", goals=wanted)
    spent = spent_by_set(issue(rows, fixed(STUMP, "stump"), spec, Workers(1)))
    assert {"error", "classes", "rules", "subgroups"} <= spent.keys()
    assert all(0.2 < share <= 1 / 3 + 1e-15 for share in spent.values())


@pytest.mark.parametrize("sampling", [{}, {"by": "site"}, {"prevalence": Fraction(1, 9)}])
def test_each_set_of_claims_on_a_risk_spends_one_delta(sampling):
    rows = dataset({"x": np.arange(12) % 5 / 5, "site": list("pqrp") * 3}, "ab" * 6)
    edges = Decimal("0.3"), Decimal("0.7")
    form = Scored(BlackBox("scores", "x"), "a", "b", link="identity", edges=edges)
    spec = ClaimSpec("fixed", tried=2, positive="a", task="risk", **sampling)
    spent = spent_by_set(issue(rows, fixed(form), spec, Workers(1)))
    assert {"bands", "auc", "brier"} <= spent.keys()
    assert list(spent.values()) == pytest.approx([1 / 2] * len(spent), abs=1e-12)


def test_a_targets_test_and_its_fallback_share_its_delta_and_so_do_the_runs_of_cuts():
    cuts = tuple(Cut(threshold=Decimal(9 - i), weight=w) for i, w in enumerate((1024, 0, 3072)))
    form = Scored(BlackBox("scores", "x"), "a", "b")
    model = replace(fixed(form), tuned=True, cuts=cuts)
    spec = ClaimSpec("reserved", positive="a", goals={"precision": Fraction(1, 2)})
    schema, (rung,) = dataset({"x": [1, 2]}, "ab").schema, FORMAT_2.rungs("reserved", 2)

    def level(place, mode, run=0):
        claim = TargetClaim(figure="precision", mode=mode, run=run)
        return 2 ** -claim.price(Issuing(spec, schema, rung, model.at(cuts[place])))[1]

    fallbacks = sum(level(place, "limit") for place in range(3))
    # Only the first false cut of a run can pass wrongly, so a run spends its weight once.
    for runs in ([(2, 3)], [(0, 1), (2, 2)], [(1, 2), (2, 1)]):
        assert fallbacks + sum(level(end, "test", run) for end, run in runs) == pytest.approx(1)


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
