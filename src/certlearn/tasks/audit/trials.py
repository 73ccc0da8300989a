"""Running the trials: many fresh samples, each with its bounds set against the truth."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Protocol

import numpy as np

from certlearn.support.parallel import Progress, Workers
from certlearn.tasks.audit.checks import Check, judged
from certlearn.tasks.audit.quantities import Trial
from certlearn.tasks.audit.result import Audited
from certlearn.tasks.audit.sources import Population

_BATCHES = 50
_AS_SHARES = "Ceilings and errors are mean absolute errors, as shares of the range's width."


class Checking(Protocol):
    """What is audited: `Fits`, an `OwnLearner` or `Statements`. It gives a trial's checks."""

    @property
    def notices(self) -> Sequence[str]: ...

    def __call__(self, trial: Trial) -> dict[str, Check]: ...


@dataclass(frozen=True, slots=True)
class Experiment:
    """How each sample is drawn, and what is checked on it."""

    population: Population
    rows: int
    sort_by_label: bool
    seed: int
    delta: Fraction
    subject: Checking

    def __call__(self, trials: range) -> list[dict[str, Check]]:
        return [self.subject(self._trial(number)) for number in trials]

    def _trial(self, number: int) -> Trial:
        """A trial's rows and seed depend on its number alone, not on who runs it."""
        rng = np.random.default_rng([self.seed, number])
        sample, rows = self.population.draw(rng, self.rows, self.sort_by_label)
        return Trial(self.population, sample, rows, self.rows, int(rng.integers(2**63)), self.delta)


def run_audit(
    source: str,
    family: str | None,
    experiment: Experiment,
    trials: int,
    workers: Workers,
    progress: Progress | None = None,
) -> Audited:
    """The result is the same for any workers."""
    # The first trial runs in this process, so that bad input fails at once, and so that the
    # cached facts about the population go to the workers with it.
    outcomes = experiment(range(1))
    size = -(-trials // _BATCHES)
    batches = [range(first, min(first + size, trials)) for first in range(1, trials, size)]
    for batch in workers.map(experiment, batches, processes=True):
        outcomes += batch
        if progress:
            progress(len(outcomes), trials)
    delta, population = experiment.delta, experiment.population
    is_headline = {name: check.is_headline for checks in outcomes for name, check in checks.items()}
    audits = {
        name: judged(name, [checks[name] for checks in outcomes if name in checks], delta)
        for name in is_headline
    }
    return Audited(
        source=source,
        family=family,
        population=population.units,
        rows=experiment.rows,
        grouped=population.data.groups is not None,
        trials=trials,
        delta=delta,
        sorted_by_label=experiment.sort_by_label,
        seed=experiment.seed,
        methods=tuple(audit for name, audit in audits.items() if not is_headline[name]),
        headlines=tuple(audit for name, audit in audits.items() if is_headline[name]),
        notices=(
            *population.data.notices,
            *experiment.subject.notices,
            *([_AS_SHARES] if population.data.schema.range else []),
        ),
    )
