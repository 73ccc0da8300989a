"""A model's mean loss on all rows."""

from collections.abc import Iterator
from typing import Self

from msgspec.structs import replace

from certlearn.bounds.lots import lot_upper
from certlearn.certificate.claims.base import Claim, Issuing
from certlearn.certificate.statistic import Statistic
from certlearn.certificate.tally import Tally
from certlearn.models.forms import BlackBox


class ErrorClaim(Claim, frozen=True, kw_only=True, tag="error"):
    """`occam-binomial` or `mean`: it holds for every model of every rung at once."""

    binomial_theorem = "occam-binomial"

    @property
    def about(self) -> str:
        return f"error of smaller model {self.model}" if self.model else "error"

    @classmethod
    def planned(cls, issuing: Issuing) -> Iterator[Self]:
        if has_mean_loss(issuing):
            yield cls(together="error", model=issuing.index)

    def statistic(self, tally: Tally, issuing: Issuing) -> Statistic:
        return tally.count(flipped=self.side == "lower")

    def bounded(self, count: Statistic, issuing: Issuing, bits: float) -> Self:
        if (size := issuing.spec.lot_size) is None:
            return super().bounded(count, issuing, bits)
        upper = lot_upper(int(count.errors), count.rows, size, issuing.spec.delta, bits)
        return replace(self, theorem="lot", upper=upper)


class LossFloorClaim(Claim, frozen=True, kw_only=True, tag="loss floor"):
    """`mean` from below, for a column of losses, which may as well be scores."""

    @property
    def about(self) -> str:
        return "mean loss"

    @classmethod
    def planned(cls, issuing: Issuing) -> Iterator[Self]:
        if issuing.model.form == BlackBox("losses") and has_mean_loss(issuing):
            yield cls(together="loss floor", model=0, side="lower")

    def statistic(self, tally: Tally, issuing: Issuing) -> Statistic:
        return tally.count(flipped=self.side == "lower")


def has_mean_loss(issuing: Issuing) -> bool:
    """Whether the rows' own mean loss says anything of the population's, and is bounded."""
    has_range = issuing.schema is not None and issuing.schema.range is not None
    return issuing.spec.prevalence is None and (issuing.has_answers or has_range)
