"""What is certified of an estimator must be what its user will run."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from certlearn import certify
from tests.tasks.certify.scored import scored


@pytest.mark.parametrize(
    ("kind", "positive", "is_negated"),
    [(LinearSVC, "no", True), (LinearSVC, "yes", False), (LogisticRegression, "no", False)],
)
def test_a_threshold_on_a_negated_margin_says_so(kind, positive, is_negated):
    table = scored(3, 400)
    X, y = np.column_stack([table["age"] / 50, table["marker"]]), table["ill"]
    model = kind().fit(X[:100], y[:100])
    result = certify(X[100:], y[100:], score=model, positive=positive, min_sensitivity=0.8)
    assert ("The score is minus" in result.text()) == is_negated
