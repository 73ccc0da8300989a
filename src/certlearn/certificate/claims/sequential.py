"""A test that may be stopped at any row."""

from typing import Literal, Self

from msgspec.structs import replace

from certlearn.bounds.betting import sequential_ceiling
from certlearn.certificate.claims.base import Claim, Issuing
from certlearn.certificate.statistic import Statistic

Verdict = Literal["shown", "refuted", "keep going"]
CONTRADICTED = (
    "Do not rely on this: all the labels together give the opposite answer, so they look sorted "
    "or drifting."
)


class SequentialClaim(Claim, frozen=True, kw_only=True, tag="sequential"):
    """`sequential`: a ceiling on a fixed model that holds wherever the labelling stopped.

    It counts the first `rows` rows. `contradicted` says that all rows give the opposite verdict.
    """

    max_error: float
    verdict: Verdict
    contradicted: bool = False

    @property
    def about(self) -> str:
        return "error, at any stop"

    def bounded(self, count: Statistic, issuing: Issuing, bits: float) -> Self:
        upper = sequential_ceiling(*count.histogram(), issuing.spec.delta, bits)
        return replace(self, theorem="sequential", upper=upper)
