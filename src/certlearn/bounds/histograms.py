"""Losses in [0, 1] as a histogram: the distinct values, and how many units have each."""

import math

import numpy as np
from numpy.typing import ArrayLike

from certlearn.support.arrays import Floats
from certlearn.support.errors import InputError

SIGNIFICANT_BITS = 12
_FINEST_EXPONENT = -30


def losses_of(values: ArrayLike, name: str = "values") -> Floats:
    """A flat array of numbers from 0 to 1, or a message that names the first that is not one."""
    try:
        if np.iscomplexobj(values) or np.ma.is_masked(values):
            raise TypeError
        losses = np.asarray(values, float)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} must be a flat list of numbers from 0 to 1.") from None
    if losses.ndim != 1:
        raise InputError(f"{name} must be a flat list, with one number for each unit.")
    if not (inside := (losses >= 0) & (losses <= 1)).all():
        place = int(inside.argmin())
        raise InputError(
            f"{name} must be from 0 to 1, but number {place + 1:,} is {losses[place]}. "
            "Divide by a range that was fixed beforehand, and leave none missing."
        )
    return losses


def histogram(values: ArrayLike, counts: ArrayLike) -> tuple[Floats, Floats]:
    """Checked values and counts, without the values that no unit has."""
    losses, sizes = losses_of(values), np.asarray(counts, float)
    if sizes.shape != losses.shape or not (np.isfinite(sizes) & (sizes >= 0)).all():
        raise InputError("counts must hold one number of at least 0 for each value.")
    return losses[sizes > 0], sizes[sizes > 0]


def counted(losses: Floats, exact_values: int) -> tuple[Floats, Floats]:
    """The histogram of these losses. If it has more than `exact_values`, they are rounded up.

    The step is at most 1/16 of their standard error. That the losses choose it does no harm: a
    ceiling rises with each loss, so this one is never below that of the exact losses.
    """
    values, counts = np.unique(losses, return_counts=True)
    if len(values) <= exact_values:
        return values, counts.astype(float)
    n = len(losses)
    step = 2.0 ** math.floor(math.log2(max(losses.std() / math.sqrt(n), 1 / n) / 16))
    values = np.ceil(values / step) * step
    firsts = np.flatnonzero(np.diff(values, prepend=-1))
    return values[firsts], np.add.reduceat(counts, firsts).astype(float)


def extended(values: Floats, counts: Floats, losses: Floats) -> tuple[Floats, Floats]:
    """The histogram with one more unit for each of these `losses`."""
    merged, places = np.unique(np.concatenate([values, losses]), return_inverse=True)
    return merged, np.bincount(places, np.append(counts, np.ones(len(losses)))).astype(float)


def zero_one_counts(values: Floats, counts: Floats) -> tuple[int, int] | None:
    """The errors and the rows, if every loss is 0 or 1 and every count is whole."""
    if ((values != 0) & (values != 1)).any() or (counts % 1).any():
        return None
    return int(counts @ values), int(counts.sum())


def rounded_up_losses(losses: ArrayLike, bits: int = SIGNIFICANT_BITS) -> Floats:
    """Losses rounded up to so many significant `bits`, on a grid no finer than 2^−30.

    Every step is exact, 0 and 1 stay as they are, and 12 bits leave at most 40,961 values. A
    ceiling rises with each loss, so it stays valid. For a floor, round up the `complements`.

    >>> rounded_up_losses([0, 1e-12, 0.1, 0.25, 1]).tolist()
    [0.0, 9.313225746154785e-10, 0.100006103515625, 0.25, 1.0]
    """
    values = np.asarray(losses, float)
    exponents = np.maximum(np.frexp(values)[1] - bits, _FINEST_EXPONENT)
    return np.ldexp(np.ceil(np.ldexp(values, -exponents)), exponents) + 0.0  # No −0.0.


def least_losses(rounded: Floats) -> Floats:
    """At or below each loss that `rounded_up_losses` takes to these. A loss of 1 stays 1.

    >>> least_losses(np.array([0, 0.5, 1])).tolist()
    [0.0, 0.4997558584436774, 1.0]
    """
    least = rounded * (1 - 2.0 ** (1 - SIGNIFICANT_BITS)) - 2.0**_FINEST_EXPONENT
    return np.where(rounded < 1, np.maximum(least, 0), 1.0)


def complements(losses: ArrayLike) -> Floats:
    """1 − x for each loss x, rounded up."""
    values = np.asarray(losses, float)
    rest = 1 - values
    return np.where(1 - rest > values, np.nextafter(rest, 2), rest)  # 1 − rest is exact.
