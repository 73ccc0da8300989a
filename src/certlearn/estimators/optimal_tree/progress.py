"""The clock and the progress bar of a running tree search."""

import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

QUIET_SECONDS = 0.5
"""A search that ends sooner shows no bar."""


class SearchProgress:
    """The search calls `poll` with its best cost and lower bound, and stops when that is true.

    On a terminal a bar shows how much of the best cost is proven, until `close`.
    """

    def __init__(self, time_limit: float | None) -> None:
        self._started = time.monotonic()
        self._time_limit = time_limit
        self._bar: Progress | None = None

    def poll(self, in_errors: Callable[[int], float], cost: int, lower: int) -> bool:
        elapsed = time.monotonic() - self._started
        if elapsed >= QUIET_SECONDS and sys.stderr is not None and sys.stderr.isatty():
            self._show(in_errors(cost), in_errors(lower))
        return self._time_limit is not None and elapsed >= self._time_limit

    def close(self) -> None:
        if self._bar is not None:
            self._bar.stop()

    def _show(self, cost: float, lower: float) -> None:
        text = f"best tree {cost:,.7g}, none below {lower:,.7g}, gap {cost - lower:,.7g}"
        if self._bar is None:
            from rich.console import Console
            from rich.progress import BarColumn, Progress

            console = Console(stderr=True)
            self._bar = Progress(BarColumn(), "{task.description}", console=console, transient=True)
            self._bar.add_task(text, total=cost)
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], description=text, total=cost, completed=lower)
