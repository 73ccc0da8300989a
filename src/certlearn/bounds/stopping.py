"""When the sequential test stops, worked out by carrying the law of the error count forward."""

import math
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from certlearn.bounds.arguments import MOST_ROWS
from certlearn.bounds.balls import Number, nats, precise
from certlearn.bounds.peeking import SequentialTest
from certlearn.bounds.power import divergence, out_of_reach, reachable
from certlearn.support.arrays import Floats

_UNDECIDED = 1e-4  # Runs this rare are not followed further.
_NEGLIGIBLE = 1e-14
_MOST_ERRORS = 20_000  # One step of work for each.


@dataclass(frozen=True, slots=True)
class Stops:
    """The chance `shown[k]` of having shown the target by `rows[k]` labels, with <= k errors."""

    rows: tuple[int, ...]
    shown: tuple[float, ...]
    mean: float

    def rows_for(self, chance: Number) -> int | None:
        """Labels by which the target is shown with this chance; None if it never is."""
        place = bisect_left(self.shown, chance)
        return self.rows[place] if place < len(self.rows) else None

    def chance_by(self, rows: int) -> float:
        place = bisect_right(self.rows, rows)
        return self.shown[place - 1] if place else 0.0


@precise
def stops(true_error: Number, max_error: Number, delta: Number, bits: Number = 0) -> Stops:
    """The law of the stop, for a model that beats the target.

    The target can be shown only at `rows_to_show(k)` labels with exactly k errors, so the law moves
    from one such size to the next. A false refutation, which is rare, is looked for only at those
    sizes; the chances are therefore high by a fraction of delta at most.
    """
    p, target = reachable(true_error, max_error)
    rate = divergence(p, target)
    typical = (float(nats(delta, bits)) + 2) / rate if rate > 0 else math.inf
    if typical * p > _MOST_ERRORS or typical > MOST_ROWS / 100:
        raise out_of_reach(typical)
    test = SequentialTest(target, delta, bits)
    law, fewest = np.ones(1), 0  # law[i]: still running, with fewest + i errors.
    rows, shown, mean = [0], [0.0], 0.0
    while (running := float(law.sum())) > _UNDECIDED:
        k = len(rows) - 1
        size = test.rows_to_show(k)
        law = np.convolve(law, _binomial_law(size - rows[-1], p))
        passed, refuted = max(k + 1 - fewest, 0), test.errors_to_refute(size) - fewest
        rows.append(size)
        shown.append(shown[-1] + float(law[:passed].sum()))
        law, fewest = law[passed : max(refuted, 0)], fewest + passed
        if len(kept := np.flatnonzero(law > _NEGLIGIBLE)):
            law, fewest = law[kept[0] : kept[-1] + 1], fewest + int(kept[0])
        mean += size * (running - float(law.sum()))
    return Stops(tuple(rows[1:]), tuple(shown[1:]), mean + running * rows[-1])


def _binomial_law(n: int, p: Fraction) -> Floats:
    """P(Bin(n, p) = k) from k = 0 until it no longer matters."""
    share = float(p)
    if not share:
        return np.ones(1)
    k = np.arange(min(n, math.ceil(n * share + 8 * math.sqrt(n * share) + 16)))
    ratios = np.log((n - k) / (k + 1)) + math.log(share) - math.log1p(-share)
    return np.exp(n * math.log1p(-share) + np.concatenate([[0.0], np.cumsum(ratios)]))
