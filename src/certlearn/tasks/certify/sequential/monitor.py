"""`Monitor`: label only as much as is needed."""

from dataclasses import asdict
from typing import Any

from numpy.typing import ArrayLike

from certlearn.bounds.peeking import Decision
from certlearn.display.result import Result
from certlearn.support.options import Share, delta_of, rate
from certlearn.tasks.certify.sequential.betting import RunningTest
from certlearn.tasks.certify.sequential.text import sequential_text

_PICKLED = ("_max_error", "_delta", "_tried", "errors", "rows", "errors_seen", "rows_seen")


class Monitor(Result):
    """Test "true error is at most `max_error`" as labels arrive, and stop whenever you like.

    However often you look, the chance of a wrong decision is at most 1 − `confidence`. That
    assumes one fixed model (or `tried` of them, each with its own monitor) and independent labels
    from one source. The first decision stands. It is no drift alarm, and starting again after an
    unwelcome answer is another try.

    >>> monitor = Monitor(max_error=0.02)
    >>> monitor.update([0] * 200)
    'keep going'
    >>> monitor.update([0] * 50), monitor.rows
    ('shown', 225)
    """

    __module__ = "certlearn"  # So that a pickle names no private module.

    def __init__(self, max_error: Share, confidence: Share = 0.95, *, tried: int = 1) -> None:
        self._test = RunningTest(rate(max_error, "max_error"), delta_of(confidence), tried)

    def update(self, wrong: ArrayLike) -> Decision:
        """Count one outcome, or many in arrival order: 1 or True where the model was wrong.

        Returns "shown", "refuted" or "keep going". If any outcome is not 0 or 1, none is counted.
        """
        self._test.add(wrong)
        return self.decision

    @property
    def decision(self) -> Decision:
        return self._test.decision

    @property
    def rows(self) -> int:
        """Labels up to the decision, or so far."""
        return self._test.rows

    @property
    def errors(self) -> int:
        """Errors among those labels."""
        return self._test.errors

    @property
    def error_upper(self) -> float:
        """A ceiling on the true error from those labels, valid whenever it is read."""
        return self._test.standing().error_upper

    @property
    def ok(self) -> bool:
        """Whether the target is shown, and later labels do not say the opposite."""
        return self.decision == "shown" and not self._test.standing().contradicted

    def to_dict(self) -> dict[str, Any]:
        standing = self._test.standing()
        return asdict(standing) | {
            "max_error": float(standing.max_error),
            "delta": float(standing.delta),
        }

    def text(self, verbose: bool = False) -> str:
        return sequential_text(self._test.standing(), verbose)

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self._test, name) for name in _PICKLED}

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = vars(state["_tally"]) if "_tally" in state else state  # As 0.1.1 pickled it.
        max_error, delta, tried, *counts = (state[name] for name in _PICKLED)
        self._test = RunningTest(max_error, delta, tried)
        self._test.resume(*counts)

    def __repr__(self) -> str:
        return f"<Monitor: {self.decision}, errors={self.errors}, rows={self.rows}>"


__test__ = {"Monitor": Monitor.__doc__}  # doctest skips a class whose `__module__` is another.
