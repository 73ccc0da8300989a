"""A model's mean loss on all rows."""

from collections.abc import Iterator, Mapping
from typing import Self

from certlearn.certificate.claims.base import Claim, Issuing
from certlearn.certificate.tally import Count, Tally


class ErrorClaim(Claim, frozen=True, kw_only=True, tag="error"):
    """`occam-binomial`: it holds for every model of every rung at once."""

    binomial_theorem = "occam-binomial"

    @property
    def name(self) -> str:
        return f"error of smaller model {self.model}" if self.model else "error"

    @classmethod
    def planned(cls, issuing: Issuing) -> Iterator[Self]:
        yield cls(together="error", model=issuing.index)

    def count(self, tally: Tally, subgroups: Mapping[str | None, Tally]) -> Count:
        return tally.count()
