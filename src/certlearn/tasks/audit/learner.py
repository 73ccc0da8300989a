"""Auditing the user's own learner and bound."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from certlearn.bounds import Bound
from certlearn.data.columns import Schema
from certlearn.lectures.classes.samples import Given, answers_of
from certlearn.models.losses import AbsoluteError, loss_of
from certlearn.support.errors import InputError


@dataclass(frozen=True, slots=True)
class OwnLearner:
    """`learner(X, y)` gives a model, or is an estimator; `bound(model, X, y)` gives its ceiling."""

    learner: Any
    bound: Callable[[Any, Any, Any], float | Bound] | None

    def __post_init__(self) -> None:
        if not (callable(self.learner) or hasattr(self.learner, "fit")):
            raise InputError("learner must be a function of (X, y), or an estimator with fit.")
        if self.bound is not None and not callable(self.bound):
            raise InputError("bound must be a function of (model, X, y).")

    @property
    def name(self) -> str:
        name = getattr(self.learner, "__name__", type(self.learner).__name__)
        return "learner" if name in ("<lambda>", "partial") else name

    def learn(self, rows: Given, seed: int) -> Any:
        """An estimator is cloned, and its `random_state` is drawn afresh."""
        if not hasattr(self.learner, "fit"):
            return self.learner(rows.inputs, rows.targets)
        from sklearn.base import clone

        estimator = clone(self.learner, safe=False)
        if hasattr(estimator, "get_params"):
            seeds = [key for key in estimator.get_params() if key.split("__")[-1] == "random_state"]
            estimator.set_params(**dict.fromkeys(seeds, seed % 2**32))
        estimator.fit(rows.inputs, rows.targets)
        return estimator

    def ceiling(self, model: Any, rows: Given) -> float | None:
        """The given bound, or else the model's own; None if it has none."""
        if self.bound is None:
            certificate = getattr(model, "certificate_", getattr(model, "certificate", model))
            return getattr(certificate, "error_upper", None)
        value = self.bound(model, rows.inputs, rows.targets)
        if isinstance(value, Bound):
            return value.certified()
        if not isinstance(value, Real) or math.isnan(value):
            raise InputError(f"bound must give a number, the ceiling on true error; got {value!r}.")
        return float(value)


def own_losses(model: Any, rows: Given, schema: Schema) -> NDArray[Any]:
    """Whether each answer is wrong or, for regression, its error as a share of the range."""
    if not (hasattr(model, "predict") or callable(model)):
        raise InputError("The learner must give a function of X, or a model with predict.")
    if not schema.is_regression:
        return answers_of(model, rows, rows.targets, "the learned model") != rows.targets
    answers = np.asarray(answers_of(model, rows, None, "the learned model"), float)
    if np.isnan(answers).any():
        raise InputError("The learned model answered NaN. It must give a number for every row.")
    loss = loss_of(schema)
    assert isinstance(loss, AbsoluteError) and rows.targets is not None
    return loss.of(np.clip(answers, loss.low, loss.high), rows.targets)
