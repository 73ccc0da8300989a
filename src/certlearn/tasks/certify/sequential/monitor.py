"""`Monitor`: label only as much as is needed."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from certlearn.bounds.peeking import Decision
from certlearn.display.result import Result
from certlearn.support.options import Share, delta_of, rate
from certlearn.tasks.certify.sequential.betting import RunningTest, binary
from certlearn.tasks.certify.sequential.text import sequential_text

_PICKLED = ("_max_error", "_delta", "_tried")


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

        An outcome may also be a loss between 0 and 1, which is rounded up to 12 significant bits.
        Returns "shown", "refuted" or "keep going". If any is outside 0 to 1, none is counted.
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
    def errors(self) -> int | float:
        """Errors among those labels, or the sum of their losses."""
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
        return self._test.standing().to_dict()

    def text(self, verbose: bool = False) -> str:
        return sequential_text(self._test.standing(), verbose)

    def __getstate__(self) -> dict[str, Any]:
        test = self._test
        losses = [[part.tolist() for part in histogram] for histogram in (test.counted, test.seen)]
        return {name: getattr(test, name) for name in _PICKLED} | {"losses": losses}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "_tally" in state:  # As 0.1.1 pickled it.
            state = vars(state["_tally"])
            counted = binary(state["errors"], state["rows"])
            state = state | {"losses": (counted, binary(state["errors_seen"], state["rows_seen"]))}
        self._test = RunningTest(*(state[name] for name in _PICKLED))
        self._test.resume(*((np.array(values), np.array(n)) for values, n in state["losses"]))

    def __repr__(self) -> str:
        return f"<Monitor: {self.decision}, errors={self.errors}, rows={self.rows}>"


__test__ = {"Monitor": Monitor.__doc__}  # doctest skips a class whose `__module__` is another.
