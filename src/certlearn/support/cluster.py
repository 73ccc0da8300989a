"""Running tasks on a Dask cluster. Dask runs again whatever a lost worker had not delivered.

joblib's Dask backend is not used, since it waits for ever if the last worker goes during a run.
"""

import logging
import pickle
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from certlearn import __version__
from certlearn.support.errors import InputError, quoted
from certlearn.support.parallel import Input, Output

CONNECT_SECONDS = 5.0
NO_WORKER_SECONDS = 30.0
"""How long a scheduler may be without any worker, as when the only one is being restarted."""

_POLL_SECONDS = 1.0


def on_cluster(
    address: str, task: Callable[[Input], Output], items: Iterable[Input]
) -> Iterator[Output]:
    """Yield `task(item)` for each item, in order, as computed by the scheduler's workers."""
    with _connected(address) as client:
        import cloudpickle  # type: ignore[import-untyped]

        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            # Sent as bytes, which Dask does not look into; and as a task, which unlike scattered
            # data can be made again when the worker that holds it dies.
            shared = client.submit(bytes, cloudpickle.dumps(task), pure=False)
            packed = list(map(cloudpickle.dumps, items))
            futures = client.map(_run, packed, task=shared, version=__version__, pure=False)
        while futures:
            yield _awaited(futures.pop(0), client, address)


def _run(item: bytes, task: bytes, version: str) -> Any:
    if version != __version__:
        raise InputError(
            f"A worker has certlearn {__version__} and this machine has {version}. "
            "Install the same release on all of them."
        )
    return pickle.loads(task)(pickle.loads(item))


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    try:
        from distributed import Client
        from distributed.comm.core import CommClosedError
    except ImportError as error:
        raise InputError(
            '--scheduler needs Dask. Install it with: pip install "certlearn[dask]"'
        ) from error
    if not address.strip():  # Dask would take this as a request to start a cluster of its own.
        raise InputError("--scheduler needs an address, such as tcp://127.0.0.1:8786.")
    log = logging.getLogger("distributed.client")
    level = log.level
    log.setLevel(logging.CRITICAL)  # Whatever goes wrong is told once, as an error below.
    try:
        client: Any = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, TypeError) as error:
        log.setLevel(level)
        raise InputError(
            f"Cannot reach a Dask scheduler at {quoted(address)}. Check that it is running and "
            "that the address is like tcp://127.0.0.1:8786, or leave out --scheduler."
        ) from error
    try:
        yield client
    except (CancelledError, CommClosedError, ConnectionError) as error:
        raise InputError(
            f"Lost the Dask scheduler at {quoted(address)}. Start it again, then run this again."
        ) from error
    finally:
        client.close()
        log.setLevel(level)


def _awaited(future: Any, client: Any, address: str) -> Any:
    from distributed import KilledWorker

    last_staffed = time.monotonic()
    while True:
        try:
            return future.result(timeout=_POLL_SECONDS)
        except KilledWorker as error:
            raise InputError(
                "One task ended several Dask workers in a row, most likely for lack of memory. "
                "Give each worker at least 2 GB a thread; their logs have the cause."
            ) from error
        except TimeoutError:
            if future.status == "error":  # The task's own, not that of the wait.
                future.result()
        if client.status != "running":
            raise ConnectionError(client.status)
        if client.nthreads():
            last_staffed = time.monotonic()
        elif time.monotonic() - last_staffed > NO_WORKER_SECONDS:
            raise InputError(
                f"The Dask scheduler at {quoted(address)} has no workers. "
                f"Start some with: dask worker {address}"
            )
