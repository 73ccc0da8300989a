"""Some units and their losses, and the ceiling that follows. Every claim comes through here."""

from dataclasses import dataclass
from fractions import Fraction
from math import fsum

import numpy as np

from certlearn.bounds.histograms import rounded_up_losses
from certlearn.bounds.inverses import binomial_upper
from certlearn.bounds.mean import mean_ceiling, ratio_ceiling
from certlearn.support.arrays import Floats, Ints

SavedWitness = tuple[float, float, float, int]
"""A ceiling u, and the tilt, step and number of terms of the sum that confirms it."""


@dataclass(frozen=True, slots=True, eq=False)
class Statistic:
    """So many units, and their summed loss: a whole number exactly when each loss is 0 or 1.

    Unless that sum is binomial, `repeats[i]` units have the loss `losses[i]`. In a weighted
    sample they also have `weights[i]`, which cannot exceed `max_weight`.
    """

    rows: int
    errors: int | float
    losses: Floats | None = None
    repeats: Ints | None = None
    weights: Floats | None = None
    max_weight: float | None = None

    @property
    def is_binomial(self) -> bool:
        return self.losses is None

    @property
    def mean(self) -> Fraction:
        return Fraction(self.errors) / max(self.rows, 1)

    @property
    def seen(self) -> float:
        """The mean loss, by weight if there are weights."""
        if self.weights is None:
            return float(self.mean)
        losses, weights, repeats = self._weighted_histogram()
        return fsum(losses * weights * repeats) / (fsum(weights * repeats) or 1.0)

    @property
    def variance(self) -> float:
        """Of the units' losses, weights apart."""
        values, counts = self.histogram()
        return float(counts @ (values - float(self.mean)) ** 2) / max(self.rows, 1)

    def histogram(self) -> tuple[Floats, Floats]:
        """The distinct losses, rounded up to 12 significant bits, and the units that have each."""
        if self.losses is None:
            return np.array([0.0, 1.0]), np.array([self.rows - self.errors, self.errors], float)
        values, places = np.unique(rounded_up_losses(self.losses), return_inverse=True)
        return values, np.bincount(places, self.repeats, len(values)).astype(float)

    def ceiling(self, delta: Fraction, bits: float) -> tuple[float, SavedWitness | None]:
        """`mean` or `ratio` at level δ × 2^-bits. On losses of 0 and 1 it is `binomial`."""
        if self.losses is None or not self.rows:
            return binomial_upper(int(self.errors), self.rows, delta, bits), None
        if self.max_weight is None:
            upper, witness = mean_ceiling(*self.histogram(), delta, bits)
        else:
            upper, witness = ratio_ceiling(
                *self._weighted_histogram(), self.max_weight, delta, bits
            )
        if witness is None:
            return upper, None
        return upper, (upper, float(witness.tilt), float(witness.step), int(witness.terms))

    def passes(self, max_error: float, delta: Fraction, bits: float) -> bool:
        return self.seen < max_error and self.ceiling(delta, bits)[0] <= max_error

    def _weighted_histogram(self) -> tuple[Floats, Floats, Floats]:
        assert self.losses is not None and self.weights is not None
        pairs, places = np.unique(
            rounded_up_losses(self.losses) + 1j * self.weights, return_inverse=True
        )
        return pairs.real, pairs.imag, np.bincount(places, self.repeats, len(pairs)).astype(float)
