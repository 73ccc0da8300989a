"""Advice on more rows: at the same rates that many pass, and it is not far too many."""

import numpy as np
import pytest

from certlearn import certify
from tests.tasks.certify.scored import scored, taken

TABLE = scored(3, 240)


def resized(rows):
    """So many rows in the table's proportions."""
    order = np.lexsort((TABLE["risk"], TABLE["ill"], TABLE["site"]))
    places = ((np.arange(rows) + 0.5) * len(order) / rows).astype(int)
    return taken(TABLE, np.random.default_rng(0).permutation(order[places]))


@pytest.mark.parametrize(
    "options",
    [
        {"score": "risk", "min_sensitivity": 0.99},
        {"score": "risk", "min_sensitivity": 0.76, "min_specificity": 0.76},
        {"score": "risk", "min_npv": 0.97},
        {"score": "risk", "min_precision": 0.8},
        {"score": "risk", "max_error": 0.04, "abstain": True},
        {"prediction": "guess", "min_specificity": 0.85, "by": "site"},
        {"prediction": "guess", "min_precision": 0.3, "prevalence": 0.1},
        {"prediction": "guess", "max_error": 0.2, "lot_size": 800},
    ],
)
def test_the_advised_rows_pass(options):
    missed = [t for t in certify(TABLE, "ill", **options).saved.targets if not t.met]
    needed = max(target.rows_needed for target in missed)
    assert certify(resized(needed), "ill", **options).ok
    assert needed <= options.get("lot_size", needed)
    assert needed < 1200 or not certify(resized(needed // 5), "ill", **options).ok


def test_losses_that_never_vary():
    def outcome(rows):
        return certify({"loss": [0.1] * rows}, loss="loss", range=(0, 1), max_error=0.101)

    needed = outcome(1000).saved.targets[0].rows_needed
    assert outcome(needed).ok
    assert not outcome(needed * 9 // 10).ok


def test_a_subgroup_that_the_rates_rule_out_gets_no_number():
    truth = np.array(["yes"] * 203 + ["no"] * 10)
    guess = np.array(["yes"] * 3 + ["yes", "no"] * 100 + ["no"] * 10)
    table = {"y": truth, "p": guess, "site": ["small"] * 3 + ["large"] * 210}
    result = certify(table, "y", prediction="p", by="site", min_sensitivity=0.6)
    assert result.saved.targets[0].rows_needed is None
