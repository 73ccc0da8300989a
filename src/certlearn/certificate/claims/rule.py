"""The error of each rule of a model."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Self

from certlearn.certificate.candidate import Candidate, spelled_rule_masses
from certlearn.certificate.claims.base import Claim, Issuing
from certlearn.certificate.tally import Count, Tally
from certlearn.data.columns import Schema
from certlearn.models.forms import BlackBox, rule_labels


class RuleClaim(Claim, frozen=True, kw_only=True, tag="rule"):
    """`per-leaf`: a rule pays for its model and its place in it, or in a spelled tree its path."""

    rule: int

    @property
    def name(self) -> str:
        return f"error of rule {self.rule + 1}"

    @classmethod
    def planned(cls, issuing: Issuing) -> Iterator[Self]:
        if issuing.labels and not isinstance(form := issuing.model.form, BlackBox):
            rules = range(len(rule_labels(form)))
            yield from (cls(together="rules", model=0, rule=rule) for rule in rules)

    def count(self, tally: Tally, subgroups: Mapping[str | None, Tally]) -> Count:
        return tally.of_rule(self.rule)

    def mass(self, issuing: Issuing) -> Fraction:
        assert issuing.schema is not None
        return rule_masses(issuing.model, issuing.rung.code, issuing.schema)[self.rule]


@lru_cache(maxsize=1)
def rule_masses(model: Candidate, code: str, schema: Schema) -> list[Fraction]:
    assert not isinstance(model.form, BlackBox)
    if code == "spelled":
        return spelled_rule_masses(model, schema)
    rules = len(rule_labels(model.form))
    return [model.mass / rules] * rules
