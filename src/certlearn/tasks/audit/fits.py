"""Auditing the certificates of `fit`, beside the naive bound and the memorizer."""

import math
import time
from dataclasses import dataclass

from certlearn.certificate.contents import Saved
from certlearn.data.columns import Dataset
from certlearn.models.forms import BlackBox, losses
from certlearn.support.parallel import Workers
from certlearn.tasks.audit.checks import Check, ceiling_check
from certlearn.tasks.audit.headlines import TrueFigures, headline_checks
from certlearn.tasks.audit.quantities import ModelOnSource, Trial
from certlearn.tasks.fit.ladder import fit_rows
from certlearn.tasks.fit.options import FitOptions


@dataclass(frozen=True, slots=True)
class Fits:
    """One fit in each trial for each of `methods`. All have the user's one seed, as in real use."""

    methods: tuple[FitOptions, ...]
    notices: tuple[str, ...] = ()

    def __call__(self, trial: Trial) -> dict[str, Check]:
        everyone = trial.population.data
        checks, baselines = dict[str, Check](), dict[str, ModelOnSource]()
        for options in self.methods:
            saved = _fit(trial.sample, options)
            truth = TrueFigures(saved, everyone)
            if (upper := saved.certificate.error_upper) is not None:
                width = float(saved.loss.width)
                true_error = truth.of("error") / width
                checks[options.method] = ceiling_check(upper / width, true_error, trial.delta)
                assert not isinstance(saved.model.form, BlackBox)
                if "naive" not in baselines:
                    baselines["naive"] = ModelOnSource(trial, losses(saved.model.form, everyone))
            for figure, check in headline_checks(saved, truth):
                checks[f"{options.method}: {figure}"] = check
        if not everyone.schema.is_regression:
            wrong = trial.population.memorizer_losses(trial.rows)
            baselines["memorizer"] = ModelOnSource(trial, wrong)
        for name, model in baselines.items():
            checks[name] = model.naive_check()._replace(certified=False)
        return checks


def _fit(sample: Dataset, options: FitOptions) -> Saved:
    """`fit` answers Ctrl-C with its best model so far, but an audit should end."""
    deadline = time.monotonic() + (options.time_limit or math.inf)
    saved = fit_rows(sample, options, Workers(1), floor=False)
    if saved.search and saved.search.stopped and time.monotonic() < deadline:
        raise KeyboardInterrupt
    return saved
