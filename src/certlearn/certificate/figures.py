"""The figures that users ask for, read off the claims, and whether they meet a target."""

import math
from collections.abc import Sequence
from fractions import Fraction

from certlearn.bounds.sizes import rows_needed
from certlearn.certificate.claims.base import Claim
from certlearn.certificate.claims.classes import ClassClaim
from certlearn.certificate.saved import Target
from certlearn.certificate.spec import ClaimSpec, Figure
from certlearn.models.losses import LossFunction
from certlearn.support.rounding import rounded_down, rounded_up


def claim_behind(figure: Figure, claims: Sequence[Claim], positive: str | None) -> Claim | None:
    """The claim whose ceiling gives a figure of the saved model, if there is one."""
    mine = [claim for claim in claims if not claim.model]
    if figure == "error":
        return mine[0]
    classes = [claim for claim in mine if isinstance(claim, ClassClaim)]
    if positive is None or not classes:
        return None
    if figure == "specificity" and len(classes) <= 2:
        return next((claim for claim in classes if claim.label != positive), None)
    kind = {"sensitivity": "class", "specificity": "rest", "precision": "precision"}[figure]
    return next(c for c in mine if c.kind == kind and getattr(c, "label", None) == positive)


def floor_of(claim: Claim | None) -> float | None:
    """A ceiling on being wrong, as a floor on being right."""
    return None if claim is None or claim.upper is None else rounded_down(1 - Fraction(claim.upper))


def targets_of(
    spec: ClaimSpec, claims: Sequence[Claim], loss: LossFunction, units: int
) -> tuple[Target, ...]:
    """Each goal beside what was certified. A missed one says how large a table might do."""
    targets = []
    for figure, wanted in spec.goals.items():
        claim = claim_behind(figure, claims, spec.positive)
        if figure == "error":
            assert claim is not None and claim.upper is not None
            reached, most = rounded_up(loss.in_units(claim.upper)), loss.as_share(wanted)
            met = reached <= float(wanted)
        else:
            reached, most = floor_of(claim) or 0.0, 1 - wanted
            met = reached >= float(wanted)
        needed = None if met or claim is None else _table_needed(claim, most, spec.delta, units)
        targets.append(
            Target(
                figure=figure, wanted=float(wanted), reached=reached, met=met, rows_needed=needed
            )
        )
    return tuple(targets)


def _table_needed(claim: Claim, most: Fraction, delta: Fraction, units: int) -> int | None:
    """Units in all, if the rate seen, the price and the claim's share of the table all stayed."""
    if not claim.rows or not 0 < most < 1 or claim.kind == "sequential":
        return None
    needed = rows_needed(Fraction(claim.errors) / claim.rows, most, delta, claim.bits)
    return None if needed is None else max(math.ceil(needed * units / claim.rows), units + 1)
