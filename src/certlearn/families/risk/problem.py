"""Rows to learn a risk from, and the step from a fitted score to a `Scored` model."""

import math
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property

import numpy as np

from certlearn.data.columns import Dataset
from certlearn.families.problem import Problem
from certlearn.families.risk.teacher import taught_risks
from certlearn.models.constraints import Constraints
from certlearn.models.decimals import decimal_of
from certlearn.models.forms import Form, Scored, scores_of, size
from certlearn.support.arrays import Floats

TAUGHT_SHARE, TAUGHT_EVENTS = 0.9, 1_500
"""The teacher's part in the smoothed outcomes, which halves at so many of the rarer outcome."""
STEADY_OPTIMISM, PLAIN_OPTIMISM = 2.0, 6.0
"""The nats by which each condition flatters a model on its own rows, if it was fitted to the
smoothed outcomes, and if to the plain ones."""
_NARROW = 20
_WHOLE_WEIGHT = 64


@dataclass(frozen=True, eq=False)
class RiskProblem:
    """Rows of two labels, and which scores may be proposed for them.

    Attributes:
        weights: Each row's worth as evidence, in rows; all are above 0.
        prevalence: The true share of positives, if the classes were sampled at different rates.
    """

    data: Dataset
    positive: str
    weights: Floats
    max_depth: int = 8
    max_conditions: int = 15
    constraints: Constraints = field(default_factory=Constraints)
    prevalence: float | None = None

    @cached_property
    def outcomes(self) -> Floats:
        """1 for a positive row, and else 0."""
        return (self.data.target.values == self.data.schema.labels.index(self.positive)) * 1.0

    @cached_property
    def share(self) -> float:
        """The share of positives in these rows, kept off 0 and 1."""
        return float((np.sum(self.weights * self.outcomes) + 0.5) / (self.weights.sum() + 1))

    @property
    def events(self) -> float:
        """The weight of the rarer outcome, which limits what can be learned."""
        return min(self.share, 1 - self.share) * float(self.weights.sum() + 1)

    @property
    def width_nats(self) -> float:
        """What the best of the columns gains by chance, over the best of a narrow table's."""
        return math.log(max(len(self.data.columns) / _NARROW, 1))

    def cost(self, form: Scored, *, is_steady: bool) -> float:
        """About the model's log loss on as many new rows. It `is_steady` if it was taught."""
        optimism = STEADY_OPTIMISM if is_steady else PLAIN_OPTIMISM + self.width_nats
        return self.loss(form) + optimism * size(form)

    @cached_property
    def taught(self) -> Floats:
        """The teacher's risk for each row."""
        return taught_risks(self.data.columns, self.outcomes, self.weights)

    @cached_property
    def smoothed(self) -> Floats:
        """Each outcome, drawn towards the teacher's risk. Small models fit these steadily."""
        part = TAUGHT_SHARE / (1 + self.events / TAUGHT_EVENTS)
        return part * self.taught + (1 - part) * self.outcomes

    def scores(self, form: Scored) -> Floats:
        return scores_of(form.scorer, self.data.by_name, self.data.count)

    def loss(self, form: Scored) -> float:
        """The model's log loss on these rows, summed."""
        return float(np.sum(self.weights * self.losses(form, self.scores(form), self.outcomes)))

    def beats_teacher(self, form: Scored) -> bool:
        """Whether a small model fits better than the teacher, whose smoothness then misleads."""
        risks = np.clip(np.where(self.outcomes, self.taught, 1 - self.taught), 1e-12, 1)
        return self.cost(form, is_steady=False) < -float(np.sum(self.weights * np.log(risks)))

    def losses(self, form: Scored, scores: Floats, outcomes: Floats) -> Floats:
        """The log loss of each of some rows that were sampled as these were."""
        risks = np.clip(form.risks_at(scores), 1e-12, 1 - 1e-12)
        odds = np.log(risks / (1 - risks)) - self.to_population
        return np.logaddexp(0, odds) - outcomes * odds

    @property
    def to_population(self) -> float:
        """What to add to log odds in these rows, to get those among all."""
        return 0.0 if self.prevalence is None else log_odds(self.prevalence) - log_odds(self.share)

    def for_labels(self) -> Problem:
        """The same rows, for a search that takes whole weights."""
        weights = np.ceil(self.weights / self.weights.mean() * _WHOLE_WEIGHT).astype(np.int64)
        return Problem(self.data, weights, self.max_depth, self.max_conditions)

    def scored(self, scorer: Form, intercept: float, slope: float = 1.0) -> Scored:
        """The model whose log odds, in these rows, are `intercept + slope * score`."""
        return Scored(
            scorer,
            *self.labels,
            link="logistic",
            intercept=decimal_of(round(intercept + self.to_population, 2)),
            slope=decimal_of(slope, 3) if slope > 1e-6 else Decimal("1e-6"),
        )

    @property
    def labels(self) -> tuple[str, str]:
        """The positive label, and the other."""
        (other,) = (label for label in self.data.schema.labels if label != self.positive)
        return self.positive, other


def log_odds(share: float) -> float:
    return float(np.log(share / (1 - share)))
