"""The figures that a fit was asked for, set against their true values."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np

from certlearn.bounds import Bound
from certlearn.certificate.candidate import Candidate
from certlearn.certificate.claims.base import Issuing
from certlearn.certificate.claims.figure import figure_count
from certlearn.certificate.claims.risk.auc import auc_of
from certlearn.certificate.contents import Saved
from certlearn.certificate.counting import Counter
from certlearn.certificate.figures import in_users_terms, losses_from_classes
from certlearn.certificate.issue import rungs_for, spec_of
from certlearn.certificate.spec import CEILINGS, Figure
from certlearn.data.columns import Dataset
from certlearn.tasks.audit.checks import Check


class TrueFigures:
    """A saved model, counted on every row of the population."""

    def __init__(self, saved: Saved, everyone: Dataset) -> None:
        spec = replace(spec_of(saved), method="fixed")
        model = replace(Candidate.to_count(saved.model), rung=0, pointers=())
        rungs, positions = rungs_for(everyone, spec), np.arange(everyone.count)
        counter = Counter([model], rungs, spec)
        (self._tally,) = counter.tallies(everyone, positions)
        (subgroups,) = counter.subgroups(everyone, positions)
        self._issuing = Issuing(spec, everyone.schema, rungs[0], model, self._tally, subgroups)
        self._loss = saved.loss

    def of(self, figure: Figure) -> float:
        """In the user's terms. A target with subgroups is about the worst of them."""
        spec = self._issuing.spec
        if spec.prevalence is not None:
            wrong = losses_from_classes(
                self._wrong("sensitivity"), self._wrong("specificity"), spec
            )
            return in_users_terms(figure, wrong[figure], spec, self._loss)
        scopes = self._issuing.scopes if figure in spec.tested else [None]
        worst = max(self._wrong(figure, subgroup) for subgroup in scopes)
        return in_users_terms(figure, Fraction(worst), spec, self._loss)

    def auc(self) -> float:
        tally = self._tally
        positive = tally.truth == tally.labels.index(str(self._issuing.spec.positive))
        return auc_of(tally.score[positive], tally.score[~positive]) or 0.0

    def _wrong(self, figure: Figure, subgroup: str | None = None) -> float:
        return figure_count(figure, self._issuing.tally_in(subgroup), self._issuing).seen


def headline_checks(saved: Saved, truth: TrueFigures) -> Iterator[tuple[str, Check]]:
    """Each target's certified figure, met or not; the cost; and for a risk, the AUC."""
    certificate = saved.certificate
    certified: dict[Figure, float] = {t.figure: t.reached for t in saved.targets}
    certified.pop("error", None)
    if certificate.cost_upper is not None:
        certified["cost"] = certificate.cost_upper
    claims = {str(f): (limit, truth.of(f), f in CEILINGS) for f, limit in certified.items()}
    if certificate.auc_lower is not None:
        claims["AUC"] = certificate.auc_lower, truth.auc(), False
    delta = certificate.claims[0].delta
    for name, (limit, value, is_ceiling) in claims.items():
        bound = Bound(name, "probability", name, limit, delta, "upper" if is_ceiling else "lower")
        yield name, Check(bound, value, is_share=name not in ("cost", "AUC"), is_headline=True)
