"""Standard output and error, which may be closed, full, or left by their reader."""

import io
import os
from collections.abc import Callable
from typing import Any, TextIO

from certlearn.support.errors import InputError


class Outlet:
    """A text stream that goes silent when its reader leaves, so a verdict keeps its exit status.

    Any other failure to write is an `InputError`, unless the stream is `optional`.
    """

    def __init__(self, stream: TextIO | None, optional: bool = False) -> None:
        self._stream, self._optional = stream or io.StringIO(), optional

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        self._attempt(lambda: self._stream.write(text))
        return len(text)

    def flush(self) -> None:
        self._attempt(self._stream.flush)

    def close(self) -> None:
        self._stream.close()

    def _attempt(self, action: Callable[[], object]) -> None:
        try:
            action()
        except OSError as error:
            # What is still buffered would fail again when Python exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())
            if not (self._optional or isinstance(error, BrokenPipeError)):
                raise InputError(f"Cannot write to standard output: {error.strerror}.") from error
