"""Running independent tasks side by side, with results in the order given."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

Progress = Callable[[int, int], None]
"""Called with the number of tasks done and the number in all."""


@dataclass(frozen=True, slots=True)
class Workers:
    """Where tasks run: on `jobs` local workers (None: every core), or on a Dask scheduler."""

    jobs: int | None = None
    scheduler: str | None = None

    def map(
        self, task: Callable[[Item], Outcome], items: Iterable[Item], *, processes: bool = False
    ) -> Iterator[Outcome]:
        """Yield `task(item)` for each item, in order. Tasks and items must pickle.

        Local workers are threads, unless `processes` is set for tasks that hold the GIL.
        """
        if self.jobs == 1:
            return map(task, items)
        from joblib import Parallel, delayed

        prefer = "processes" if processes else "threads"
        pool = Parallel(n_jobs=self.jobs or -1, prefer=prefer, return_as="generator")
        return pool(delayed(task)(item) for item in items)
