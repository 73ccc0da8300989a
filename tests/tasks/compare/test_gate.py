"""The release gate: its verdict, its advice, and how often it passes."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import multinomial

from certlearn import InputError, bounds, compare, plan
from certlearn.bounds.mean import mean_ceiling
from certlearn.cli import main


def table(items, **changes):
    """The old model is right on every other item. Each new one wins and loses so many."""
    old = np.arange(items) % 2
    columns = {"old": old}
    for name, (won, lost) in changes.items():
        columns[name] = old.copy()
        columns[name][0 : 2 * won : 2], columns[name][1 : 2 * lost : 2] = 1, 0
    return columns


def gate(columns, margin="1%", **options):
    return compare(columns, against="old", margin=margin, **options).gate


def test_the_exit_status_is_the_verdict(tmp_path, capsys):
    path, page = tmp_path / "scores.csv", tmp_path / "page.html"
    pd.DataFrame(table(2000, same=(40, 40), broken=(0, 1000))).to_csv(path, index=False)
    command = ["compare", str(path), "--against", "old"]
    assert main(command) == 0
    assert main([*command, "--margin", "0.01", "--drop", "broken"]) == 0
    text = capsys.readouterr().out
    assert "Passed: same is no worse than old by more than 1 point" in text
    assert "same is 0.0 points ahead, and truly at most 0.8 points behind." in text
    assert main([*command, "--margin", "1%", "--json", "--report", str(page)]) == 1
    found = json.loads(capsys.readouterr().out)["gate"]
    assert (found["passed"], found["cleared"]) == (False, ["same"])
    assert "Gate not passed" in page.read_text() and "would not help" in page.read_text()


def test_all_passing_needs_no_share_of_delta_but_naming_does():
    near = dict.fromkeys("abcd", (38, 41))
    together, beside_a_failure = gate(table(2000, **near)), gate(table(2000, **near, e=(0, 99)))
    assert (
        together.passed
        and together.models[0].lower == gate(table(2000, a=(38, 41))).models[0].lower
    )
    assert (beside_a_failure.passed, beside_a_failure.cleared) == (False, ())


def test_the_advised_items_pass_at_the_same_rates():
    (model,) = gate(table(500, new=(10, 11))).models
    times = -(-model.units_needed // 500)
    assert gate(table(500 * times, new=(10 * times, 11 * times))).passed
    times -= 2
    assert not gate(table(500 * times, new=(10 * times, 11 * times))).passed


def test_missing_scores_count_against_the_new_model():
    columns = table(2000, new=(40, 40))
    columns["old"] = np.where(np.arange(2000) > 1900, np.nan, columns["old"])
    assert "Fill in the missing" in compare(columns, against="old", margin="1%").text()
    assert gate(columns, missing="drop").passed


def test_a_percentage_is_of_a_scale_of_1_or_100():
    columns = {name: 100 * scores for name, scores in table(2000, new=(40, 40)).items()}
    assert gate(columns, range=(0, 100)) == gate(columns, 1, range=(0, 100))
    with pytest.raises(InputError, match="own units"):
        gate(columns, range=(0, 200))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"margin": 0.01}, "--against"),
        ({"margin": 1, "against": "old"}, "write 1%"),
        ({"margin": -0.01, "against": "old"}, "at least 0"),
        ({"margin": "small", "against": "old"}, "must be a number"),
    ],
)
def test_a_bad_margin_is_refused(options, words):
    with pytest.raises(InputError, match=words):
        compare(table(10, new=(1, 1)), **options)


def passing(items, passes, most):
    """The (won, lost, tied) counts that pass, up to `most` won."""
    found, lost = [], 0
    for won in range(most):
        while passes(won, lost):
            lost += 1
        found += [(won, fewer, items - won - fewer) for fewer in range(lost)]
    return found


def test_it_passes_equal_models_often_and_models_at_the_margin_seldom():
    def ours(won, lost):
        return mean_ceiling([0, 0.5, 1], [won, 2000 - won - lost, lost], 0.05)[0] <= 0.505

    def chance(outcomes, won, lost):
        return multinomial.pmf(outcomes, 2000, [won, lost, 1 - won - lost]).sum()

    outcomes = passing(2000, ours, 100)
    most_lost = max(lost for won, lost, _ in outcomes if won == 40)
    assert [gate(table(2000, new=(40, most_lost + more))).passed for more in (0, 1)] == [
        True,
        False,
    ]
    power = chance(outcomes, 0.02, 0.02)
    assert power >= 0.65
    assert plan(margin="1%", disagreement="4%", rows=2000).chance == pytest.approx(power, abs=0.001)
    assert all(chance(outcomes, won, won + 0.01) <= 0.05 for won in (1e-9, 0.001, 0.015, 0.025))

    by_t_test = passing(
        2000, lambda w, x: (w - x + 20) > 1.645 * (w + x - (w - x) ** 2 / 2000) ** 0.5, 100
    )
    assert chance(by_t_test, 1e-9, 0.01) > 0.05


def test_the_planned_items_pass_as_often_as_promised():
    found = plan(margin="5%", gap="-1%", disagreement="9%", power=0.7)
    rng, n = np.random.default_rng(0), found.rows
    draws = rng.multinomial(n, [0.04, 0.91, 0.05], 300)
    passed = [bounds.mean_upper(np.repeat([0, 0.5, 1], draw), 0.05) <= 0.525 for draw in draws]
    assert 0.7 <= found.chance < 0.72 and np.mean(passed) == pytest.approx(0.7, abs=0.07)
    three = plan(margin="5%", gap="-1%", disagreement="9%", rows=n, models=4)
    assert 1 - three.chance == pytest.approx(3 * (1 - found.chance))


def test_the_gate_on_a_rubric_with_rare_disasters():
    """The new model ties or gains a grade, but loses everything so often that it is too bad."""
    rng, n, trials = np.random.default_rng(1), 100, 2000
    gaps, chances = np.array([-1, 0, 0.25]), [0.025, 0.915, 0.06]
    margin = -float(gaps @ chances) - 1e-6
    draws, repeats = np.unique(rng.multinomial(n, chances, trials), axis=0, return_counts=True)
    ours = naive = 0
    for draw, times in zip(draws, repeats, strict=True):
        leads = np.repeat(gaps, draw)
        if leads.mean() > 0:  # No other draw comes near passing.
            old = np.where(leads < 0, 1, 0.5)
            ours += times * gate({"old": old, "new": old + leads}, margin).passed
        naive += times * (leads.mean() - 1.66 * leads.std(ddof=1) / n**0.5 >= -margin)
    assert ours / trials <= 0.05 < 0.065 < naive / trials
