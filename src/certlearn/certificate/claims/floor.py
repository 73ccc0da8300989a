"""A floor under the error of every tree of some depth."""

from fractions import Fraction
from typing import Self

from msgspec.structs import replace

from certlearn import bounds
from certlearn.certificate.claims.base import Claim, Issuing, bits_up
from certlearn.certificate.statistic import Statistic
from certlearn.models.losses import is_binomial

FLOOR_DEPTHS = 4
"""The floor may be stated for any one depth up to this, and pays for the choice."""

FLOOR_ROWS = 40_000
"""The floor of a longer table is searched on about this many rows. The checkers require that."""


class FloorClaim(Claim, frozen=True, kw_only=True, tag="floor"):
    """`best-in-class`. Its count comes from a search, and must not exceed that of any such tree."""

    depth: int

    binomial_theorem = "best-in-class"

    @property
    def about(self) -> str:
        return f"best tree of depth {self.depth}"

    def price(self, issuing: Issuing) -> tuple[Fraction, float]:
        weight = Fraction(1, FLOOR_DEPTHS * issuing.spec.tried)
        return weight, bits_up(weight)

    def bounded(self, count: Statistic, issuing: Issuing, bits: float) -> Self:
        """A search bounds only the sum of the groups' losses, which is all that kl needs."""
        delta = issuing.spec.delta
        if is_binomial(issuing.schema):
            lower = bounds.binomial_lower(int(count.errors), count.rows, delta, bits)
            return replace(self, lower=lower)
        lower = bounds.kl_lower(count.mean, count.rows, delta, bits)
        return replace(self, theorem="grouped", lower=lower)
