"""How large a table would meet a missed target, if the rates seen stayed. It is advice only."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction

from certlearn.bounds.advice import rows_needed_for_losses
from certlearn.bounds.lots import lot_upper
from certlearn.bounds.sizes import rows_needed
from certlearn.bounds.steps import least
from certlearn.certificate.claims.base import Claim, Issuing
from certlearn.certificate.claims.classes import ClassClaim
from certlearn.certificate.claims.error import ErrorClaim
from certlearn.certificate.claims.target import Mode, TargetClaim, is_testable, ranked_label
from certlearn.certificate.figures import losses_from_claims
from certlearn.certificate.spec import MONOTONE, ClaimSpec, Figure
from certlearn.certificate.statistic import Statistic
from certlearn.certificate.tuning import most_loss, room, with_reserved

_START_BITS = 7
"""A larger table has other preset cuts. Their test is taken to start with 2^-this of its weight."""
_LEAST_REGION = 64
"""In a region of fewer rows there are too few design rows to place a cut at its edge."""
_STEP, _MOST_STEPS = 1.02, 1_000


def growth_needed(figure: Figure, issuing: Issuing) -> Fraction | None:
    """By what factor the table must grow to meet a target; None if the rates rule it out.

    A threshold that is left to the rows must meet all the targets.
    """
    figures = issuing.spec.goals if issuing.model.tuned else [figure]
    growths = [growth for each in figures for growth in _growths(each, issuing)]
    if issuing.model.cuts and issuing.spec.method == "reserved":
        whole = (growth for each in figures for growth in _growths(each, with_reserved(issuing)))
        growths += [growth and growth / (1 - issuing.rung.share) for growth in whole]
    return None if None in growths else max(filter(None, growths), default=None)


def growth_of(count: Statistic, most: Fraction, spec: ClaimSpec, bits: float) -> Fraction | None:
    """The same for one claim's units, whose mean loss must be shown to be at most `most`."""
    if not count.rows or not 0 < most < 1 or count.seen >= most:
        return None
    if (size := spec.lot_size) is not None:

        def passes(rows: int) -> bool:
            errors = _errors_at(count, rows)
            return lot_upper(errors, rows, size, spec.delta, bits) <= float(most)

        needed = least(passes, count.rows, size) or size
    elif count.weights is not None:
        return _least_growth(lambda by: _grown(count, by).passes(float(most), spec.delta, bits))
    elif count.is_binomial:
        needed = rows_needed(count.mean, most, spec.delta, bits) or 0
    else:
        needed = rows_needed_for_losses(*count.histogram(), most, spec.delta, bits) or 0
    return Fraction(needed, count.rows) or None


def _growths(figure: Figure, issuing: Issuing) -> Iterator[Fraction | None]:
    spec = issuing.spec
    if spec.prevalence is None or figure in spec.tested:
        for claim, bits in _claims(figure, issuing):
            count = claim.count(issuing)
            growth = growth_of(count, most_loss(figure, issuing), spec, bits)
            if growth and issuing.model.cuts and figure not in MONOTONE:
                growth = max(growth, Fraction(_LEAST_REGION, count.rows))
            yield growth
        return
    classes = [
        (c.label, c.count(issuing), c.price(issuing)[1]) for c in ClassClaim.planned(issuing)
    ]

    def passes(by: Fraction) -> bool:
        uppers = {name: _grown(n, by).ceiling(spec.delta, bits)[0] for name, n, bits in classes}
        return losses_from_claims(uppers, spec)[figure] <= most_loss(figure, issuing)

    yield _least_growth(passes) if room(figure, issuing) > 0 else None


def _claims(figure: Figure, issuing: Issuing) -> Iterator[tuple[Claim, float]]:
    """The claims that must pass, each with the price that it will then pay."""
    if figure not in issuing.spec.tested:
        yield ErrorClaim(), ErrorClaim().price(issuing)[1]
        return
    mode: Mode = "test" if is_testable(figure, issuing) else "limit"
    start = _START_BITS if mode == "test" and figure not in MONOTONE else 0
    for name in issuing.scopes:
        claim = TargetClaim(
            figure=figure, subgroup=name, mode="rank" if ranked_label(issuing) else mode
        )
        yield claim, claim.price(issuing)[1] + start


def _least_growth(passes: Callable[[Fraction], bool]) -> Fraction | None:
    step = least(lambda step: passes(Fraction(_STEP**step)), 0, _MOST_STEPS)
    return None if step is None else Fraction(_STEP ** (step + 1))


def _grown(count: Statistic, by: Fraction) -> Statistic:
    rows = math.floor(count.rows * by)
    if count.repeats is None:
        return Statistic(rows, _errors_at(count, rows))
    return replace(count, rows=rows, repeats=count.repeats * float(by))  # type: ignore[arg-type]


def _errors_at(count: Statistic, rows: int) -> int:
    """The rate seen, rounded to whole errors in the worst way."""
    return min(math.floor(count.mean * rows) + 1, rows) if count.errors else 0
