"""The statements of the Cornell lecture: MDL, covers and symmetrization, all on average."""

import math
from dataclasses import replace

import numpy as np

from certlearn import bounds
from certlearn.bounds import Bound
from certlearn.families.problem import Budget, Problem
from certlearn.lectures.classes.ball import LinearBall
from certlearn.lectures.classes.base import FormClass, OutOfReach
from certlearn.lectures.classes.listed import Listed
from certlearn.lectures.covers.linear import NoCover, choose_gamma
from certlearn.lectures.learners.mdl import least_score, scorer
from certlearn.tasks.audit.checks import Check
from certlearn.tasks.audit.quantities import EXCESS
from certlearn.tasks.audit.statements.case import Statement, StatementTrial
from certlearn.tasks.audit.truth import SOURCE_WORK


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


def _require_unit_loss(case: StatementTrial) -> None:
    if _coded(case).loss.width > 1:
        raise OutOfReach("It needs a loss of width 1 or less.")


def _mdl_sharp(case: StatementTrial) -> Check:
    """A member passes its penalty with probability at most 2π⁴/n², and by at most 1."""
    _require_unit_loss(case)
    return case.check(replace(bounds.mdl_claim(case.rows), value=2 / case.rows**2))


def _mdl_halved(case: StatementTrial) -> Check:
    """The claim itself, for twice the loss."""
    _require_unit_loss(case)
    claim, quantity = bounds.mdl_claim(case.rows), "largest deviation beyond half the penalty"
    return case.check(replace(claim, quantity=quantity, value=claim.value / 2))


def _mdl_oracle(constant: float) -> Statement:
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


CORNELL: dict[str, Statement] = {
    "erm-gap": _erm_gap,
    "finite-expected": lambda s: s.check_share(bounds.finite_expected(s.size, s.rows)),
    "mdl-claim": _mdl_claim,
    "mdl-claim:sharp": _mdl_sharp,
    "mdl-claim:halved": _mdl_halved,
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
