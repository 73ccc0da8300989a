"""The lectures' claims, and the learners' ceilings, on sources whose truth is known."""

import numpy as np
import pytest
from scipy.stats import binom

import certlearn
from certlearn import bounds, covers
from certlearn.classes import Finite, LinearBall, LossMatrix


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


# Each simulation gives its quantity less its bound on one sample, then the same for a control.


def mdl_claim(rng):
    """2^17 models whose losses are fair coins of ±1. The control has no penalty."""
    deviation = np.abs(rng.binomial(100, 0.5, 2**17) / 50 - 1).max()
    bound = bounds.mdl_claim(100).value
    return deviation - bounds.mdl_penalty(17, 100) - bound, deviation - bound


def mdl_oracle(rng):
    """A short model of error 0.05, and one that spells out the labels. The control has c = 0."""
    x = rng.random(400)
    y = (x > 0.5) ^ (rng.random(400) < 0.05)
    family = Finite({"0.05": lambda x: x > 0.5, "0.5": lambda x: y}, bits=[1, 401])
    chosen = (certlearn.mdl(x, y, family=family, constant=c).description for c in (1, 0))
    return [float(error) - bounds.mdl_oracle(0.05, 400, 1).value for error in chosen]


def cover(rng, dimensions, bound):
    """On fair signs every w has true loss 0. The control does not pay for the cover's size."""
    points = rng.normal(size=(1_000, dimensions))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    gap = -certlearn.erm(points, rng.choice([-1, 1], 1_000), family=LinearBall()).training_loss
    gamma = covers.choose_gamma(1_000, dimensions)
    return gap - bound(gamma).value, gap - bounds.cover(1, gamma, 1_000, 2).value


def cover_line(rng):
    return cover(rng, 1, lambda gamma: bounds.cover_linear_1d(gamma, 1_000))


def cover_ball(rng):
    return cover(rng, 2, lambda gamma: bounds.cover_linear_d(2, gamma, 1_000))


def symmetrization(rng):
    """On noise every interval errs half the time. The control measures only the two constants."""
    x, y = rng.random(200), rng.random(200) < 0.5
    result = certlearn.complexity(x, y, family="interval", draws=10, jobs=1)
    gap = 0.5 - result.comparison.training_loss
    constants = np.abs(rng.binomial(200, 0.5, 100) / 200 - 0.5).mean()
    return [gap - bounds.symmetrization(value).value for value in (result.rademacher, constants)]


@pytest.mark.parametrize("trial", [mdl_claim, mdl_oracle, cover_line, cover_ball, symmetrization])
def test_a_claim_holds_in_the_mean_and_its_control_does_not(trial):
    rng = np.random.default_rng(0)
    claim, control = np.mean([trial(rng) for _ in range(20)], axis=0)
    assert claim <= 0 < control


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
