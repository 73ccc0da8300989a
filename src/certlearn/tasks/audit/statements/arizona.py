"""The statements of the Arizona lecture: finite classes, rectangles and projections."""

import math
from dataclasses import replace

import numpy as np

from certlearn import bounds
from certlearn.bounds import Bound
from certlearn.data.columns import Dataset
from certlearn.families.problem import Budget
from certlearn.lectures.classes.base import OutOfReach, numbers_of
from certlearn.lectures.classes.boxes import ClosedBox
from certlearn.tasks.audit.checks import Check
from certlearn.tasks.audit.quantities import ModelOnSource, checked
from certlearn.tasks.audit.statements.case import Statement, StatementTrial
from certlearn.tasks.audit.truth import TRIAL_WORK


def _uniform(case: StatementTrial) -> Check:
    excess = bounds.occam_excess(case.size, case.rows, case.delta, case.family.loss.width)
    return case.check(replace(excess, quantity="largest deviation", value=excess.value / 2))


def _hoeffding(case: StatementTrial) -> Check:
    """The best member on the source is a fixed model: no sample had a say in it."""
    radius = bounds.hoeffding_radius(case.rows, case.delta)
    radius = replace(radius, value=radius.value * case.family.loss.width)
    return case.check(radius, case.model(case.source.best.model))


def _chebyshev_fixed(case: StatementTrial) -> Check:
    """For one fixed model, Var L̂ <= r²/(4n)."""
    radius = case.family.loss.width / (2 * math.sqrt(case.rows * case.delta))
    bound = replace(bounds.hoeffding_radius(case.rows, case.delta), id="chebyshev", value=radius)
    return case.check(bound, case.model(case.source.best.model))


def _memorizer(case: StatementTrial) -> Check:
    """With the radius as the notes print it, which is √2 times Hoeffding's."""
    population = case.trial.population
    if not population.data.columns:
        raise OutOfReach("It needs a source with columns and labels.")
    radius = bounds.hoeffding_radius(case.rows, case.delta)
    model = ModelOnSource(case.trial, population.memorizer_losses(case.trial.rows))
    return checked(replace(radius, value=radius.value * math.sqrt(2)), model, None)


def _closure_box(case: StatementTrial) -> tuple[ClosedBox, Dataset, Bound]:
    """The box around the sample's positives, the source, and the ceiling ε on the box's error."""
    if not case.plan.some_box_fits:
        raise OutOfReach("It needs a source on which some box is never wrong.")
    box = ClosedBox.around_positives(case.trial.sample)
    ceiling = bounds.closure_error(len(box.columns), case.rows, case.delta)
    return box, case.trial.population.data, ceiling


def _closure(case: StatementTrial) -> Check:
    box, data, ceiling = _closure_box(case)
    model = ModelOnSource(case.trial, box.answers(data.by_name, data.count) != data.target.values)
    return checked(ceiling, model, None)


def _closure_inside(case: StatementTrial) -> Check:
    """The learned box lies in the true one, so it calls no negative positive."""
    box, data, _ = _closure_box(case)
    wrong = box.answers(data.by_name, data.count) > data.target.values
    return Check(Bound("closure", "deterministic", "false positives", 0.0), float(wrong.mean()))


def _closure_strips(case: StatementTrial) -> Check:
    """If each face's strip of mass ε/(2d) holds a row, no more than that lies beyond any face."""
    box, data, ceiling = _closure_box(case)
    positives = numbers_of(data, "boxes")[data.target.values == 1]
    beyond = np.hstack([positives < box.low, positives > box.high]).sum(axis=0)
    bound = replace(ceiling, quantity="heaviest strip", value=ceiling.value / len(beyond))
    return Check(bound, float(beyond.max()) / data.count)


def _projection(case: StatementTrial) -> Check:
    family, data = case.family, case.sample.data
    if (growth := family.growth(data, case.rows)) is None:
        raise OutOfReach("It needs a class of labellings with a known VC dimension.")
    size = family.projection(data, Budget(TRIAL_WORK)).size()
    bound = Bound("growth", "deterministic", "log₂ of the labellings", math.log2(growth[0]))
    return Check(bound, math.log2(size), is_share=False)


def _of_erm(figure: str) -> Statement:
    """A figure that `erm` or `complexity` gives for the member with the least training loss."""

    def statement(case: StatementTrial) -> Check:
        fitted, delta = case.sample.erm, case.delta
        if figure in fitted.reasons:
            raise OutOfReach(fitted.reasons[figure])
        if figure == "error_upper":
            return case.check(next(iter(fitted.ceilings(delta).values())))
        case.source.require_exact()
        return case.check(
            fitted.excess(delta) if figure == "excess_upper" else fitted.best_in_class(delta)
        )

    return statement


ARIZONA: dict[str, Statement] = {
    "hoeffding": _hoeffding,
    "finite-erm:uniform": _uniform,
    "finite-erm": lambda s: s.check_share(bounds.occam_excess(s.size, s.rows, s.delta)),
    "chebyshev:fixed": _chebyshev_fixed,
    "chebyshev": lambda s: s.check_share(bounds.chebyshev_excess(s.size, s.rows, s.delta)),
    "occam-excess": _of_erm("excess_upper"),
    "erm-ceiling": _of_erm("error_upper"),
    "best-in-class": _of_erm("floor"),
    "memorizer": _memorizer,
    "closure:inside": _closure_inside,
    "closure:strips": _closure_strips,
    "closure": _closure,
    "projection": _projection,
}
