"""Safe peeking: test a target after every label, and stop at the first decision."""

from dataclasses import asdict, dataclass
from fractions import Fraction
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from certlearn.bounds.betting import BettingTest, sequential_ceiling
from certlearn.bounds.histograms import extended, rounded_up_losses, zero_one_counts
from certlearn.bounds.peeking import Decision
from certlearn.models.losses import LossFunction, ZeroOne
from certlearn.support.arrays import Floats, Mask
from certlearn.support.errors import InputError
from certlearn.support.options import whole
from certlearn.support.rounding import rounded_up

Histogram = tuple[Floats, Floats]
"""Distinct losses, and how many labels had each."""


@dataclass(frozen=True, slots=True)
class Sequential:
    """Where a sequential test stands.

    `errors` and `rows` are the counts at the first decision, or so far if there is none; labels
    after a decision count only towards `errors_seen` and `rows_seen`. `error_upper` is a ceiling
    that is valid at any stop. `clean_rows_needed` more labels without an error would show the
    target (None once decided). `contradicted` says that all the labels together give the opposite
    decision, which suggests that they are sorted or drifting. Losses between 0 and 1 are summed
    as errors are.
    """

    decision: Decision
    errors: int | float
    rows: int
    errors_seen: int | float
    rows_seen: int
    max_error: Fraction
    delta: Fraction
    tried: int
    error_upper: float
    clean_rows_needed: int | None
    contradicted: bool

    def to_dict(self, loss: LossFunction | None = None) -> dict[str, Any]:
        """The target and the ceiling are in the units of `loss`."""
        loss = loss or ZeroOne()
        return asdict(self) | {
            "max_error": float(loss.in_units(self.max_error)),
            "error_upper": rounded_up(loss.in_units(self.error_upper)),
            "delta": float(self.delta),
        }


class RunningTest:
    """One sequential test, on the best of `tried` preset models.

    `counted` has the losses up to the first decision, and `seen` all of them.
    """

    def __init__(self, max_error: Fraction, delta: Fraction, tried: int = 1) -> None:
        self._max_error, self._delta, self._tried = max_error, delta, whole(tried, "tried", 1)
        self._test = BettingTest(max_error, delta / self._tried)
        self.resume(binary(0, 0), binary(0, 0))

    @property
    def rows(self) -> int:
        return int(self.counted[1].sum())

    @property
    def errors(self) -> int | float:
        return _total(self.counted)

    def resume(self, counted: Histogram, seen: Histogram) -> None:
        """Carry on from the losses of an earlier run of this test."""
        self.counted, self.seen = counted, seen
        self.decision: Decision = self._decide(counted)
        self._boundaries = 0, 0

    def add(self, outcomes: ArrayLike) -> None:
        """Count outcomes in arrival order, with the same result however they are batched."""
        losses = _losses(outcomes)
        counts = zero_one_counts(*self.seen)
        if counts is not None and losses.dtype == bool:
            if self.decision == "keep going":
                self._add_mistakes(losses, *counts)
            self.seen = binary(counts[0] + int(np.count_nonzero(losses)), counts[1] + len(losses))
            return
        if self.decision == "keep going":
            self.decision, values, sizes = self._test.first_decision(*self.counted, losses)
            self.counted = values, sizes
        self.seen = extended(*self.seen, losses)

    def standing(self) -> Sequential:
        needed = None
        if self.decision == "keep going":
            counts = zero_one_counts(*self.counted)
            if counts is None:
                needed = self._test.clean_rows_to_show(*self.counted)
            else:
                needed = max(self._test.rows_to_show(counts[0]) - counts[1], 1)
        return Sequential(
            decision=self.decision,
            errors=self.errors,
            rows=self.rows,
            errors_seen=_total(self.seen),
            rows_seen=int(self.seen[1].sum()),
            max_error=self._max_error,
            delta=self._delta,
            tried=self._tried,
            error_upper=sequential_ceiling(*self.counted, self._delta / self._tried),
            clean_rows_needed=needed,
            contradicted={self.decision, self._decide(self.seen)} == {"shown", "refuted"},
        )

    def _decide(self, losses: Histogram) -> Decision:
        counts = zero_one_counts(*losses)
        return self._test.decide_losses(*losses) if counts is None else self._test.decide(*counts)

    def _add_mistakes(self, wrong: Mask, errors: int, rows: int) -> None:
        """With losses of 0 and 1, a decision needs one of two boundaries: skip to the nearer."""
        before, running = rows, errors + np.cumsum(wrong, dtype=np.int64)
        while self.decision == "keep going" and rows < before + len(wrong):
            rows_to_show, errors_to_refute = self._boundaries
            refuting = int(np.searchsorted(running, errors_to_refute)) + 1
            rows = max(before + min(rows_to_show - before, refuting, len(wrong)), rows + 1)
            errors = int(running[rows - before - 1])
            if rows >= rows_to_show or errors >= errors_to_refute:
                self.decision = self._test.decide(errors, rows)
                self._boundaries = (
                    self._test.rows_to_show(errors),
                    self._test.errors_to_refute(rows),
                )
        self.counted = binary(errors, rows)


def sequential(
    outcomes: ArrayLike, max_error: Fraction, delta: Fraction, tried: int = 1
) -> Sequential:
    """Run the test over losses from 0 to 1, in arrival order."""
    test = RunningTest(max_error, delta, tried)
    test.add(outcomes)
    return test.standing()


def binary(errors: int, rows: int) -> Histogram:
    return np.array([0.0, 1.0]), np.array([rows - errors, errors], float)


def _total(losses: Histogram) -> int | float:
    counts = zero_one_counts(*losses)
    return float(losses[0] @ losses[1]) if counts is None else counts[0]


def _losses(outcomes: ArrayLike) -> NDArray[Any]:
    """Whether each is an error, if all are 0 or 1; else each loss, rounded up."""
    meaning = (
        "Give 1 or True where the model was wrong, 0 or False where it was right, or a loss "
        "between the two."
    )
    try:
        values = np.atleast_1d(outcomes)
        if values.ndim > 1:
            raise ValueError(values.shape)
        wrong = values == 1
        if (wrong | (values == 0)).all():
            return wrong
        known = np.array([isinstance(x, Real) and 0 <= float(x) <= 1 for x in values.tolist()])
    except (TypeError, ValueError):
        raise InputError(f"Outcomes must be one value or a flat list of them. {meaning}") from None
    if not known.all():
        place = int(known.argmin())
        shown = values[place : place + 1].tolist()[0]
        raise InputError(f"Outcome {place + 1:,} is {shown!r}. {meaning}")
    return rounded_up_losses(values)
