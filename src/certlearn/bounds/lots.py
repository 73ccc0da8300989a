"""`lot`: limits on the errors in a finite lot, from a simple random sample of it."""

import math
from fractions import Fraction

from flint import arb

from certlearn.bounds.arguments import counts, level, row_count
from certlearn.bounds.balls import Number, nats, precise
from certlearn.bounds.inverses import binomial_upper
from certlearn.bounds.steps import least
from certlearn.support.errors import InputError
from certlearn.support.rounding import rounded_down, rounded_up


@precise
def most_in_lot(errors: int, rows: int, lot_size: int, delta: Number, bits: Number = 0) -> int:
    """The most errors that the lot can hold, those seen among them.

    Claim (`lot`): with probability at least 1 − delta over the choice of the sample, the lot holds
    no more. It is the greatest D for which a lot with D errors gives at most `errors` in `rows`
    items with chance at least delta·2^−bits. Assumes that every set of `rows` items was as likely
    to be drawn.

    >>> most_in_lot(0, 200, 500, 0.05)
    5
    """
    (k, n), size = counts(errors, rows), row_count(lot_size, 1, "lot_size")
    budget = nats(*level(delta, bits))
    if n > size:
        raise InputError(f"A sample of {n:,} items cannot come from a lot of {size:,}.")
    rate, most = k / max(n, 1), size - (n - k)
    near = size * (rate + (binomial_upper(k, n, delta, bits) - rate) * math.sqrt(1 - n / size))
    too_many = least(lambda d: log_lot_cdf(k, n, d, size) < -budget, k + 1, most, near)
    return most if too_many is None else too_many - 1


def lot_upper(errors: int, rows: int, lot_size: int, delta: Number, bits: Number = 0) -> float:
    """`most_in_lot` as a share of the lot, rounded up."""
    return rounded_up(Fraction(most_in_lot(errors, rows, lot_size, delta, bits), lot_size))


def lot_lower(errors: int, rows: int, lot_size: int, delta: Number, bits: Number = 0) -> float:
    """The floor that mirrors `lot_upper`, rounded down."""
    k, n = counts(errors, rows)
    return rounded_down(1 - Fraction(most_in_lot(n - k, n, lot_size, delta, bits), lot_size))


def log_lot_cdf(k: int, n: int, wrong: int, size: int) -> arb:
    """A ball around ln P(at most k errors in n items), from `size` items with `wrong` errors."""
    right = size - wrong
    if k >= min(n, wrong):
        return arb(0)
    if k < max(n - right, 0):
        return arb.neg_inf()
    if k * size > n * wrong:  # Past the mean, the other tail is short.
        return (-log_lot_cdf(n - k - 1, n, right, size).exp()).log1p()
    total = term = arb(1)
    for j in range(k, max(n - right, 0), -1):
        ratio = arb(j * (right - n + j)) / ((wrong - j + 1) * (n - j + 1))
        term *= ratio
        if term < 1e-15 and ratio < 1:  # The ratios fall, so the rest is below a geometric series.
            total += arb(0).union(term / (1 - ratio))
            break
        total += term
    return _log_ways(wrong, k) + _log_ways(right, n - k) - _log_ways(size, n) + total.log()


def _log_ways(n: int, k: int) -> arb:
    return arb(n + 1).lgamma() - arb(k + 1).lgamma() - arb(n - k + 1).lgamma()
