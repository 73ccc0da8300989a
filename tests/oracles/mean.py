"""Independent workings of the `mean` bound's tail, with the standard library alone."""

import cmath
import math


def exceeds(slopes):
    """P(Σ slope·exponential > 0) exactly: a race between the positive and the negative terms."""
    behind = [-w for w in slopes if w < 0]
    chance = [0] * len(behind) + [1]
    for ahead in (w for w in slopes if w > 0):
        for j in reversed(range(len(behind))):
            chance[j] = (ahead * chance[j + 1] + behind[j] * chance[j]) / (ahead + behind[j])
    return chance[0]


def log_tail_from_witness(slopes, witness, rounding=2.0**-48):
    """A float at or above ln P(Σ w·E > 0), for (w, count) pairs and a witness (a, h, K).

    For `mean` the pairs are (loss − u, count) and (1 − u, 1), worked out in floats. For `ratio`
    each w is multiplied by its weight, and the last by the greatest weight allowed.

    Rounding. Let e = 2^−53, and let log, exp and atan2 be right to 4e. A slope is right to 3e of
    itself, so f = 1 − s·w is right to e·(1 + 5·|s·w|/|f|) <= 6e·(1 + 1/b) of itself, where
    b = 1 − a·w <= |f|. (The limit on b keeps that so small that its square does not matter.) Its
    logarithm, at most |ln b| + ln(1 + z)/2 + π/2 in size, then loses 8e of that size to `log`, the
    product with the count, `fsum` and the subtraction of `peak`. So each ln M is off by under
    32e·`scale`, each term by a factor under exp(`slack`), and the sum by under expm1(`slack`)
    times the terms' sizes. `peak` is subtracted and added back, so its own error cancels. The
    last `slack` covers p, which is right to 20e/b, and with its constant the final logarithm.
    """
    a, h, last = witness
    assert 2.0**-100 < a < 2.0**100 and 2.0**-100 < h < 2.0**100 and 1 <= last <= 20_000
    assert all(1 - a * w >= 2.0**-30 for w, _ in slopes)

    def log_m(t):
        logs = [c * cmath.log(complex(1 - a * w, -t * w)) for w, c in slopes]
        return -complex(math.fsum(x.real for x in logs), math.fsum(x.imag for x in logs))

    peak = log_m(0).real
    terms = [cmath.exp(log_m(k * h) - peak) * h / complex(a, k * h) for k in range(last + 1)]
    terms[0] /= 2
    at_end = [(c, 1 - a * w, (last * h * w / (1 - a * w)) ** 2) for w, c in slopes]
    p = math.fsum(c * z / (1 + z) for c, _, z in at_end)
    cut_off = math.exp(log_m(last * h).real - peak) / p
    scale = math.fsum(c * (2 + 1 / b + abs(math.log(b)) + math.log1p(z)) for c, b, z in at_end)
    slack = rounding * (scale + 256)
    sizes = math.fsum(map(abs, terms)) + cut_off
    total = math.fsum(x.real for x in terms) + cut_off + math.expm1(slack) * sizes
    return peak + math.log(total / math.pi) + slack


def slopes_at(u, values, counts, weights=None, max_weight=1.0):
    weights = [1.0] * len(values) if weights is None else weights
    units = zip(values, counts, weights, strict=True)
    return [(float(w) * (float(v) - u), int(c)) for v, c, w in units] + [(max_weight * (1 - u), 1)]
