"""`plan` for a finite lot: the sample at which a lot with a given share of errors likely passes."""

import math
from fractions import Fraction

from flint import arb

from certlearn.bounds.balls import Number, ball, nats, precise
from certlearn.bounds.lots import log_lot_cdf
from certlearn.bounds.power import PowerPlan, both_ends, horizon, out_of_reach
from certlearn.bounds.steps import Boundary, least
from certlearn.support.errors import InputError

_MOST_ERRORS = 20_000


class LotPower:
    """A lot of `size` items, of which a share `true_error`, rounded up to whole items, is wrong."""

    @precise
    def __init__(
        self, size: int, true_error: Fraction, power: Fraction, delta: Fraction, bits: Number
    ) -> None:
        self._size, self._wrong = size, math.ceil(true_error * size)
        self._power, self._budget = power, nats(delta, bits)
        self._likely = Boundary(
            lambda n, k: not log_lot_cdf(k, n, self._wrong, size) < ball(power).log(),
            lambda n: n,
            float(true_error),
        )

    @precise
    def chance_of_at_most(self, errors: int, rows: int) -> float:
        return float(log_lot_cdf(errors, rows, self._wrong, self._size).exp())

    @precise
    def likely_errors(self, rows: int) -> int:
        """The least error count that is not exceeded with the power asked for."""
        return self._likely(rows)

    @precise
    def allowed_errors(self, rows: int, target: Fraction) -> int | None:
        """The most errors in the sample that certify the target; None if not even 0 do."""
        too_many = least(lambda k: not self._shows(k, rows, target), 0, rows, float(rows * target))
        return too_many - 1 if too_many else None

    @precise
    def rows_for_errors(self, errors: int, target: Fraction) -> int | None:
        """The least sample in which so many errors certify the target."""
        return least(lambda n: self._shows(errors, n, target), errors, self._size)

    @precise
    def plan(self, target: Fraction) -> PowerPlan:
        size, most = self._size, math.floor(target * self._size)
        if self._wrong > most:
            raise InputError(
                f"In a lot of {size:,}, true_error comes to {self._wrong:,} wrong items, but "
                f"max_error allows only {most:,}. No sample can be expected to pass."
            )
        rates = Fraction(self._wrong, size), Fraction(2 * most + 1, 2 * size)
        # Chernoff's bounds hold without replacement too (Hoeffding), so they end the walk.
        last = horizon(*rates, self._power, self._budget) if rates[0] else math.inf
        end = math.ceil(min(last + 1, size))
        if end * rates[0] > _MOST_ERRORS:
            raise out_of_reach(end)
        rows_for = Boundary(
            lambda k, n: self._shows(k, n, target), lambda _: size, float(1 / target)
        )
        first, stable = both_ends(lambda n: rows_for(self._likely(n)), 1, end)
        allowed = self.allowed_errors(first, target)
        assert allowed is not None
        return PowerPlan(first, allowed, self.chance_of_at_most(allowed, first), stable)

    def _shows(self, errors: int, rows: int, target: Fraction) -> bool:
        too_many = math.floor(target * self._size) + 1
        tail: arb = log_lot_cdf(errors, rows, too_many, self._size)
        return tail < -self._budget
