"""A user's weights and penalty as the whole numbers that the exact search adds up."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from certlearn import _tree
from certlearn.support.arrays import Codes, Floats, Ints
from certlearn.support.errors import InputError

_LARGEST_TOTAL = 2**44


@dataclass(frozen=True, slots=True)
class WholeCosts:
    """A row weighs `weights` steps (None: 1). A step costs `unit`, and a split `base`."""

    weights: Ints | None
    step: float
    unit: int
    base: int

    def in_errors(self, cost: int) -> float:
        return cost / self.unit * self.step


def whole_costs(weights: Floats | None, penalty: float, rows: int) -> WholeCosts:
    """Exact for whole numbers and simple ratios; other weights round to 2^-44 of their total."""
    whole, step = (None, 1.0) if weights is None else _whole_weights(weights)
    total = rows if whole is None else int(whole.sum())
    if not penalty:
        return WholeCosts(whole, step, 1, 0)
    finest = min(2**30, _tree.LARGEST_COST // total)
    price = Fraction(min(penalty / step, total)).limit_denominator(finest)
    return WholeCosts(whole, step, price.denominator, price.numerator)


def _whole_weights(weights: Floats) -> tuple[Ints, float]:
    """The smallest numbers that will do: a total below 2^15 gets the fastest kernels."""
    heaviest = float(weights.max())
    shares = weights / heaviest
    most = int(_LARGEST_TOTAL / shares.sum())
    scale = 1
    for share in np.unique(shares):
        if abs(share * scale - round(share * scale)) > 1e-15 * scale:
            scale = math.lcm(scale, Fraction(share).limit_denominator(2**24).denominator)
            if scale > most or abs(share * scale - round(share * scale)) > 1e-15 * scale:
                scale = most
                break
    return np.rint(shares * scale).astype(np.int64), heaviest / scale


def row_weights(
    sample_weight: Any, class_weight: Any, classes: NDArray[Any], labels: Codes
) -> Floats | None:
    """Each row's sample weight times the weight of its class; None if neither is given."""
    if sample_weight is None and class_weight is None:
        return None
    weights = np.ones(len(labels))
    if sample_weight is not None:
        given = _checked(sample_weight, "sample_weight")
        if given.shape not in ((), labels.shape):
            raise InputError(
                f"sample_weight needs one number for each of {len(labels):,} rows, "
                f"but its shape is {given.shape}."
            )
        weights *= given
    if class_weight is not None:
        totals = np.bincount(labels, weights).astype(np.float64)
        weights *= _class_weights(class_weight, classes, totals)[labels]
    if not 0 < weights.sum() < math.inf:
        raise InputError("The weights must have a finite total above zero. Rescale them.")
    return weights


def _class_weights(class_weight: Any, classes: NDArray[Any], totals: Floats) -> Floats:
    if isinstance(class_weight, str) and class_weight == "balanced":
        share = totals.sum() / max(1, np.count_nonzero(totals))
        return np.divide(share, totals, out=np.zeros_like(totals), where=totals > 0)
    if not isinstance(class_weight, dict):
        raise InputError(
            f'class_weight must be "balanced" or a dict of labels, got {class_weight!r}.'
        )
    known = classes.tolist()
    unknown = [label for label in class_weight if label not in known]
    # A fold may lack a class; but a stray key beside a class with no weight is a misspelling.
    if unknown and not all(label in class_weight for label in known):
        raise InputError(f"class_weight names {unknown[0]!r}, but the labels are {known}.")
    return _checked([class_weight.get(label, 1) for label in known], "class_weight")


def _checked(values: Any, name: str) -> Floats:
    try:
        numbers = np.asarray(values, float)
    except (TypeError, ValueError):
        numbers = np.array(math.nan)
    if not np.all((numbers >= 0) & (numbers < math.inf)):
        raise InputError(f"{name} must hold finite numbers that are not negative.")
    return numbers
