"""Planning: the rows that a target needs, and what a given number of rows can show."""

import math
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING

from certlearn import bounds
from certlearn.bounds.arguments import MOST_ROWS
from certlearn.bounds.balls import nats
from certlearn.bounds.lot_power import LotPower
from certlearn.bounds.lots import lot_upper
from certlearn.bounds.paired_power import PairedPower
from certlearn.bounds.power import allowed_errors, chance_of_at_most, divergence, likely_errors
from certlearn.bounds.sizes import rows_needed
from certlearn.bounds.steps import least
from certlearn.support.errors import InputError
from certlearn.tasks.plan.result import USUAL_DISAGREEMENT, Alternative, Plan, Question

if TYPE_CHECKING:
    from certlearn.bounds.gate_power import GatePower

_DISAGREEMENTS = (Fraction(1, 20), Fraction(1, 10), USUAL_DISAGREEMENT, Fraction(1, 2))


def make_plan(question: Question) -> Plan:
    if question.gap is not None:
        return _for_gap(question, question.gap)
    if question.lot_size is not None:
        return _for_lot(question, question.lot_size)
    if question.max_error is None:
        assert question.rows is not None
        return _for_rows(question, question.rows)
    if question.sequential:
        return _for_peeking(question, question.max_error)
    if question.rows is not None:
        return _for_rows_and_target(question, question.rows, question.max_error)
    return _for_target(question, question.max_error)


def _for_target(question: Question, target: Fraction) -> Plan:
    p, delta, bits = question.true_error, question.delta, question.model.bits
    exact = bounds.plan(p, target, delta, question.power, bits)
    sizes = _rows_by_errors(question, target)
    return Plan(
        question,
        exact.rows,
        exact.max_errors,
        exact.power,
        (Alternative("plan", exact.rows), *_other_sizes(question, target)),
        rows_stable=exact.rows_stable,
        rows_by_errors=sizes,
        chance_clean=chance_of_at_most(0, sizes[0], p),
    )


def _rows_by_errors(question: Question, target: Fraction) -> tuple[int, ...]:
    delta, bits = question.delta, question.model.bits
    sizes = (bounds.rows_for_errors(errors, target, delta, bits) for errors in range(4))
    return tuple(size for size in sizes if size is not None)


def _other_sizes(question: Question, target: Fraction) -> list[Alternative]:
    """Rows by every other result that applies. Those beyond reach of a search are left out."""
    p, delta, model = question.true_error, question.delta, question.model
    budget, margin = float(nats(delta, model.bits)), target - p
    sizes: dict[str, int | None] = {}
    if p:
        sizes["occam-binomial"] = rows_needed(p, target, delta, model.bits)
    sizes["plan-zero"] = bounds.plan_zero(target, delta, model.bits).rows
    if model.bits:
        sizes["binomial"] = bounds.plan(p, target, delta, question.power).rows
    sizes["occam-kl"] = math.ceil(budget / divergence(p, target))
    if p:  # Equal losses p get the ceiling 1 − (1 − p)·exp(−budget/n).
        sizes["mean"] = math.ceil(budget / math.log1p(margin / (1 - target)))
    sizes["finite-erm"] = bounds.finite_erm_rows(model.class_size, margin, delta).rows
    sizes["chebyshev"] = bounds.chebyshev_rows(model.class_size, margin, delta).rows
    if model.vc:
        sizes["vc"] = least(
            lambda n: bounds.vc(p, n, delta, vc_dimension=model.vc).value <= target, 1, MOST_ROWS
        )
    if d := _perfect_box_dimensions(question):
        sizes["closure"] = bounds.closure_rows(d, target, delta).rows
        sizes["closure-tight"] = bounds.rows_for_errors(2 * d - 1, target, delta)
    return [Alternative(bound, rows) for bound, rows in sizes.items() if rows is not None]


def _perfect_box_dimensions(question: Question) -> int | None:
    """The closure results apply only where some box makes no error at all."""
    applies = question.model.family == "box" and not question.true_error
    return question.model.columns if applies else None


def _for_rows(question: Question, rows: int) -> Plan:
    p, delta, model = question.true_error, question.delta, question.model
    errors = likely_errors(rows, p, question.power)
    ceiling = bounds.binomial_upper(errors, rows, delta, model.bits)
    ceilings = {"plan": ceiling}
    if p:
        ceilings["occam-binomial"] = bounds.binomial_upper(
            math.ceil(p * rows), rows, delta, model.bits
        )
    ceilings["plan-zero"] = bounds.binomial_upper(0, rows, delta, model.bits)
    if model.bits:
        ceilings["binomial"] = bounds.binomial_upper(errors, rows, delta)
    ceilings["occam-kl"] = bounds.kl_upper(p, rows, delta, model.bits)
    if p:
        ceilings["mean"] = p + (1 - p) * ceilings["plan-zero"]
    ceilings["finite-erm"] = p + bounds.occam_excess(model.class_size, rows, delta).value
    ceilings["chebyshev"] = p + bounds.chebyshev_excess(model.class_size, rows, delta).value
    if model.vc:
        ceilings["vc"] = bounds.vc(p, rows, delta, vc_dimension=model.vc).value
    if d := _perfect_box_dimensions(question):
        ceilings["closure"] = bounds.closure_error(d, rows, delta).value
        ceilings["closure-tight"] = bounds.closure_tight(d, rows, delta).value
    others = tuple(Alternative(bound, rows, min(value, 1.0)) for bound, value in ceilings.items())
    chance = chance_of_at_most(errors, rows, p)
    return Plan(question, rows, errors, chance, others, error_upper=ceiling)


def _for_rows_and_target(question: Question, rows: int, target: Fraction) -> Plan:
    allowed = allowed_errors(rows, target, question.delta, question.model.bits)
    chance = 0.0 if allowed is None else chance_of_at_most(allowed, rows, question.true_error)
    return replace(
        _for_rows(question, rows),
        max_errors=allowed,
        chance=chance,
        rows_by_errors=_rows_by_errors(question, target),
    )


def _for_peeking(question: Question, target: Fraction) -> Plan:
    from certlearn.bounds.stopping import stops  # It needs NumPy, which is slow to import.

    p, delta, bits = question.true_error, question.delta, question.model.bits
    law = stops(p, target, delta, bits)
    expected = round(law.mean)
    rows = question.rows or expected
    test = bounds.SequentialTest(target, delta, bits)
    too_many = least(lambda errors: test.rows_to_show(errors) > rows, 0, rows)
    fixed = bounds.plan(p, target, delta, question.power, bits)
    return Plan(
        question,
        rows,
        too_many - 1 if too_many else None,
        law.chance_by(rows),
        (Alternative("sequential", expected), Alternative("plan", fixed.rows)),
        rows_stable=law.rows_for(question.power),
        rows_by_errors=tuple(map(test.rows_to_show, range(4))),
        rows_median=law.rows_for(Fraction(1, 2)),
        rows_expected=expected,
    )


def _for_lot(question: Question, size: int) -> Plan:
    delta, bits, target = question.delta, question.model.bits, question.max_error
    lot = LotPower(size, question.true_error, question.power, delta, bits)
    rows, stable, ceiling = question.rows, None, None
    if rows is None:
        assert target is not None
        found = lot.plan(target)
        rows, stable = found.rows, found.rows_stable
    else:
        ceiling = lot_upper(lot.likely_errors(rows), rows, size, delta, bits)
    others = [Alternative("lot", rows, ceiling)]
    with suppress(InputError):  # An endless source may need more rows than can be worked out.
        others.append(make_plan(replace(question, lot_size=None)).alternatives[0])
    allowed = lot.likely_errors(rows) if target is None else lot.allowed_errors(rows, target)
    needed = [] if target is None else [lot.rows_for_errors(k, target) for k in range(4)]
    sizes = tuple(size for size in needed if size is not None)
    return Plan(
        question,
        rows,
        allowed,
        0.0 if allowed is None else lot.chance_of_at_most(allowed, rows),
        tuple(others),
        rows_stable=stable,
        rows_by_errors=sizes,
        chance_clean=None if stable is None else lot.chance_of_at_most(0, sizes[0]),
        error_upper=ceiling,
    )


def _for_gap(question: Question, gap: Fraction) -> Plan:
    """A ranking's strictest level is δ over the ordered pairs. A gate tests each model at δ.

    All the new models must pass a gate, so they share the chance of failing it.
    """
    gate, count = question.margin is not None, question.models
    tests = count - 1 if gate else 1
    power = 1 - (1 - question.power) / tests

    def test(disagreement: Fraction) -> "PairedPower | GatePower":
        if question.margin is None:
            return PairedPower(gap, disagreement, question.delta / (count * (count - 1)))
        # Imported here, since it needs SciPy, which is slow to import.
        from certlearn.bounds.gate_power import GatePower

        return GatePower(question.margin, gap, disagreement, question.delta)

    asked = test(question.disagreement)
    rows = question.rows or asked.items(power)
    sizes = {} if question.rows else {question.disagreement: rows}
    for share in _DISAGREEMENTS if sizes else ():
        # Rows grow about in step with disagreement; skip what would be slow to work out.
        quick = rows * share**2 < 10**7 * question.disagreement
        if share >= abs(gap) and share not in sizes and quick:
            sizes[share] = test(share).items(power)
    bound = "gate" if gate else "paired"
    others = (Alternative(bound, sizes[s], disagreement=float(s)) for s in sorted(sizes))
    chance = asked.power(rows)
    return Plan(question, rows, None, max(chance - (tests - 1) * (1 - chance), 0), tuple(others))
