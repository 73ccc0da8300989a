import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from certlearn.data.columns import Column
from certlearn.families.risk.logistic import Logistic
from certlearn.families.risk.teacher import taught_risks


def test_the_logistic_fit_is_that_of_scikit_learn():
    rng = np.random.default_rng(0)
    x, weights = rng.normal(size=(300, 4)), rng.uniform(0.5, 2, 300)
    y = x[:, 0] + rng.logistic(size=300) > 1
    theirs = LogisticRegression(C=0.5, tol=1e-10).fit(x, y, weights)
    ours = Logistic(x, y * 1.0, weights).fitted(np.full(4, 2.0))
    assert ours == pytest.approx([*theirs.coef_[0], *theirs.intercept_], abs=1e-3)


@pytest.mark.parametrize("useless", [5, 400])
def test_it_follows_a_trend_and_a_bend_among_useless_columns(useless):
    rng = np.random.default_rng(0)
    x = rng.uniform(-2, 2, (useless + 2, 1_500))
    risks = 1 / (1 + np.exp(2 - x[-1] - x[-2] ** 2))
    columns = [Column(f"x{place}", "number", values) for place, values in enumerate(x)]
    taught = taught_risks(columns, (rng.random(1_500) < risks) * 1.0, np.ones(1_500))
    assert np.abs(taught - risks).mean() < (0.04 if useless < 10 else 0.1)


@pytest.mark.parametrize("values", [[np.nan] * 4, [0.0] * 4, [-1e308, 0, 5e-324, 1e308]])
@pytest.mark.parametrize("outcomes", [[0, 0, 0, 0], [0, 0, 1, 1]])
def test_any_column_gives_risks(values, outcomes):
    column = Column("x", "number", np.array(values))
    risks = taught_risks([column], np.array(outcomes, float), np.ones(4))
    assert risks.mean() == pytest.approx(np.mean(outcomes), abs=0.01)
