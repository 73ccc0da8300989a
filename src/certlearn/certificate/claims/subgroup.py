"""A model's mean loss in each subgroup."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Self

from msgspec.structs import replace

from certlearn.certificate.claims.base import Claim, Issuing
from certlearn.certificate.claims.error import has_mean_loss
from certlearn.certificate.statistic import Statistic
from certlearn.certificate.tally import Tally


class SubgroupClaim(Claim, frozen=True, kw_only=True, tag="subgroup"):
    """Given which subgroup each row is in, the rows of one are independent draws from it.

    Unlike other kinds, it has no `subgroup` when it is about the rows with a missing value.
    """

    @property
    def about(self) -> str:
        return "error" if self.subgroup else "error in (missing)"

    @property
    def among(self) -> str:
        return self.subgroup or "(missing)"

    @classmethod
    def planned(cls, issuing: Issuing) -> Iterator[Self]:
        if has_mean_loss(issuing):
            for name in issuing.scopes[1:]:
                yield cls(together="subgroups", model=0, subgroup=name or None)

    def count(self, issuing: Issuing) -> Statistic:
        return Claim.count(replace(self, subgroup=self.subgroup or ""), issuing)

    def statistic(self, tally: Tally, issuing: Issuing) -> Statistic:
        return tally.count()

    def share(self, issuing: Issuing) -> Fraction:
        return Fraction(1, len(issuing.subgroups))
