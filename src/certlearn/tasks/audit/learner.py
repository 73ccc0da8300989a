"""Auditing the user's own learner and bound."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from certlearn.bounds import Bound
from certlearn.data.columns import Dataset, Schema
from certlearn.data.labels import label_key, label_places
from certlearn.lectures.classes.base import OutOfReach, SearchableClass
from certlearn.lectures.classes.listed import Listed, ListedModel
from certlearn.lectures.classes.names import class_of
from certlearn.lectures.classes.samples import Given, answers_of, given, relabelled
from certlearn.lectures.learners.result import Learned
from certlearn.models.losses import AbsoluteError, loss_of
from certlearn.support.errors import InputError, quoted
from certlearn.tasks.audit.checks import Check, ceiling_check
from certlearn.tasks.audit.quantities import (
    EXCESS,
    OF_A_CLASS,
    OF_A_MODEL,
    ModelOnSource,
    Trial,
    checked,
)
from certlearn.tasks.audit.truth import ClassOnSample, ClassOnSource

OwnBound = Callable[[Any, Any, Any], float | Bound | Mapping[str, Bound]]


@dataclass
class OwnLearner:
    """`learner(X, y)` gives a model, or is an estimator; `bound(model, X, y)` gives its bounds.

    `family` is the class that the learner searches, or None to take it from the learner's result.
    """

    learner: Any
    bound: OwnBound | None
    family: Any = None

    def __post_init__(self) -> None:
        if not (callable(self.learner) or hasattr(self.learner, "fit")):
            raise InputError("learner must be a function of (X, y), or an estimator with fit.")
        if self.bound is not None and not callable(self.bound):
            raise InputError("bound must be a function of (model, X, y).")
        self.notices: list[str] = []
        self._known: tuple[object, ClassOnSource] | None = None

    @property
    def name(self) -> str:
        name = getattr(self.learner, "__name__", type(self.learner).__name__)
        return "learner" if name in ("<lambda>", "partial") else name

    def __call__(self, trial: Trial) -> dict[str, Check]:
        rows, source = given(trial.sample), trial.population.data
        model = self._learn(rows, trial.seed)
        # Regression is reported in shares of the range's width.
        width = float(loss_of(source.schema).width)
        losses, is_share = own_losses(model, source)
        facts = ModelOnSource(
            trial, losses * width if is_share else losses, _positive(model, source)
        )
        is_share |= source.schema.is_regression

        def check(bound: float | Bound | None) -> Check:
            if bound is None:
                return replace(facts, losses=facts.losses / width).naive_check()
            if isinstance(bound, Bound):
                found = self._check(bound, model, facts)
            elif isinstance(bound, Real) and not math.isnan(bound):
                found = ceiling_check(float(bound), facts.true_error, trial.delta)
            else:
                raise InputError(
                    f"bound must give a number, a Bound or a dict of them; got {bound!r}."
                )
            scaled = replace(found.bound, value=found.bound.value / width)
            error = facts.true_error / width
            return Check(scaled, found.value / width, error, found.doubt / width, is_share)

        if self.bound is None:
            certificate = getattr(model, "certificate_", getattr(model, "certificate", model))
            return {self.name: check(getattr(certificate, "error_upper", None))}
        given_bounds = self.bound(model, rows.inputs, rows.targets)
        named = given_bounds if isinstance(given_bounds, Mapping) else {self.name: given_bounds}
        if not named or any(bound is None for bound in named.values()):
            raise InputError(
                "bound must give a number, a Bound or a dict of them; it gave nothing."
            )
        return {str(name): check(bound) for name, bound in named.items()}

    def _learn(self, rows: Given, seed: int) -> Any:
        """An estimator is cloned, and its `random_state` is drawn afresh."""
        if not hasattr(self.learner, "fit"):
            return self.learner(rows.inputs, rows.targets)
        from sklearn.base import clone

        estimator = clone(self.learner, safe=False)
        if hasattr(estimator, "get_params"):
            seeds = [key for key in estimator.get_params() if key.split("__")[-1] == "random_state"]
            estimator.set_params(**dict.fromkeys(seeds, seed % 2**32))
        fitted = estimator.fit(rows.inputs, rows.targets)
        return estimator if hasattr(estimator, "predict") or callable(estimator) else fitted

    def _check(self, bound: Bound, model: Any, facts: ModelOnSource) -> Check:
        if bound.quantity == EXCESS or bound.quantity in OF_A_CLASS:
            try:
                source = self._class(model, facts)
                return checked(
                    bound, facts, ClassOnSample(source, facts.trial.rows, facts.trial.seed)
                )
            except OutOfReach as reason:
                raise InputError(f"Cannot audit the {bound.quantity}. {reason}") from None
        if bound.quantity not in OF_A_MODEL:
            note = f"The quantity {quoted(bound.quantity)} is unknown, and was read as true error."
            self.notices += [note] * (note not in self.notices)
            bound = replace(bound, quantity="true error")
        return checked(bound, facts, None)

    def _class(self, model: Any, facts: ModelOnSource) -> ClassOnSource:
        """It is kept from trial to trial, with its search of the whole source."""
        family = model.family if self.family is None and isinstance(model, Learned) else self.family
        if family is None:
            raise OutOfReach(
                "It is about a class. Give the one that the learner searches as family."
            )
        key = getattr(family, "own", family), facts.positive
        if self._known is None or self._known[0] != key:
            source = facts.trial.population.data
            if not facts.positive:  # The built-in classes take the last label as the positive.
                source = relabelled(source, source.target.values == 0)
            self._known = key, ClassOnSource(class_of(family), source)
        return self._known[1]


def _positive(model: Any, source: Dataset) -> int:
    """The place among the source's two labels of the one that the learner took as positive."""
    if isinstance(model, Learned) and model.data.columns and len(source.schema.labels) == 2:
        return label_places(source.schema.labels).get(label_key(model.data.schema.labels[-1]), 1)
    return 1


def own_losses(model: Any, source: Dataset) -> tuple[NDArray[Any], bool]:
    """The model's loss on each row, and whether it is a share (else it is its class's own loss)."""
    family = model.family if isinstance(model, Learned) else None
    if family and not (family.loss.counts_errors and family.needs_target):
        return _class_losses(family, model.model, source), family.loss.counts_errors
    if not (hasattr(model, "predict") or callable(model)):
        raise InputError("The learner must give a function of X, or a model with predict.")
    if isinstance(source, Given):
        raise InputError("This source has no labels to count errors on. Learn with erm or mdl.")
    return _plain_losses(model, given(source), source.schema), True


def _class_losses(family: SearchableClass[Any], shown: Any, source: Dataset) -> NDArray[Any]:
    member = ListedModel("the learned model", shown, 0) if isinstance(family, Listed) else shown
    return family.loss.low + family.loss.width * family.scaled_losses(member, source)


def _plain_losses(model: Any, rows: Given, schema: Schema) -> NDArray[Any]:
    """Whether each answer is wrong or, for regression, its error as a share of the range."""
    if not schema.is_regression:
        return answers_of(model, rows, rows.targets, "the learned model") != rows.targets
    answers = np.asarray(answers_of(model, rows, None, "the learned model"), float)
    if np.isnan(answers).any():
        raise InputError("The learned model answered NaN. It must give a number for every row.")
    loss = loss_of(schema)
    assert isinstance(loss, AbsoluteError) and rows.targets is not None
    return loss.of(np.clip(answers, loss.low, loss.high), rows.targets)
