import math

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier

from certlearn.data.labels import label_values
from certlearn.data.reading import columns_of, dataset_of
from certlearn.models.forms import answers, conditions
from certlearn.models.from_sklearn import last_value_left, tree_model
from certlearn.support.errors import InputError


def predictions(model, X):
    table = columns_of(X, model.schema.columns)
    return label_values(model.schema)[answers(model.form, model.schema, table.columns, table.count)]


def test_the_border_is_where_the_float32_cast_puts_it():
    rng = np.random.default_rng(0)
    for threshold in [0.0, 0.5, -1e-50, *(rng.normal(size=500) * 10.0 ** rng.integers(-9, 9, 500))]:
        last = last_value_left(float(threshold))
        assert float(np.float32(last)) <= threshold < float(np.float32(math.nextafter(last, 1e300)))


@pytest.mark.parametrize("kind", [DecisionTreeClassifier, ExtraTreeClassifier])
def test_a_tree_answers_alike_on_and_beside_every_border(kind):
    rng = np.random.default_rng(1)
    X, y = load_wine(return_X_y=True)
    X[rng.random(X.shape) < 0.1] = np.nan
    X[(y == 0) & (rng.random(len(y)) < 0.9), 0] = np.nan
    tree = kind(random_state=0).fit(X, y)
    model = tree_model(tree, dataset_of(X, y))
    probes = [X]
    for condition in (c for c in conditions(model.form) if c.cut is not None):
        cut = float(condition.cut)
        for value in (cut, math.nextafter(cut, math.inf), math.nan):
            probes.append(X.copy())
            probes[-1][:, int(condition.column[1:])] = value
    probes = np.vstack(probes)
    assert (predictions(model, probes) == tree.predict(probes)).all()


def test_a_frame_with_booleans_and_its_columns_in_another_order():
    rng = np.random.default_rng(2)
    X = pd.DataFrame({"owns": rng.random(200) < 0.5, "age": rng.integers(18, 80, 200)})
    y = np.where(X["owns"] ^ (X["age"] > 40), "Yes", "No")
    tree = DecisionTreeClassifier(random_state=0).fit(X, y)
    model = tree_model(tree, dataset_of(X[["age", "owns"]], y))
    assert 'owns = "false"' in model.text
    assert (predictions(model, X) == y).all()


def test_a_table_that_the_tree_did_not_see_is_refused():
    X, y = pd.DataFrame({"age": [1, 2, 3, 4]}), [0, 0, 1, 1]
    tree = DecisionTreeClassifier().fit(X, y)
    for table, labels, message in [
        (X.rename(columns={"age": "ages"}), y, 'Did you mean "ages"'),
        (X.assign(age=list("abcd")), y, "has it as text"),
        (X, list("nnyy"), "no row has that label"),
    ]:
        with pytest.raises(InputError, match=message):
            tree_model(tree, dataset_of(table, labels))
    with pytest.raises(InputError, match="1 unnamed columns"):
        tree_model(tree.fit(X.to_numpy(), y), dataset_of(X.assign(more=1), y))
