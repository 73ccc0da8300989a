"""Running searches side by side until they end, the time is up, or the user presses Ctrl-C."""

import math
import threading
import time
from collections.abc import Callable, Sequence
from operator import call
from typing import TypeVar

from certlearn.support.parallel import Progress, Workers

T = TypeVar("T")

_POLL = 0.02  # Seconds. Not every platform lets Ctrl-C break an endless wait.
_REMOTE_GRACE = 1.0  # Seconds. A remote worker never hears the signal to stop.


def run_until_stopped(
    searches: Sequence[Callable[[], T]],
    workers: Workers,
    stop: threading.Event,
    time_limit: float | None,
    progress: Progress | None,
) -> list[T]:
    """The searches' outcomes, in order. `stop` is set if they were cut short."""
    outcomes: list[T] = []
    failures: list[BaseException] = []
    ended = threading.Event()

    def collect() -> None:
        try:
            for outcome in workers.map(call, searches):
                outcomes.append(outcome)
                if progress is not None:
                    progress(len(outcomes), len(searches))
        except BaseException as failure:  # Raised again below, in the caller's thread.
            failures.append(failure)
        finally:
            ended.set()

    deadline = time.monotonic() + (time_limit or math.inf)
    try:
        threading.Thread(target=collect, daemon=True).start()
        while not stop.is_set() and not ended.wait(_POLL):
            if time.monotonic() > deadline:
                stop.set()
    except KeyboardInterrupt:
        stop.set()
    ended.wait(None if workers.scheduler is None else _REMOTE_GRACE)
    if failures:
        raise failures[0]
    return list(outcomes)
