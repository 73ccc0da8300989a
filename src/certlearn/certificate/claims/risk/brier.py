"""The Brier score of a model's risks."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Self

from certlearn.certificate.claims.base import Issuing
from certlearn.certificate.claims.risk.base import RiskClaim, scored_form, strata
from certlearn.certificate.statistic import Statistic
from certlearn.certificate.tally import Tally
from certlearn.models.losses import Brier
from certlearn.support.errors import quoted


class BrierClaim(RiskClaim, frozen=True, kw_only=True, tag="brier"):
    """`mean` of (risk − outcome)², on all rows or on those of one `label`."""

    label: str | None = None

    @property
    def about(self) -> str:
        return "Brier score" + ("" if self.label is None else f" on {quoted(self.label)}")

    @classmethod
    def planned(cls, issuing: Issuing) -> Iterator[Self]:
        for fields in cls.scoped(issuing, "brier"):
            if scored_form(issuing).link != "none":
                yield from (cls(**fields, label=label) for label in strata(issuing))

    def statistic(self, tally: Tally, issuing: Issuing) -> Statistic:
        form = scored_form(issuing)
        positive = tally.truth == tally.labels.index(form.positive)
        loss = Brier().of(form.risks_at(tally.score), positive)
        where = slice(None) if self.label is None else positive == (self.label == form.positive)
        return tally.count(where, loss, flipped=self.side == "lower")

    def share(self, issuing: Issuing) -> Fraction:
        return super().share(issuing) / len(strata(issuing))

    def rests_on_design(self, issuing: Issuing) -> bool:
        return scored_form(issuing).link == "bands"
