"""A floor under the error of every tree of some depth."""

from fractions import Fraction
from typing import Self

from msgspec.structs import replace

from certlearn import bounds
from certlearn.certificate.claims.base import Claim, Issuing
from certlearn.certificate.tally import Count

FLOOR_DEPTHS = 4
"""The floor may be stated for any one depth up to this, and pays for the choice."""


class FloorClaim(Claim, frozen=True, kw_only=True, tag="floor"):
    """`best-in-class`. Its count comes from a search, and must not exceed that of any such tree."""

    depth: int

    binomial_theorem = "best-in-class"

    @property
    def name(self) -> str:
        return f"best tree of depth {self.depth}"

    def share(self, issuing: Issuing) -> Fraction:
        return Fraction(1, FLOOR_DEPTHS)

    def mass(self, issuing: Issuing) -> Fraction:
        return Fraction(1)

    def bounded(self, count: Count, delta: Fraction, bits: float, binomial: bool) -> Self:
        if binomial:
            return replace(
                self, lower=bounds.binomial_lower(int(count.errors), count.rows, delta, bits)
            )
        return replace(self, lower=bounds.kl_lower(count.mean, count.rows, delta, bits))
