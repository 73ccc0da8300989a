"""A ceiling on T = P(Σ w·E > 0), for slopes w and independent standard exponentials E.

With c slopes equal to each w, the sum has the moment generating function M(s) = Π(1 − s·w)^−c. For
any 0 < a < 1/max(w), step h > 0 and K >= 1,

    T <= (h/2π)·Σ_{|k| <= K} M(a + ikh)/(a + ikh) + |M(a + iKh)|/(π·p),
    p = Σ c·z/(1 + z),   z = (K·h·w/(1 − a·w))².

By Poisson summation the sum over all k is Σ_m exp(a·m·P)·P(sum > m·P), with period P = 2π/h. Its
term m = 0 is T, and the others are positive. The last term above bounds what K cuts off, because
ln|M(a + it)| is concave in ln t. So the *witness* (a, h, K) affects tightness only.
"""

import math
from typing import NamedTuple

import numpy as np

from certlearn.support.arrays import Floats

ROUNDING = 2.0**-48
"""The unit of the checker's allowance for rounding (docs/bounds.md, "Rounding in the sum")."""

# We allow four times as much: once for our own rounding, once for the checker's, once for the
# allowance that the checker adds, and once for NumPy's sums, which are pairwise and not exact.
_ALLOWANCE = 4 * ROUNDING

MOST_TERMS = 20_000
_FEWEST_TERMS = 64  # The limit on K never falls below this, however many slopes there are.
_BLOCK = 1 << 14  # Logarithms taken at once.
_COARSE_BINS = 128


class Witness(NamedTuple):
    """The line Re s = a, the step h along it, and the number K of steps."""

    tilt: float
    step: float
    terms: int


def log_exceedance(slopes: Floats, counts: Floats, witness: Witness) -> float:
    """A number at or above ln T: the sum above, with an allowance for rounding."""
    a, h, last = witness
    base = 1 - a * slopes
    if base.min() < 2.0**-30:
        return 0.0
    log_base, rates, t = np.log(base), slopes / base, h * np.arange(last + 1)
    log_size, angle = np.empty_like(t), np.empty_like(t)  # Of M(a + it)/M(a).
    at_once = max(_BLOCK // len(slopes), 1)
    for first in range(0, last + 1, at_once):
        part = slice(first, first + at_once)
        y = np.outer(t[part], rates)
        log_size[part] = -(np.log1p(y * y) * counts).sum(axis=1) / 2
        angle[part] = (np.arctan(y) * counts).sum(axis=1)
    terms = np.exp(log_size + 1j * angle) * (h / math.pi) / (a + 1j * t)
    terms[0] /= 2
    z = (t[-1] * rates) ** 2
    cut_off = math.exp(log_size[-1]) / (math.pi * (counts * z / (1 + z)).sum())
    scale = (counts * (2 + 1 / base + np.abs(log_base) + np.log1p(z))).sum()
    slack = _ALLOWANCE * (scale + 256)
    if slack > 700:
        return 0.0
    total = terms.real.sum() + cut_off + math.expm1(slack) * (np.abs(terms).sum() + cut_off)
    return min(float(math.log(total) - (counts * log_base).sum() + slack), 0.0)


def choose_witness(
    slopes: Floats, counts: Floats, distinct: int, precision: float
) -> tuple[Witness, float]:
    """A witness whose sum exceeds T by about `precision` of it, and the precision that it gets.

    That is coarser when K reaches its limit, which falls with the number of `distinct` slopes that
    the witness will be used on. Nothing here bears on soundness.
    """
    a, pole = _saddle_point(slopes, counts), 1 / slopes.max()
    base = 1 - a * slopes
    rates, log_peak = slopes / base, -(counts @ np.log(base))
    spread = math.sqrt(counts @ rates**2)
    log_guess = log_peak - math.log(2 * math.pi * (1 + (a * spread) ** 2)) / 2
    errors = np.exp(np.arange(math.log(precision), 0, 0.5))  # The precisions on offer.
    allowed = log_guess + np.log(errors)

    # The term m = −1 is at most exp(−aP). By Chernoff, m = 1 is at most M(b)·exp((a − b)·P).
    beyond = 1 / (1 / (pole - a) + spread / 2.0 ** np.arange(7))
    log_moments = log_peak - np.log1p(-np.outer(beyond, rates)) @ counts
    periods = ((log_moments - allowed[:, None]) / beyond).min(axis=1)
    steps = 2 * math.pi / np.maximum(periods, np.maximum(-allowed, 1) / a)

    most = min(max(2 * MOST_TERMS // distinct, _FEWEST_TERMS), MOST_TERMS)
    ends = np.geomspace(steps[0], steps[-1] * most, 64)
    z = np.outer(ends, rates) ** 2
    log_cut_off = log_peak - np.log1p(z) @ counts / 2 - np.log(math.pi * (z / (1 + z) @ counts))
    log_ends = np.interp(-allowed, -log_cut_off, np.log(ends), right=np.inf)
    terms = np.ceil(np.exp(log_ends) / steps)
    terms[-1] = min(terms[-1], most)
    best = int(np.argmax(terms <= most))
    return Witness(a, float(steps[best]), int(terms[best])), float(errors[best])


def coarsened(slopes: Floats, counts: Floats) -> tuple[Floats, Floats]:
    """A few hundred slopes with nearly the same T, to search on. Nothing rests on them.

    Neighbours are replaced by two points with their mean and variance. The last slope, which must
    be the largest, stays as it is.
    """
    if len(slopes) <= 2 * _COARSE_BINS:
        return slopes, counts
    top, rest, number = slopes[-1], slopes[:-1], counts[:-1]
    place = np.log(1.01 * top - rest)
    place -= place.min()
    bins = (place * (_COARSE_BINS / (place.max() or 1))).astype(np.intp)
    sizes = np.bincount(bins, number)
    used, divisor = sizes > 0, np.maximum(sizes, 1e-300)
    means = np.bincount(bins, number * rest) / divisor
    deviations = np.sqrt(np.bincount(bins, number * (rest - means[bins]) ** 2) / divisor)
    means, deviations, halves = means[used], deviations[used], sizes[used] / 2
    points = np.concatenate([means - deviations, np.minimum(means + deviations, top), [top]])
    return points, np.concatenate([halves, halves, counts[-1:]])


def _saddle_point(slopes: Floats, counts: Floats) -> float:
    """The s between 0 and the first pole at which M(s)/s is least, by Newton's method."""
    low, high = 0.0, float(1 / slopes.max())
    mean, square = float(counts @ slopes), float(counts @ slopes**2)
    root = math.sqrt(mean**2 + 4 * square)
    s = min(2 / (root + mean) if mean > 0 else (root - mean) / (2 * square), 0.75 * high)
    for _ in range(100):
        rates = slopes / (1 - s * slopes)
        first, second = float(counts @ rates) - 1 / s, float(counts @ rates**2) + 1 / s**2
        if first**2 < 1e-6 * second:
            break
        low, high = (low, s) if first > 0 else (s, high)
        s -= first / second
        if not low < s < high:
            s = (low + high) / 2
    return s
