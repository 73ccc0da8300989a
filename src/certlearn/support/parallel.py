"""Running independent tasks side by side, with results in the order given."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

from certlearn.support.options import whole

Input = TypeVar("Input")
Output = TypeVar("Output")

Progress = Callable[[int, int], None]
"""Called with the number of tasks done and the number in all."""


@dataclass(frozen=True, slots=True)
class Workers:
    """Where tasks run: on `jobs` local workers (None: every core), or on a Dask scheduler."""

    jobs: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None:
            whole(self.jobs, "jobs", least=1)

    def map(
        self, task: Callable[[Input], Output], items: Iterable[Input], *, processes: bool = False
    ) -> Iterator[Output]:
        """Yield `task(item)` for each item, in order. Tasks and items must pickle.

        Local workers are threads, unless `processes` is set for tasks that hold the GIL.
        A scheduler may run a task twice, if a worker dies, so tasks must have no side effects.
        """
        if self.scheduler is not None:
            from certlearn.support.cluster import on_cluster

            return on_cluster(self.scheduler, task, items)
        if self.jobs == 1:
            return map(task, items)
        if processes:
            from joblib import Parallel, delayed

            pool = Parallel(n_jobs=self.jobs or -1, prefer="processes", return_as="generator")
            return pool(delayed(task)(item) for item in items)
        from polars import thread_pool_size  # Like joblib's count, it heeds a container's quota.

        return _on_threads(self.jobs or thread_pool_size(), task, items)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Searches multiply small matrices on threads of their own, which idle BLAS threads starve."""
    with _native_pools().limit(limits=1, user_api="blas"):
        yield


@cache
def _native_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _on_threads(
    count: int, task: Callable[[Input], Output], items: Iterable[Input]
) -> Iterator[Output]:
    """joblib's threads raise the earliest error in time, so a message would vary between runs."""
    pool = ThreadPoolExecutor(count)
    try:
        yield from pool.map(task, items)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
