"""A test that may be stopped at any row."""

from fractions import Fraction
from typing import Literal, Self

from msgspec.structs import replace

from certlearn import bounds
from certlearn.certificate.claims.base import Claim
from certlearn.certificate.tally import Count

Verdict = Literal["shown", "refuted", "keep going"]


class SequentialClaim(Claim, frozen=True, kw_only=True, tag="sequential"):
    """`sequential`: a ceiling on a fixed model that holds wherever the labelling stopped."""

    max_error: float
    verdict: Verdict

    binomial_theorem = "sequential"

    @property
    def name(self) -> str:
        return "error, at any stop"

    def bounded(self, count: Count, delta: Fraction, bits: float, binomial: bool) -> Self:
        upper = bounds.sequential_upper(int(count.errors), count.rows, delta, bits)
        return replace(self, upper=upper.value)
