import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from sklearn.metrics import log_loss
from sklearn.utils.estimator_checks import check_estimator

from certlearn import InputError, RiskScoreClassifier


def patients(rows=600):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "age": rng.integers(20, 90, rows),
            "marker": np.where(rng.random(rows) < 0.1, np.nan, rng.exponential(size=rows)),
            "ward": rng.choice(["north", "south", "east"], rows),
            "smokes": rng.random(rows) < 0.3,
        }
    )
    log_odds = (X.age - 70) / 15 + X.marker.fillna(2) / 2 + (X.ward == "east") + X.smokes - 1
    return X, np.where(rng.random(rows) < 1 / (1 + np.exp(-log_odds)), "relapse", "clear")


@pytest.mark.filterwarnings("ignore")
def test_scikit_learn_checks():
    faulty = {"check_sample_weight_equivalence_on_dense_data": "It gives each fit other labels."}
    is_old = sklearn.__version__.startswith("1.6.")
    check_estimator(RiskScoreClassifier(), expected_failed_checks=faulty if is_old else None)


@pytest.mark.parametrize("shape", [(15, 30), (200, 5)])
def test_a_weight_counts_as_so_many_rows(shape):
    rng = np.random.default_rng(0)
    X, y, weights = (
        rng.random(shape),
        rng.integers(2, size=shape[0]),
        rng.integers(5, size=shape[0]),
    )
    repeated = RiskScoreClassifier().fit(X.repeat(weights, axis=0), y.repeat(weights))
    weighted = RiskScoreClassifier().fit(X[::-1], y[::-1], weights[::-1])
    assert weighted.decision_function(X) == pytest.approx(repeated.decision_function(X))


def test_the_loss_is_that_of_the_risks_and_more_points_mean_more_risk():
    X, y = patients()
    card = RiskScoreClassifier(6, 3).fit(X, y)
    risks, points = card.predict_proba(X)[:, 1], card.points(X)
    assert card.loss_ == pytest.approx(log_loss(y, risks), abs=1e-9)
    assert card.model_.conditions == 6
    assert set(points) <= set(range(19))
    assert (np.diff(risks[np.argsort(points)]) >= 0).all()
    assert (card.predict(X) == np.where(risks > 0.5, "relapse", "clear")).all()
    assert "age" in str(card)


def test_every_kind_of_table_gives_the_same_card_and_it_pickles():
    X, y = patients()
    card = RiskScoreClassifier().fit(X, y)
    nullable = X.astype({"age": "Int64", "marker": "Float64", "ward": "category"})
    for other in (pl.from_pandas(X), nullable):
        assert str(RiskScoreClassifier().fit(other, list(y))) == str(card)
    saved = pickle.dumps(card)
    assert b"certlearn." not in saved
    assert (pickle.loads(saved).predict_proba(X[X.columns[::-1]]) == card.predict_proba(X)).all()


def test_weights_that_sum_to_one_are_rescaled():
    X, y = patients()
    weighted = RiskScoreClassifier().fit(X, y, sample_weight=np.full(len(y), 1 / len(y)))
    assert weighted.loss_ == pytest.approx(RiskScoreClassifier().fit(X, y).loss_)


def test_constraints_shape_the_card():
    X, y = patients()
    X["noise"] = np.random.default_rng(1).normal(size=len(y))
    text = str(RiskScoreClassifier(3, decreasing="age", require=["noise"]).fit(X, y))
    assert "noise" in text
    assert "age" not in text


@pytest.mark.parametrize(
    ("options", "labels", "words"),
    [
        ({}, [0, 1, 2], "3 labels"),
        ({}, [1], "one class"),
        ({"max_conditions": 31}, [0, 1], "from 0 to 30"),
        ({"max_points": 0}, [0, 1], "from 1 to 100"),
        ({"increasing": "ward"}, [0, 1], "no order"),
        ({"max_conditions": 1, "require": ["age", "ward"]}, [0, 1], "Raise max_conditions"),
    ],
)
def test_bad_input_is_refused(options, labels, words):
    X, _ = patients(60)
    with pytest.raises(InputError, match=words):
        RiskScoreClassifier(**options).fit(X, np.resize(labels, 60))
