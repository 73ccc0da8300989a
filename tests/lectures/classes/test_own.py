import json
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

import certlearn
from certlearn import InputError, bounds
from certlearn.classes import Finite, HypothesisClass, Intervals, Loss
from tests.lectures.own_classes import Above

measure = partial(certlearn.complexity, draws=20, jobs=1)
RNG = np.random.default_rng(0)
X = RNG.random(300)
Y = np.where((X > 0.4) ^ (RNG.random(300) < 0.1), 1, -1)


def test_an_exact_class_of_the_users_gets_the_figures_of_the_built_in_one():
    own, built_in = (certlearn.erm(X, Y, family=family) for family in (Above(), "threshold"))
    assert own.bounds["vc-relative"] == built_in.bounds["vc-relative"] and not own.reasons
    assert (own.errors, own.excess_upper) == (built_in.errors, built_in.excess_upper)
    assert (own.predict(X) != Y).sum() == own.errors and "np.ravel(points) > 0.39" in str(own)
    own, built_in = (measure(X[:30], family=family) for family in (Above(), "threshold"))
    assert own.rademacher == pytest.approx(built_in.rademacher)
    assert (own.projection_size, own.vc_dimension, own.shattered) == (31, 1, False)
    assert set(own.labellings) == set(built_in.labellings)


def test_an_inexact_routine_keeps_the_vc_ceiling_and_says_what_it_loses():
    result = certlearn.erm(X, Y, family=Above(exact=False))
    assert set(result.bounds) == {"vc-relative", "vc-additive"} and result.excess_upper is None
    assert "not exact" in result.reasons["excess_upper"] and "No bound on excess" in str(result)
    measured = measure(X, Y, family=Above(exact=False))
    assert measured.rademacher is measured.projection_size is measured.missing_labelling is None
    assert not {"rademacher", "massart", "excess", "best-in-class"} & set(
        measured.comparison.bounds
    )
    assert "At least 0.0" in str(measured) and "understates" in str(measured)


def test_an_exact_routine_with_no_dimension_is_bounded_by_its_coin_flips():
    family = Above(vc_dimension=None)
    assert certlearn.erm(X, Y, family=family).error_upper is None
    result = measure(X, Y, family=family)
    assert set(result.comparison.bounds) == {"rademacher", "best-in-class"}
    assert (result.vc_lower, result.vc_upper) == (1, None) and "At least 1." in str(result)


@pytest.mark.parametrize(
    "estimator", [DecisionTreeClassifier(max_depth=1), LogisticRegression(), KNeighborsClassifier()]
)
def test_an_estimator_is_a_class_with_no_guarantee(estimator, monkeypatch):
    monkeypatch.setattr("certlearn.lectures.classes.own._OwnProjection.most_tests", 12)
    frame = pd.DataFrame({"x": X, "y": np.where(Y > 0, "yes", "no")})
    for learn in (certlearn.erm, certlearn.mdl):
        result = learn(frame, "y", family=estimator)
        assert result.error_upper is None and not result.bounds and "no known VC" in str(result)
        assert (result.predict(frame[["x"]]) != frame["y"]).sum() == result.errors
    result = measure(X, Y, family=estimator, draws=2)
    assert result.rademacher is result.comparison is result.vc_upper is None
    assert json.dumps(result.to_dict()) and "inexact routine" in str(result)
    assert not hasattr(estimator, "classes_")


class Guess(HypothesisClass):
    exact = True

    def __init__(self, member):
        self.member = member

    def fit(self, x, y):
        return self.member(x, y)


@pytest.mark.parametrize(
    ("family", "message"),
    [
        (Guess(lambda x, y: partial(np.less, x[y.argmax()])), "is not exact"),
        (Guess(lambda x, y: lambda points: -np.ones(len(points))), "answers -1.0"),
        (Guess(lambda x, y: 0.5), "function of points"),
        (Above(vc_dimension=0), "Correct vc_dimension"),
        (Above(vc_dimension=1.5), "whole number"),
        (Above(exact="yes"), "True or False"),
        (Above, "MyHypothesisClass"),
        (LinearRegression(), "regressor"),
    ],
)
def test_a_class_that_breaks_its_promise_is_refused(family, message):
    with pytest.raises(InputError, match=message):
        measure(X[:40], family=family)


def test_mdl_chooses_among_classes_and_pays_for_the_choice():
    x = np.random.default_rng(0).random(2_000)
    y = (np.sin(4 * np.pi * x) > 0) ^ (np.random.default_rng(1).random(2_000) < 0.05)
    result = certlearn.mdl(x, y, family=[Above(), *map(Intervals, range(1, 5))])
    assert result.family == Intervals(2) and "unions of 2 intervals" in str(result)
    paid = bounds.vc(result.training_loss, 2_000, 0.05 / 5, vc_dimension=4).value
    assert result.error_upper == pytest.approx(paid) == min(t.score for t in result.tried)
    alone = certlearn.mdl(x, y, family=Above())
    assert alone.error_upper == certlearn.erm(x, y, family=Above()).error_upper
    with pytest.raises(InputError, match="cannot price"):
        certlearn.mdl(x, y, family=[Above(), Above(vc_dimension=None)])


def test_functions_have_a_rademacher_complexity_with_no_labels():
    x = np.arange(8)
    cuts = Finite([partial(np.less, cut) for cut in range(-1, 8)])
    exact = bounds.threshold_rademacher(8).value
    assert measure(x, family=cuts).rademacher == pytest.approx(exact)
    assert measure(x, x % 3 == 0, family=cuts).rademacher == pytest.approx(exact)
    for loss in (None, Loss.absolute(9)):
        lines = Finite([lambda x, w=w: w + 0 * x for w in (-3, 0, 3)], loss=loss)
        result = measure(x, family=lines)  # 3·E|S_8|/8.
        assert result.rademacher == pytest.approx(3 * 70 / 256) and "the answers" in str(result)


def test_members_print_as_rules_and_excess_error_in_points():
    cuts = Finite([lambda x, cut=cut: x > cut for cut in (0.2, 0.4)])
    text = str(certlearn.erm(X, Y, family=cuts))
    assert text.startswith("model 1: x > 0.4\n") and "17.1 points worse" in text
    assert certlearn.erm(X[:9], Y[:9], family="interval").excess_upper == 1
