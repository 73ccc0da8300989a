import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import check_estimator

import certlearn
from certlearn import CertifiedRiskClassifier
from tests.estimators.test_risk_score import patients


@pytest.mark.filterwarnings("ignore")
def test_scikit_learn_checks():
    check_estimator(CertifiedRiskClassifier(max_conditions=4))


def test_it_is_what_fit_gives_and_it_pickles():
    X, y = patients()
    card = CertifiedRiskClassifier(increasing="age").fit(X, y)
    result = certlearn.fit(X.assign(y=y), "y", task="risk", positive="relapse", increasing="age")
    assert str(card.model_) == str(result.model)
    assert card.certificate_.bands == result.certificate.bands
    again = pickle.loads(pickle.dumps(card))
    assert (again.predict_proba(X) == card.predict_proba(X)).all()
    assert b"certified_risk" not in pickle.dumps(card)


@pytest.mark.parametrize("positive", ["relapse", "clear"])
def test_the_columns_of_predict_proba_are_in_the_order_of_the_classes(positive):
    X, y = patients()
    card = CertifiedRiskClassifier(positive=positive).fit(X, y)
    chances = card.predict_proba(X)
    assert card.certificate_.positive == positive
    assert (card.classes_[chances.argmax(axis=1)] == card.predict(X)).all()
    assert chances[y == "relapse", 1].mean() > chances[y == "clear", 1].mean() + 0.2


def test_too_few_positives_give_a_warning():
    X, _ = patients(60)
    with pytest.warns(UserWarning, match="only 2 of the 60 rows"):
        CertifiedRiskClassifier().fit(X, np.arange(60) < 2)


@pytest.mark.parametrize("estimator", [CertifiedRiskClassifier, certlearn.RiskScoreClassifier])
def test_an_ordered_column_of_a_frame_takes_a_direction(estimator):
    X, y = patients()
    order = ["young", "grown", "old"]
    X["age"] = pd.cut(X.age, [0, 45, 70, 99], labels=order)
    card = estimator(increasing="age").fit(X, y)
    risks = [card.predict_proba(X.assign(age=age))[:, 1] for age in order]
    assert (np.diff(risks, axis=0) > 0).all()
