"""A model's mean loss in each subgroup."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Self

from certlearn.certificate.claims.base import Claim, Issuing
from certlearn.certificate.tally import Count, Tally
from certlearn.support.errors import quoted


class SubgroupClaim(Claim, frozen=True, kw_only=True, tag="subgroup"):
    """Given which subgroup each row is in, the rows of one are independent draws from it."""

    subgroup: str | None = None

    @property
    def name(self) -> str:
        return f"error in {'(missing)' if self.subgroup is None else quoted(self.subgroup)}"

    @property
    def among(self) -> str:
        return "(missing)" if self.subgroup is None else self.subgroup

    @classmethod
    def planned(cls, issuing: Issuing) -> Iterator[Self]:
        for name in sorted(issuing.subgroups, key=lambda name: (name is None, name)):
            yield cls(together="subgroups", model=0, subgroup=name)

    def count(self, tally: Tally, subgroups: Mapping[str | None, Tally]) -> Count:
        name = self.subgroup  # A table saved again may spell it in another case.
        alike = (key for key in subgroups if (key and key.lower()) == (name and name.lower()))
        return subgroups[name if name in subgroups else next(alike, name)].count()

    def share(self, issuing: Issuing) -> Fraction:
        return issuing.rung.weight / len(issuing.subgroups)
