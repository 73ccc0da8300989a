"""The losses that a claim can be about: each one's value on a row, its units and its wording."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from certlearn.data.columns import Schema
from certlearn.support.arrays import Floats, Mask


class LossFunction(ABC):
    """A loss, scaled to [0, 1]. In the user's units it is `offset` + `width` × that value."""

    noun: ClassVar[str]
    """What its true mean is called."""
    is_binary: ClassVar[bool] = False
    """Whether it is always 0 or 1, so that its sum over rows is binomial."""
    has_units: ClassVar[bool] = False
    """Whether it is shown as a plain number rather than as a percentage."""
    assumption: ClassVar[str | None] = None

    @property
    def offset(self) -> Fraction:
        return Fraction(0)

    @property
    def width(self) -> Fraction:
        return Fraction(1)

    @abstractmethod
    def of(self, answers: NDArray[Any], target: NDArray[Any]) -> NDArray[Any]:
        """Each row's loss, from the model's answer and the true value."""

    def in_units(self, share: float | Fraction) -> Fraction:
        return self.offset + Fraction(share) * self.width

    def as_share(self, amount: Fraction) -> Fraction:
        return (amount - self.offset) / self.width


@dataclass(frozen=True)
class ZeroOne(LossFunction):
    noun = "error"
    is_binary = True

    def of(self, answers: NDArray[Any], target: NDArray[Any]) -> Mask:
        return answers != target


@dataclass(frozen=True)
class AbsoluteError(LossFunction):
    """The distance from the true value, in a declared range. A missing answer loses all of it."""

    low: float
    high: float

    noun = "mean absolute error"
    has_units = True
    assumption = "The declared range was set in advance, and holds for future rows too."

    @property
    def width(self) -> Fraction:
        return Fraction(self.high - self.low)

    def of(self, answers: NDArray[Any], target: NDArray[Any]) -> Floats:
        return np.nan_to_num(np.abs(answers - target) / (self.high - self.low), nan=1.0)


@dataclass(frozen=True)
class GivenLoss(AbsoluteError):
    """A loss that the user worked out: it stands in the target's place, and there is no answer."""

    noun = "mean loss"

    @property
    def offset(self) -> Fraction:
        return Fraction(self.low)

    def of(self, answers: NDArray[Any], target: NDArray[Any]) -> Floats:
        return (target - self.low) / (self.high - self.low)


@dataclass(frozen=True)
class Brier(LossFunction):
    """The square of a risk's distance from the outcome, which is first rounded up to 2^-15.

    The square is then exact, and does not depend on the last digit of a machine's `exp`.
    """

    noun = "Brier score"
    has_units = True

    def of(self, answers: NDArray[Any], target: NDArray[Any]) -> Floats:
        return (np.ceil(np.abs(answers - target) * 2**15) / 2**15) ** 2


def loss_of(schema: Schema | None, *, given: bool = False) -> LossFunction:
    """The loss of a problem. With `given`, its target is the loss. Bare counts have no schema."""
    if schema is None or schema.range is None:
        return ZeroOne()
    return (GivenLoss if given else AbsoluteError)(*schema.range)


def is_binomial(schema: Schema | None) -> bool:
    """Whether each unit loses 0 or 1. A group's mean loss is a fraction, whatever its rows lose."""
    return loss_of(schema).is_binary and (schema is None or schema.group is None)
