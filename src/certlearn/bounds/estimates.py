"""Quick, approximate bounds for ranking many candidates. No claim may rest on these."""

import numpy as np
from numpy.typing import ArrayLike

from certlearn.bounds.balls import Number
from certlearn.support.arrays import Floats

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


def near_mean_upper(
    mean: ArrayLike, variance: ArrayLike, rows: ArrayLike, delta: Number, bits: ArrayLike = 0.0
) -> Floats:
    """`mean_upper` from the mean and variance of the losses, over arrays.

    It is the ceiling of the losses that have these moments and take two values, 1 and a lower one.
    So it is right to three digits for 0/1 losses and for equal ones; for others its margin is up
    to about a quarter too wide.
    """
    m, n = np.asarray(mean, float), np.asarray(rows, float)
    room = np.maximum(1 - m, 1e-150)
    drop = np.clip(np.asarray(variance, float) / room, 0, m)
    share_of_ones = near_upper(n * drop / (room + drop), n, delta, bits)
    return np.minimum(m - drop + (room + drop) * share_of_ones, 1)


def near_histogram_upper(
    values: ArrayLike, counts: ArrayLike, delta: Number, bits: ArrayLike = 0.0
) -> Floats:
    """`mean_upper` to about 1% of its margin, over histograms that lie along the last axis.

    Counts may be fractional. It is the saddle-point approximation r* of Barndorff-Nielsen. Each
    θ > 1 gives the mean u under the weights count/(θ − value), whose saddle point is 1/(θ − u), so
    only θ is searched for.
    """
    v, c = np.broadcast_arrays(np.asarray(values, float), np.asarray(counts, float))
    extra = np.ones((*v.shape[:-1], 1))
    gains, c = np.concatenate([1 - v, 0 * extra], -1), np.concatenate([c, extra], -1)
    budget = np.maximum(_budget(delta, bits), 1.0)
    log_offset = np.full(np.broadcast_shapes(v.shape[:-1], budget.shape), -14.0)  # ln(θ − 1).
    for halvings in range(22):
        offset = np.exp(log_offset)[..., None]
        tilted = c / (offset + gains)
        room = (tilted * gains).sum(-1, keepdims=True) / tilted.sum(-1, keepdims=True)  # 1 − u.
        factors = (offset + gains) / (offset + room)
        r = np.sqrt(np.maximum(2 * (c * np.log(factors)).sum(-1), 1e-12))
        spread = np.sqrt(np.maximum((c * (1 / factors - 1) ** 2).sum(-1), 1e-12))
        z = np.maximum(r + np.log(spread / r) / r, 0)
        # Börjesson and Sundberg's formula for the normal tail.
        nats = z**2 / 2 + np.log(np.sqrt(2 * np.pi) * (0.661 * z + 0.339 * np.sqrt(z**2 + 5.51)))
        log_offset += np.where(nats > budget, 16.0, -16.0) / 2**halvings
    return 1 - room[..., 0]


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
