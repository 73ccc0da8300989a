"""The lectures' statements, each as a bound to set against the truth in every trial.

A name with a colon is a step of the statement before the colon. One that needs what the class or
the source lacks raises `OutOfReach`. docs/statements.md has the formulas.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from certlearn import bounds
from certlearn.bounds import Bound
from certlearn.bounds.results import Sense
from certlearn.families.family import Budget, Problem
from certlearn.lectures.classes.ball import LinearBall
from certlearn.lectures.classes.base import FormClass, Limits, OutOfReach
from certlearn.lectures.classes.boxes import ClosedBox
from certlearn.lectures.classes.listed import Listed
from certlearn.lectures.covers.linear import NoCover, choose_gamma
from certlearn.lectures.covers.listed import Distances
from certlearn.lectures.learners.bounds import in_units
from certlearn.lectures.learners.mdl import least_score, scorer
from certlearn.support.errors import InputError
from certlearn.support.options import one_of
from certlearn.tasks.audit.checks import ROUNDING, Check
from certlearn.tasks.audit.quantities import EXCESS, OF_A_CLASS, ModelOnSource, Trial, checked
from certlearn.tasks.audit.sources import Population
from certlearn.tasks.audit.text import CONTROLS
from certlearn.tasks.audit.truth import SOURCE_WORK, TRIAL_WORK, ClassOnSample, ClassOnSource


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


def _uniform(case: StatementTrial) -> Check:
    excess = bounds.occam_excess(case.size, case.rows, case.delta, case.family.loss.width)
    return case.check(replace(excess, quantity="largest deviation", value=excess.value / 2))


def _hoeffding(case: StatementTrial) -> Check:
    """The best member on the source is a fixed model: no sample had a say in it."""
    radius = bounds.hoeffding_radius(case.rows, case.delta)
    radius = replace(radius, value=radius.value * case.family.loss.width)
    return case.check(radius, case.model(case.source.best.model))


def _memorizer(case: StatementTrial) -> Check:
    """With the radius as the notes print it, which is √2 times Hoeffding's."""
    population = case.trial.population
    if not population.data.columns:
        raise OutOfReach("It needs a source with columns and labels.")
    radius = bounds.hoeffding_radius(case.rows, case.delta)
    model = ModelOnSource(case.trial, population.memorizer_losses(case.trial.rows))
    return checked(replace(radius, value=radius.value * math.sqrt(2)), model, None)


def _closure(case: StatementTrial) -> Check:
    data = case.trial.population.data
    if not case.plan.some_box_fits:
        raise OutOfReach("It needs a source on which some box is never wrong.")
    box = ClosedBox.around_positives(case.trial.sample)
    model = ModelOnSource(case.trial, box.answers(data.by_name, data.count) != data.target.values)
    return checked(bounds.closure_error(len(data.columns), case.rows, case.delta), model, None)


def _projection(case: StatementTrial) -> Check:
    family, data = case.family, case.sample.data
    if (growth := family.growth(data, case.rows)) is None:
        raise OutOfReach("It needs a class of labellings with a known VC dimension.")
    size = family.projection(data, Budget(TRIAL_WORK)).size()
    bound = Bound("growth", "deterministic", "log₂ of the labellings", math.log2(growth[0]))
    return Check(bound, math.log2(size), is_share=False)


def _of_erm(figure: str) -> Callable[[StatementTrial], Check]:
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


def _erm_gap(case: StatementTrial) -> Check:
    """An unfinished search may leave the model this much above the least training loss."""
    check = case.step(EXCESS, case.sample.gap)
    unfinished = float(case.sample.erm.gap) * case.family.loss.width
    return check._replace(bound=replace(check.bound, value=check.bound.value + unfinished))


def _coded(case: StatementTrial) -> Listed | FormClass:
    if not isinstance(case.family, Listed | FormClass) or case.family.loss.width > 2:
        raise OutOfReach("It needs a class with a code, and a loss of width 2 or less.")
    return case.family


def _mdl_claim(case: StatementTrial) -> Check:
    _coded(case)
    return case.check(bounds.mdl_claim(case.rows))


def _mdl_oracle(constant: float) -> Callable[[StatementTrial], Check]:
    def statement(case: StatementTrial) -> Check:
        family, data, rows = _coded(case), case.source.data, case.rows
        if constant not in case.plan.oracles:  # The least L(h) + c·pen(h) + 4/√n over the class.

            def oracle(total: float, bits: float) -> float:
                true = family.loss.mean(total, data.count)
                return true + bounds.mdl_oracle(0, rows, bits, constant).value

            best = least_score(family, Problem(data), oracle, Budget(SOURCE_WORK)).best
            case.plan.oracles[constant] = min(oracle(best.errors, best.bits), family.loss.high)
        score = scorer(family.loss, rows, case.delta, constant)
        chosen = least_score(family, Problem(case.sample.data), score, Budget(SOURCE_WORK)).best
        bound = Bound("mdl-oracle", "expectation", "true error", case.plan.oracles[constant])
        return case.check(bound, case.model(chosen.model))

    return statement


def _cover(case: StatementTrial) -> Check:
    if isinstance(case.family, LinearBall):
        return case.check(case.sample.erm.expected_gap())
    width = case.family.loss.width
    found = (bounds.cover(size, gamma, case.rows, width) for gamma, size in case.plan.covers)
    return case.check(min(found, key=lambda bound: bound.value))


def _cover_as_printed(case: StatementTrial) -> Check:
    value = min(4 * gamma + math.sqrt(math.log(n) / case.rows) for gamma, n in case.plan.covers)
    return case.check(Bound("cover", "expectation", "gap", value))


def _ball_dimensions(case: StatementTrial, absolute: bool) -> int:
    family = case.family
    if not (isinstance(family, LinearBall) and family.absolute == absolute and family.radius == 1):
        source = "line" if absolute else "ball"
        raise OutOfReach(
            f'It needs a LinearBall of radius 1 with the loss of the source "{source}".'
        )
    return int(family.arrays(case.sample.data)[0].shape[1])


def _cover_linear_1d(case: StatementTrial) -> Check:
    _ball_dimensions(case, absolute=True)
    return case.check(bounds.cover_linear_1d(choose_gamma(case.rows), case.rows))


def _cover_linear_d(case: StatementTrial) -> Check:
    d = _ball_dimensions(case, absolute=False)
    return case.check(bounds.cover_linear_d(d, choose_gamma(case.rows, d), case.rows))


def _linear_ball(case: StatementTrial) -> Check:
    _ball_dimensions(case, absolute=False)
    return case.check(bounds.linear_ball(case.rows))


def _cover_threshold(case: StatementTrial) -> Check:
    """Thresholds at random places miss another one by a whole error. The source plays no part."""
    cuts = np.random.default_rng(case.trial.seed).uniform(-1, 1, case.rows)
    missed, points = NoCover(0.5).escape(cuts)
    distance = float(((np.array(points) <= cuts) != (np.array(points) <= missed)).min())
    bound = Bound("cover-threshold", "deterministic", "distance to the list", 1.0, side="lower")
    return Check(bound, distance, is_share=False)


def _split(case: StatementTrial) -> Check:
    (low, high), (ghost_low, ghost_high) = case.sample.rademacher, case.sample.ghost_rademacher
    return case.step("swapped gap", (low + ghost_low, high + ghost_high), "deterministic")


def _symmetrization(case: StatementTrial) -> Check:
    low, high = case.sample.rademacher
    return case.step("gap", (2 * low, 2 * high))


def _massart(case: StatementTrial) -> Check:
    family, data = case.family, case.sample.data
    if (count := family.size(data) or family.safe_growth(data, case.rows)) is None:
        raise OutOfReach("It needs a finite class, or one with a known VC dimension.")
    bound = bounds.massart(count, case.rows)
    return case.check(replace(bound, value=bound.value * family.loss.width))


STATEMENTS: dict[str, Callable[[StatementTrial], Check]] = {
    "hoeffding": _hoeffding,
    "finite-erm:uniform": _uniform,
    "finite-erm": lambda s: s.check_share(bounds.occam_excess(s.size, s.rows, s.delta)),
    "chebyshev": lambda s: s.check_share(bounds.chebyshev_excess(s.size, s.rows, s.delta)),
    "occam-excess": _of_erm("excess_upper"),
    "erm-ceiling": _of_erm("error_upper"),
    "best-in-class": _of_erm("floor"),
    "memorizer": _memorizer,
    "closure": _closure,
    "projection": _projection,
    "erm-gap": _erm_gap,
    "finite-expected": lambda s: s.check_share(bounds.finite_expected(s.size, s.rows)),
    "mdl-claim": _mdl_claim,
    "mdl-oracle": _mdl_oracle(1),
    "mdl-rule": _mdl_oracle(3),
    "cover": _cover,
    "cover-as-printed": _cover_as_printed,
    "cover-linear-1d": _cover_linear_1d,
    "cover-linear-d": _cover_linear_d,
    "cover-linear-d:direct": _linear_ball,
    "cover-threshold": _cover_threshold,
    "symmetrization:ghost": lambda s: s.step("gap", s.sample.ghost_gap),
    "symmetrization:swap": lambda s: s.step("ghost gap", s.sample.swapped_gap),
    "symmetrization:split": _split,
    "symmetrization": _symmetrization,
    "massart": _massart,
}


@dataclass
class Statements:
    """The statements `asked` for, on one class. What no sample changes is worked out once."""

    source: ClassOnSource
    population: Population
    asked: Iterable[str]

    def __post_init__(self) -> None:
        self.asked = [one_of(name, "statement", ("all", *STATEMENTS)) for name in self.asked]
        self.names = [n for n in STATEMENTS if {"all", n, n.split(":")[0]} & set(self.asked)]
        self.notices: list[str] = []
        self.oracles: dict[float, float] = {}
        self._started = False

    def __call__(self, trial: Trial) -> dict[str, Check]:
        """The first trial settles which statements apply."""
        is_first, self._started = not self._started, True
        case, found = StatementTrial(self, trial), {}
        for name in self.names:
            try:
                found[name] = STATEMENTS[name](case)._replace(certified=name not in CONTROLS)
            except OutOfReach as reason:
                if is_first and name in self.asked:
                    raise InputError(f"Cannot audit {name} here. {reason}") from None
        if is_first:
            if skipped := [name for name in self.names if name not in found]:
                self.notices = [f"Left out (ask for one to see why): {', '.join(skipped)}."]
            self.names = list(found)
        return found

    @cached_property
    def covers(self) -> list[tuple[float, int]]:
        """(γ, size) of covers on every row of the source, and so covers in the lecture's sense."""
        return Distances.of(self.source.listed, self.source.data).sizes()

    @cached_property
    def some_box_fits(self) -> bool:
        data = self.population.data
        try:
            box = ClosedBox.around_positives(data) if data.columns else None
        except InputError:
            return False
        return bool(box and (box.answers(data.by_name, data.count) == data.target.values).all())
