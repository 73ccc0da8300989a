"""The learners that risk.py compares with. Each takes rows, and returns a function that scores."""

import contextlib
import io

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

PEER = "FastRiskScore"


def peer(X, y, conditions):
    from imodels import FastRiskScoreClassifier

    return FastRiskScoreClassifier(conditions).fit(X, y).decision_function


def text_columns(X) -> list[str]:
    return list(X.columns.difference(X.select_dtypes("number").columns))


def logistic(X, y, _):
    """scikit-learn's default ridge, on standardised numbers and one column a category."""
    inputs = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), text_columns(X)),
        remainder=make_pipeline(SimpleImputer(add_indicator=True), StandardScaler()),
    )
    return make_pipeline(inputs, LogisticRegression(max_iter=500)).fit(X, y).decision_function


def faster_risk(X, y, conditions):
    """On the deciles of each number, and each category. Its 0.1.10 needs NumPy below 2.3."""
    from fasterrisk.fasterrisk import RiskScoreOptimizer

    text = text_columns(X)
    tests = [(name, value) for name in text for value in X[name].dropna().unique()]
    for name in X.columns.difference(text):
        tests += [(name, cut) for cut in X[name].quantile(np.arange(1, 10) / 10).unique()]

    def binary(rows: pd.DataFrame) -> np.ndarray:
        return np.transpose([rows[n] == v if n in text else rows[n] <= v for n, v in tests]) * 1.0

    varies = binary(X).std(axis=0) > 0
    search = RiskScoreOptimizer(binary(X)[:, varies], 2.0 * y - 1, conditions, select_top_m=10)
    with contextlib.redirect_stdout(io.StringIO()):
        search.optimize()
    points = search.get_models(0)[2]
    return lambda rows: binary(rows)[:, varies] @ points


def optbinning(X, y, _):
    """Its scorecard: optimal bins, their weights of evidence, and logistic regression."""
    from optbinning import BinningProcess

    bins = BinningProcess(list(X.columns), categorical_variables=text_columns(X))

    def plain(rows: pd.DataFrame) -> pd.DataFrame:
        return rows.astype(dict.fromkeys(text_columns(X), object))

    model = LogisticRegression().fit(bins.fit_transform(plain(X), y * 1), y)
    return lambda rows: model.decision_function(bins.transform(plain(rows)))


REFERENCES = {"FasterRisk": faster_risk, "optbinning": optbinning}
