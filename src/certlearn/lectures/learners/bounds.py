"""Which bounds apply to a member of a class, each in the units of its loss."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from certlearn import bounds
from certlearn.bounds import Bound
from certlearn.data.columns import Dataset
from certlearn.lectures.classes.ball import LinearBall, LinearPredictor
from certlearn.lectures.classes.base import SearchableClass, points_of
from certlearn.lectures.classes.boxes import enclosed
from certlearn.lectures.classes.listed import KRAFT_SLACK
from certlearn.lectures.classes.losses import Loss
from certlearn.lectures.covers.linear import ball_cover, choose_gamma
from certlearn.support.rounding import rounded_down, rounded_up

SLACK = Fraction(1, 10**12)
"""Added to a mean of fractional losses: more than floating point can have lost in making it."""


def in_units(bound: Bound, loss: Loss, plus: float | Fraction = 0) -> Bound:
    """A bound on a loss scaled to [0, 1], plus a share, in the loss's own units.

    No true loss lies outside the range, and no two differ by more than its width, so a bound is cut
    off there.
    """
    share, width = Fraction(bound.value) + Fraction(plus), Fraction(loss.high) - Fraction(loss.low)
    if bound.quantity in ("gap", "excess error"):
        return replace(bound, value=rounded_up(min(share, Fraction(1)) * width))
    value = Fraction(loss.low) + min(max(share, Fraction(0)), Fraction(1)) * width
    return replace(bound, value=(rounded_up if bound.side == "upper" else rounded_down)(value))


def occam(loss: Loss, total: float, rows: int, delta: Fraction, bits: float) -> Bound:
    """The Occam ceiling, as a share, for a model whose scaled losses sum to `total`."""
    bits += 2 * KRAFT_SLACK
    if loss.counts_errors:
        name, value = "occam-binomial", bounds.binomial_upper(round(total), rows, delta, bits)
    else:
        name, value = "occam-kl", bounds.kl_upper(_mean(loss, total, rows), rows, delta, bits)
    return Bound(name, "probability", "true error", value, float(delta))


def closure_bounds(data: Dataset, delta: Fraction) -> dict[str, Bound]:
    """Bounds on the smallest box around the positives.

    If it holds a negative then no box fits, and the result that assumes one does is left out.
    """
    points, positive = points_of(data, "boxes"), data.target.values == 1
    (rows, dimensions), inside = points.shape, points[positive]
    errors = int((enclosed(points, positive) != positive).sum())
    # The positives on the box's faces rebuild it. None of them is an error.
    kept = len({*inside.argmin(axis=0), *inside.argmax(axis=0)}) if len(inside) else 0
    found = [
        bounds.compression(errors, rows, kept, 2 * dimensions, delta),
        bounds.closure_tight(dimensions, rows, delta),
    ]
    if not errors:
        slabs = bounds.closure_error(dimensions, rows, delta)
        found.append(replace(slabs, quantity="if some box is never wrong, true error"))
    return {bound.id: bound for bound in found}


def _mean(loss: Loss, total: float, rows: int) -> Fraction:
    return min(Fraction(total) / rows + (0 if loss.counts_errors else SLACK), Fraction(1))


@dataclass(frozen=True)
class FittedMember:
    """A member of a class on its rows. `floor` is a proven floor on any member's summed loss."""

    family: SearchableClass[Any]
    data: Dataset
    model: Any
    floor: float = 0.0

    @cached_property
    def total(self) -> float:
        """The sum of its losses, each scaled to [0, 1]."""
        return self._total(self.model)

    @property
    def mean(self) -> Fraction:
        return _mean(self.family.loss, self.total, self.data.count)

    @property
    def gap(self) -> Fraction:
        """How far above the least in the class its mean scaled loss can be."""
        return max(self.mean - Fraction(self.floor) / self.data.count, Fraction(0))

    def ceilings(self, delta: Fraction) -> dict[str, Bound]:
        """Ceilings on its true loss that hold for the whole class, the class's usual one first."""
        family, rows, found = self.family, self.data.count, {}
        if isinstance(family, LinearBall):
            return {"cover": self._cover_ceiling(family, delta)}
        if self._labellings is not None:
            for form in ("relative", "additive"):
                ceiling = bounds.vc(self.mean, rows, delta, labellings=self._labellings, form=form)
                found[f"vc-{form}"] = ceiling
        if (bits := family.bits(self.model, self.data)) is not None:
            ceiling = occam(family.loss, self.total, rows, delta, bits)
            found[ceiling.id] = ceiling
            if family.size(self.data) is not None:
                found["hoeffding"] = bounds.hoeffding(
                    self.mean, rows, delta, bits + 2 * KRAFT_SLACK
                )
        return {name: in_units(bound, family.loss) for name, bound in found.items()}

    @cached_property
    def reasons(self) -> dict[str, str]:
        """Why a figure cannot be had, under its name. Only a class of the user's has any."""
        if not self._is_bounded:
            cause = (
                "has no known VC dimension"
                if len(self.data.schema.labels) <= 2
                else "gives more than two labels"
            )
            return dict.fromkeys(("error_upper", "excess_upper"), f"The class {cause}.")
        if not self.family.exact:
            return {"excess_upper": "The routine is not exact, so it may miss the best member."}
        return {}

    @property
    def _is_bounded(self) -> bool:
        is_finite = self.family.size(self.data) is not None
        return is_finite or self._labellings is not None or isinstance(self.family, LinearBall)

    def excess(self, delta: Fraction) -> Bound:
        """How far its true loss can be above the best in the class; the search's gap is added."""
        family, rows, plus = self.family, self.data.count, self.gap
        if isinstance(family, LinearBall):
            bound = replace(bounds.occam_excess(self._cover.size, rows, delta), id="cover")
            # Rounding moves the true and the sample loss of two models: its own, and the best.
            plus += 4 * self._rounding_error(family)
        elif (size := family.size(self.data)) is not None:
            bound = bounds.occam_excess(size, rows, delta)
        else:
            radius = bounds.vc(0, rows, delta, labellings=self._labellings, form="additive")
            bound = replace(radius, quantity="excess error", value=2 * radius.value)
        return in_units(bound, family.loss, plus)

    def expected_gap(self) -> Bound:
        """The most by which training loss understates true loss, on average over samples."""
        family, rows = self.family, self.data.count
        if isinstance(family, LinearBall):
            bound = bounds.cover(self._cover.size, self._rounding_error(family), rows)
        elif (size := family.size(self.data)) is not None:
            bound = bounds.finite_expected(size, rows)
        else:
            growth = family.safe_growth(self.data, rows)
            assert growth is not None
            bound = bounds.symmetrization(bounds.massart(growth, rows).value)
        return in_units(bound, family.loss)

    def best_in_class(self, delta: Fraction) -> Bound:
        """A floor on the true loss of every member."""
        loss, rows = self.family.loss, self.data.count
        if loss.counts_errors:
            return bounds.best_in_class(math.ceil(self.floor - 1e-6), rows, delta)
        value = bounds.kl_lower(max(Fraction(self.floor) / rows - SLACK, Fraction(0)), rows, delta)
        floor = Bound("best-in-class", "probability", "least error", value, float(delta), "lower")
        return in_units(floor, loss)

    def _total(self, model: Any) -> float:
        shares = self.family.scaled_losses(model, self.data)
        return float(np.count_nonzero(shares)) if shares.dtype == bool else math.fsum(shares)

    @cached_property
    def _labellings(self) -> int | None:
        """The worst-case growth on twice the rows, for an infinite class. Never a count seen."""
        if self.family.size(self.data) is not None:
            return None
        return self.family.safe_growth(self.data, 2 * self.data.count)

    @cached_property
    def _cover(self) -> Any:
        """Of the unit ball. γ depends on the number of rows and columns, never on their values."""
        assert isinstance(self.family, LinearBall)
        dimensions, width = len(self.model.weights), self.family.loss.width / self.family.radius
        return ball_cover(choose_gamma(self.data.count, dimensions, width), dimensions)

    def _rounding_error(self, family: LinearBall) -> Fraction:
        """The most that rounding to the cover moves a scaled loss."""
        return Fraction(self._cover.gamma * family.radius / family.loss.width) + 10 * SLACK

    def _cover_ceiling(self, family: LinearBall, delta: Fraction) -> Bound:
        """The Occam ceiling of the nearest member of the cover, plus γ."""
        nearest = family.radius * self._cover.round(np.array(self.model.weights) / family.radius)
        total, bits = self._total(LinearPredictor(tuple(nearest))), math.log2(self._cover.size)
        ceiling = replace(occam(family.loss, total, self.data.count, delta, bits), id="cover")
        return in_units(ceiling, family.loss, self._rounding_error(family))
