"""Seeded coverage on sources whose true error is known: benchmarks/violations.py, in small."""

from fractions import Fraction

import numpy as np
import pytest
from scipy.stats import binom

from benchmarks.violations import SETS, SOURCES, source, trial
from certlearn.certificate import claims
from certlearn.certificate.candidate import fixed, spelled
from certlearn.certificate.sample import sample_of
from certlearn.certificate.spec import ClaimSpec
from certlearn.families.family import Budget, Problem
from certlearn.families.tree.exact import search_tree
from certlearn.support.parallel import Workers
from certlearn.tasks.fit.ladder import FitOptions
from tests.certificates import issue

DELTA = Fraction(1, 5)


def allowed(trials):
    """A sound bound fails more often than this on one seed in ten thousand."""
    return binom.isf(1e-4, trials, float(DELTA))


def failures(names, options, trials):
    outcomes = [trial(names[seed % len(names)], options, seed)[1] for seed in range(trials)]
    return {kind: sum(kind in failed for failed in outcomes) for kind in SETS}


@pytest.mark.parametrize("method", ["ladder", "occam", "holdout"])
def test_every_set_of_claims_holds(method):
    options = FitOptions("tree", method, DELTA, max_depth=2)
    assert max(failures((*SOURCES,), options, 60).values()) <= allowed(60)


def test_regression_holds():
    assert failures(("regression",), FitOptions(delta=DELTA), 30)["error"] <= allowed(30)


def test_the_ladder_fails_on_noise_if_the_bits_are_dropped(monkeypatch):
    options = FitOptions("stump", delta=DELTA, floor=False)
    assert failures(("noise",), options, 80)["error"] <= allowed(80)
    monkeypatch.setattr(claims, "bits_up", lambda mass: 0.0)
    assert failures(("noise",), options, 80)["error"] > allowed(80)


def test_the_best_stump_on_noise_holds_only_when_it_is_spelled_out():
    misses = {"occam": 0, "fixed": 0}
    for seed in range(60):
        rows = source("noise").draw(np.random.default_rng(seed))
        stump = search_tree(Problem(rows, max_depth=1), None, Budget()).model
        models = {"occam": spelled("stump", stump, sample_of(rows)), "fixed": fixed(stump, "stump")}
        for method, model in models.items():
            saved = issue(rows, model, ClaimSpec(method, DELTA), Workers(1))
            misses[method] += saved.certificate.error_upper < 0.5
    assert misses["occam"] <= allowed(60) < misses["fixed"]
