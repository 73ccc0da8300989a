"""Linear predictors w·x with w in a Euclidean ball, for rows in the unit ball and |y| <= 1."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from certlearn.bounds.arguments import positive
from certlearn.data.columns import Dataset
from certlearn.families.problem import Budget, Found, Price, Problem
from certlearn.lectures.classes.base import Limits, OutOfReach, SearchableClass, Supremum, exactly
from certlearn.lectures.classes.losses import Loss
from certlearn.lectures.classes.projection import Projection
from certlearn.lectures.classes.samples import Given, TableRequest, as_given, given
from certlearn.lectures.covers.linear import NORM_SLACK
from certlearn.support.arrays import Floats, Ints
from certlearn.support.errors import InputError
from certlearn.support.notebook import show_as_text
from certlearn.support.options import one_of


@dataclass(frozen=True, slots=True)
class LinearPredictor:
    """Answers weights·x."""

    weights: tuple[float, ...]

    def predict(self, inputs: Any) -> Floats:
        points = _points(inputs)
        if points.shape[1] != len(self.weights):
            raise InputError(f"Expected {len(self.weights)} columns, got {points.shape[1]}.")
        return points @ np.array(self.weights)

    _repr_pretty_ = show_as_text

    def __str__(self) -> str:
        terms = (f"{'-' if w < 0 else '+'} {abs(w):.6g} * x{i}" for i, w in enumerate(self.weights))
        return f"answer {' '.join(terms).removeprefix('+ ')}  # to six digits"


class LinearBall(SearchableClass[LinearPredictor]):
    """All w·x with ‖w‖ <= `radius`, under a `loss`: "linear" is −y·(w·x), "absolute" |w·x − y|.

    Every row must have ‖x‖ <= 1 and |y| <= 1. Scale by constants fixed in advance, not by the rows.
    """

    def __init__(self, radius: float = 1.0, *, loss: str = "linear") -> None:
        self.radius = float(positive(radius, "radius"))
        self.absolute = one_of(loss, "loss", ("linear", "absolute")) == "absolute"
        # The Rademacher bound by contraction needs a range of at least twice the radius.
        most = self.radius + max(self.radius, 1)
        self.loss = Loss.absolute(most) if self.absolute else Loss.linear(self.radius)

    @property
    def name(self) -> str:
        return f"linear predictors of norm {self.radius:g} or less"

    def read(self, request: TableRequest) -> Dataset:
        rows = as_given(request)
        points, targets = self.arrays(rows)
        return Given.of(points, None if rows.targets is None else targets)

    def converted(self, data: Dataset) -> Dataset:
        return given(data)

    def arrays(self, data: Dataset) -> tuple[Floats, Floats]:
        """The rows and targets (1 where there are none), checked against their ranges."""
        rows = given(data)
        points = _points(rows.inputs)
        targets = np.ones(rows.count) if rows.targets is None else _points(rows.targets)[:, 0]
        for name, sizes in (("‖x‖", np.linalg.norm(points, axis=1)), ("|y|", np.abs(targets))):
            if len(outside := np.flatnonzero(~(sizes <= 1 + NORM_SLACK))):
                raise InputError(
                    f"The linear ball needs {name} <= 1, but row {outside[0] + 1:,} has "
                    f"{sizes[outside[0]]:g}. Divide by a constant that holds for all future rows."
                )
        return points, targets

    def search(
        self, problem: Problem, price: Price | None, budget: Budget
    ) -> Found[LinearPredictor]:
        (points, targets), weights = self.arrays(problem.data), problem.row_weights
        if self.absolute:
            best, floor = _least_absolute(points * self.radius, targets, weights.astype(float))
        else:
            best, floor = (weights * targets) @ points, math.inf
            best = best / (np.linalg.norm(best) or 1)
        model = LinearPredictor(tuple((self.radius * best).tolist()))
        cost = float(self.scaled_losses(model, problem.data) @ weights)
        return Found(model, cost, min(cost, floor / self.loss.width))

    def scaled_losses(self, model: LinearPredictor, data: Dataset) -> Floats:
        points, targets = self.arrays(data)
        answers = np.clip(model.predict(points), -self.radius, self.radius)  # Only for rounding.
        return self.loss.scaled_losses(
            self.loss.of(answers, np.clip(targets, -1, 1), "the predictor")
        )

    def predict(self, shown: LinearPredictor, data: Dataset, inputs: Any) -> Floats:
        return shown.predict(as_given(TableRequest(inputs)).inputs)

    def projection(self, data: Dataset, budget: Budget) -> Projection:
        raise OutOfReach("The predictors answer with numbers, not labels. Try halfspaces.")

    def supremum(self, data: Dataset) -> Supremum:
        """Exact for the linear loss. For the absolute loss, that of w·x itself, which is no less
        on average over the signs (Talagrand's contraction)."""
        points, targets = self.arrays(data)
        vectors = points if self.absolute else points * targets[:, None]
        vectors = vectors * (self.radius / self.loss.width)
        return exactly(lambda heads: float(np.linalg.norm((2.0 * heads - 1) @ vectors)))

    def largest_sum(self, data: Dataset, weights: Ints, budget: Budget) -> Limits:
        points, targets = self.arrays(data)
        if not self.absolute:
            value = float(weights.sum() + np.linalg.norm((weights * targets) @ points)) / 2
        elif points.shape[1] == 1:
            value = _most_absolute(self.radius * points[:, 0], targets, weights) / self.loss.width
        else:
            raise OutOfReach(
                "The predictor that errs most in absolute loss is found only on a line."
            )
        return value, value


def _most_absolute(x: Floats, y: Floats, weights: Ints) -> float:
    """The largest Σ weight·|wx − y| for w in [−1, 1]. It lies at an end, or where wx = y."""
    bends = np.abs(y) < np.abs(x)
    signs = np.where(bends, -np.sign(x), -np.sign(y))  # Of wx − y, before it bends.
    order = np.argsort(y[bends] / x[bends])
    places = np.concatenate([[-1], (y[bends] / x[bends])[order], [1]])

    def running(values: Floats) -> Floats:
        terms = weights * signs * values
        return terms.sum() - 2 * np.cumsum(np.concatenate([[0], terms[bends][order], [0]]))

    return float((places * running(x) - running(y)).max())


def _points(inputs: Any) -> Floats:
    try:
        points = np.asarray(inputs, float)
    except (TypeError, ValueError):
        raise InputError("The linear ball needs numbers in every column and the target.") from None
    return points.reshape(len(points), -1)


def _least_absolute(points: Floats, targets: Floats, weights: Floats) -> tuple[Floats, float]:
    """Minimise Σ weight·|w·x − y| over the unit ball; gives w and a floor on the minimum.

    Each step fits the ball by least squares, weighted by 1/|residual|. The floor is by duality:
    for any |u| <= weight, the sum is at least u·y − ‖Σ u·x‖.
    """
    best, floor, smooth = np.zeros(points.shape[1]), 0.0, 1.0
    for _ in range(400):
        pull = weights / np.maximum(np.abs(targets - points @ best), smooth)
        best = _least_squares(points.T @ (points * pull[:, None]), (pull * targets) @ points)
        residuals = targets - points @ best
        dual = np.clip(pull * residuals, -weights, weights)
        floor = max(floor, float(dual @ targets - np.linalg.norm(dual @ points)))
        if weights @ np.abs(residuals) - floor < 1e-7 * weights.sum():
            break
        smooth = max(smooth * 0.8, 1e-8)
    return best, max(0.0, floor - NORM_SLACK * float(weights.sum()))


def _least_squares(gram: Floats, moments: Floats) -> Floats:
    """The w in the unit ball that minimises w·Gw − 2·m·w: ridge, with the least penalty."""
    spreads, axes = np.linalg.eigh(gram)
    spreads, along = np.maximum(spreads, 0) + 1e-15 * spreads.max() + 1e-100, moments @ axes
    penalty = 0.0
    for _ in range(50):  # Newton's method on 1/‖w‖, which is nearly linear in the penalty.
        scaled = along / (spreads + penalty)
        if (length := np.linalg.norm(scaled)) <= 1 + NORM_SLACK:
            break
        penalty += (length - 1) * length**2 / np.sum(scaled**2 / (spreads + penalty))
    return axes @ scaled / max(float(length), 1)
