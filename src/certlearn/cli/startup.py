"""A quick start and end. On a small table, importing takes longer than learning."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def lasting_objects() -> Iterator[None]:
    """For imports, whose objects last as long as the process: the collector never visits them."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        if was_enabled:
            gc.enable()


def start_no_blas_threads() -> None:
    """Call before NumPy loads. Idle BLAS threads spin, and take the cores from the searches."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
