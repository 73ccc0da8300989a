"""`fit`: search under each rung's code, and certify the model with the best bound."""

from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import partial

import numpy as np
from msgspec.structs import replace

from certlearn.certificate.candidate import Candidate, spelled
from certlearn.certificate.issue import issue_counted, rungs_for
from certlearn.certificate.rungs import Rung
from certlearn.certificate.sample import Sample, sample_of
from certlearn.certificate.saved import Saved, Search
from certlearn.data.columns import Rows
from certlearn.families.family import Budget
from certlearn.families.registry import FAMILIES
from certlearn.models.decimals import decimal_of
from certlearn.models.forms import Form, Leaf, Score, Sum
from certlearn.support.errors import InputError
from certlearn.support.parallel import Progress, Workers
from certlearn.tasks.fit.aim import Aim
from certlearn.tasks.fit.choice import choose
from certlearn.tasks.fit.options import FitOptions, fit_options
from certlearn.tasks.fit.running import run_until_stopped
from certlearn.tasks.fit.searches import (
    Finding,
    Setting,
    search_floor,
    search_rung,
    search_spelled,
)

__all__ = ["FitOptions", "fit_options", "fit_rows", "setting_for"]


def fit_rows(
    rows: Rows, options: FitOptions, workers: Workers, progress: Progress | None = None
) -> Saved:
    """Learn and certify a model. Unless it is stopped, equal input gives an equal result."""
    setting, rungs = setting_for(rows, options)
    stop = setting.budget.stop
    tasks = list(_searches(setting, rungs))
    findings = run_until_stopped(tasks, workers, stop, options.time_limit, progress)
    candidates = [candidate for finding in findings for candidate in finding.candidates]
    if rungs[0].code == "spelled":
        family = FAMILIES[options.families(rows.schema)[0]].code
        candidates += [spelled(family, f, setting.sample) for f in _constants(setting.sample)]
    elif not candidates:
        raise InputError(
            "The search was stopped before the holdout's one model was ready. "
            "Allow more time, or use --method ladder, which always has a model to give."
        )
    models, counts = choose(_distinct(candidates), rungs, setting, rows, workers)
    menus = dict(finding.menu for finding in findings if finding.menu)
    floor = next((finding.floor for finding in findings if finding.floor), None)
    weights = [menus.get(index, ()) for index in range(len(rungs))]
    saved = issue_counted(rows, models, counts, setting.aim.spec, weights, floor)
    proven = options.method == "occam" and all(finding.optimal for finding in findings)
    search = Search(
        family=options.family,
        max_depth=options.max_depth,
        max_conditions=options.max_conditions,
        cost=options.cost,
        optimal=proven and not stop.is_set(),
        stopped=stop.is_set(),
    )
    return replace(saved, search=search)


def setting_for(rows: Rows, options: FitOptions) -> tuple[Setting, tuple[Rung, ...]]:
    spec = options.spec(rows.schema)
    rungs = rungs_for(rows, spec)
    sample = sample_of(rows, rungs, 0 if options.method == "occam" else options.seed)
    return Setting(sample, options, Aim(spec, rows.schema, options.cost), Budget()), rungs


def _searches(setting: Setting, rungs: Sequence[Rung]) -> Iterator[Callable[[], Finding]]:
    """The quickest menu first, so that a stop leaves a model; then the longest, to share evenly."""
    options, schema = setting.options, setting.sample.data.schema
    families = [FAMILIES[name] for name in options.families(schema)]
    designed = [(index, rung) for index, rung in enumerate(rungs) if rung.share]
    for index, rung in designed[:1] + designed[:0:-1]:
        yield partial(search_rung, setting, index, rung)
    if options.method == "occam":
        yield from (partial(search_spelled, setting, family) for family in families)
    elif options.method == "ladder" and setting.sample.units < families[0].spelled_below:
        yield partial(search_spelled, setting, families[0])
    if options.floor and len(schema.labels) > 1:
        yield partial(search_floor, setting)


def _constants(sample: Sample) -> list[Form]:
    schema = sample.data.schema
    if not schema.is_regression:
        return [Leaf(label) for label in schema.labels]
    middle = float(np.median(sample.data.target.values))
    values: list[Decimal] = [decimal_of(middle, digits) for digits in (1, 2, 3)]
    return [Sum((Score(value, ()),)) for value in values]


def _distinct(candidates: list[Candidate]) -> list[Candidate]:
    """Of equal models on one rung, only the one with the shortest word."""
    shortest: dict[object, Candidate] = {}
    for candidate in candidates:
        key = (candidate.rung, candidate.form)
        if key not in shortest or candidate.mass > shortest[key].mass:
            shortest[key] = candidate
    return list(shortest.values())
