"""The lectures' claims, and the learners' ceilings, on sources whose truth is known."""

import numpy as np
import pytest
from scipy.stats import binom

import certlearn
from benchmarks import lectures
from certlearn import bounds
from certlearn.classes import LossMatrix


def test_closure_at_its_sample_size_seldom_fails_and_makes_no_false_positive():
    rng = np.random.default_rng(0)
    failures, false_positives = lectures.closure_trials(rng, 60)
    assert failures <= 0.05 and false_positives == 0
    assert lectures.closure_trials(rng, 20, rows=30)[0] > 0.05


def test_the_memorizer_has_no_training_error_and_true_error_one_half():
    training, true = lectures.memorizer_trials(np.random.default_rng(0), 2)
    assert training == 0 and true == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize("simulation", lectures.IN_THE_MEAN.values())
def test_a_claim_holds_in_the_mean(simulation):
    mean, bound = simulation(np.random.default_rng(0), 8)
    assert mean <= bound


@pytest.mark.parametrize("zero_one", [True, False])
def test_the_ceiling_of_erm_covers_the_best_of_many_equal_models(zero_one):
    rng, trials = np.random.default_rng(1), 120
    family = LossMatrix(zero_one=zero_one)
    fits = [certlearn.erm(rng.random((100, 16)) < 0.3, family=family) for _ in range(trials)]
    allowed = binom.isf(1e-6, trials, 0.05)
    assert sum(fit.error_upper < 0.3 for fit in fits) <= allowed
    unpaid = (bounds.binomial_upper(round(100 * fit.training_loss), 100, 0.05) for fit in fits)
    assert sum(ceiling < 0.3 for ceiling in unpaid) > allowed


def test_every_bound_in_the_table_covers_intervals_on_noise():
    rng, fooled = np.random.default_rng(2), 0
    for _ in range(20):
        x, y = rng.random(300), rng.random(300) < 0.5
        table = certlearn.complexity(x, y, family="interval", draws=5, jobs=1).comparison
        assert table.shared_upper >= 0.5 >= table.bounds["best-in-class"].value
        fooled += bounds.binomial_upper(table.errors, 300, 0.05) < 0.5
    assert fooled > 5
