"""Finding the whole number at which a condition turns from false to true."""

import math
from bisect import bisect_left
from collections.abc import Callable


def least(
    holds: Callable[[int], bool], start: int, stop: int, near: float | None = None
) -> int | None:
    """The least number from `start` to `stop` for which `holds`; None if there is none.

    The search widens from `near`, so a good guess saves calls and a bad one costs little.
    """
    if start > stop:
        return None
    low = high = start if near is None else min(max(round(near), start), stop)
    reach = 1
    if holds(high):
        while (low := high - reach) >= start and holds(low):
            high, reach = low, 2 * reach
    else:
        while (high := min(low + reach, stop)) > low and not holds(high):
            low, reach = high, 2 * reach
        if high == low:
            return None
    low = max(low + 1, start)
    return low + bisect_left(range(low, high), True, key=holds)


def least_on_ladder(holds: Callable[[int], bool], fine: int, stop: int, near: float) -> int | None:
    """`least` from 1, among all numbers up to `fine` and then ones that grow by 1/`fine` each."""

    def size(rung: int) -> int:
        return rung if rung <= fine else math.ceil(fine * (1 + 1 / fine) ** (rung - fine))

    def rung_of(n: float) -> int:
        return int(n if n <= fine else fine + math.log(n / fine) / math.log1p(1 / fine))

    found = least(lambda rung: holds(size(rung)), 1, rung_of(stop), rung_of(near))
    return None if found is None else size(found)


class Boundary:
    """For each x, the least y >= 0 with `holds(x, y)`, or `limit(x)` + 1 if none is within it.

    The boundary runs at about `slope`, so each search starts from the last answer, or `near`.
    """

    def __init__(
        self, holds: Callable[[int, int], bool], limit: Callable[[int], int], slope: float
    ) -> None:
        self._holds, self._limit, self._slope = holds, limit, slope
        self._last = (0, 0)

    def __call__(self, x: int, near: float | None = None) -> int:
        (last_x, last_y), limit = self._last, self._limit(x)
        guess = min(last_y + (x - last_x) * self._slope if near is None else near, limit)
        found = least(lambda y: self._holds(x, y), 0, limit, guess)
        y = limit + 1 if found is None else found
        self._last = (x, y)
        return y
