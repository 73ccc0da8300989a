"""`certlearn plan`, as a user calls it."""

import json
from fractions import Fraction

import numpy as np
import pytest
from scipy.stats import hypergeom

from certlearn import bounds, plan
from certlearn.bounds.lots import most_in_lot
from certlearn.cli import main
from certlearn.data.columns import Field, Schema
from certlearn.models.code import SpelledCode
from certlearn.models.text.parser import parse_rules
from certlearn.models.validity import belongs
from certlearn.tasks.plan import models as plan_models


@pytest.fixture
def run(capsys):
    """Run a plan both ways, and return its JSON and its text."""

    def both(options):
        assert main(["plan", *options.split(), "--json"]) == 0
        found = json.loads(capsys.readouterr().out)
        assert {"rows", "max_errors", "alternatives"} <= found.keys()
        assert all({"bound", "rows"} <= other.keys() for other in found["alternatives"])
        assert main(["plan", *options.split()]) == 0
        return found, capsys.readouterr().out

    return both


def sizes(found):
    return {other["bound"]: other["rows"] for other in found["alternatives"]}


def test_no_errors_expected(run):
    found, text = run("--max-error 2%")
    assert (found["rows"], found["max_errors"]) == (149, 0)
    assert found["rows_by_errors"] == [149, 236, 313, 386]
    assert text.startswith("Label 149 rows to show that true error is at most 2%, with 95%")


def test_both_ends_of_the_saw_tooth_are_reported(run):
    found, text = run("--max-error 0.02 --true-error 0.01")
    assert (found["rows"], found["max_errors"], found["rows_stable"]) == (969, 12, 1091)
    assert "from 1,091 rows on" in text
    assert "149 rows would do with no errors, but would pass only 22.4%" in text


def test_results_side_by_side(run):
    found, text = run("--max-error 0.1 --class-size 1000")
    assert sizes(found)["finite-erm"] == 2120
    assert sizes(found)["chebyshev"] == 2_000_000
    assert sizes(found)["vc"] == bounds.vc_rows(9, 0.1, 0.05).rows
    assert "chebyshev" not in text
    assert "chebyshev" in plan(0.1, class_size=1000).text(verbose=True)
    assert run("--max-error 0.1 --bits 10")[0]["rows"] == plan(0.1, class_size=1024).rows


def test_closure_is_offered_only_for_a_perfect_box(run):
    box = "--max-error 0.1 --family box --columns 2"
    assert sizes(run(box)[0])["closure"] == 176
    assert "closure" not in sizes(run(box + " --true-error 0.01")[0])


@pytest.mark.parametrize("family", plan_models.USUAL_CONDITIONS)
def test_a_family_states_its_model(run, family):
    found, text = run(f"--max-error 0.2 --true-error 0.1 --family {family}")
    model = found["model"]
    assert belongs(family, plan_models._typical(family, model["conditions"], 10))
    assert f"of {model['conditions']} " in text
    assert "on 10 number columns" in text
    assert found["rows"] == plan(0.2, true_error=0.1, bits=model["bits"]).rows
    assert plan(0.2, family=family, columns=500).question.model.bits > model["bits"]


def test_a_family_is_priced_like_a_real_model():
    fields = tuple(Field(name, "number") for name in "abc")
    schema = Schema(fields, Field("y", "text"), ("no", "yes"))
    stump = parse_rules("if b <= 47: yes\nelse: no", schema).form
    assumed = plan(0.1, family="stump", columns=3).question.model
    assert assumed.bits == pytest.approx(SpelledCode(schema).bits("stump", stump))


def test_what_given_rows_can_show(run):
    found, text = run("--rows 10")
    assert found["error_upper"] == pytest.approx(0.258866, abs=1e-6)
    assert "at most 25.9%" in text
    found, text = run("--rows 10 --max-error 10%")
    assert (found["max_errors"], found["chance"], found["rows_by_errors"][0]) == (None, 0, 29)
    assert "cannot show" in text
    found, _ = run("--rows 190 --max-error 0.1 --true-error 0.05")
    assert round(found["chance"], 2) == 0.76


def test_the_reverse_agrees_with_each_result(run):
    options = "--family box --columns 2 --conditions 2"
    for bound, rows in sizes(run(f"--max-error 0.1 {options}")[0]).items():
        if rows < 10**15:
            back = plan(rows=rows, family="box", columns=2, conditions=2).alternatives
            assert 0.095 < next(a.error_upper for a in back if a.bound == bound) <= 0.1 + 1e-15


def test_equal_losses_pass_at_the_size_given_for_them(run):
    rows = sizes(run("--max-error 0.115 --true-error 0.1")[0])["mean"]
    assert (
        bounds.mean_upper([0.1] * rows, 0.05) <= 0.115 < bounds.mean_upper([0.1] * (rows - 1), 0.05)
    )


@pytest.mark.parametrize(("size", "wrong", "most"), [(500, 0, 5), (300, 6, 15), (90, 9, 9)])
def test_a_lot_is_planned_for_the_bound_on_lots(run, size, wrong, most):
    found, text = run(
        f"--lot-size {size} --max-error {(most + 0.5) / size} --true-error {wrong / size}"
    )
    counts, n = np.arange(most + 1)[:, None], np.arange(1, size + 1)
    allowed = (hypergeom.cdf(counts, size, most + 1, n) < 0.05).sum(axis=0) - 1
    enough = hypergeom.cdf(allowed, size, wrong, n) >= 0.8
    assert (found["rows"], found["rows_stable"]) == (n[enough][0], n[~enough][-1] + 1)
    assert most_in_lot(found["max_errors"], found["rows"], size, 0.05) <= most
    assert f"sample of the lot of {size}" in text


def test_what_a_sample_of_a_lot_can_show(run):
    found, text = run("--lot-size 500 --rows 200")
    assert found["error_upper"] == 0.01 and "1.49%  the same, for an endless source" in text


def test_sequential(run):
    found, text = run("--sequential --max-error 2% --true-error 1%")
    assert found["rows_median"] < found["rows"] == found["rows_expected"] < found["rows_stable"]
    assert f"Expect about {found['rows']:,} labels" in text
    assert sizes(found)["plan"] == 969
    assert run("--sequential --max-error 2% --rows 224")[0]["chance"] == 0
    assert run("--sequential --max-error 2% --rows 225")[0]["chance"] == 1


@pytest.mark.parametrize("models", [2, 5])
def test_a_gap_is_planned_for_the_test_that_compares(run, models):
    found, text = run(f"--gap 5% --disagreement 0.15 --models {models}")
    assert "15% of items" in text
    rng = np.random.default_rng(9)
    only_first, only_second, _ = rng.multinomial(found["rows"], [0.05, 0.1, 0.85], 3000).T
    p_values, wins = np.ones((models, models)), []
    for p_values[0, 1] in bounds.mcnemar_p(only_first, only_second):
        wins.append(bounds.proven_wins(p_values, Fraction(1, 20))[0, 1])
    assert np.mean(wins) == pytest.approx(0.8, abs=0.025)
    fewer, _ = run(f"--gap 5% --disagreement 0.15 --models {models} --rows {found['rows'] - 1}")
    assert fewer["chance"] < 0.8 <= found["chance"]


@pytest.mark.parametrize(
    "options",
    [
        "--max-error 0.01 --bits 5000",
        "--max-error 1e-9 --true-error 1e-10",
        "--max-error 0.999 --true-error 0.5 --confidence 50 --power 0.01",
        "--max-error 0.5 --sequential --true-error 0.1 --power 0.999999 --class-size 3",
        "--rows 1 --true-error 1 --bits 10000",
        "--rows 1000000000 --true-error 0.3 --max-error 0.1",
        "--max-error 0.1 --family linear --columns 1",
        "--gap 0.99",
        "--margin 0.99 --gap 1 --power 0.01",
        "--margin 0 --gap 0.3 --confidence 99.9999",
        "--margin 5% --gap -1% --rows 1",
        "--max-error 0.5 --lot-size 1",
        "--rows 7 --lot-size 7 --true-error 1",
        "--max-error 1e-6 --true-error 5e-7 --lot-size 1000000000 --class-size 9",
    ],
)
def test_extremes(run, options):
    assert run(options)[0]["rows"] >= 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "--max-error 2%"),
        ("--sequential --rows 9", "--max-error 2%"),
        ("--max-error 2", "Write 2% as"),
        ("--max-error 1e-300", "too close to 0"),
        ("--max-error 0.02 --true-error 0.02", "must be below max_error"),
        ("--max-error 0.02 --true-error 0.0199999", "too large"),
        ("--max-error 0.02 --true-error 0.0199999 --sequential", "too large"),
        ("--max-error 0.02 --power 1", "power must be"),
        ("--max-error 0.02 --bits nan", "finite number"),
        ("--max-error 0.02 --bits 3 --class-size 8", "Give only one"),
        ("--max-error 0.02 --class-size 0", "class_size"),
        ("--max-error 0.02 --family tre", 'Did you mean "tree"'),
        ("--max-error 0.02 --family stump --conditions 2", "stump"),
        ("--max-error 0.02 --columns 2", "give family too"),
        ("--max-error 0.02 --models 3", "give gap too"),
        ("--max-error 0.02 --gap 0.01", "leave one out"),
        ("--gap 0.1 --disagreement 0.05", "at least the gap"),
        ("--gap 1e-9", "too large"),
        ("--margin 1% --gap -1%", "cannot be expected to pass"),
        ("--margin 0", "cannot be expected to pass"),
        ("--margin 1e-7", "too large"),
        ("--margin 1% --max-error 2%", "leave one out"),
        ("--lot-size 50 --rows 51", "cannot come from a lot of 50"),
        ("--lot-size 50 --max-error 3% --true-error 2.5%", "allows only 1"),
        ("--lot-size 50 --max-error 3% --sequential", "endless source"),
        ("--rows 0", "rows must be"),
    ],
)
def test_bad_input(capsys, options, message):
    assert main(["plan", *options.split()]) == 2
    assert message in capsys.readouterr().err
