import json
import math
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

import certlearn
from certlearn import bounds
from certlearn.bounds import Bound
from certlearn.classes import Countable, Finite, LinearBall, LossMatrix, Thresholds
from certlearn.cli import main
from certlearn.lectures.classes.samples import Given
from certlearn.tasks.audit.checks import Check, judged
from certlearn.tasks.audit.statements.run import STATEMENTS
from certlearn.tasks.audit.truth import ClassOnSample, ClassOnSource
from tests.lectures.own_classes import Above
from tests.tables import dataset

audit = partial(certlearn.audit, jobs=1)
CUTS = Finite([partial(np.less, cut) for cut in np.arange(21) / 20])


@pytest.fixture(scope="module")
def table():
    x = np.arange(1_000) // 10 / 100 + 0.005
    return {"x": x, "y": (x > 0.3) ^ (np.arange(1_000) % 10 < 3)}


def by_name(result):
    return {method.name: method for method in result.methods}


def test_every_corrected_statement_holds_and_the_memorizer_refutes_the_naive_radius():
    found = {}
    for source in ("noisy-threshold", "line", "ball"):
        result = audit(source, statement="all", trials=20, seed=1)
        assert result.ok and "Left out" in str(result)
        json.dumps(result.to_dict(), allow_nan=False)
        found |= by_name(result)
    found |= by_name(audit("rectangle", statement="closure", rows=176, trials=20))
    assert set(found) == set(STATEMENTS)
    assert {name for name in found if found[name].verdict != "holds"} == {"memorizer"}
    assert found["memorizer"].verdict == "fails" and not found["memorizer"].certified


def test_claim_2_as_printed_fails_on_the_coins_and_its_correction_holds(tmp_path, capsys):
    words = ["audit", "coins", "--rows", "100", "--trials", "30", "--jobs", "1", "--json"]
    asked = ["--statement", "cover-as-printed", "--statement", "cover"]
    assert main([*words, *asked, "--report", str(tmp_path / "page.html")]) == 0
    corrected, printed = json.loads(capsys.readouterr().out)["methods"]
    assert (printed["verdict"], corrected["verdict"]) == ("fails", "holds")
    assert printed["mean_upper"] == pytest.approx(math.sqrt(math.log(1024) / 100))
    assert printed["value_interval"][0] < 0.322 < printed["value_interval"][1]
    assert "Refuted: cover-as-printed" in (tmp_path / "page.html").read_text()


def test_each_bound_of_erm_is_judged_by_its_own_quantity(table):
    """Every model errs 30% of the time or more, which a bound on excess error allows."""

    def bound(model, X, y):
        excess = model.bounds["excess"]
        floor = bounds.best_in_class(model.errors, len(y), 0.05)
        gap = bounds.finite_expected(21, len(y))
        sound = {**model.bounds, "floor": floor, "gap": gap}
        return sound | {
            "as a number": excess.value,
            "no excess": replace(excess, value=-1e-6),
            "high floor": replace(floor, value=model.training_loss + 0.03),
            "low gap": replace(gap, value=gap.value / 10),
        }

    learner = partial(certlearn.erm, family=CUTS)
    found = by_name(audit(table, "y", learner=learner, bound=bound, rows=400, trials=40))
    failed = {name for name in found if found[name].verdict != "holds"}
    assert failed == {"as a number", "no excess", "high floor", "low gap"}
    assert all(found[name].verdict == "fails" for name in failed)
    assert found["floor"].values == pytest.approx([0.3] * 40)
    assert found["excess"].values == pytest.approx(np.array(found["excess"].true_errors) - 0.3)


def test_the_mdl_claim_fails_without_its_penalty():
    """Among 2^16 models whose losses are fair coins, the largest deviation passes 4/√n."""
    coins = np.random.default_rng(0).choice(np.array([-1, 1], np.int8), (64, 2**16))
    source = ClassOnSource(LossMatrix(-1, 1), Given.of(np.vstack([coins, -coins]), None))
    source.true_shares = np.full(2**16, 0.5)
    sample = ClassOnSample(source, np.random.default_rng(0).integers(0, 128, 36), 0)
    assert sample.beyond_penalty()[0] < bounds.mdl_claim(36).value < sample.deviation[0]
    assert sample.beyond_penalty()[0] == sample.deviation[0] - bounds.mdl_penalty(16, 36)


def test_the_strips_of_the_closure_proof_are_missed_as_often_as_it_allows():
    """Each of four strips of mass ln(4/δ)/n is empty with chance near δ/4."""
    result = audit("rectangle", statement="closure:strips", rows=40, trials=300, confidence=0.5)
    (strips,) = result.methods
    assert strips.mean_upper == pytest.approx(math.log(8) / 40)
    assert strips.verdict == "holds" and 0.25 < strips.violations / 300 < 0.5


def test_a_learner_on_a_loss_matrix_of_the_users():
    losses = np.random.default_rng(0).uniform(-1, 3, (300, 20))
    learner = partial(certlearn.erm, family=(family := LossMatrix(-1, 3)))
    options = {"learner": learner, "bound": lambda model, X, y: model.bounds, "trials": 3}
    excess = by_name(audit(losses, family=family, **options))["excess"]
    assert set(np.round(excess.true_errors, 9)) <= set(losses.mean(axis=0).round(9))
    assert excess.values == pytest.approx(excess.true_errors - losses.mean(axis=0).min())


def test_the_positive_label_is_the_learners(table):
    learner = partial(certlearn.erm, family=Thresholds("below"), positive=False)
    result = audit(table, "y", learner=learner, bound=lambda m, X, y: m.bounds["excess"], trials=3)
    (method,) = result.methods
    assert method.values == pytest.approx(np.array(method.true_errors) - 0.3)


def test_a_bound_is_held_to_its_own_delta_and_an_unknown_quantity_is_noted(table):
    def bound(model, X, y):
        upper = bounds.binomial_upper(int((~y).sum()), len(y), 0.3)
        return Bound("mine", "probability", "risk", upper, 0.3)

    result = audit(table, "y", learner=lambda X, y: lambda X: True, bound=bound)
    assert result.ok and result.methods[0].violations > 15 and '"risk" is unknown' in str(result)


def test_searched_listed_and_own_classes_agree_on_every_quantity():
    rng = np.random.default_rng(0)
    x = rng.integers(0, 12, 90)
    data = dataset({"x": x}, ((x > 4) ^ (rng.random(90) < 0.3)).astype(int))
    labels = np.array(data.schema.labels)[data.target.values].astype(int)
    rows = Given.of(x, labels)
    listed = Finite([partial(np.less, cut) for cut in range(-1, 12)])
    own = certlearn.erm(x, labels, family=Above()).family
    sources = [ClassOnSource(*pair) for pair in ((Thresholds(), data), (listed, rows), (own, rows))]
    for seed in range(3):
        drawn = rng.integers(0, 90, 24)
        figures = [
            (s.gap, s.deviation, s.ghost_gap, s.swapped_gap, s.rademacher, s.source.least_error)
            for s in (ClassOnSample(source, drawn, seed) for source in sources)
        ]
        wrong = (x > np.arange(-1, 12)[:, None]) != (data.target.values == 1)
        assert figures[0][0][0] == pytest.approx((wrong.mean(1) - wrong[:, drawn].mean(1)).max())
        assert np.allclose(figures[0], figures[1]) and np.allclose(figures[0], figures[2])


@pytest.mark.parametrize("loss", ["linear", "absolute"])
def test_the_gap_of_the_ball_is_that_of_a_fine_grid(loss):
    rng = np.random.default_rng(0)
    x, y = rng.uniform(-1, 1, (2, 60)).round(1)
    answers = np.linspace(-0.7, 0.7, 7_001)[:, None] * x
    losses = np.abs(answers - y) if loss == "absolute" else -answers * y
    source = ClassOnSource(LinearBall(0.7, loss=loss), Given.of(x, y))
    for _ in range(5):
        drawn = rng.integers(0, 60, 9)
        gap = (losses.mean(1) - losses[:, drawn].mean(1)).max()
        assert ClassOnSample(source, drawn, 0).gap == pytest.approx((gap, gap), abs=1e-4)


def test_other_classes_get_the_statements_that_stay_valid(table):
    options = {"rows": 50, "trials": 2}
    inexact = audit(table, "y", family=Above(exact=False), **options)
    assert set(by_name(inexact)) == {
        "hoeffding",
        "chebyshev:fixed",
        "erm-ceiling",
        "cover-threshold",
    }
    assert "symmetrization" in by_name(audit(table, "y", family=Above(), **options))
    assert "erm-ceiling" not in by_name(
        audit(table, "y", family=DecisionTreeClassifier(), **options)
    )
    endless = Countable(((partial(np.less, 1 / n), n) for n in range(1, 99)), limit=5)
    assert "the first 5 " in str(
        audit("threshold", family=endless, statement="mdl-claim", trials=2)
    )


def test_statements_give_the_same_on_any_workers():
    options = {"statement": ["symmetrization", "mdl-oracle"], "trials": 4}
    assert audit("threshold", **options) == audit("threshold", **options, jobs=2)


def verdict(values, doubt=0.0, side="upper"):
    bound = Bound("x", "expectation", "gap", 1.0, side=side)
    checks = [Check(bound, value, doubt=doubt) for value in values]
    return judged("x", checks, Fraction(1, 20)).verdict


def test_a_mean_at_its_bound_is_seldom_doubted_and_one_past_it_is_refuted():
    samples = np.random.default_rng(0).gamma(4, 0.25, (200, 40))
    verdicts = [verdict(sample) for sample in samples]
    assert "fails" not in verdicts and verdicts.count("unclear") <= 12
    assert {verdict(sample + 0.7) for sample in samples[:20]} == {"fails"}
    assert verdict(samples[0] - 0.7, side="lower") == "fails"
    assert verdict([2.0] * 19) == verdict([0.5] * 40, doubt=1.0) == "unclear"
