"""What one version of the saved format fixes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from certlearn.certificate.contents import Saved
from certlearn.certificate.rungs import Ladders, Method, Rung, rungs_of
from certlearn.data.columns import Rows
from certlearn.support.parallel import Workers


@dataclass(frozen=True, slots=True)
class Format:
    """A version's presets, and the way between its JSON and today's `Saved`.

    `ladders` are named by `ClaimSpec.ladder`.
    `split_seed` turns the user's seed and the table into the seed of the units' hashes.
    """

    version: int
    ladders: Mapping[str, Ladders]
    split_seed: Callable[[int, Rows, Workers], int]
    decode: Callable[[Any], Saved]
    encode: Callable[[Saved], Any]

    def rungs(self, method: Method, units: int, ladder: str = "classification") -> tuple[Rung, ...]:
        return rungs_of(method, units, self.ladders[ladder])
