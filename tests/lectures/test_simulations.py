"""The learners on sources whose truth is known. The tests of `audit` watch each statement."""

import numpy as np
import pytest
from scipy.stats import binom

import certlearn
from certlearn import bounds
from certlearn.classes import LossMatrix


@pytest.mark.parametrize(("rows", "enough"), [(176, True), (30, False)])
def test_closure_seldom_fails_at_its_sample_size_and_stays_in_the_true_box(rows, enough):
    rng, failures = np.random.default_rng(0), 0
    for _ in range(40):
        points = rng.random((rows, 2))
        box = certlearn.closure(points, (points < 0.6).all(axis=1)).model
        assert max(box.high) < 0.6
        failures += 0.36 - np.subtract(box.high, box.low).clip(0).prod() > 0.1
    assert (failures <= 2) == enough


def test_the_memorizer_has_no_training_error_and_true_error_one_half():
    x, fresh = np.split(np.random.default_rng(0).random(20_200), [200])
    memory = certlearn.memorizer(x, x > 0.5)
    assert memory.training_loss == 0
    assert np.mean(memory.predict(fresh) != (fresh > 0.5)) == pytest.approx(0.5, abs=0.01)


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
