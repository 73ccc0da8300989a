import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import parametrize_with_checks

from certlearn import CertifiedClassifier, CertifiedRegressor, InputError, fit, verify

QUICK = {"family": "tree", "method": "holdout", "max_depth": 2}

RNG = np.random.default_rng(0)
X = pd.DataFrame({"age": RNG.integers(20, 90, 300), "site": RNG.choice(["a", "b", None], 300)})
ILL = ((X["age"] > 60) & (X["site"] != "b")).rename("ill")


@parametrize_with_checks(
    [CertifiedClassifier(**QUICK), CertifiedRegressor((-500, 500), "holdout", max_conditions=3)]
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_it_is_fit_under_another_name():
    table = X.assign(ill=ILL)
    estimator = CertifiedClassifier(family="tree", max_depth=2, random_state=3).fit(X, ILL)
    result = fit(table, "ill", family="tree", max_depth=2, seed=3)
    assert estimator.certificate_ == result.certificate
    assert str(estimator.model_) == result.model.text
    assert verify(estimator.result_, table).valid


@pytest.mark.parametrize(
    "labels", [(False, True), (-1, 1), (1.0, 2.0), ("no", " Yes"), ("10", "9"), (np.int8(7), 3)]
)
def test_labels_come_back_as_they_went_in(labels):
    y = np.array(labels)[ILL.to_numpy(int)]
    found = CertifiedClassifier(**QUICK).fit(X, y).predict(X)
    assert found.dtype == y.dtype
    assert (found == y).mean() > 0.95


def test_frames_are_matched_by_name_and_arrays_by_position():
    estimator = CertifiedClassifier(**QUICK).fit(X, ILL, groups=np.arange(300) // 2)
    expected = estimator.predict(X)
    assert estimator.certificate_.groups == 150
    assert (estimator.predict(X[["site", "age"]].assign(more=1)) == expected).all()
    assert (estimator.predict(pl.from_pandas(X)) == expected).all()
    with pytest.warns(UserWarning, match="feature names"):
        assert (estimator.predict(X.to_numpy().tolist()) == expected).all()
    with pytest.raises(InputError, match='no column "age"'):
        estimator.predict(X[["site"]])


def test_pickle_clone_pipeline_and_grid_search():
    pipeline = make_pipeline(FunctionTransformer(), CertifiedClassifier(**QUICK, tried=2))
    grid = {"certifiedclassifier__max_depth": [1, 2]}
    best = GridSearchCV(pipeline, grid, cv=2).fit(X, ILL).best_estimator_[-1]
    assert (best.max_depth, best.certificate_.tried) == (2, 2)
    thawed = pickle.loads(pickle.dumps(best))
    assert thawed.certificate_ == best.certificate_ == clone(best).fit(X, ILL).certificate_
    assert (thawed.predict(X) == best.predict(X)).all()


def test_a_missed_target_is_never_silent():
    with pytest.warns(UserWarning, match="sensitivity target of 0.999 was not met"):
        CertifiedClassifier(**QUICK, min_sensitivity=0.999).fit(X, ILL)


def test_the_regressor_needs_a_range_and_keeps_to_it():
    with pytest.raises(InputError, match="needs range"):
        CertifiedRegressor().fit(X, X["age"])
    estimator = CertifiedRegressor((0, 200), "holdout").fit(X, (2 * X["age"]).rename("cost"))
    assert estimator.certificate_.error_upper < 10
    with pytest.warns(UserWarning, match="far outside"):
        assert estimator.predict(X.assign(age=1000)).max() == 200


@pytest.mark.parametrize("labels", [("c", "C", "o", "O"), ("1.1", "1.10"), ("0", "1", "none")])
def test_labels_match_exactly(labels):
    x = np.arange(300) % len(labels)
    y = np.array(labels)[x]
    estimator = CertifiedClassifier(**QUICK).fit(x[:, None], y)
    assert estimator.certificate_.rows == 300 and (estimator.predict(x[:, None]) == y).all()
    assert verify(estimator.result_, {"x0": x, "y": y}).valid


def test_labels_that_differ_only_in_spaces_are_refused():
    with pytest.raises(InputError, match="differ only in spaces"):
        CertifiedClassifier(**QUICK).fit(X, np.where(ILL, "a", "a "))


def test_the_score_counts_a_referral_as_wrong():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(600, 1))
    y = np.where(X[:, 0] + rng.normal(size=600) / 2 > 0, "yes", "no")
    model = CertifiedClassifier("stump", max_error=0.1, abstain=True).fit(X, y)
    answers = model.predict(X)
    assert None in answers.tolist() and model.score(X, y) == (answers == y).mean() > 0
