"""`audit`: learn and certify on many fresh samples, and count the ceilings that were wrong."""

import math
import time
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from certlearn import bounds
from certlearn.certificate.saved import Saved
from certlearn.data.columns import Dataset
from certlearn.lectures.classes.samples import given
from certlearn.models.forms import BlackBox, losses
from certlearn.models.losses import loss_of
from certlearn.support.arrays import Ints
from certlearn.support.parallel import Progress, Workers
from certlearn.tasks.audit.learner import OwnLearner, own_losses
from certlearn.tasks.audit.result import Audited, MethodAudit
from certlearn.tasks.audit.sources import Population, mean_loss
from certlearn.tasks.fit.ladder import fit_rows
from certlearn.tasks.fit.options import FitOptions

FALSE_ALARM = Fraction(1, 10_000)
"""A sound bound is called failing at most this often."""

_UNSOUND = ("naive", "memorizer")
_BATCHES = 50
_AS_SHARES = "Ceilings and errors are mean absolute errors, as shares of the range's width."

TrialOutcome = tuple[float, float]
"""One trial's ceiling, and the true error of its model."""


@dataclass(frozen=True, slots=True)
class Experiment:
    """What one trial does: each of `fits` (one a method), or else the user's `own` learner."""

    population: Population
    rows: int
    sort_by_label: bool
    fits: tuple[FitOptions, ...]
    own: OwnLearner | None = None

    @property
    def options(self) -> FitOptions:
        return self.fits[0]

    def __call__(self, trials: range) -> list[dict[str, TrialOutcome]]:
        return [self._trial(trial) for trial in trials]

    def _trial(self, trial: int) -> dict[str, TrialOutcome]:
        """A trial's rows and seed depend on its number alone, not on who runs it."""
        rng = np.random.default_rng([self.options.seed, trial])
        sample, rows = self.population.draw(rng, self.rows, self.sort_by_label)
        seed, everyone = int(rng.integers(2**63)), self.population.data
        width = float(loss_of(everyone.schema).width)
        if self.own is not None:
            model = self.own.learn(given(sample), seed)
            wrong = own_losses(model, given(everyone), everyone.schema)
            upper = self.own.ceiling(model, given(sample))
            naive = self._naive(wrong, sample, rows)
            return {self.own.name: naive if upper is None else (upper / width, naive[1])}
        outcomes, baselines = dict[str, TrialOutcome](), dict[str, TrialOutcome]()
        for options in self.fits:
            saved = _fit(sample, replace(options, seed=seed))
            assert not isinstance(saved.model.form, BlackBox)
            wrong = losses(saved.model.form, everyone)
            ceiling = saved.certificate.error_upper / width
            outcomes[options.method] = ceiling, self.population.true_error(wrong)
            if not baselines:
                baselines["naive"] = self._naive(wrong, sample, rows)
        if not everyone.schema.is_regression:
            wrong = self.population.memorizer_losses(rows)
            baselines["memorizer"] = self._naive(wrong, sample, rows)
        return outcomes | baselines

    def _naive(self, wrong: NDArray[Any], sample: Dataset, rows: Ints) -> TrialOutcome:
        """Training error plus Hoeffding's margin for one fixed model, which this one is not."""
        seen = min(mean_loss(wrong[rows], sample), 1.0)
        ceiling = bounds.hoeffding(seen, self.rows, self.options.delta).value
        return min(ceiling, 1.0), self.population.true_error(wrong)


def _fit(sample: Dataset, options: FitOptions) -> Saved:
    """`fit` answers Ctrl-C with its best model so far, but an audit should end."""
    deadline = time.monotonic() + (options.time_limit or math.inf)
    saved = fit_rows(sample, options, Workers(1), floor=False)
    if saved.search and saved.search.stopped and time.monotonic() < deadline:
        raise KeyboardInterrupt
    return saved


def run_audit(
    source: str,
    experiment: Experiment,
    trials: int,
    workers: Workers,
    progress: Progress | None = None,
) -> Audited:
    """The result is the same for any workers."""
    # The first trial runs in this process, so that bad input fails at once, and so that the
    # population's cached look-ups go to the workers with it.
    outcomes = experiment(range(1))
    size = -(-trials // _BATCHES)
    batches = [range(first, min(first + size, trials)) for first in range(1, trials, size)]
    for batch in workers.map(experiment, batches, processes=True):
        outcomes += batch
        if progress:
            progress(len(outcomes), trials)
    delta, population = experiment.options.delta, experiment.population
    return Audited(
        source=source,
        population=population.units,
        rows=experiment.rows,
        grouped=population.data.groups is not None,
        trials=trials,
        delta=delta,
        sorted_by_label=experiment.sort_by_label,
        seed=experiment.options.seed,
        methods=tuple(
            _record(name, experiment, [outcome[name] for outcome in outcomes])
            for name in outcomes[0]
        ),
        notices=(
            *population.data.notices,
            *([_AS_SHARES] if population.data.schema.is_regression else []),
        ),
    )


def _record(name: str, experiment: Experiment, outcomes: list[TrialOutcome]) -> MethodAudit:
    (uppers, true_errors), delta = zip(*outcomes, strict=True), experiment.options.delta
    trials, violations = len(outcomes), sum(true > upper for upper, true in outcomes)
    lower = bounds.binomial_lower(violations, trials, delta / 2)
    refuted = bounds.binomial_lower(violations, trials, min(FALSE_ALARM, delta / 2)) > delta
    return MethodAudit(
        name=name,
        certified=experiment.own is not None or name not in _UNSOUND,
        trials=trials,
        violations=violations,
        rate_lower=lower,
        rate_upper=bounds.binomial_upper(violations, trials, delta / 2),
        verdict="fails" if refuted else "unclear" if lower > delta else "holds",
        mean_upper=float(np.mean(uppers)),
        mean_true_error=float(np.mean(true_errors)),
        uppers=uppers,
        true_errors=true_errors,
    )
