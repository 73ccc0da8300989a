"""Safe peeking: test a target after every label, and stop at the first decision."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from certlearn.bounds.peeking import Decision, SequentialTest, sequential_upper
from certlearn.support.arrays import Ints, Mask
from certlearn.support.errors import InputError
from certlearn.support.options import whole


@dataclass(frozen=True, slots=True)
class Sequential:
    """Where a sequential test stands.

    `errors` and `rows` are the counts at the first decision, or so far if there is none; labels
    after a decision count only towards `errors_seen` and `rows_seen`. `error_upper` is a ceiling
    that is valid at any stop. `clean_rows_needed` more labels without an error would show the
    target (None once decided). `contradicted` says that all the labels together give the opposite
    decision, which suggests that they are sorted or drifting.
    """

    decision: Decision
    errors: int
    rows: int
    errors_seen: int
    rows_seen: int
    max_error: Fraction
    delta: Fraction
    tried: int
    error_upper: float
    clean_rows_needed: int | None
    contradicted: bool


class RunningTest:
    """The running counts of one sequential test, on the best of `tried` preset models."""

    def __init__(self, max_error: Fraction, delta: Fraction, tried: int = 1) -> None:
        self._max_error, self._delta, self._tried = max_error, delta, whole(tried, "tried", 1)
        self._test = SequentialTest(max_error, delta / self._tried)
        self.decision: Decision = "keep going"
        self.errors = self.rows = self.errors_seen = self.rows_seen = 0
        self._look()

    def resume(self, errors: int, rows: int, errors_seen: int, rows_seen: int) -> None:
        """Carry on from the counts of an earlier run of this test."""
        self.errors, self.rows = errors, rows
        self.errors_seen, self.rows_seen = errors_seen, rows_seen
        self._look()

    def add(self, outcomes: ArrayLike) -> None:
        """Count outcomes in arrival order, with the same result however they are batched."""
        wrong = _mistakes(outcomes)
        before = self.rows_seen
        running: Ints = self.errors_seen + np.cumsum(wrong, dtype=np.int64)
        while self.decision == "keep going" and self.rows < before + len(wrong):
            # No decision can come before one of the two boundaries, so skip to the nearer.
            refuting = int(np.searchsorted(running, self._errors_to_refute)) + 1
            ahead = min(self._rows_to_show - before, refuting, len(wrong))
            self.rows = max(before + ahead, self.rows + 1)
            self.errors = int(running[self.rows - before - 1])
            if self.rows >= self._rows_to_show or self.errors >= self._errors_to_refute:
                self._look()
        self.rows_seen += len(wrong)
        self.errors_seen += int(np.count_nonzero(wrong))

    def standing(self) -> Sequential:
        at_the_end = self._test.decide(self.errors_seen, self.rows_seen)
        needed = max(self._test.rows_to_show(self.errors) - self.rows, 1)
        return Sequential(
            decision=self.decision,
            errors=self.errors,
            rows=self.rows,
            errors_seen=self.errors_seen,
            rows_seen=self.rows_seen,
            max_error=self._max_error,
            delta=self._delta,
            tried=self._tried,
            error_upper=sequential_upper(self.errors, self.rows, self._delta / self._tried).value,
            clean_rows_needed=needed if self.decision == "keep going" else None,
            contradicted={self.decision, at_the_end} == {"shown", "refuted"},
        )

    def _look(self) -> None:
        self.decision = self._test.decide(self.errors, self.rows)
        self._rows_to_show = self._test.rows_to_show(self.errors)
        self._errors_to_refute = self._test.errors_to_refute(self.rows)


def sequential(
    outcomes: ArrayLike, max_error: Fraction, delta: Fraction, tried: int = 1
) -> Sequential:
    """Run the test over outcomes in arrival order: 1 or True for an error, 0 or False for none."""
    test = RunningTest(max_error, delta, tried)
    test.add(outcomes)
    return test.standing()


def _mistakes(outcomes: ArrayLike) -> Mask:
    meaning = "Give 1 or True where the model was wrong, and 0 or False where it was right."
    try:
        values = np.atleast_1d(outcomes)
        if values.ndim > 1:
            raise ValueError(values.shape)
        wrong, right = values == 1, values == 0
    except (TypeError, ValueError):
        raise InputError(f"Outcomes must be one value or a flat list of them. {meaning}") from None
    if not (known := wrong | right).all():
        place = int(known.argmin())
        shown = values[place : place + 1].tolist()[0]
        raise InputError(f"Outcome {place + 1:,} is {shown!r}. {meaning}")
    return wrong
