"""The error of each rule of a model."""

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from typing import Self

from certlearn.certificate.candidate import Candidate, spelled_rule_masses
from certlearn.certificate.claims.base import Claim, Issuing
from certlearn.certificate.claims.error import has_mean_loss
from certlearn.certificate.statistic import Statistic
from certlearn.certificate.tally import Tally
from certlearn.data.columns import Schema
from certlearn.models.forms import BlackBox, Scored, rule_labels


class RuleClaim(Claim, frozen=True, kw_only=True, tag="rule"):
    """`per-leaf`: a rule pays for its model and its place in it, or in a spelled tree its path."""

    rule: int

    @property
    def about(self) -> str:
        return f"error of rule {self.rule + 1}"

    @classmethod
    def planned(cls, issuing: Issuing) -> Iterator[Self]:
        form = issuing.model.form
        if issuing.labels and has_mean_loss(issuing) and not isinstance(form, BlackBox | Scored):
            rules = range(len(rule_labels(form)))
            yield from (cls(together="rules", model=0, rule=rule) for rule in rules)

    def statistic(self, tally: Tally, issuing: Issuing) -> Statistic:
        return tally.count(tally.rule == self.rule)

    def mass(self, issuing: Issuing) -> Fraction:
        assert issuing.schema is not None
        return _rule_masses(issuing.model, issuing.rung.code, issuing.schema)[self.rule]


@lru_cache(maxsize=1)
def _rule_masses(model: Candidate, code: str, schema: Schema) -> list[Fraction]:
    assert not isinstance(model.form, BlackBox)
    if code == "spelled":
        return spelled_rule_masses(model, schema)
    rules = len(rule_labels(model.form))
    return [model.mass / rules] * rules
