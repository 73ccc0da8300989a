"""How many rows the exact binomial ceiling needs to come down to a target."""

import math
from bisect import bisect_left
from collections.abc import Callable
from fractions import Fraction

from certlearn.bounds.arguments import MOST_ROWS, as_written, chance, level, number
from certlearn.bounds.balls import Number
from certlearn.bounds.inverses import binomial_upper
from certlearn.support.options import whole


def least(holds: Callable[[int], bool], start: int, stop: int) -> int | None:
    """The least number from `start` to `stop` for which `holds`, which is false and then true."""
    low, reach = start, 1
    while low <= stop:
        high = min(low + reach - 1, stop)
        if holds(high):
            return low + bisect_left(range(low, high), True, key=holds)
        low, reach = high + 1, 2 * reach
    return None


def shows(errors: int, rows: int, max_error: Fraction, delta: Number, bits: Number) -> bool:
    """Whether these counts certify the target. Plans ask the very function that certifies."""
    return binomial_upper(errors, rows, delta, bits) <= max_error


def rows_for_errors(errors: int, max_error: Number, delta: Number, bits: Number = 0) -> int | None:
    """The fewest rows on which so many errors certify `max_error`; None if out of all reach."""
    k, target = whole(errors, "errors"), as_written(chance(max_error, "max_error"))
    delta, bits = level(delta, bits)
    return least(lambda n: shows(k, n, target, delta, bits), k + 1, MOST_ROWS)


def rows_needed(
    error_rate: Number, max_error: Number, delta: Number, bits: Number = 0.0
) -> int | None:
    """Rows at which this observed rate, rounded up to whole errors, would certify `max_error`.

    None if no number of rows would. It is advice, not a promise: the rate may not last.
    """
    seen = as_written(number(error_rate, "error_rate", 0, 1))
    target = as_written(chance(max_error, "max_error"))
    delta, bits = level(delta, bits)
    if seen >= target:
        return None

    def enough(k: int) -> bool:
        return shows(k, min(math.floor(k / seen), MOST_ROWS), target, delta, bits)

    errors = least(enough, 1, math.ceil(seen * MOST_ROWS)) if seen else 0
    return None if errors is None else rows_for_errors(errors, target, delta, bits)
