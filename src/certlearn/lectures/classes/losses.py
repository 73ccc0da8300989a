"""Losses with a declared range. Every bound scales with that range, so leaving it is an error."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from certlearn.support.arrays import Floats
from certlearn.support.errors import InputError


@dataclass(frozen=True, slots=True)
class Loss:
    """`function(predictions, targets)` gives one loss a row, from `low` to `high`."""

    function: Callable[[NDArray[Any], NDArray[Any]], Any]
    low: float = 0.0
    high: float = 1.0

    def __post_init__(self) -> None:
        ends = (self.low, self.high)
        if not all(isinstance(end, Real) for end in ends) or not 0 < self.width < math.inf:
            raise InputError(f"A loss needs a finite range with low below high, got {ends}.")
        if not callable(self.function):
            raise InputError("A loss needs a function of (predictions, targets).")

    @classmethod
    def zero_one(cls) -> "Loss":
        """1 for a wrong answer, else 0."""
        return cls(_wrong)

    @classmethod
    def absolute(cls, most: float = 2.0) -> "Loss":
        """|prediction − target|, which must never exceed `most`."""
        return cls(_distance, 0.0, most)

    @classmethod
    def linear(cls, most: float = 1.0) -> "Loss":
        """−target · prediction, within ±`most`: agreement in sign is rewarded."""
        return cls(_disagreement, -most, most)

    @property
    def width(self) -> float:
        return float(self.high) - float(self.low)

    @property
    def counts_errors(self) -> bool:
        """Whether it is 0 or 1 on every possible row, which the binomial bound needs."""
        return self.function is _wrong and (self.low, self.high) == (0, 1)

    def of(self, predictions: NDArray[Any], targets: NDArray[Any], whose: str) -> Floats:
        """Each row's loss, checked against the range. `whose` names the model in a message."""
        values = np.asarray(self.function(predictions, targets), float)
        if values.shape != (len(targets),):
            raise InputError(
                f"The loss of {whose} has shape {values.shape}. "
                f"It must be one number for each of the {len(targets):,} rows."
            )
        outside = np.flatnonzero(~((values >= self.low) & (values <= self.high)))
        if len(outside):
            raise InputError(
                f"The loss of {whose} on row {outside[0] + 1:,} is {float(values[outside[0]])}, "
                f"outside the declared range {self.low:g} to {self.high:g}. "
                "Declare a range that holds for every possible row, or clip the loss."
            )
        return values

    def scaled_losses(self, values: Floats) -> Floats:
        """Losses moved and scaled to lie from 0 to 1."""
        return (values - self.low) / self.width

    def mean(self, total: float, rows: int) -> float:
        """The mean loss of rows whose `scaled_losses` sum to `total`."""
        return self.low + self.width * total / rows


def _wrong(predictions: NDArray[Any], targets: NDArray[Any]) -> Any:
    return predictions != targets


def _distance(predictions: NDArray[Any], targets: NDArray[Any]) -> Any:
    return np.abs(_numbers(predictions) - _numbers(targets))


def _disagreement(predictions: NDArray[Any], targets: NDArray[Any]) -> Any:
    return -_numbers(predictions) * _numbers(targets)


def _numbers(values: NDArray[Any]) -> Floats:
    try:
        return np.asarray(values, float)
    except (TypeError, ValueError):
        raise InputError(
            "The absolute and linear losses need numbers. For labels, use Loss.zero_one()."
        ) from None
