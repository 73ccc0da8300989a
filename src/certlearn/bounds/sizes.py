"""How many rows the exact binomial ceiling needs to come down to a target."""

import math
from fractions import Fraction

from flint import arb

from certlearn.bounds.arguments import MOST_ROWS, as_written, chance, level, number
from certlearn.bounds.balls import Number, ball, nats, precise
from certlearn.bounds.results import SampleSize, sample_size
from certlearn.bounds.steps import least
from certlearn.bounds.tails import log_cdf
from certlearn.support.options import whole

_LONGEST_WALK = 64


def shows(errors: int, rows: int, max_error: Fraction, budget: arb) -> bool:
    """Whether these counts certainly certify the target at the level exp(−budget)."""
    return log_cdf(errors, rows, max_error) < -budget


@precise
def plan_zero(max_error: Number, delta: Number, bits: Number = 0) -> SampleSize:
    """`plan-zero`: ⌈ln(δ·2^−b)/ln(1 − ε)⌉ rows with no error among them certify ε.

    Args:
        max_error: ε, the true error to be shown.
        delta: The allowed chance of failure; 0.05 for 95% confidence.
        bits: The model's length in a preset code; 0 for one fixed model, log2(K) for the best of K.
    """
    per_row = -(-ball(chance(max_error, "max_error"))).log1p()
    return sample_size("plan-zero", nats(*level(delta, bits)) / per_row, delta)


@precise
def rows_for_errors(errors: int, max_error: Number, delta: Number, bits: Number = 0) -> int | None:
    """The fewest rows on which so many errors certify `max_error`; None if out of all reach.

    Args:
        errors: The number of errors to allow.
        max_error: ε, the true error to be shown.
        delta: The allowed chance of failure; 0.05 for 95% confidence.
        bits: The model's length in a preset code; 0 for one fixed model, log2(K) for the best of K.
    """
    k, target = whole(errors, "errors"), as_written(chance(max_error, "max_error"))
    budget = nats(*level(delta, bits))
    return least(lambda n: shows(k, n, target, budget), k + 1, MOST_ROWS)


@precise
def rows_needed(
    error_rate: Number, max_error: Number, delta: Number, bits: Number = 0.0
) -> int | None:
    """Rows from which this rate, rounded up to whole errors, certifies `max_error` at every size.

    None if no number of rows would. It is advice, not a promise: the rate may not last.
    """
    seen = as_written(number(error_rate, "error_rate", 0, 1))
    target = as_written(chance(max_error, "max_error"))
    budget = nats(*level(delta, bits))
    if seen >= target:
        return None
    if not seen:
        return rows_for_errors(0, target, delta, bits)

    def first_size(k: int) -> int:
        """The fewest rows on which the rate rounds up to k errors. It is the hardest such size."""
        return math.floor((k - 1) / seen) + 1

    # Whole rows make `first_size` uneven, so search with a row to spare and then walk back.
    errors = least(
        lambda k: shows(k, first_size(k) - 1, target, budget), 1, math.floor(seen * MOST_ROWS)
    )
    if errors is None:
        return rows_for_errors(1, target, delta, bits) if seen * MOST_ROWS < 2 else None
    for _ in range(_LONGEST_WALK):
        if not shows(errors - 1, first_size(errors - 1), target, budget):
            break
        errors -= 1
    return min(first_size(errors), rows_for_errors(errors - 1, target, delta, bits) or MOST_ROWS)
