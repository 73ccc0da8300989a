"""The binomial tail F(k; n, p) = P(Bin(n, p) <= k), in floats to guess and in balls to prove.

Everything is in logs and in the log-odds t = ln(p/(1−p)), so that neither a tiny tail nor a p
close to 0 or 1 loses digits.
"""

import math
from fractions import Fraction
from typing import Any

from flint import arb

from certlearn.bounds.balls import ball

# The continued fraction stops at this relative width. It affects tightness only.
TOLERANCE = 1e-13


def _fraction(k: int, n: int, odds: Any, tolerance: float) -> tuple[Any, Any]:
    """Two successive convergents of W, where F(k; n, p) = (n − k)·odds·P(Bin(n, p) = k) / W.

    W = b_0 + a_1/(b_1 + a_2/(b_2 + ...)) is the even part of the incomplete beta function's
    continued fraction, and ends after k terms. For p > k/(n + 1) every a and b is positive, so W
    lies between any two successive convergents. Steed's recurrence gives their differences.
    """
    real, right = type(odds), n - k
    falling = real(right * k) / (right + 1)
    total = change = odds * right - falling
    denominator, enough = None, float(total) * tolerance
    for m in range(1, k + 1):
        place = right + 2 * m
        rising = real(m * (n + m)) / (place - 1)
        a = rising * falling
        falling = real((right + m) * (k - m)) / (place + 1)
        b = odds * place + rising - falling
        if denominator is None:
            denominator, change = b, a / b
        else:
            carried = a / denominator
            denominator = b + carried
            change = -change * carried / denominator
        total += change
        if m < k and abs(float(change)) <= enough:
            return total - change, total
    return total, total


def guess_log_tail(k: int, n: int, t: float, tolerance: float) -> tuple[float, float]:
    """ln F and −d(ln F)/dt in floats, for 0 <= k < n, p > k/(n + 1) and t < 700."""
    odds = math.exp(t)
    fraction = _fraction(k, n, odds, tolerance)[1]
    log_ways = math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k)
    log_scale = log_ways + (k + 1) * t - n * math.log1p(odds)
    return log_scale - math.log(fraction), fraction / (1 + odds)


def log_tail(k: int, n: int, t: arb) -> tuple[arb, arb]:
    """Balls around ln F and −d(ln F)/dt, for 0 <= k < n."""
    odds = t.exp()
    log_ways = arb(n + 1).lgamma() - arb(k + 1).lgamma() - arb(n - k).lgamma()
    log_density = log_ways + (k + 1) * t - (n + 1) * odds.log1p()
    if odds * (n - k) > k + 1:
        slope = arb.union(*_fraction(k, n, odds, TOLERANCE)) / (1 + odds)
        return log_density - slope.log(), slope
    # Left of the mean, take the other tail: F(k; n, p) = 1 − F(n − k − 1; n, 1 − p).
    other_slope = arb.union(*_fraction(n - k - 1, n, 1 / odds, TOLERANCE)) / (1 + 1 / odds)
    density = log_density.exp()
    other = density / other_slope
    return (-other).log1p(), density / (1 - other)


def log_cdf(k: int, n: int, p: Fraction) -> arb:
    """A ball around ln F(k; n, p), for k >= 0 and a fraction 0 < p < 1."""
    return arb(0) if k >= n else log_tail(k, n, ball(p / (1 - p)).log())[0]
