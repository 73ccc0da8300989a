"""Preset cuts: their order and weights, whatever the design rows are like."""

from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest

from certlearn.certificate.candidate import CUT_TOTAL
from certlearn.certificate.cuts import preset_cuts
from certlearn.certificate.spec import ClaimSpec

RNG = np.random.default_rng(0)
RISKS = RNG.beta(1, 3, 4000)
POSITIVE = RNG.random(4000) < RISKS
SCORES = {
    "risks": RISKS[:250],
    "points": np.round(10 * RISKS[:250]),
    "ties": np.round(RISKS[:250], 1) + 0.013,
    "constant": np.zeros(250),
    "missing": np.where(RISKS[:250] < 0.2, -np.inf, RISKS[:250]),
    "huge": (RISKS[:250] - 0.5) * 1.7e308 * 2,
    "tiny": RISKS[:250] * 1e-300,
    "one": RISKS[:1],
    "none": RISKS[:0],
}


def spec(cost=None, **goals):
    wanted = {name.replace("_", " "): Fraction(str(share)) for name, share in goals.items()}
    return ClaimSpec("reserved", goals=wanted, cost=cost)


def test_monotone_targets_need_no_cuts():
    assert preset_cuts(RISKS, POSITIVE, None, spec(sensitivity=0.9, specificity=0.5), 1000) == ()


@pytest.mark.parametrize("name", SCORES)
@pytest.mark.parametrize(
    "wanted", [spec(precision=0.5, npv=0.9), spec(cost=Fraction(5)), spec(answered_error=0.15)]
)
def test_cuts_are_distinct_nested_and_within_their_weight(name, wanted):
    scores = SCORES[name]
    cuts = preset_cuts(scores, POSITIVE[: len(scores)], None, wanted, 1750)
    ranges = [(c.threshold if c.refer_from is None else c.refer_from, c.threshold) for c in cuts]
    assert len(set(ranges)) == len(cuts) > 0
    assert all(low <= high and np.isfinite(float(high)) for low, high in ranges)
    assert all(wide[1] >= narrow[1] for wide, narrow in pairwise(ranges))
    assert min(cut.weight for cut in cuts) >= 0
    assert sum(cut.weight for cut in cuts) <= CUT_TOTAL


def test_tests_start_where_the_target_truly_holds():
    """Above 0.42 the mean risk is 0.565, and below 0.3 it is 0.133."""
    alarms = preset_cuts(RISKS, POSITIVE, None, spec(precision=0.565), 4000)
    cleared = preset_cuts(RISKS, POSITIVE, None, spec(npv=0.867), 4000)
    assert sum(cut.weight for cut in alarms if cut.threshold > 0.42) > 0.8 * CUT_TOTAL
    assert sum(cut.weight for cut in cleared if cut.threshold < 0.3) > 0.8 * CUT_TOTAL


def test_weights_move_the_cuts_for_a_cost():
    def middle(weights):
        cuts = preset_cuts(RISKS, POSITIVE, weights, spec(cost=Fraction(1)), 4000)
        return float(cuts[len(cuts) // 2].threshold)

    assert middle(np.where(POSITIVE, 4.0, 1.0)) < 0.3 < 0.4 < middle(None)
