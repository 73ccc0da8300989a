"""The true risk of each band of a score."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import product
from typing import Self

from certlearn.certificate.claims.base import Issuing, Side
from certlearn.certificate.claims.risk.base import RiskClaim, scored_form, strata
from certlearn.certificate.statistic import Statistic
from certlearn.certificate.tally import Tally
from certlearn.support.errors import quoted

_SIDES: tuple[Side, ...] = ("lower", "upper")


class BandClaim(RiskClaim, frozen=True, kw_only=True, tag="band"):
    """`bands`: one side of the share of positives in a band, counted from 0.

    With a `label` it bounds instead the share of that class that falls in the band.
    """

    band: int
    label: str | None = None

    @property
    def about(self) -> str:
        what = "risk of" if self.label is None else f"share of {quoted(self.label)} in"
        return f"{what} band {self.band + 1}"

    @classmethod
    def planned(cls, issuing: Issuing) -> Iterator[Self]:
        for fields in cls.scoped(issuing, "bands"):
            bands = range(len(scored_form(issuing).edges) + 1)
            for band, label, side in product(bands, strata(issuing), _SIDES):
                yield cls(**fields, band=band, label=label, side=side)

    def statistic(self, tally: Tally, issuing: Issuing) -> Statistic:
        form, flipped = scored_form(issuing), self.side == "lower"
        inside = form.bands_at(tally.score) == self.band
        in_class = tally.truth == tally.labels.index(self.label or form.positive)
        where, loss = (inside, in_class) if self.label is None else (in_class, inside)
        return tally.count(where, loss, flipped=flipped)

    def share(self, issuing: Issuing) -> Fraction:
        bands = len(scored_form(issuing).edges) + 1
        return super().share(issuing) / (2 * bands * len(strata(issuing)))

    def rests_on_design(self, issuing: Issuing) -> bool:
        return True
