"""The sequential test on losses between 0 and 1."""

from collections import Counter

import numpy as np
from scipy.stats import binom

from certlearn.bounds.betting import BettingTest, sequential_ceiling


def test_losses_of_0_and_1_stop_where_the_counts_do():
    test, rng = BettingTest(0.2, 0.05), np.random.default_rng(0)
    for rate in (0.1, 0.15, 0.3):
        wrong = rng.random(5000) < rate
        decision, _, (right, errors) = test.first_decision([], [], wrong)
        looks = (test.decide(int(k), n + 1) for n, k in enumerate(np.cumsum(wrong)))
        first = next((n + 1, found) for n, found in enumerate(looks) if found != "keep going")
        assert (right + errors, decision) == first


def test_fractional_losses_stop_at_the_same_unit_however_they_are_batched():
    test, losses = BettingTest(0.205, 0.05), np.random.default_rng(1).beta(2, 8, 20_000)
    decision, values, counts = test.first_decision([], [], losses)
    state = "keep going", [], []
    for batch in np.array_split(losses, 7):
        if state[0] == "keep going":
            state = test.first_decision(*state[1:], batch)
    stop = int(counts.sum())
    assert (decision, state[0], state[2].sum()) == ("shown", "shown", stop)
    before = losses[: stop - 1], np.ones(stop - 1)
    assert sequential_ceiling(values, counts, 0.05) <= 0.205 < sequential_ceiling(*before, 0.05)
    assert test.clean_rows_to_show(*before) == 1


def test_fractional_losses_at_the_target_are_seldom_decided():
    rng, trials = np.random.default_rng(2), 150
    runs = rng.choice([0, 0.25, 0.75], (trials, 400), p=[0.4, 0.4, 0.2])
    allowed = binom.isf(1e-6, trials, 0.1)

    def wrong(delta):
        test = BettingTest(0.25, delta)
        return Counter(test.first_decision([], [], run)[0] for run in runs)

    assert all(n <= allowed for found, n in wrong(0.1).items() if found != "keep going")
    assert wrong(0.8)["shown"] > allowed
