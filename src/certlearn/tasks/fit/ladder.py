"""`fit`: search under each rung's code, and certify the model with the best bound."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace as with_fields
from decimal import Decimal
from functools import partial

import numpy as np
from msgspec.structs import replace

from certlearn.certificate.candidate import Candidate, spelled
from certlearn.certificate.contents import Saved, Search
from certlearn.certificate.cuts import needs_cuts
from certlearn.certificate.issue import issue_counted, rungs_for, seeded
from certlearn.certificate.rungs import Rung
from certlearn.certificate.sample import Sample, sample_of
from certlearn.certificate.spec import ClaimSpec
from certlearn.data.columns import Rows, Schema
from certlearn.families.problem import Budget
from certlearn.families.registry import FAMILIES
from certlearn.models.constraints import Constraints
from certlearn.models.decimals import decimal_of
from certlearn.models.forms import Form, Leaf, Score, Sum
from certlearn.support.errors import InputError
from certlearn.support.parallel import Progress, Workers, one_blas_thread
from certlearn.tasks.fit.choice import choose
from certlearn.tasks.fit.objective import FitObjective
from certlearn.tasks.fit.options import FitOptions
from certlearn.tasks.fit.risk import constant_risks, search_spelled_risks, search_stopgap
from certlearn.tasks.fit.running import run_until_stopped
from certlearn.tasks.fit.searches import (
    SearchContext,
    SearchResult,
    search_floor,
    search_rung,
    search_spelled,
)

_LONG_TABLE = 20_000


@one_blas_thread()
def fit_rows(
    rows: Rows,
    options: FitOptions,
    workers: Workers,
    progress: Progress | None = None,
    *,
    floor: bool = True,
    spec: ClaimSpec | None = None,
) -> Saved:
    """Learn and certify a model. Unless it is stopped, equal input gives an equal result.

    With `floor` off no floor is searched for or claimed, which saves a simulation's time. A
    `spec` takes the place of the options' own, to pin the split or the format.
    """
    context, rungs = search_context(rows, options, workers, spec)
    stop, constraints = context.budget.stop, options.constraints(rows.schema)
    searches = list(_searches(context, rungs))
    is_population = options.weight is None and options.prevalence is None
    if floor and is_population and options.task != "risk" and len(rows.schema.labels) > 1:
        searches.append(partial(search_floor, context))
    stopgaps = _stopgaps(context)
    results = run_until_stopped(stopgaps + searches, workers, stop, options.time_limit, progress)
    results = results if stop.is_set() else results[len(stopgaps) :]
    candidates = [candidate for result in results for candidate in result.candidates]
    if rungs[0].code == "spelled" and options.task == "risk":
        candidates = candidates or constant_risks(context)
    elif rungs[0].code == "spelled":
        family = FAMILIES[options.families(rows.schema)[0]].code
        candidates += [spelled(family, f, context.sample) for f in _constants(context.sample)]
    candidates = _allowed(candidates, constraints, rows.schema, was_stopped=stop.is_set())
    if "cover" in context.objective.spec.goals:
        candidates = [with_fields(candidate, tuned=True) for candidate in candidates]
    models, counts = choose(_distinct(candidates), rungs, context, rows, workers)
    menus = dict(result.menu for result in results if result.menu)
    least_errors = next((result.floor for result in results if result.floor), None)
    weights = [menus.get(index, ()) for index in range(len(rungs))]
    saved = issue_counted(rows, models, counts, context.objective.spec, weights, least_errors)
    proven = (
        options.method == "occam" and not constraints and all(result.optimal for result in results)
    )
    search = Search(
        family=options.family,
        max_depth=options.depth_limit,
        max_conditions=options.max_conditions,
        cost=options.cost,
        optimal=proven and not stop.is_set(),
        stopped=stop.is_set(),
        options=options.to_saved(),
    )
    return replace(saved, search=search)


def search_context(
    rows: Rows, options: FitOptions, workers: Workers, spec: ClaimSpec | None = None
) -> tuple[SearchContext, tuple[Rung, ...]]:
    is_risk = options.task == "risk"
    spec = seeded(spec or options.spec(options.method, rows.schema, risk=is_risk), rows, workers)
    rungs = rungs_for(rows, spec)
    sample = sample_of(rows, rungs, spec.split_seed or 0)
    objective = FitObjective(spec)
    return SearchContext(sample, options, objective, Budget()), rungs


def _searches(
    context: SearchContext, rungs: Sequence[Rung]
) -> Iterator[Callable[[], SearchResult]]:
    """The quickest menu first, so that a stop leaves a model; then the slowest, to balance load."""
    options, schema = context.options, context.sample.data.schema
    families = [FAMILIES[name] for name in options.families(schema)]
    designed = [(index, rung) for index, rung in enumerate(rungs) if rung.share]
    for index, rung in designed[:1] + designed[:0:-1]:
        yield partial(search_rung, context, index, rung)
    if options.task == "risk":
        yield from [partial(search_spelled_risks, context)] * (options.method == "occam")
    elif options.method == "occam":
        yield from (partial(search_spelled, context, family) for family in families)
    elif options.method == "ladder" and context.sample.units < families[0].spelled_below:
        yield partial(search_spelled, context, families[0])


def _stopgaps(context: SearchContext) -> list[Callable[[], SearchResult]]:
    """Menus of scores are slow on a long table. Under a time limit a quick search goes first."""
    options, spec, sample = context.options, context.objective.spec, context.sample
    is_long = options.method == "ladder" and sample.units >= _LONG_TABLE
    if options.time_limit is None or not is_long or not (spec.task == "risk" or spec.has_threshold):
        return []
    if len(sample.data.schema.labels) == 2 and not (spec.has_threshold and needs_cuts(spec)):
        return [partial(search_stopgap, context)]
    family = FAMILIES[options.families(sample.data.schema)[0]]
    return [] if spec.task == "risk" else [partial(search_spelled, context, family)]


def _allowed(
    candidates: list[Candidate], constraints: Constraints, schema: Schema, *, was_stopped: bool
) -> list[Candidate]:
    """The one gate for constraints. Searches heed them only to find better models."""
    if allowed := [each for each in candidates if constraints.allows(each.form, schema)]:
        return allowed
    if constraints and not was_stopped:
        raise InputError(
            "No model that was found keeps every constraint. A required column needs two values "
            "among the rows set aside, and a tree or a linear model takes one only where it helps "
            "or agrees with its direction. Use --task risk with --family score, or require less."
        )
    raise InputError(
        "The search was stopped before a model was ready. Allow more time, or use --method "
        "ladder, which always has a model to give if no column is required."
        if was_stopped
        else "The rows set aside give no model. Use --method ladder, which always has one."
    )


def _constants(sample: Sample) -> list[Form]:
    schema = sample.data.schema
    if not schema.is_regression:
        return [Leaf(label) for label in schema.labels]
    median = float(np.median(sample.data.target.values))
    values: list[Decimal] = [decimal_of(median, digits) for digits in (1, 2, 3)]
    return [Sum((Score(value, ()),)) for value in values]


def _distinct(candidates: list[Candidate]) -> list[Candidate]:
    """Of equal models on one rung, only the one that costs the fewest bits."""
    shortest: dict[object, Candidate] = {}
    for candidate in candidates:
        key = (candidate.rung, candidate.form)
        if key not in shortest or candidate.mass > shortest[key].mass:
            shortest[key] = candidate
    return list(shortest.values())
