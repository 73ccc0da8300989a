"""The figures that users ask for, read off the claims, and whether they meet a target."""

import math
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from certlearn.certificate.claims.base import Claim
from certlearn.certificate.claims.classes import ClassClaim, PrecisionClaim, RestClaim
from certlearn.certificate.claims.error import ErrorClaim, LossFloorClaim
from certlearn.certificate.claims.figure import FigureClaim
from certlearn.certificate.claims.floor import FloorClaim
from certlearn.certificate.claims.risk.auc import AucClaim
from certlearn.certificate.claims.risk.band import BandClaim
from certlearn.certificate.claims.risk.brier import BrierClaim
from certlearn.certificate.claims.sequential import SequentialClaim
from certlearn.certificate.claims.target import TargetClaim
from certlearn.certificate.contents import Band, Target
from certlearn.certificate.spec import CEILINGS, ClaimSpec, Figure
from certlearn.models.forms import AnyForm, Scored
from certlearn.models.losses import LossFunction
from certlearn.support.rounding import rounded_down, rounded_up


def claims_behind(claims: Sequence[Claim], positive: str | None) -> dict[Figure, Claim]:
    """The claim whose ceiling gives each figure of the saved model. A target's own comes first."""
    found: dict[Figure, Claim] = {}
    for claim in claims:
        if claim.model or claim.subgroup is not None or claim.upper is None:
            continue
        if isinstance(claim, ErrorClaim | SequentialClaim):
            found["error"] = claim
        elif isinstance(claim, FigureClaim | TargetClaim):  # Targets are listed after the rest.
            found[claim.figure] = claim
        elif isinstance(claim, RestClaim):  # Listed after the classes, which it overrules.
            found["specificity"] = claim
        elif isinstance(claim, ClassClaim) and positive is not None:
            found["sensitivity" if claim.label == positive else "specificity"] = claim
        elif isinstance(claim, PrecisionClaim) and claim.label == positive:
            found["precision"] = claim
    return found


def losses_from_classes(
    missed: float | Fraction, alarms: float | Fraction, spec: ClaimSpec
) -> dict[Figure, Fraction]:
    """`prevalence`: by Bayes' rule, the loss behind each figure, from the two classes' errors."""
    assert spec.prevalence is not None
    share, cost = spec.prevalence, spec.cost or Fraction(1)
    false_negatives, false_positives = share * Fraction(missed), (1 - share) * Fraction(alarms)
    true_positives, true_negatives = share - false_negatives, 1 - share - false_positives
    found: dict[Figure, Fraction] = {
        "error": false_negatives + false_positives,
        "sensitivity": Fraction(missed),
        "specificity": Fraction(alarms),
        "precision": _part(false_positives, true_positives),
        "npv": _part(false_negatives, true_negatives),
        "f1": _part(false_negatives + false_positives, true_positives),
    }
    if spec.cost is not None:
        found["cost"] = (cost * false_negatives + false_positives) / max(cost, Fraction(1))
    return found


def losses_from_claims(ceilings: Mapping[str, float], spec: ClaimSpec) -> dict[Figure, Fraction]:
    """`losses_from_classes`, given the ceiling on each of the two labels."""
    (alarms,) = (upper for label, upper in ceilings.items() if label != spec.positive)
    return losses_from_classes(ceilings[str(spec.positive)], alarms, spec)


def figures_of(claims: Sequence[Claim], spec: ClaimSpec, loss: LossFunction) -> dict[Figure, float]:
    """Each certified figure in the user's terms: a floor on being right, or a ceiling."""
    wrong: dict[Figure, Fraction] = {}
    classes = {c.label: c.upper or 0.0 for c in claims if isinstance(c, ClassClaim)}
    if spec.prevalence is not None and classes:
        wrong = losses_from_claims(classes, spec)
    behind = claims_behind(claims, spec.positive)
    wrong |= {figure: Fraction(claim.upper or 0.0) for figure, claim in behind.items()}
    return {figure: in_users_terms(figure, upper, spec, loss) for figure, upper in wrong.items()}


def summary_of(
    claims: Sequence[Claim], form: AnyForm, spec: ClaimSpec, loss: LossFunction
) -> dict[str, Any]:
    """The fields of a certificate that repeat its claims for readers."""
    figures = figures_of(claims, spec, loss)
    floors = [c.lower for c in claims if isinstance(c, LossFloorClaim) and c.lower is not None]
    whole = [claim for claim in claims if claim.subgroup is None]
    return {
        "error_upper": figures.get("error"),
        "error_lower": rounded_down(loss.in_units(floors[0])) if floors else None,
        "error_floor": next((c.lower for c in claims if isinstance(c, FloorClaim)), None),
        "sensitivity_lower": figures.get("sensitivity"),
        "specificity_lower": figures.get("specificity"),
        "precision_lower": figures.get("precision"),
        "npv_lower": figures.get("npv"),
        "f1_lower": figures.get("f1"),
        "cost_upper": figures.get("cost"),
        "answered_error_upper": figures.get("answered error"),
        "coverage_lower": figures.get("coverage"),
        "cover_lower": figures.get("cover"),
        "auc_lower": next((c.auc_lower for c in whole if isinstance(c, AucClaim)), None),
        "brier_upper": brier_upper(whole, spec),
        "bands": bands_of(whole, form, spec),
    }


def brier_upper(claims: Sequence[Claim], spec: ClaimSpec) -> float | None:
    """From the claims about all rows, or from those about one subgroup."""
    parts = [
        Fraction(claim.upper or 0.0) * _class_share(claim.label, spec)
        for claim in claims
        if isinstance(claim, BrierClaim)
    ]
    return rounded_up(sum(parts, Fraction(0))) if parts else None


def bands_of(claims: Sequence[Claim], form: AnyForm, spec: ClaimSpec) -> tuple[Band, ...] | None:
    """From the claims about all rows, or from those about one subgroup."""
    sides = {(c.band, c.label, c.side): c for c in claims if isinstance(c, BandClaim)}
    if not sides or not isinstance(form, Scored):
        return None

    def band(place: int) -> Band:
        risk = float(form.risks[place]) if form.risks else None
        if spec.prevalence is None:
            low, high = sides[place, None, "lower"], sides[place, None, "upper"]
            lower, upper = low.lower or 0.0, high.upper or 0.0
            return Band(risk=risk, lower=lower, upper=upper, rows=high.rows, positives=high.errors)

        def mass(label: str, side: Any) -> Fraction:
            return Fraction(getattr(sides[place, label, side], side)) * _class_share(label, spec)

        positives, negatives = (
            int(sides[place, label, "upper"].errors) for label in (form.positive, form.otherwise)
        )
        least = 1 - _part(mass(form.otherwise, "upper"), mass(form.positive, "lower"))
        most = _part(mass(form.positive, "upper"), mass(form.otherwise, "lower"))
        return Band(
            risk=risk,
            lower=rounded_down(least),
            upper=rounded_up(most),
            rows=positives + negatives,
            positives=positives,
        )

    return tuple(map(band, range(len(form.edges) + 1)))


def deciding_claim(figure: Figure, claims: Sequence[Claim], positive: str | None) -> Claim | None:
    """The claim that decides a target: with subgroups, the worst. None if it follows from two."""
    own = [claim for claim in claims if isinstance(claim, TargetClaim) and claim.figure == figure]
    if own:
        return max(own, key=lambda claim: claim.upper or 0.0)
    return claims_behind(claims, positive).get(figure)


def targets_of(
    spec: ClaimSpec,
    claims: Sequence[Claim],
    loss: LossFunction,
    units: int,
    growth: Callable[[Figure], Fraction | None] | None,
) -> tuple[Target, ...]:
    """Each goal beside what was certified. A missed one says how large a table might do.

    `growth` gives the factor by which the table must grow to meet a target.
    """
    figures, targets = figures_of(claims, spec, loss), []
    is_undone = any(isinstance(c, SequentialClaim) and c.contradicted for c in claims)
    for figure, wanted in spec.goals.items():
        claim, reached = deciding_claim(figure, claims, spec.positive), figures[figure]
        if isinstance(claim, TargetClaim):
            reached = in_users_terms(figure, Fraction(claim.upper or 0.0), spec, loss)
        met = reached <= float(wanted) if figure in CEILINGS else reached >= float(wanted)
        by = None if met or growth is None else growth(figure)
        needed = None if by is None else max(math.ceil(by * units), units + 1)
        targets.append(
            Target(
                figure=figure,
                wanted=float(wanted),
                reached=reached,
                met=met and not is_undone,
                rows_needed=needed,
            )
        )
    return tuple(targets)


def in_users_terms(figure: Figure, upper: Fraction, spec: ClaimSpec, loss: LossFunction) -> float:
    """A figure, from the mean of the loss behind it. It rounds to the safe side of a ceiling."""
    if figure == "error":
        return rounded_up(loss.in_units(upper))
    if figure == "cost":
        return rounded_up(upper * max(spec.cost or Fraction(1), Fraction(1)))
    if figure == "f1":
        return rounded_down(2 * (1 - upper) / (2 - upper))
    return rounded_up(upper) if figure in CEILINGS else rounded_down(1 - upper)


def _part(these: Fraction, others: Fraction) -> Fraction:
    return these / (these + others) if others else Fraction(1)


def _class_share(label: str | None, spec: ClaimSpec) -> Fraction:
    if label is None or spec.prevalence is None:
        return Fraction(1)
    return spec.prevalence if label == spec.positive else 1 - spec.prevalence
