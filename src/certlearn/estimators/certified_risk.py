"""`fit --task risk` as a scikit-learn classifier."""

import warnings
from collections.abc import Iterable
from typing import Any, Self, cast

import numpy as np
from sklearn.utils.validation import check_is_fitted

from certlearn.certificate.spec import positive_label
from certlearn.data.reading import dataset_of
from certlearn.estimators.certified import CertifyingLabels
from certlearn.estimators.inputs import (
    check_two_classes,
    checked_for_fit,
    class_places,
    classes_of,
    columns_for,
)
from certlearn.models.forms import Scored, scores_of
from certlearn.support.arrays import Floats
from certlearn.support.options import Share
from certlearn.tasks.fit.risk import too_few


class CertifiedRiskClassifier(CertifyingLabels):
    """A points card for a yes/no outcome, with limits on each band's true risk and on its AUC.

    The limits are void if anything before this estimator was fitted on the same rows.

    Args:
        family: "score" (a points card), "tree", "linear" or "auto".
        method: "ladder" (usually the tightest), "occam" (no rows set aside) or "holdout".
        confidence: How sure each claim must be: 0.95, 95 or "95%".
        random_state: The seed, which decides the rows that are set aside.
        max_depth: The deepest tree allowed. None is 8.
        max_conditions: The most conditions or linear terms allowed.
        increasing: Columns with which the risk may only rise. An array's are named x0, x1, ...
        decreasing: Columns with which it may only fall.
        require: Columns that the model must use.
        positive: The label whose risk is stated. None is the usual one, or else `classes_[1]`.
        prevalence: The true share of positives, if the classes were sampled at different rates.
        by: Also certify each subgroup of this column.
        min_sensitivity, min_specificity, min_precision, min_npv, cost, max_error, abstain: They set
            the threshold of `predict`, as for `CertifiedClassifier`. With none, it gives the
            likelier label.
        weight, max_weight: The column of `X` that has sampling weights, and the most they can be.
        tried: The number of settings compared on the same rows, as in a grid search.
        n_jobs: The number of workers. None is one and -1 is all.

    Attributes:
        certificate_: The claims: see its `bands`, `auc_lower` and `brier_upper`.
        model_: The model; print it.
        result_: What `certlearn.fit` returns, to save, verify or report.
    """

    __module__ = "certlearn"

    def __init__(
        self,
        family: str = "score",
        method: str = "ladder",
        confidence: Share = 0.95,
        random_state: Any = 0,
        *,
        max_depth: int | None = None,
        max_conditions: int = 15,
        increasing: str | Iterable[str] | None = (),
        decreasing: str | Iterable[str] | None = (),
        require: str | Iterable[str] | None = (),
        positive: object = None,
        prevalence: Share | None = None,
        by: str | None = None,
        min_sensitivity: Share | None = None,
        min_specificity: Share | None = None,
        min_precision: Share | None = None,
        min_npv: Share | None = None,
        cost: float | None = None,
        max_error: Share | None = None,
        abstain: bool = False,
        weight: str | None = None,
        max_weight: float | None = None,
        tried: int = 1,
        n_jobs: int | None = None,
    ) -> None:
        self.family = family
        self.method = method
        self.confidence = confidence
        self.random_state = random_state
        self.max_depth = max_depth
        self.max_conditions = max_conditions
        self.increasing = increasing
        self.decreasing = decreasing
        self.require = require
        self.positive = positive
        self.prevalence = prevalence
        self.by = by
        self.min_sensitivity = min_sensitivity
        self.min_specificity = min_specificity
        self.min_precision = min_precision
        self.min_npv = min_npv
        self.cost = cost
        self.max_error = max_error
        self.abstain = abstain
        self.weight = weight
        self.max_weight = max_weight
        self.tried = tried
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Learn the risk of `y` from `X`, and certify. Rows that share a group are one unit."""
        X, y = checked_for_fit(self, X, y)
        self.classes_ = classes_of(y)
        check_two_classes(len(self.classes_))
        data = dataset_of(X, y, groups=groups, exact=True)
        if message := too_few(data):
            warnings.warn(message, stacklevel=2)
        last = data.schema.labels[class_places(self.classes_, data.schema).argmax()]
        return self._certify(
            data, "risk", positive=positive_label(self.positive, data.schema) or last
        )

    def predict_proba(self, X: Any) -> Floats:
        """Each row's chance of each of `classes_`. A frame's columns are matched by name."""
        check_is_fitted(self, "result_")
        form, schema = cast(Scored, self.model_.form), self.model_.schema
        table = columns_for(self, self.model_, X)
        risks = form.risks_at(scores_of(form.scorer, table.columns, table.count))
        is_last = class_places(self.classes_, schema)[schema.labels.index(form.positive)]
        return np.column_stack([1 - risks, risks] if is_last else [risks, 1 - risks])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
