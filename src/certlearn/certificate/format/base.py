"""What one version of the saved format fixes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from certlearn.certificate.rungs import Ladders, Method, Rung, rungs_of
from certlearn.certificate.saved import Saved


@dataclass(frozen=True, slots=True)
class Format:
    """`decode` and `encode` go between its JSON and today's record. `checker` names a module."""

    version: int
    ladders: Ladders
    decode: Callable[[Any], Saved]
    encode: Callable[[Saved], Any]
    checker: str

    def rungs(self, method: Method, units: int) -> tuple[Rung, ...]:
        return rungs_of(method, units, self.ladders)
