"""A fitted scikit-learn decision tree as a model that gives the same answer on every input."""

import math
from typing import Any

import numpy as np

from certlearn.data.columns import Column, Dataset, Schema
from certlearn.data.labels import label_key, label_places
from certlearn.data.read.raw import match_name
from certlearn.models.condition import Condition
from certlearn.models.decimals import decimal_of
from certlearn.models.forms import Branch, Leaf, Node, merged
from certlearn.models.model import Model, cheapest_model
from certlearn.models.validity import MAX_DEPTH, fault
from certlearn.support.errors import InputError, quoted, suggestion


def tree_model(estimator: Any, data: Dataset) -> Model:
    """Convert a `DecisionTreeClassifier`, for the table that `data` holds some rows of."""
    tree, schema, columns = estimator.tree_, data.schema, data.by_name
    if tree.max_depth > MAX_DEPTH:
        raise InputError(f"This tree is more than {MAX_DEPTH} deep. Set max_depth and fit again.")
    names, labels = _feature_names(estimator, list(columns)), _labels(estimator, schema)
    lefts, rights, values = tree.children_left, tree.children_right, tree.value[:, 0]

    def convert(node: int) -> Node:
        if lefts[node] < 0:
            return Leaf(labels[values[node].argmax()])
        column = _column(names[tree.feature[node]], columns)
        left = _goes_left(column, float(tree.threshold[node]), bool(tree.missing_go_to_left[node]))
        return Branch((left,), convert(lefts[node]), convert(rights[node]))

    form = merged(convert(0))
    if cause := fault(form, schema):
        raise InputError(f"This tree cannot be certified, since {cause}. Fit a smaller one.")
    return cheapest_model(form, schema)


def last_value_left(threshold: float) -> float:
    """The largest float64 that is at most `threshold` once it is cast to float32.

    scikit-learn makes that cast, so the true border lies midway between two float32 values, and
    not at the threshold that it shows.
    """
    below = np.float32(threshold)
    if float(below) > threshold:
        below = np.nextafter(below, np.float32(-np.inf))
    middle = (float(below) + float(np.nextafter(below, np.float32(np.inf)))) / 2
    return middle if np.float32(middle) == below else math.nextafter(middle, -math.inf)


def _goes_left(column: Column, threshold: float, missing: bool) -> Condition:
    if math.isinf(threshold):  # Such a split sets the missing values apart.
        return Condition.is_missing(column.name).negated()
    if column.kind == "text":
        return Condition(column.name, "in", categories=("false",), missing=missing)
    return Condition(column.name, "<=", decimal_of(last_value_left(threshold)), missing=missing)


def _feature_names(estimator: Any, names: list[str]) -> list[str]:
    if hasattr(estimator, "feature_names_in_"):
        return list(estimator.feature_names_in_)
    if len(names) != estimator.n_features_in_:
        raise InputError(
            f"The tree was fitted on {estimator.n_features_in_} unnamed columns, but the table "
            f"has {len(names)} beside the target. Drop the others, or fit the tree on a frame."
        )
    return names


def _labels(estimator: Any, schema: Schema) -> list[str]:
    exact_case = schema.target.exact_case
    places, labels = label_places(schema.labels, exact_case), []
    for name in map(str, estimator.classes_):
        if (place := places.get(label_key(name.strip(), exact_case))) is None:
            raise InputError(
                f"The tree can answer {quoted(name)}, but no row has that label. Give the target "
                "as the tree saw it, or list the labels in a schema."
            )
        labels.append(schema.labels[place])
    return labels


def _column(name: str, columns: dict[str, Column]) -> Column:
    """A column of numbers, or of booleans, which a table holds as text."""
    if (found := match_name(name, list(columns))) is None:
        raise InputError(
            f"The tree uses the column {quoted(name)}, which the table lacks. "
            + suggestion(name, columns)
        )
    column = columns[found]
    is_boolean = {category.lower() for category in column.categories} <= {"false", "true"}
    if column.kind == "date" or not is_boolean:
        raise InputError(
            f"The tree uses {quoted(name)} as a number, but the table has it as {column.kind}. "
            "Give the table as the tree saw it."
        )
    return column
