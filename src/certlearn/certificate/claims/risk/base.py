"""What the claims about a risk model share."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

from certlearn.certificate.claims.base import Claim, Issuing
from certlearn.models.forms import Scored


class RiskClaim(Claim, frozen=True, kw_only=True):
    """Those about all rows are one set, and those about the subgroups are another."""

    @classmethod
    def scoped(cls, issuing: Issuing, together: str) -> Iterator[dict[str, Any]]:
        """The fields of a claim about all rows, and then about each subgroup."""
        if issuing.spec.task == "risk":
            for name in issuing.scopes:
                within = together if name is None else f"subgroup {together}"
                yield {"together": within, "model": 0, "subgroup": name}

    def share(self, issuing: Issuing) -> Fraction:
        return Fraction(1, 1 if self.subgroup is None else len(issuing.subgroups))

    def mass(self, issuing: Issuing) -> Fraction:
        return issuing.model.mass

    def rests_on_design(self, issuing: Issuing) -> bool:
        return False


def scored_form(issuing: Issuing) -> Scored:
    assert isinstance(issuing.model.form, Scored)
    return issuing.model.form


def strata(issuing: Issuing) -> Sequence[str | None]:
    """The classes, if they were sampled at different rates (`prevalence`); else None, for all."""
    return [None] if issuing.spec.prevalence is None else issuing.labels
