"""`Monitor`, and the job under it."""

import json
import pickle
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

from certlearn import InputError, Monitor, plan
from certlearn.bounds import SequentialTest
from certlearn.tasks.certify.sequential.betting import sequential

TARGET, DELTA = Fraction(1, 10), Fraction(1, 20)


def test_any_batching_stops_at_the_first_decision():
    rng, test, seen = np.random.default_rng(3), SequentialTest(TARGET, DELTA), set()
    for error in np.linspace(0, 0.3, 25):
        wrong = rng.random(300) < error
        answers = [test.decide(k, n) for n, k in enumerate(wrong.cumsum(), 1)]
        stop = next((n for n, answer in enumerate(answers, 1) if answer != "keep going"), 300)
        expected = answers[stop - 1], wrong[:stop].sum(), stop
        whole = sequential(wrong, TARGET, DELTA)
        assert (whole.decision, whole.errors, whole.rows) == expected
        assert (whole.errors_seen, whole.rows_seen) == (wrong.sum(), 300)
        for batches in (wrong.tolist(), np.split(wrong, np.sort(rng.integers(0, 300, 9)))):
            monitor = Monitor(0.1)
            for batch in batches:
                monitor.update(batch)
            assert (monitor.decision, monitor.errors, monitor.rows) == expected
        seen.add(whole.decision)
    assert seen == {"shown", "refuted", "keep going"}


def test_fractional_losses_stop_alike_in_any_batching_and_survive_a_pickle():
    losses = np.append([0, 1, 0, 0], np.random.default_rng(5).choice([0, 0.1, 0.25], 400))
    whole, stepwise = sequential(losses, Fraction(1, 5), DELTA), Monitor(0.2)
    for loss in losses[:30]:
        stepwise.update(loss)
    stepwise = pickle.loads(pickle.dumps(stepwise))
    assert stepwise.update(losses[30:]) == "shown"
    assert stepwise.to_dict() == whole.to_dict()
    assert 30 < whole.rows < 200
    assert str(stepwise).startswith("Shown: true mean loss is at most 0.2,")


def test_fractional_losses_at_the_target_are_seldom_called_shown():
    """Looking at a fixed-size 95% limit after each label would be wrong far more often."""
    losses = np.random.default_rng(6).choice([0, 0.25, 0.75], (150, 400), p=[0.4, 0.4, 0.2])
    decisions = [sequential(run, Fraction(1, 4), DELTA).decision for run in losses]
    counts = np.arange(1, 401)
    naive = (losses.cumsum(axis=1) / counts + 1.645 * losses.std() / counts**0.5 < 0.25).any(axis=1)
    assert decisions.count("shown") <= binom.isf(1e-4, 150, 0.05) < naive.sum()


def test_the_plan_foretells_the_stops():
    rng = np.random.default_rng(4)
    stops = np.array([sequential(rng.random(3000) < 0.04, TARGET, DELTA).rows for _ in range(400)])
    planned = plan(TARGET, true_error=0.04, sequential=True)
    assert stops.mean() == pytest.approx(planned.rows, rel=0.1)
    assert (stops <= planned.rows).mean() == pytest.approx(planned.chance, abs=0.07)


def test_the_advice_on_clean_labels_is_exact():
    monitor = Monitor("2%", "99%", tried=3)
    monitor.update([0, 1, 0, 0])
    needed = monitor.to_dict()["clean_rows_needed"]
    assert f"{needed} more labels with no error" in str(monitor)
    assert monitor.update([False] * (needed - 1)) == "keep going"
    assert not monitor.ok
    assert monitor.error_upper > 0.02
    assert monitor.update(0) == "shown"
    assert monitor.ok
    assert monitor.error_upper <= 0.02
    assert "Pays for 3 models" in monitor.text()


def test_tried_divides_delta():
    clean = np.zeros(500)
    assert sequential(clean, TARGET, DELTA, 8).rows == sequential(clean, TARGET, DELTA / 8).rows
    assert sequential(clean, TARGET, DELTA, 8).rows > sequential(clean, TARGET, DELTA).rows


def test_sorted_labels_are_called_out():
    monitor = Monitor(0.02)
    assert monitor.update([0] * 300 + [1] * 100) == "shown"
    assert not monitor.ok
    assert "sorted or drifting" in monitor.text()


def test_refuted_and_empty():
    monitor = Monitor(0.02)
    assert monitor.update([]) == "keep going"
    assert monitor.error_upper == 1
    assert monitor.update(pd.Series([1, 1, 1, 1])) == "refuted"
    assert str(monitor).startswith("Refuted: true error is above 2%, with 95% confidence.")
    assert json.loads(json.dumps(monitor.to_dict()))["decision"] == "refuted"


def test_a_monitor_can_be_put_away_and_resumed():
    monitor = Monitor(0.02)
    monitor.update([0] * 200)
    resumed = pickle.loads(pickle.dumps(monitor))
    assert resumed.update([0] * 50) == "shown"
    assert (resumed.rows, monitor.rows) == (225, 200)


@pytest.mark.parametrize(
    "outcomes",
    [1.5, [0, 2], [0, -1], [0, None], [0, np.nan], "1", [[0, 1]], [0, [1]], [0, pd.NA], {0, 1}],
)
def test_bad_outcomes_count_for_nothing(outcomes):
    monitor = Monitor(0.02)
    with pytest.raises(InputError, match="1 or True where the model was wrong"):
        monitor.update(outcomes)
    assert monitor.to_dict()["rows_seen"] == 0


@pytest.mark.parametrize("options", [{"max_error": 2}, {"confidence": 0.05}, {"tried": 0}])
def test_bad_options(options):
    with pytest.raises(InputError, match=next(iter(options))):
        Monitor(**{"max_error": 0.02} | options)


@pytest.mark.parametrize("max_error", ["1e-30", "1e-400", "0." + "9" * 60])
def test_targets_at_the_extremes_are_never_decided_wrongly(max_error):
    monitor = Monitor(max_error)
    tiny = "e" in max_error
    assert monitor.update([not tiny] * 50) == "keep going"
    assert str(monitor)


def test_rounding_a_loss_up_does_not_refute_a_target_that_it_meets():
    """0.5001 is kept as 0.500244, which is above the target."""
    monitor = Monitor(0.5002)
    monitor.update(np.full(70_000, 0.5001))
    assert monitor.decision == "keep going"
    assert sequential(np.full(1000, 0.53), Fraction(1, 2), DELTA).decision == "refuted"
