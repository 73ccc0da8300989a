"""`fit` as scikit-learn estimators. docs/scikit-learn.md says which uses void a certificate."""

import json
import warnings
from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any, Self

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.validation import (
    check_consistent_length,
    check_is_fitted,
    check_random_state,
    column_or_1d,
)

from certlearn.certificate.format.files import as_json, from_json
from certlearn.data.columns import Dataset
from certlearn.data.reading import dataset_of
from certlearn.estimators.inputs import answers_for, checked_for_fit, class_places, classes_of
from certlearn.estimators.pickling import restore
from certlearn.support.errors import InputError
from certlearn.support.old_pickles import old_json
from certlearn.support.options import Share
from certlearn.support.parallel import Workers
from certlearn.tasks.certified.result import Certified
from certlearn.tasks.fit.ladder import fit_rows
from certlearn.tasks.fit.options import FitOptions


class Certifying(BaseEstimator):  # type: ignore[misc]
    """Every parameter but `random_state`, `n_jobs` and `range` is the option of `fit` so named."""

    def _certify(self, data: Dataset, task: str, **settled: object) -> Self:
        seed = self.random_state
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31)
        options = FitOptions.among({**self.get_params(), "task": task, "seed": seed, **settled})
        self.result_ = Certified(fit_rows(data, options, Workers(effective_n_jobs(self.n_jobs))))
        self.model_, self.certificate_ = self.result_.model, self.result_.certificate
        for target in self.result_.saved.targets:
            if not target.met:
                warnings.warn(
                    f"The {target.figure} target of {target.wanted} was not met. "
                    "Print result_ for the certified figure and what would help.",
                    stacklevel=3,
                )
        return self

    def _answers(self, X: Any) -> NDArray[Any]:
        check_is_fitted(self, "result_")
        return answers_for(self, self.model_, X)

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        if "result_" in state:
            del state["model_"], state["certificate_"]
            state["result_"] = json.dumps(as_json(self.result_.saved))
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        restore(self, state)
        if (held := state.get("result_")) is not None:
            content = json.loads(held) if isinstance(held, str) else old_json(held.saved)
            self.result_ = Certified(from_json(content, "This pickle"))
            self.model_, self.certificate_ = self.result_.model, self.result_.certificate

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


class CertifyingLabels(ClassifierMixin, Certifying):  # type: ignore[misc]
    """The estimators that answer with a label, or with `abstain` may refer a row."""

    def predict(self, X: Any) -> NDArray[Any]:
        """The label of each row of `X`. A frame's columns are matched by name."""
        labels = self._answers(X)
        found = self.classes_[class_places(self.classes_, self.model_.schema)[labels]]
        return np.where(labels < 0, np.array(None), found) if self.abstain else found

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of `y` that is predicted from `X`, by `sample_weight`. A referral is wrong."""
        if not self.abstain:
            return float(super().score(X, y, sample_weight))
        answers, truth = self.predict(X), column_or_1d(y)
        check_consistent_length(answers, truth)
        return float(np.average(answers == truth, weights=sample_weight))


class CertifiedClassifier(CertifyingLabels):
    """A small readable classifier, with a ceiling on its true error.

    The ceiling is void if anything before this estimator was fitted on the same rows.

    Args:
        family: "auto", "tree", "stump", "rules", "box", "score" or "linear".
        method: "ladder" (usually the tightest), "occam" (no rows set aside) or "holdout".
        confidence: How sure each claim must be: 0.95, 95 or "95%".
        random_state: The seed, which decides the rows that are set aside.
        max_depth: The deepest tree allowed. None is 8.
        max_conditions: The most conditions or linear terms allowed.
        positive: The label that sensitivity is about.
        min_sensitivity, min_specificity, min_precision, min_npv: Shares to certify.
        max_error: The error to certify. Any target that is missed gives a warning.
        abstain: Refer the hardest rows, so that the rest meet `max_error`. Their label is None.
        cost: What a missed positive costs, in false alarms.
        prevalence: The true share of positives, if the classes were sampled at different rates.
        by: A column of `X`, whose subgroups are certified too.
        weight, max_weight: The column of `X` that has sampling weights, and the most they can be.
        increasing, decreasing: Columns with which the answer may only rise, or only fall.
        require: Columns that the model must use.
        tried: The number of settings compared on the same rows, as in a grid search.
        n_jobs: The number of workers. None is one and -1 is all.

    Attributes:
        certificate_: The claims. Its `error_upper` is the ceiling.
        model_: The model; print it.
        result_: What `certlearn.fit` returns, to save, verify or report.
    """

    __module__ = "certlearn"

    def __init__(
        self,
        family: str = "auto",
        method: str = "ladder",
        confidence: Share = 0.95,
        random_state: Any = 0,
        *,
        max_depth: int | None = None,
        max_conditions: int = 15,
        positive: object = None,
        min_sensitivity: Share | None = None,
        min_specificity: Share | None = None,
        min_precision: Share | None = None,
        cost: float | None = None,
        min_npv: Share | None = None,
        abstain: bool = False,
        prevalence: Share | None = None,
        max_error: Share | None = None,
        by: str | None = None,
        weight: str | None = None,
        max_weight: float | None = None,
        increasing: str | Iterable[str] | None = (),
        decreasing: str | Iterable[str] | None = (),
        require: str | Iterable[str] | None = (),
        tried: int = 1,
        n_jobs: int | None = None,
    ) -> None:
        self.family = family
        self.method = method
        self.confidence = confidence
        self.random_state = random_state
        self.max_depth = max_depth
        self.max_conditions = max_conditions
        self.positive = positive
        self.min_sensitivity = min_sensitivity
        self.min_specificity = min_specificity
        self.min_precision = min_precision
        self.cost = cost
        self.min_npv = min_npv
        self.abstain = abstain
        self.prevalence = prevalence
        self.max_error = max_error
        self.by = by
        self.weight = weight
        self.max_weight = max_weight
        self.increasing = increasing
        self.decreasing = decreasing
        self.require = require
        self.tried = tried
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Learn `y` from `X`, and certify. Rows that share a value of `groups` are one unit."""
        X, y = checked_for_fit(self, X, y)
        self.classes_ = classes_of(y)
        return self._certify(dataset_of(X, y, groups=groups, exact=True), "classification")


class CertifiedRegressor(RegressorMixin, Certifying):  # type: ignore[misc]
    """A short linear model, with a ceiling on its true mean absolute error.

    Its fitted attributes are those of `CertifiedClassifier`.

    Args:
        range: The least and the greatest that the target can ever be. It must not be read off the
            rows. Predictions are kept inside it. It is required, unless `cover` is set.
        max_conditions: The most terms allowed.
        cover: Certify an interval that covers this share of rows: see `predict_interval`.
        max_error: The mean absolute error to certify.
        method, confidence, random_state, tried, n_jobs: As for `CertifiedClassifier`.
        by, weight, max_weight, increasing, decreasing, require: Likewise.
    """

    __module__ = "certlearn"

    def __init__(
        self,
        range: Sequence[float] | None = None,
        method: str = "ladder",
        confidence: Share = 0.95,
        random_state: Any = 0,
        *,
        max_conditions: int = 15,
        cover: Share | None = None,
        max_error: Share | None = None,
        by: str | None = None,
        weight: str | None = None,
        max_weight: float | None = None,
        increasing: str | Iterable[str] | None = (),
        decreasing: str | Iterable[str] | None = (),
        require: str | Iterable[str] | None = (),
        tried: int = 1,
        n_jobs: int | None = None,
    ) -> None:
        self.range = range
        self.method = method
        self.confidence = confidence
        self.random_state = random_state
        self.max_conditions = max_conditions
        self.cover = cover
        self.max_error = max_error
        self.by = by
        self.weight = weight
        self.max_weight = max_weight
        self.increasing = increasing
        self.decreasing = decreasing
        self.require = require
        self.tried = tried
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Learn `y` from `X`, and certify. Rows that share a value of `groups` are one unit."""
        if self.range is None and self.cover is None:
            raise InputError(
                "CertifiedRegressor needs range=(low, high), the least and greatest that the "
                "target can ever be. A range read from these rows would not hold for future ones."
            )
        X, y = checked_for_fit(self, X, y)
        return self._certify(
            dataset_of(X, y, groups=groups, range=self.range, regression=True), "regression"
        )

    def predict(self, X: Any) -> NDArray[Any]:
        """The value for each row of `X`. A frame's columns are matched by name."""
        return self._answers(X)

    def predict_interval(self, X: Any) -> NDArray[Any]:
        """The lower and upper end of the certified interval, for each row of `X`."""
        values = self._answers(X)
        if (reach := self.certificate_.half_width) is None:
            raise InputError("No interval was certified. Set cover, such as 0.9, and fit again.")
        return np.column_stack([values - reach, values + reach])
