"""One trial, as a statement sees it."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from certlearn.bounds import Bound
from certlearn.bounds.results import Sense
from certlearn.lectures.classes.base import Limits
from certlearn.lectures.learners.bounds import in_units
from certlearn.tasks.audit.checks import ROUNDING, Check
from certlearn.tasks.audit.quantities import OF_A_CLASS, ModelOnSource, Trial, checked
from certlearn.tasks.audit.truth import ClassOnSample

if TYPE_CHECKING:
    from certlearn.tasks.audit.statements.run import Statements


class StatementTrial:
    """What a statement can ask about in one trial."""

    def __init__(self, plan: "Statements", trial: Trial) -> None:
        self.plan, self.trial, self.source = plan, trial, plan.source
        self.sample = ClassOnSample(self.source, trial.rows, trial.seed)
        self.family, self.rows, self.delta = self.source.family, trial.units, trial.delta

    @property
    def size(self) -> int:
        return self.source.listed.size(self.source.data)

    @cached_property
    def erm(self) -> ModelOnSource:
        return self.model(self.sample.erm.model)

    def model(self, member: object) -> ModelOnSource:
        return ModelOnSource(self.trial, self.source.losses(member))

    def check(self, bound: Bound, model: ModelOnSource | None = None) -> Check:
        """A bound in the units of the loss. One on a model is by default on that of least error."""
        if model is None and bound.quantity not in OF_A_CLASS:
            model = self.erm
        return checked(bound, model, self.sample)

    def check_share(self, bound: Bound) -> Check:
        """A bound for a loss scaled to [0, 1]."""
        return self.check(in_units(bound, self.family.loss))

    def step(self, quantity: str, limits: Limits, kind: Sense = "expectation") -> Check:
        """A step of a proof, whose right side is measured on the sample too."""
        check = self.check(Bound("step", kind, quantity, limits[1] + ROUNDING))
        return check._replace(doubt=check.doubt + limits[1] - limits[0])


Statement = Callable[[StatementTrial], Check]
