"""Quick, approximate bounds for ranking many candidates. No claim may rest on these."""

import numpy as np
from numpy.typing import ArrayLike

from certlearn.bounds.balls import Number
from certlearn.bounds.sizes import rows_needed
from certlearn.support.arrays import Floats

__all__ = ["near_ceiling", "near_kl_upper", "near_upper", "rows_needed"]

_NEWTON_STEPS = 4
_FRACTION_DEPTH = 3
_MOST_LOG_ODDS = 40.0  # Beyond this, the probability is 1 in floats.


def near_ceiling(
    errors: ArrayLike, units: ArrayLike, delta: Number, bits: ArrayLike, *, binomial: bool
) -> Floats:
    """About the ceiling that a summed loss of `errors` would get, over arrays."""
    if binomial:
        return near_upper(errors, units, delta, bits)
    return near_kl_upper(np.divide(errors, np.maximum(units, 1e-300)), units, delta, bits)


def near_upper(errors: ArrayLike, rows: ArrayLike, delta: Number, bits: ArrayLike = 0.0) -> Floats:
    """`binomial_upper` to about three digits, over arrays. Counts may be fractional."""
    k, n = np.asarray(errors, float), np.asarray(rows, float)
    budget = np.maximum(_budget(delta, bits), np.log(2))
    useful = k < n
    k, right = np.where(useful, k, 0.0), np.where(useful, n - k, 1.0)
    n = k + right
    log_ways = _log_gamma(n + 1) - _log_gamma(k + 1) - _log_gamma(right)
    terms = [
        (
            right + 2 * m,
            (right + m) * np.maximum(k - m, 0) / (right + 2 * m + 1),
            (m + 1) * (n + m + 1) / (right + 2 * m + 1),
        )
        for m in range(_FRACTION_DEPTH, -1, -1)
    ]
    t = _start((k + 0.5) / (n + 1), budget / (n + 1))
    for _ in range(_NEWTON_STEPS):
        odds = np.exp(t)
        fraction = _fraction(terms, odds)
        log_tail = log_ways + (k + 1) * t - n * np.log1p(odds) - np.log(fraction)
        t = np.minimum(t + (log_tail + budget) * (1 + odds) / fraction, _MOST_LOG_ODDS)
    return np.where(useful, 1 / (1 + np.exp(-t)), 1.0)


def near_kl_upper(mean: ArrayLike, rows: ArrayLike, delta: Number, bits: ArrayLike = 0.0) -> Floats:
    """`kl_upper` to about six digits, over arrays."""
    q, n = np.asarray(mean, float), np.asarray(rows, float)
    useful = (q < 1) & (n > 0)
    q = np.where(useful, np.maximum(q, 1e-300), 0.5)
    c = _budget(delta, bits) / np.where(useful, n, 1.0)
    allowed = c - q * np.log(q) - (1 - q) * np.log1p(-q)
    t = _start(q, c)
    for _ in range(_NEWTON_STEPS):
        odds = np.exp(t)
        move = (allowed + q * t - np.log1p(odds)) * (1 + odds) / ((1 - q) * odds - q)
        t = np.minimum(t + move, _MOST_LOG_ODDS)
    return np.where(useful, 1 / (1 + np.exp(-t)), 1.0)


def _budget(delta: Number, bits: ArrayLike) -> Floats:
    return np.asarray(bits, float) * np.log(2) - np.log(float(delta))


def _start(q: Floats, c: Floats) -> Floats:
    """Log-odds near those of the kl inverse, and above those of q."""
    odds = (q + np.sqrt(2 * c * q / (1 - q)) + c / (1 - q)) / (1 - q)
    return np.minimum(np.log(odds), _MOST_LOG_ODDS)


def _fraction(terms: list[tuple[Floats, Floats, Floats]], odds: Floats) -> Floats:
    """The continued fraction of `tails`, from its deepest term, which is taken to repeat."""
    place, falling, rising = terms[0]
    half = (place * odds - falling - rising) / 2
    value = half + np.sqrt(half**2 + place * odds * rising)
    for place, falling, rising in terms[1:]:
        value = place * odds - falling / (1 + rising / value)
    return value


def _log_gamma(x: Floats) -> Floats:
    """Stirling's series, two steps up so that it is accurate for small x too."""
    y = x + 2
    return (y - 0.5) * np.log(y) - y + 1 / (12 * y) + np.log(np.sqrt(2 * np.pi) / (x * (x + 1)))
