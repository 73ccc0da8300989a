"""The search for risk cards as a scikit-learn classifier."""

from collections.abc import Iterable
from dataclasses import replace
from decimal import Decimal
from typing import Any, Self, cast

import msgspec
import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from certlearn import _card
from certlearn.data.columns import Schema
from certlearn.estimators.inputs import (
    check_two_classes,
    columns_for,
    labelled,
    schema_of,
    typed_for_fit,
)
from certlearn.estimators.optimal_tree.costs import row_weights
from certlearn.estimators.pickling import restore, with_model_as_json
from certlearn.families.problem import Budget
from certlearn.families.score.cards import RiskCard, RiskCardSearch
from certlearn.models.constraints import Constraints
from certlearn.models.forms import Score, Sum, score_values, used_columns
from certlearn.models.model import Model
from certlearn.support.arrays import Floats
from certlearn.support.errors import InputError
from certlearn.support.options import whole

Names = str | Iterable[str] | None


class RiskScoreClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A points card for a yes/no outcome, searched for the least log loss on the training rows.

    The search is a heuristic over every cut, small sets of categories and missing values. It says
    nothing about new rows; `CertifiedRiskClassifier` does.

    Parameters
    ----------
    max_conditions : the most conditions, up to 30.
    max_points : each condition earns from 1 to this many points.
    increasing : columns with which the risk may only rise. An array's are named x0, x1, ...
    decreasing : columns with which it may only fall.
    require : columns that the card must use.

    Attributes
    ----------
    model_ : the card; print it.
    scale_, intercept_ : the log odds of `classes_[1]` are `intercept_ + scale_ * points(X)`.
    loss_ : the (weighted) mean log loss on the training rows, in natural logs.
    """

    __module__ = "certlearn"

    def __init__(
        self,
        max_conditions: int = 5,
        max_points: int = 5,
        *,
        increasing: Names = None,
        decreasing: Names = None,
        require: Names = None,
    ) -> None:
        self.max_conditions = max_conditions
        self.max_points = max_points
        self.increasing = increasing
        self.decreasing = decreasing
        self.require = require

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Search. `X` is an array, or a frame that may hold text; NaN and None are missing.

        A `sample_weight` of 2 counts as two rows.
        """
        search = RiskCardSearch(
            whole(self.max_conditions, "max_conditions", 0, _card.MOST_CONDITIONS),
            whole(self.max_points, "max_points", 1, _card.MOST_POINTS),
        )
        table, y = typed_for_fit(self, X, y)
        classes, labels = labelled(y)
        check_two_classes(len(classes))
        columns, schema = list(table.columns.values()), schema_of(table.fields(), classes)
        constraints = Constraints(
            _names(self.increasing), _names(self.decreasing), _names(self.require)
        )
        constraints.check(schema)

        weights = row_weights(sample_weight, None, classes, labels)
        if weights is None:
            weights = np.ones(len(labels))
        else:
            kept = np.flatnonzero(weights)
            columns, labels = [column.take(kept) for column in columns], labels[kept]
            mean = weights[kept].mean()  # Weights that cannot be counts of rows are rescaled.
            weights = weights[kept] / (1 if 1 <= mean <= 1000 else mean)
            check_two_classes(len(np.unique(labels)))
        cards = search.cards(columns, labels.astype(float), weights, constraints, Budget())
        if (card := next(cards, None)) is None:
            raise InputError(
                "No card uses every required column. Each needs a condition of its own, and two "
                "different values. Raise max_conditions, or require fewer columns."
            )
        model = _model(card, schema)
        schema = schema_of(table.fields(used_columns(model.form)), classes)
        self.classes_, self.model_ = classes, replace(model, schema=schema)
        self.scale_, self.intercept_, self.loss_ = card.scale, card.intercept, card.loss
        return self

    def points(self, X: Any) -> Floats:
        """Each row's total. A frame's columns are matched by name."""
        check_is_fitted(self, "model_")
        table = columns_for(self, self.model_, X)
        (score,) = cast(Sum, self.model_.form).scores
        return score_values(score, table.columns, table.count) - float(score.intercept)

    def decision_function(self, X: Any) -> Floats:
        """Each row's log odds of `classes_[1]`."""
        return self.points(X) * self.scale_ + self.intercept_

    def predict_proba(self, X: Any) -> Floats:
        """Each row's chance of each of `classes_`."""
        log_odds = self.decision_function(X)
        return np.exp(-np.logaddexp(0, np.column_stack([log_odds, -log_odds])))

    def predict(self, X: Any) -> NDArray[Any]:
        """The likelier label of each row, in the type of `y`."""
        is_positive = self.decision_function(X) > 0
        return self.classes_[is_positive.astype(int)]

    def __str__(self) -> str:
        return self.model_.text if hasattr(self, "model_") else repr(self)

    def __getstate__(self) -> dict[str, Any]:
        return with_model_as_json(super().__getstate__())

    def __setstate__(self, state: dict[str, Any]) -> None:
        restore(self, state)
        if "model_" in state:
            self.model_ = msgspec.json.decode(state["model_"], type=Model)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        tags.classifier_tags.multi_class = False
        return tags


def _names(given: Names) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(map(str, () if given is None else given))


def _model(card: RiskCard, schema: Schema) -> Model:
    """The card, cut where the risk passes a half."""
    most = sum(int(term.weight) for term in card.points.terms)
    below = np.count_nonzero(np.arange(most + 1) * card.scale + card.intercept <= 0)
    score = Score(Decimal(1 - int(below)), card.points.terms, schema.labels[1])
    return Model("score", Sum((score,), schema.labels[0]), schema)
