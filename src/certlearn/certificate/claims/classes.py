"""The error on each class, and among the rows given each answer."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Self

from certlearn.certificate.claims.base import Claim, Issuing
from certlearn.certificate.claims.error import has_mean_loss
from certlearn.certificate.claims.figure import figure_count
from certlearn.certificate.claims.target import ranked_label
from certlearn.certificate.statistic import Statistic
from certlearn.certificate.tally import Tally
from certlearn.support.errors import quoted


class ClassClaim(Claim, frozen=True, kw_only=True, tag="class"):
    """`per-class`: given the labels, the rows of one class are independent draws from it."""

    label: str

    binomial_theorem = "per-class"

    @property
    def about(self) -> str:
        return f"error on {quoted(self.label)}"

    @property
    def among(self) -> str:
        return f"those truly {quoted(self.label)}"

    @classmethod
    def planned(cls, issuing: Issuing) -> Iterator[Self]:
        if issuing.has_answers:
            yield from (cls(together="classes", model=0, label=label) for label in issuing.labels)

    def statistic(self, tally: Tally, issuing: Issuing) -> Statistic:
        return tally.of_class(self.label)

    def share(self, issuing: Issuing) -> Fraction:
        return Fraction(1, len(issuing.labels) * (1 + _has_rest(issuing)))

    def mass(self, issuing: Issuing) -> Fraction:
        """A threshold that one class's scores alone have set is fixed, for the other class."""
        is_free = ranked_label(issuing) not in (None, self.label)
        return issuing.model.mass if is_free else super().mass(issuing)


class RestClaim(Claim, frozen=True, kw_only=True, tag="rest"):
    """With more than two labels: how often the rows of all other classes are answered `label`.

    It gives the specificity, so no answer is a mistake too, except in format 1.
    """

    label: str

    binomial_theorem = "per-class"

    @property
    def about(self) -> str:
        return f"{quoted(self.label)} answered for another"

    @property
    def among(self) -> str:
        return f"those not truly {quoted(self.label)} (wrong if answered so)"

    @classmethod
    def planned(cls, issuing: Issuing) -> Iterator[Self]:
        if _has_rest(issuing):
            yield cls(together="classes", model=0, label=str(issuing.spec.positive))

    def statistic(self, tally: Tally, issuing: Issuing) -> Statistic:
        if issuing.spec.version == 1:
            return tally.of_rest(self.label)
        return figure_count("specificity", tally, issuing)

    def share(self, issuing: Issuing) -> Fraction:
        return Fraction(1, 2 * len(issuing.labels))


class PrecisionClaim(Claim, frozen=True, kw_only=True, tag="precision"):
    """`per-leaf`, for the region in which the model answers `label`."""

    label: str

    @property
    def about(self) -> str:
        return f"error when answering {quoted(self.label)}"

    @property
    def among(self) -> str:
        return f"those answered {quoted(self.label)}"

    @classmethod
    def planned(cls, issuing: Issuing) -> Iterator[Self]:
        if has_mean_loss(issuing):
            yield from (cls(together="precision", model=0, label=label) for label in issuing.labels)

    def statistic(self, tally: Tally, issuing: Issuing) -> Statistic:
        return tally.of_answer(self.label)

    def share(self, issuing: Issuing) -> Fraction:
        return Fraction(1, len(issuing.labels))


def _has_rest(issuing: Issuing) -> bool:
    return len(issuing.labels) > 2 and issuing.spec.positive is not None
