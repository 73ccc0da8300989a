"""Bounds that hold at every number of rows at once, so that one may look after each label.

Both rest on Ville's inequality: a nonnegative supermartingale that starts at 1 ever reaches 1/δ
with probability at most δ.
"""

import math
from fractions import Fraction
from typing import Literal

from flint import arb

from certlearn.bounds.arguments import MOST_ROWS, as_written, chance, counts, level, positive
from certlearn.bounds.balls import Number, ball, nats, precise
from certlearn.bounds.inverses import ceiling_of, floor_of, kl_log_odds
from certlearn.bounds.results import Bound, Interval, likely
from certlearn.bounds.steps import Boundary
from certlearn.support.errors import InputError

Decision = Literal["shown", "refuted", "keep going"]

BETS = tuple((Fraction(odd, 256), 1 - Fraction(odd, 32) ** 2) for odd in range(1, 32, 2))
"""The sequential test's (weight, factor) pairs. They are part of the saved format.

The factors are spread as if uniformly over (0, 1), and lie closest together near 1, where long
runs need them. The weights sum to 1.
"""


@precise
def anytime(
    errors: int, rows: int, delta: Number, bits: Number = 0, prior: tuple[Number, Number] = (1, 1)
) -> Interval:
    """`anytime`: an interval that holds a fixed model's true error after every row at once.

    It is {p: p^k·(1 − p)^(n − k) > δ·2^−b·B(k + α, n − k + β)/B(α, β)}, for a preset `prior`
    (α, β). Intervals from different times may be intersected.

    Args:
        errors: How many of the rows the model gets wrong.
        rows: The number of independent rows.
        delta: The allowed chance of failure; 0.05 for 95% confidence.
        bits: The model's length in a preset code; 0 for one fixed model, log2(K) for the best of K.
        prior: The two parameters of the beta law that is mixed over.
    """
    (k, n), budget = counts(errors, rows), nats(*level(delta, bits))
    if not (isinstance(prior, tuple | list) and len(prior) == 2):
        raise InputError(f"prior must be a pair of numbers such as (1, 1), got {prior!r}.")
    alpha, beta = (ball(positive(part, "prior")) for part in prior)
    log_mixture = _log_beta(k + alpha, n - k + beta) - _log_beta(alpha, beta)
    budget += sum(count * (arb(count) / n).log() for count in (k, n - k) if count) - log_mixture
    mean = Fraction(k, max(n, 1))
    lower, upper = kl_log_odds(1 - mean, n, budget), kl_log_odds(mean, n, budget)
    return Interval("anytime", floor_of(lower), ceiling_of(upper), float(delta))


def _log_beta(a: arb, b: arb) -> arb:
    return a.lgamma() + b.lgamma() - (a + b).lgamma()


class Wealth:
    """M = Σ w·Π (1 − x + x·f)/(1 − ε + ε·f) over the bets, or with 1/f for f if `against`.

    The product runs over the losses x; k errors in n rows give f^k/(1 − ε + ε·f)^n. For f < 1 each
    factor has mean at most 1 if the true mean is at least ε; for f > 1, if it is at most ε. A bet's
    *gain* is Σ ln(1 − x + x·f), the part of its log-wealth that depends on the losses.
    """

    @precise
    def __init__(self, target: Fraction, budget: arb, against: bool = False) -> None:
        factors = [(weight, 1 / factor if against else factor) for weight, factor in BETS]
        self._terms = [
            (ball(weight).log() - budget, ball(f).log(), -ball(target * (f - 1)).log1p())
            for weight, f in factors
        ]
        self.factors = [factor for _, factor in factors]
        self.rough = [(float(a), float(b), float(c)) for a, b, c in self._terms]

    def seems_enough(self, k: int, n: int) -> bool:
        """Whether M reaches 1/level, in floats. It says when to ask `is_enough`."""
        logs = [start + k * per_error + n * per_row for start, per_error, per_row in self.rough]
        return max(logs) >= 0 or sum(map(math.exp, logs)) >= 1

    @precise
    def is_enough(self, gains: list[arb], n: int) -> bool:
        """Whether M certainly reaches 1/level on n units, given each bet's gain."""
        pairs = zip(self._terms, gains, strict=True)
        return sum((start + gain + n * row).exp() for (start, _, row), gain in pairs) >= 1

    def is_reached(self, k: int, n: int) -> bool:
        """Whether k errors in n rows certainly bring M to 1/level."""
        return self.seems_enough(k, n) and self.is_enough(error_gains(k, self.factors), n)


@precise
def error_gains(errors: int, factors: list[Fraction]) -> list[arb]:
    """Each bet's gain from so many losses of 1."""
    return [errors * ball(f).log() for f in factors]


class SequentialTest:
    """`sequential`: a test of "true error <= max_error" that may be asked after every label.

    Claim: for a fixed model and independent labels from one source, the chance that it *ever*
    gives a wrong "shown" or a wrong "refuted" is at most delta·2^−bits. Only one of the two can be
    wrong for a given model, so they need not share delta.

    Args:
        max_error: ε, the true error to be shown.
        delta: The allowed chance of failure; 0.05 for 95% confidence.
        bits: The model's length in a preset code; 0 for one fixed model, log2(K) for the best of K.
    """

    @precise
    def __init__(self, max_error: Number, delta: Number, bits: Number = 0) -> None:
        target, budget = as_written(chance(max_error, "max_error")), nats(*level(delta, bits))
        self._arguments = max_error, delta, bits
        self._in_favour = Wealth(target, budget)
        self._against = Wealth(target, budget, against=True)
        self._to_show = Boundary(
            self._in_favour.seems_enough, lambda _: MOST_ROWS, 1 / max(float(target), 1 / MOST_ROWS)
        )
        self._to_refute = Boundary(
            lambda n, k: self._against.seems_enough(k, n), lambda _: MOST_ROWS, float(target)
        )

    def __reduce__(self) -> tuple[type["SequentialTest"], tuple[Number, Number, Number]]:
        """Balls cannot be pickled, so a copy is built afresh."""
        return type(self), self._arguments

    def decide(self, errors: int, rows: int) -> Decision:
        """The answer after `errors` in `rows`. A decision is confirmed in interval arithmetic."""
        k, n = counts(errors, rows)
        if self._in_favour.is_reached(k, n):
            return "shown"
        if self._against.is_reached(k, n):
            return "refuted"
        return "keep going"

    def rows_to_show(self, errors: int) -> int:
        """With this many `errors` or more, fewer rows than this do not show the target."""
        return self._to_show(errors)

    def errors_to_refute(self, rows: int) -> int:
        """On this many `rows` or more, fewer errors than this do not refute the target."""
        return self._to_refute(rows)


def sequential_upper(errors: int, rows: int, delta: Number, bits: Number = 0) -> Bound:
    """`sequential`: the least target that `SequentialTest` calls shown at these counts.

    The bets do not depend on the target, so this is a ceiling that holds after every label at
    once, within the same delta as a wrong "shown". Beside a "refuted" it is a separate claim.

    Args:
        errors: How many of the rows the model gets wrong.
        rows: The number of independent rows.
        delta: The allowed chance of failure; 0.05 for 95% confidence.
        bits: The model's length in a preset code; 0 for one fixed model, log2(K) for the best of K.
    """
    k, n = counts(errors, rows)
    ceiling = least_shown(error_gains(k, [f for _, f in BETS]), n, delta, bits)
    return likely("sequential", "true error", ceiling, delta)


@precise
def least_shown(gains: list[arb], n: int, delta: Number, bits: Number) -> float:
    """The least target that bets with these gains on n units show, rounded up."""
    budget, pairs = nats(*level(delta, bits)), zip(BETS, gains, strict=True)
    terms = [(ball(w).log() + gain - budget, ball(f - 1)) for (w, f), gain in pairs]

    def shown(target: float) -> bool:
        share = ball(target)
        return sum((start - n * (share * loss).log1p()).exp() for start, loss in terms) >= 1

    low, high = 0.0, 1.0
    while high - low > high * 1e-12:  # `high` is always 1, or confirmed.
        half = (low + high) / 2
        low, high = (low, half) if shown(half) else (half, high)
    return high
