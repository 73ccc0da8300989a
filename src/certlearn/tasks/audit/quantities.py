"""One trial, and the true value in it of each quantity that a `Bound` can name."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

from numpy.typing import NDArray

from certlearn import bounds
from certlearn.bounds import Bound
from certlearn.data.columns import Dataset
from certlearn.lectures.classes.base import Limits
from certlearn.support.arrays import Ints
from certlearn.tasks.audit.checks import Check, ceiling_check
from certlearn.tasks.audit.sources import Population, mean_loss
from certlearn.tasks.audit.truth import ClassOnSample


@dataclass(frozen=True)
class Trial:
    """A `sample` of so many `units`, whose `rows` are positions in the population."""

    population: Population
    sample: Dataset
    rows: Ints
    units: int
    seed: int
    delta: Fraction


@dataclass(frozen=True)
class ModelOnSource:
    """A model, by its loss on every row of the population. `positive` is a label's place."""

    trial: Trial
    losses: NDArray[Any]
    positive: int = 1

    @cached_property
    def true_error(self) -> float:
        return self.trial.population.true_error(self.losses)

    @property
    def sample_error(self) -> float:
        return mean_loss(self.losses[self.trial.rows], self.trial.sample)

    @property
    def missed_positives(self) -> float:
        population = self.trial.population
        return population.true_error(self.losses * (population.data.target.values == self.positive))

    def naive_check(self) -> Check:
        """Training error plus Hoeffding's margin for one fixed model, which this one is not."""
        trial = self.trial
        upper = bounds.hoeffding(min(self.sample_error, 1.0), trial.units, trial.delta).value
        return ceiling_check(min(upper, 1.0), self.true_error, trial.delta)


OF_A_MODEL: dict[str, Callable[[ModelOnSource], float]] = {
    "true error": lambda model: model.true_error,
    "true error of a group": lambda model: model.true_error,
    "if some box is never wrong, true error": lambda model: model.true_error,
    "|true error - sample error|": lambda model: abs(model.true_error - model.sample_error),
    "chance of a missed positive": lambda model: model.missed_positives,
}
OF_A_CLASS: dict[str, Callable[[ClassOnSample], Limits]] = {
    "least true error": lambda sample: sample.source.least_error,
    "least error": lambda sample: sample.source.least_error,
    "gap": lambda sample: sample.gap,
    "largest deviation": lambda sample: sample.deviation,
    "largest deviation beyond the penalty": lambda sample: sample.beyond_penalty(),
    "largest deviation beyond half the penalty": lambda sample: sample.beyond_penalty(0.5),
    "ghost gap": lambda sample: sample.ghost_gap,
    "swapped gap": lambda sample: sample.swapped_gap,
    "Rademacher complexity": lambda sample: sample.rademacher,
}
EXCESS = "excess error"


def checked(bound: Bound, model: ModelOnSource | None, sample: ClassOnSample | None) -> Check:
    """A bound against the quantity that it names, which needs the `model`, the class or both.

    Where a search left the value in doubt, the end that favours the bound is taken.
    """
    if bound.quantity in OF_A_MODEL:
        assert model
        low = high = OF_A_MODEL[bound.quantity](model)
    elif bound.quantity == EXCESS:
        assert model and sample
        high, low = (model.true_error - least for least in sample.source.least_error)
    else:
        assert sample
        low, high = OF_A_CLASS[bound.quantity](sample)
    if bound.quantity == "Rademacher complexity":  # One draw of the signs is right only on average.
        bound = Bound(bound.id, "expectation", bound.quantity, bound.value, side=bound.side)
    is_share = sample is None or sample.source.family.loss.counts_errors
    value = low if bound.side == "upper" else high
    return Check(bound, value, model.true_error if model else None, high - low, is_share)
