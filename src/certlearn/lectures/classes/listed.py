"""Classes that the user lists: finitely many models, or a loss matrix."""

import math
from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from certlearn.data.columns import Dataset
from certlearn.families.hull import Criterion, Hull, Point
from certlearn.families.problem import Budget, Found, Price, Problem
from certlearn.lectures.classes.base import Limits, OutOfReach, SearchableClass, Supremum, exactly
from certlearn.lectures.classes.losses import Loss
from certlearn.lectures.classes.projection import Labelling, Projection
from certlearn.lectures.classes.samples import Given, TableRequest, answers_of, as_given, given
from certlearn.support.arrays import Floats, Ints, Mask
from certlearn.support.errors import InputError

KRAFT_SLACK = 1e-9
"""How far above 1 the prior may sum through rounding. Bounds add twice as many bits."""


@dataclass(frozen=True, slots=True)
class ListedModel:
    """One listed model."""

    name: str
    model: Any
    bits: float


class Listed(SearchableClass[ListedModel]):
    """A class that is searched by trying its members in turn."""

    name = "listed models"
    in_order = False
    """Whether no entry is shorter than the one before, so that a scan may stop early."""

    @abstractmethod
    def entries(self, data: Dataset) -> Iterable[ListedModel]:
        """The members. An entry with no model says only how long the untried ones are."""

    def read(self, request: TableRequest) -> Dataset:
        if request.positive is not None:
            raise InputError("positive is for the built-in classes; your models give the labels.")
        return as_given(request)

    def converted(self, data: Dataset) -> Dataset:
        return given(data)

    def scan(self, problem: Problem, score: Criterion, budget: Budget) -> Hull[ListedModel]:
        """Minimise `score(summed loss, bits)`, which must rise with both.

        A list in order ends once a model with no loss at all could no longer win.
        """
        data, tried = given(problem.data), list[Point[ListedModel]]()
        best, least, proven = 0, math.inf, True
        for entry in self.entries(data):
            if self.in_order and score(0, entry.bits) >= least:
                break
            if tried and (entry.model is None or budget.stop.is_set()):
                proven = False
                break
            loss = math.fsum((self.scaled_losses(entry, data) * problem.row_weights).tolist())
            if (value := score(loss, entry.bits)) < least:
                best, least = len(tried), value
            tried.append(Point(entry, loss, entry.bits))
        return Hull(tuple(tried), tried[best], proven, solves=1)

    def search(self, problem: Problem, price: Price | None, budget: Budget) -> Found[ListedModel]:
        scan = self.scan(problem, lambda loss, _: loss, budget)
        return Found(scan.best.model, scan.best.errors, scan.best.errors if scan.proven else 0)

    def scaled_losses(self, model: ListedModel, data: Dataset) -> Floats:
        rows = given(data)
        if rows.targets is None:
            raise InputError("A loss needs the right answers. Give a target.")
        answers = self._answers(model, rows, rows.targets)
        return self.loss.scaled_losses(self.loss.of(answers, rows.targets, model.name))

    def _answers(
        self, entry: ListedModel, rows: Given, targets: NDArray[Any] | None
    ) -> NDArray[Any]:
        return answers_of(
            entry.model, rows, targets if self.loss.counts_errors else None, entry.name
        )

    def shown(self, model: ListedModel, data: Dataset) -> Any:
        return model.model

    def describe(self, model: ListedModel, data: Dataset) -> str:
        return model.name

    def predict(self, shown: Any, data: Dataset, inputs: Any) -> NDArray[Any]:
        rows = as_given(TableRequest(inputs))
        return self._answers(ListedModel("the model", shown, 0), rows, given(data).targets)

    def bits(self, model: ListedModel, data: Dataset) -> float:
        return model.bits


class FiniteList(Listed):
    """A list with an end, so that every member can be tried on every row."""

    def size(self, data: Dataset) -> int:
        return len(list(self.entries(data)))

    def growth(self, data: Dataset, rows: int) -> tuple[int, bool]:
        return min(self.size(data), 2 ** min(rows, 64)), False

    def vc_limits(self, data: Dataset) -> tuple[int, int]:
        return 0, self.size(data).bit_length() - 1

    def loss_matrix(self, data: Dataset) -> Floats:
        """The scaled losses, one line a member."""
        return np.array([self.scaled_losses(entry, data) for entry in self.entries(data)])

    def values(self, data: Dataset) -> Floats:
        """What Rademacher complexity and covers measure, in units of the loss's width."""
        return self.loss_matrix(data) - 0.5

    def supremum(self, data: Dataset) -> Supremum:
        centred = self.values(data)
        return exactly(lambda heads: (centred @ (2.0 * heads - 1)).max())

    def largest_sum(self, data: Dataset, weights: Ints, budget: Budget) -> Limits:
        value = float((self.loss_matrix(data) @ weights).max())
        return value, value


class Finite(FiniteList):
    """A list or dict of `models` fixed before the rows were seen: functions or fitted estimators.

    Each maps all the rows to one answer a row, which `loss` scores (by default, right or wrong).
    `bits` gives each its code length (−log₂ of its prior weight); by default all are equal.
    """

    def __init__(
        self,
        models: Iterable[Any] | Mapping[str, Any],
        *,
        loss: Loss | None = None,
        bits: Sequence[float] | None = None,
    ) -> None:
        self.loss = checked_loss(loss)
        if not isinstance(models, Iterable):
            raise InputError("Finite needs a list or dict of models. For one, write [model].")
        if isinstance(models, Mapping):
            named = [(str(name), model) for name, model in models.items()]
        else:
            named = [(f"model {place}", model) for place, model in enumerate(models)]
        for name, model in named:
            check_model(name, model)
        self._entries = _priced(named, bits)

    def entries(self, data: Dataset) -> list[ListedModel]:
        return self._entries

    def values(self, data: Dataset) -> Floats:
        """With no target, the answers stand in for the losses.

        A classifier's two answers count as ±½, which gives the complexity of its 0/1 loss on any
        labels. Other answers count as the numbers that they are.
        """
        if given(data).targets is not None:
            return super().values(data)
        answers = self.answers(data)
        if self.loss.counts_errors and len(np.unique(answers)) <= 2:
            return np.where(_positive(answers), 0.5, -0.5)
        if answers.dtype.kind not in "biuf" or not np.isfinite(answers).all():
            raise OutOfReach("The answers are neither two labels nor numbers. Give a target.")
        return answers / self.loss.width

    def answers(self, data: Dataset) -> NDArray[Any]:
        """One line a member."""
        rows = given(data)
        return np.array([self._answers(entry, rows, rows.targets) for entry in self._entries])

    def projection(self, data: Dataset, budget: Budget) -> Projection:
        return _ListedProjection(self, data, budget, _positive(self.answers(data)))


def _positive(answers: NDArray[Any]) -> Mask:
    """Which answers are the later of the two labels."""
    values = np.unique(answers)
    if len(values) > 2:
        raise OutOfReach("The models give more than two answers; labellings need just two.")
    return answers != (values[0] if len(values) == 2 or values[0] in (0, -1) else None)


class LossMatrix(FiniteList):
    """The table itself is the class: a column a model, and each cell its loss on that row.

    Losses lie from `low` to `high`. Set `zero_one` if every possible loss is 0 or 1, which allows
    the tighter binomial bound. `bits` gives each column its code length; by default all are equal.
    """

    name = "models of the loss matrix"
    needs_target = False

    def __init__(
        self,
        low: float = 0.0,
        high: float = 1.0,
        *,
        zero_one: bool = False,
        bits: Sequence[float] | None = None,
    ) -> None:
        if zero_one and (low, high) != (0, 1):
            raise InputError("A loss that is 0 or 1 has the range 0 to 1. Leave out low and high.")
        self.loss = Loss.zero_one() if zero_one else Loss(_as_is, low, high)
        self._bits = bits

    def read(self, request: TableRequest) -> Dataset:
        if request.target is not None:
            raise InputError("A loss matrix needs no target: its cells are already the losses.")
        table = as_given(request).inputs
        try:
            matrix = np.asarray(table, float)
        except (TypeError, ValueError):
            raise InputError("A loss matrix holds only numbers. Drop its other columns.") from None
        if matrix.ndim != 2:
            raise InputError(f"A loss matrix has rows and columns, got shape {matrix.shape}.")
        return Given.of(table, None)

    def entries(self, data: Dataset) -> list[ListedModel]:
        table = given(data).inputs
        names = getattr(table, "columns", range(table.shape[1]))
        return _priced([(f"column {name}", place) for place, name in enumerate(names)], self._bits)

    def scaled_losses(self, model: ListedModel, data: Dataset) -> Floats:
        table = given(data).inputs
        values = np.asarray(getattr(table, "iloc", table)[:, model.model], float)
        if self.loss.counts_errors and not np.isin(values, (0, 1)).all():
            raise InputError(f"zero_one is set, but {model.name} has a loss that is not 0 or 1.")
        return self.loss.scaled_losses(self.loss.of(values, np.zeros(len(values)), model.name))

    def loss_matrix(self, data: Dataset) -> Floats:
        values, loss = np.asarray(given(data).inputs, float).T, self.loss
        in_range = (loss.low <= values) & (values <= loss.high)
        if (np.isin(values, (0, 1)) if loss.counts_errors else in_range).all():
            return loss.scaled_losses(values)
        return super().loss_matrix(data)  # It names the first cell at fault.

    def size(self, data: Dataset) -> int:
        return int(given(data).inputs.shape[1])

    def predict(self, shown: Any, data: Dataset, inputs: Any) -> NDArray[Any]:
        raise InputError("A loss matrix holds no models to predict with; `model` is the column.")

    def projection(self, data: Dataset, budget: Budget) -> Projection:
        losses = self.loss_matrix(data)
        if not np.isin(losses, (0, 1)).all():
            raise OutOfReach("The losses take more than two values; labellings need just two.")
        return _ListedProjection(self, data, budget, losses == 1)


def _as_is(losses: NDArray[Any], _targets: NDArray[Any]) -> NDArray[Any]:
    return losses


def checked_loss(loss: Loss | None) -> Loss:
    if loss is not None and not isinstance(loss, Loss):
        raise InputError("A loss needs a declared range: write Loss(function, low, high).")
    return loss or Loss.zero_one()


def check_model(name: str, model: Any) -> None:
    if not (hasattr(model, "predict") or callable(model)):
        raise InputError(
            f"A model is a function or has a predict method, but {name} is a "
            f"{type(model).__name__}. For a table of losses, use LossMatrix."
        )


def checked_bits(name: str, bits: Any) -> float:
    if not (isinstance(bits, Real) and 0 <= float(bits) < math.inf):
        raise InputError(f"The bits of {name} must be a finite number from 0 up, got {bits!r}.")
    return float(bits)


def check_kraft(mass: float) -> None:
    if mass > 1 + KRAFT_SLACK:
        raise InputError(
            f"The code is too short: 2^-bits sums to {mass:.10g}, and must not pass 1. "
            "Give the models more bits."
        )


def _priced(named: Sequence[tuple[str, Any]], bits: Sequence[float] | None) -> list[ListedModel]:
    if not named:
        raise InputError("The class is empty. Give at least one model.")
    lengths = [math.log2(len(named))] * len(named) if bits is None else list(bits)
    if len(lengths) != len(named):
        raise InputError(f"There are {len(named):,} models but {len(lengths):,} lengths in bits.")
    entries = [
        ListedModel(name, model, checked_bits(name, length))
        for (name, model), length in zip(named, lengths, strict=True)
    ]
    check_kraft(math.fsum(2.0**-entry.bits for entry in entries))
    return entries


class _ListedProjection(Projection):
    most_tests = 20_000

    def __init__(self, family: Listed, data: Dataset, budget: Budget, positive: Mask) -> None:
        self.positive, firsts = np.unique(positive, axis=0, return_index=True)
        entries = list(family.entries(data))
        self.members = [entries[first] for first in firsts]
        super().__init__(family, data, budget)

    def keys(self) -> Sequence[Any]:
        return list(np.packbits(self.positive, axis=0))

    def gives(self, rows: Sequence[int], labels: Sequence[int]) -> bool:
        return bool((self.positive[:, list(rows)] == labels).all(axis=1).any())

    def member(self, labels: Sequence[int]) -> ListedModel:
        return self.members[int((self.positive == labels).all(axis=1).argmax())]

    def size(self) -> int:
        return len(self.positive)

    @cached_property
    def labellings(self) -> Mask:
        return self.positive

    def missing_on(self, rows: Sequence[int]) -> Labelling | None:
        self.tests += 1 + len(self.positive) // 2_000
        places = np.arange(len(rows))
        seen = np.bincount(self.positive[:, list(rows)] @ (1 << places), minlength=2 ** len(rows))
        return None if seen.all() else Labelling.of(rows, seen.argmin() >> places & 1)

    def _first_missing(self) -> Labelling | None:
        return self.missing_on(range(min(self.data.count, len(self.positive).bit_length())))
