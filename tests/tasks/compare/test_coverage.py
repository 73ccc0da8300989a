"""Each set of claims fails no more often than allowed, where the usual method fails more.

Run as a script, it prints the rates of failure over many more trials.
"""

from fractions import Fraction

import numpy as np
import pytest
from scipy.stats import binom, sem, t

from certlearn.bounds import binomial_lower, binomial_upper, mcnemar_p, mean_lower, mean_upper
from certlearn.tasks.compare.logs.align import Scores
from certlearn.tasks.compare.logs.runs import Item
from certlearn.tasks.compare.ranking import compare_scores

DELTA = Fraction(1, 20)


def run(low, high=None, group_size=None, binary=True):
    low = np.asarray(low, float)
    items = [Item("", str(n), str(n // (group_size or 1))) for n in range(low.shape[1])]
    names = tuple(map(str, range(len(low))))
    scores = Scores(names, items, low, low if high is None else high, binary, ())
    return compare_scores(scores, DELTA, group="passage" if group_size else None)


def allowed(trials):
    """A sound method exceeds this on one seed in a thousand."""
    return binom.isf(1e-3, trials, float(DELTA))


def failures(result, truth):
    """Whether any score, any rank and any gap is wrong."""
    true = {str(place): score for place, score in enumerate(truth)}
    return np.array(
        [
            any(not m.lower <= true[m.name] <= m.upper for m in result.models),
            any(true[m.name] <= true[other] for m in result.models for other in m.beats),
            any(not g.lower <= true[g.first] - true[g.second] <= g.upper for g in result.gaps),
        ]
    )


def test_the_winner_among_40_equal_models(trials=60):
    rng, n = np.random.default_rng(0), 200
    ours, naive, crowned = np.zeros(3), 0, 0
    for _ in range(trials):
        right = rng.random((40, n)) < 0.7
        result = run(right)
        ours += failures(result, [0.7] * 40)
        crowned += len(result.could_be_best) < 40
        naive += binomial_lower(int(right.sum(axis=1).max()), n, DELTA / 2) > 0.7
    print(f"winner: ours {ours / trials}, ruled out {crowned / trials}, naive {naive / trials}")
    assert max(*ours, crowned) <= allowed(trials) < naive


def test_rank_intervals(trials=100):
    rng = np.random.default_rng(1)
    truth = np.repeat([0.8, 0.7, 0.5], 4)
    true_best, true_worst = np.repeat([1, 5, 9], 4), np.repeat([4, 8, 12], 4)
    ours = naive = informative = 0
    for _ in range(trials):
        shared = np.where(rng.random((12, 300)) < 0.6, rng.random(300), rng.random((12, 300)))
        result = run(shared < truth[:, None])
        ours += any(
            m.rank_best > true_best[int(m.name)] or m.rank_worst < true_worst[int(m.name)]
            for m in result.models
        )
        informative += len(result.could_be_best) <= 8
        only = (1 - result.pairs.units.low) @ result.pairs.units.low.T
        wins = mcnemar_p(only, only.T) <= float(DELTA) / 2
        naive += np.any((1 + wins.sum(0) > true_best) | (12 - wins.sum(1) < true_worst))
    print(f"ranks: ours {ours / trials}, naive {naive / trials}")
    assert ours <= allowed(trials) < naive
    assert informative > 0.95 * trials


def test_grouped_items(trials=100):
    rng = np.random.default_rng(2)
    ours, naive = np.zeros(3), np.zeros(3)
    for _ in range(trials):
        skill = np.repeat(rng.beta(0.7, 0.3, (2, 30)), 20, axis=1)
        right = rng.random(skill.shape) < skill
        ours += failures(run(right, group_size=20), [0.7, 0.7])
        naive += failures(run(right), [0.7, 0.7])
    print(f"groups: ours {ours / trials}, naive {naive / trials}")
    assert max(ours) <= allowed(trials) < min(naive)


def test_missing_scores_only_widen_the_claims():
    rng = np.random.default_rng(3)
    for group_size in [None, 2] * 10:
        right = (rng.random((3, 120)) < [[0.9], [0.6], [0.3]]).astype(float)
        hidden = rng.random(right.shape) < 0.1 * right  # Not at random.
        full = run(right, group_size=group_size)
        part = run(np.where(hidden, 0, right), np.where(hidden, 1.0, right), group_size)
        for model in part.models:
            known = next(other for other in full.models if other.name == model.name)
            assert model.lower <= known.lower and model.upper >= known.upper
            assert set(model.beats) <= set(known.beats)
        wide, narrow = (result.gap("0", "1") for result in (part, full))
        assert wide.lower <= narrow.lower + 1e-9 and wide.upper >= narrow.upper - 1e-9


def test_each_set_of_claims_spends_delta_once():
    """Simulations are too slack to catch a factor of two, so check the levels themselves."""
    right = np.arange(100) < np.array([[80], [60], [50], [45]])
    result = run(right)
    top, gap = result.models[0], result.gaps[0]
    assert (top.lower, top.upper) == (
        binomial_lower(80, 100, DELTA / 8),
        binomial_upper(80, 100, DELTA / 8),
    )
    halves = (1 + right[0] - right[1]) / 2
    assert gap.lower == pytest.approx(2 * mean_lower(halves, DELTA / 12) - 1)
    assert gap.upper == pytest.approx(2 * mean_upper(halves, DELTA / 12) - 1)


def test_fractional_scores_with_rare_failures(trials=70):
    rng, n = np.random.default_rng(4), 60
    ours, naive = np.zeros(3), 0
    for _ in range(trials):
        scores = np.where(rng.random((2, n)) < 0.03, 0, rng.choice([0.875, 1], (2, n)))
        ours += failures(run(scores, binary=False), [0.97 * 0.9375] * 2)
        margins = t.isf(float(DELTA) / 4, n - 1) * sem(scores, axis=1)
        naive += (np.abs(scores.mean(axis=1) - 0.97 * 0.9375) > margins).any()
    print(f"rare failures: ours {ours / trials}, naive {naive / trials}")
    assert max(ours) <= allowed(trials) < naive


def test_the_task_mean_on_files_sorted_by_score(trials=80):
    """Dealing by position would make every block alike, and the interval far too narrow."""
    rng, sizes, truths = np.random.default_rng(5), [200, 400, 400, 600], [0.3, 0.5, 0.5, 0.7]
    tasks = np.repeat(range(4), sizes)
    items = [Item(str(task), str(n)) for n, task in enumerate(tasks)]
    ours = naive = 0
    for _ in range(trials):
        parts = [np.sort(rng.random(n) < p) for n, p in zip(sizes, truths, strict=True)]
        parts[::2] = [part[::-1] for part in parts[::2]]
        low = np.concatenate(parts)[None].astype(float)
        scores = Scores(("0",), items, low, low, True, ())
        ours += failures(compare_scores(scores, DELTA, task_mean="task"), [0.5])[0]
        blocks = np.mean([part.reshape(200, -1).mean(axis=1) for part in parts], axis=0)
        naive += not mean_lower(blocks, DELTA / 2) <= 0.5 <= mean_upper(blocks, DELTA / 2)
    print(f"task mean: ours {ours / trials}, naive {naive / trials}")
    assert ours <= allowed(trials) < naive


if __name__ == "__main__":
    for check in (test_the_winner_among_40_equal_models, test_rank_intervals, test_grouped_items):
        check(trials=1000)
    test_fractional_scores_with_rare_failures(trials=1000)
    test_the_task_mean_on_files_sorted_by_score(trials=2000)
