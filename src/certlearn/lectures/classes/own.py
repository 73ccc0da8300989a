"""A class that the user writes: a best-fit routine, or a scikit-learn classifier."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from certlearn import bounds
from certlearn.data.columns import Column, Dataset, Field, Schema
from certlearn.families.problem import Budget, Found, Price, Problem
from certlearn.lectures.classes.base import Limits, OutOfReach, SearchableClass, Supremum
from certlearn.lectures.classes.projection import Projection
from certlearn.lectures.classes.rule_text import rule_of
from certlearn.lectures.classes.samples import (
    Given,
    TableRequest,
    answers_of,
    as_given,
    given,
    relabelled,
    rows_at,
)
from certlearn.support.arrays import Mask
from certlearn.support.errors import InputError
from certlearn.support.options import whole

MOST_REPEATED_ROWS = 3_000_000
_RIVALS = 3


class HypothesisClass(ABC):
    """Subclass it to hand your own classifiers to `erm`, `mdl`, `complexity` and `audit`.

    Attributes:
        exact: True if `fit` always returns a member with the fewest errors. Excess error, floors,
            counts of labellings and Rademacher complexity all rest on that.
        vc_dimension: The VC dimension or a ceiling on it; None if unknown. Ceilings rest on it.
        labels: The negative and the positive label, where no target shows both.
        name: The class in a sentence, in the plural. By default it is made from the class's name.
    """

    exact: bool = False
    vc_dimension: int | None = None
    labels: tuple[Any, Any] = (0, 1)
    name: str = ""

    @abstractmethod
    def fit(self, x: Any, y: NDArray[Any]) -> Any:
        """The member that best fits the labels `y` on the points `x`. Points may repeat.

        A member is a function of points, or has `predict`. It answers with labels, or with True
        for the positive one.
        """


class EstimatorClass(HypothesisClass):
    """All the models that a scikit-learn classifier can become, and the constants."""

    def __init__(self, estimator: Any) -> None:
        from sklearn.base import BaseEstimator, is_regressor

        if isinstance(estimator, BaseEstimator) and is_regressor(estimator):
            raise InputError("A class of your own holds classifiers, but this is a regressor.")
        self.estimator, self.name = estimator, f"models of {type(estimator).__name__}"

    def fit(self, x: Any, y: NDArray[Any]) -> Any:
        from sklearn.base import clone
        from sklearn.dummy import DummyClassifier

        model = clone(self.estimator, safe=False) if len(set(y)) > 1 else DummyClassifier()
        for key, value in getattr(model, "get_params", dict)().items():
            if key.split("__")[-1] == "random_state" and value is None:
                model.set_params(**{key: 0})
        try:
            model.fit(x, y)
            model.predict(rows_at(x, np.arange(1)))
        except ValueError as error:
            raise InputError(f"{type(model).__name__} cannot fit these rows: {error}") from error
        return model


@dataclass(frozen=True, slots=True, eq=False)
class LabelledPoints(Dataset):
    """The user's `inputs` as they came. `target` holds each row's place among the `labels`."""

    inputs: Any = None
    labels: Any = None

    def take(self, positions: NDArray[Any] | slice) -> "LabelledPoints":
        rows = np.arange(self.count)[positions]
        return replace(self, target=self.target.take(rows), inputs=rows_at(self.inputs, rows))


class OwnClass(SearchableClass[Any]):
    """A `HypothesisClass`, searched by calling its routine."""

    many_labels = True

    def __init__(self, own: HypothesisClass) -> None:
        if not isinstance(own.exact, bool | np.bool_):
            raise InputError(f"exact must be True or False, got {own.exact!r}.")
        known = own.vc_dimension
        self.vc_dimension = None if known is None else whole(known, "vc_dimension", 0, 20_000)
        self.own, self.exact = own, bool(own.exact)

    @property
    def name(self) -> str:
        return self.own.name or f"members of {type(self.own).__name__}"

    def read(self, request: TableRequest) -> Dataset:
        if request.positive is not None:
            raise InputError(
                "positive is for the built-in classes; yours gets the labels as they are."
            )
        rows = as_given(request)
        targets = np.full(rows.count, self.own.labels[0]) if rows.targets is None else rows.targets
        if any(label is None or label != label for label in targets.tolist()):
            raise InputError("The target has missing values. Remove those rows.")
        labels = np.unique(targets)
        if len(labels) == 1 or rows.targets is None:
            pair = next((p for p in (self.own.labels, (-1, 1)) if labels[0] in p), None)
            if pair is None:
                raise InputError("The target has one label. Name both in your class's `labels`.")
            labels = np.array(pair, targets.dtype if targets.dtype == bool else None)
        codes = (targets[:, None] == labels).argmax(axis=1).astype(np.int32)
        names = tuple(map(str, labels))
        schema, target = Schema((), Field("y", "text"), names), Column("y", "text", codes, names)
        return LabelledPoints(schema, (), target, inputs=self._shaped(rows.inputs), labels=labels)

    def converted(self, data: Dataset) -> Dataset:
        if isinstance(data, LabelledPoints):
            return data
        return self.read(TableRequest(given(data).inputs, given(data).targets))

    def _shaped(self, inputs: Any) -> Any:
        """An estimator takes a flat array as one column."""
        is_flat = isinstance(self.own, EstimatorClass) and len(inputs.shape) == 1
        return np.asarray(inputs)[:, None] if is_flat else inputs

    def search(self, problem: Problem, price: Price | None, budget: Budget) -> Found[Any]:
        """The routine takes no weights, so a row is repeated as often as it weighs."""
        data: Any = problem.data
        if problem.weights is not None:
            if problem.weights.sum() > MOST_REPEATED_ROWS:
                raise OutOfReach(
                    f"Your routine would be run on more than {MOST_REPEATED_ROWS:,} rows. Use a "
                    "smaller source, or a sample size that divides the source's."
                )
            if problem.weights.any():
                data = data.take(np.repeat(np.arange(data.count), problem.weights))
        # A copy: calls run side by side, and a routine may keep its answer on itself.
        member = copy.copy(self.own).fit(data.inputs, data.labels[data.target.values])
        cost = float(self.scaled_losses(member, problem.data) @ problem.row_weights)
        return Found(member, cost, cost if self.exact else 0)

    def scaled_losses(self, model: Any, data: Any) -> Mask:
        return self._answers(model, data.inputs, data.labels) != data.labels[data.target.values]

    def _answers(self, member: Any, inputs: Any, labels: NDArray[Any]) -> NDArray[Any]:
        if not (hasattr(member, "predict") or callable(member)):
            raise InputError(f"fit must return a function of points, but gave {member!r:.60}.")
        found = answers_of(member, Given.of(inputs, None), None, "your member")
        if found.dtype == bool and len(labels) == 2:
            return labels[found.astype(int)]
        if len(strays := found[(found[:, None] != labels).all(axis=1)]):
            raise InputError(
                f"Your member answers {strays.tolist()[0]!r}, but the labels are "
                f"{labels.tolist()}. Answer with those, or with True and False. With no target, "
                "set your class's `labels`."
            )
        return found

    def predict(self, shown: Any, data: Any, inputs: Any) -> NDArray[Any]:
        rows = self._shaped(as_given(TableRequest(inputs)).inputs)
        return self._answers(shown, rows, data.labels)

    def describe(self, model: Any, data: Dataset) -> str:
        return rule_of(model) or f"one of the {self.name}"

    def growth(self, data: Dataset, rows: int) -> tuple[int, bool] | None:
        if self.vc_dimension is None or len(data.schema.labels) > 2:
            return None
        return bounds.sauer(self.vc_dimension, rows).value, False

    def vc_limits(self, data: Dataset) -> tuple[int, int | None]:
        return self.vc_dimension or 0, self.vc_dimension

    def projection(self, data: Dataset, budget: Budget) -> Projection:
        return _OwnProjection(self, data, budget)

    def supremum(self, data: Dataset) -> Supremum:
        """Each draw also tests an exact routine against a few members that it returned before."""
        draw = super().supremum(data)
        if not self.exact:
            return draw
        coins = np.random.default_rng(0).random((_RIVALS, data.count)) < 0.5
        members = (self.search(Problem(relabelled(data, y)), None, Budget()).model for y in coins)
        negative = relabelled(data, np.zeros(data.count, bool))
        rivals = np.array([self.scaled_losses(member, negative) for member in members])

        def checked(heads: Mask, budget: Budget) -> Limits:
            limits = draw(heads, budget)
            if 0.5 - (rivals != heads).mean(axis=1).min() > limits[1] + 1e-9:
                raise InputError(
                    f"The routine of the {self.name} is not exact: on some labels, a member that "
                    "it returned earlier makes fewer errors than its answer. Mend it, or set "
                    "exact = False."
                )
            return limits

        return checked


class _OwnProjection(Projection):
    most_tests = 300

    def keys(self) -> Sequence[Any]:
        return [np.arange(self.data.count)]

    def gives(self, rows: Sequence[int], labels: Sequence[int]) -> bool:
        if self.family.exact:
            return super().gives(rows, labels)
        try:
            return super().gives(rows, labels)
        except (OutOfReach, InputError):  # Some estimators refuse a handful of rows.
            raise OutOfReach(
                "A labelling that an inexact routine misses may still exist."
            ) from None

    def largest_shattered(self, at_most: int) -> tuple[tuple[int, ...], bool]:
        """It looks one row further than the declared dimension, which is only a promise."""
        rows, none_larger = super().largest_shattered(at_most + 1)
        return rows, self.family.exact and (none_larger or len(rows) == at_most)
