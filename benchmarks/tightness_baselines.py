"""What today's recipe gives: a scikit-learn model, a holdout and a Clopper-Pearson ceiling.

Nothing here imports certlearn, so these figures never need computing twice.
"""

import warnings

import numpy as np
import polars as pl
from scipy.stats import beta
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

HOLDOUTS = (20, 35, 50, 65)
MOST_LEAVES = 16


def clopper_pearson(wrong: np.ndarray) -> float:
    errors, rows = int(wrong.sum()), len(wrong)
    return 1.0 if errors == rows else float(beta.ppf(0.95, errors + 1, rows - errors))


def one_hot(table: pl.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    features = table.drop("label")
    features = features.to_dummies(pl.selectors.string())
    labels = np.unique(table["label"].to_numpy(), return_inverse=True)[1]
    return features.to_numpy().astype(float), labels


def cart_path(x: np.ndarray, y: np.ndarray, asked: np.ndarray) -> np.ndarray:
    """The answers of CART with 1, 2, ... `MOST_LEAVES` leaves, a row for each.

    scikit-learn grows best first and numbers nodes as it goes, so the tree with k leaves is the
    first 2k - 1 nodes of the largest. One fit serves every size.
    """
    model = DecisionTreeClassifier(max_leaf_nodes=MOST_LEAVES, random_state=0).fit(x, y)
    tree, reached = model.tree_, model.apply(asked)
    labels = model.classes_[tree.value[:, 0].argmax(axis=1)]
    parent, splits = np.zeros(tree.node_count, int), np.flatnonzero(tree.children_left > 0)
    parent[tree.children_left[splits]] = parent[tree.children_right[splits]] = splits
    answers = []
    for leaves in range(MOST_LEAVES, 0, -1):
        reached = np.where(reached > 2 * leaves - 2, parent[reached], reached)
        answers.append(labels[reached])
    return np.array(answers[::-1])


def cross_validated_cart(x: np.ndarray, y: np.ndarray, asked: np.ndarray) -> tuple[np.ndarray, int]:
    """The answers and conditions of the size with fewest 5-fold errors, the smallest in a tie."""
    errors = sum(
        (cart_path(x[train], y[train], x[test]) != y[test]).sum(axis=1)
        for train, test in KFold(5).split(x)
    )
    conditions = int(np.argmin(errors))
    return cart_path(x, y, asked)[conditions], conditions


def baselines(x: np.ndarray, y: np.ndarray, drawn: np.ndarray) -> dict[str, dict[str, float]]:
    """Each baseline on one draw. The draw is in random order, so its last rows are a holdout."""

    def split(holdout: int) -> list[np.ndarray]:
        return np.split(drawn, [len(drawn) * (100 - holdout) // 100])

    def figures(answers: np.ndarray, held: np.ndarray) -> dict[str, float]:
        wrong = answers != y
        return {"ceiling": clopper_pearson(wrong[held]), "error": float(wrong.mean())}

    found = {}
    for holdout in HOLDOUTS:
        train, held = split(holdout)
        answers, conditions = cross_validated_cart(x[train], y[train], x)
        found[f"cart{holdout}"] = figures(answers, held) | {"conditions": conditions}
    train, held = split(20)
    references = {
        "logistic": make_pipeline(StandardScaler(), LogisticRegression(max_iter=300)),
        "boosting": HistGradientBoostingClassifier(random_state=0),
    }
    for name, model in references.items():
        with warnings.catch_warnings(action="ignore"):
            found[name] = figures(model.fit(x[train], y[train]).predict(x), held)
    return found
