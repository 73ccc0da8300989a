"""The error on each class, and among the rows given each answer."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Self

from certlearn.certificate.claims.base import Claim, Issuing
from certlearn.certificate.tally import Count, Tally
from certlearn.support.errors import quoted


class _AboutLabel(Claim, frozen=True, kw_only=True):
    label: str

    def share(self, issuing: Issuing) -> Fraction:
        labels = len(issuing.labels)
        kinds = len(issuing.spec.class_kinds(labels)) if self.together == "classes" else 1
        return issuing.rung.weight / (labels * kinds)


class ClassClaim(_AboutLabel, frozen=True, kw_only=True, tag="class"):
    """`per-class`: given the labels, the rows of one class are independent draws from it."""

    binomial_theorem = "per-class"

    @property
    def name(self) -> str:
        return f"error on {quoted(self.label)}"

    @property
    def among(self) -> str:
        return f"those truly {quoted(self.label)}"

    @classmethod
    def planned(cls, issuing: Issuing) -> Iterator[Self]:
        return (cls(together="classes", model=0, label=label) for label in issuing.labels)

    def count(self, tally: Tally, subgroups: Mapping[str | None, Tally]) -> Count:
        return tally.of_class(tally.names.index(self.label))


class RestClaim(_AboutLabel, frozen=True, kw_only=True, tag="rest"):
    """With more than two labels: how often the rows of all other classes are answered `label`."""

    binomial_theorem = "per-class"

    @property
    def name(self) -> str:
        return f"{quoted(self.label)} answered for another"

    @property
    def among(self) -> str:
        return f"those not truly {quoted(self.label)} (wrong if answered so)"

    @classmethod
    def planned(cls, issuing: Issuing) -> Iterator[Self]:
        if "rest" in issuing.spec.class_kinds(len(issuing.labels)):
            yield cls(together="classes", model=0, label=str(issuing.spec.positive))

    def count(self, tally: Tally, subgroups: Mapping[str | None, Tally]) -> Count:
        return tally.of_rest(tally.names.index(self.label))


class PrecisionClaim(_AboutLabel, frozen=True, kw_only=True, tag="precision"):
    """`per-leaf`, for the region in which the model answers `label`."""

    @property
    def name(self) -> str:
        return f"error when answering {quoted(self.label)}"

    @property
    def among(self) -> str:
        return f"those answered {quoted(self.label)}"

    @classmethod
    def planned(cls, issuing: Issuing) -> Iterator[Self]:
        joint = "precision" in issuing.spec.class_kinds(len(issuing.labels))
        together = "classes" if joint else "precision"
        return (cls(together=together, model=0, label=label) for label in issuing.labels)

    def count(self, tally: Tally, subgroups: Mapping[str | None, Tally]) -> Count:
        return tally.of_answer(tally.names.index(self.label))
