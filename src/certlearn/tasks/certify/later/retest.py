"""`refute`: later rows refute a saved claim when a limit from the other side crosses it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal

import numpy as np

from certlearn.bounds.inverses import binomial_lower
from certlearn.certificate.candidate import fixed
from certlearn.certificate.claims.base import Claim, Issuing, bits_up
from certlearn.certificate.claims.classes import ClassClaim
from certlearn.certificate.claims.error import ErrorClaim, LossFloorClaim
from certlearn.certificate.claims.figure import FigureClaim
from certlearn.certificate.claims.floor import FloorClaim
from certlearn.certificate.claims.risk.auc import AucClaim
from certlearn.certificate.claims.risk.band import BandClaim
from certlearn.certificate.claims.risk.brier import BrierClaim
from certlearn.certificate.claims.sequential import SequentialClaim
from certlearn.certificate.claims.subgroup import SubgroupClaim
from certlearn.certificate.claims.target import TargetClaim
from certlearn.certificate.contents import Saved
from certlearn.certificate.counting import Counter
from certlearn.certificate.figures import claims_behind, in_users_terms, losses_from_claims
from certlearn.certificate.issue import rungs_for, spec_of
from certlearn.certificate.spec import CEILINGS, ClaimSpec, Figure
from certlearn.certificate.statistic import Statistic
from certlearn.certificate.tally import LOSS_SCALE
from certlearn.data.columns import Rows
from certlearn.display.words import plural
from certlearn.support.parallel import Workers
from certlearn.support.rounding import rounded_down, rounded_up
from certlearn.tasks.certify.later.shift import Shift, shifts_of

Bound = Literal["at most", "at least"]
_WORDS: dict[Figure, str] = {
    "npv": "NPV",
    "f1": "F1",
    "coverage": "share answered",
    "answered error": "error among rows answered",
}


@dataclass(frozen=True, slots=True)
class Drift:
    """The old ceiling beside a floor on the true error of the later rows' source.

    The floor is a separate claim. If nothing has changed and the old ceiling is true, it is
    refuted with a chance of at most δ.
    """

    old_upper: float
    error_lower: float

    @property
    def refuted(self) -> bool:
        return self.error_lower > self.old_upper


@dataclass(frozen=True, slots=True)
class Retest:
    """The old file said that `name` is `bound` ("at most" or "at least") `old`.

    `seen` is the figure on `rows` later units, and `limit` the best that its true value can then
    be. Both are None if these rows cannot test it. A share is shown as a percentage.
    """

    name: str
    bound: Bound
    old: float
    rows: int
    seen: float | None
    limit: float | None
    is_share: bool

    @property
    def refuted(self) -> bool:
        if self.limit is None:
            return False
        return self.limit > self.old if self.bound == "at most" else self.limit < self.old


@dataclass(frozen=True, slots=True)
class Revalidation:
    """The error's retest is `drift` too. All the other `retests` share one δ."""

    drift: Drift | None
    retests: tuple[Retest, ...]
    shifts: tuple[Shift, ...]

    @property
    def refuted(self) -> list[Retest]:
        return [retest for retest in self.retests if retest.refuted]

    @property
    def notice(self) -> str | None:
        """For the new file, which is kept when the output is not."""
        if not (names := [retest.name for retest in self.refuted]):
            return None
        listed = "; ".join(names[:3]) + "; and others" * (len(names) > 3)
        return (
            f"These rows refute {plural(len(names), 'earlier claim')} about this model: {listed}."
        )


@dataclass(frozen=True, slots=True)
class _Outcome:
    """A claim's mean loss on later units, and its limit from the side that the claim is not on."""

    rows: int = 0
    seen: float = 0.0
    limit: Fraction = Fraction(0)


def revalidation(old: Saved, new: Saved, rows: Rows, workers: Workers) -> Revalidation:
    """Retest each claim about the saved model, and each target that it met."""
    issuing, was = _counted(old, new, rows, workers), spec_of(old)
    claims = [c for c in old.certificate.claims if not c.model and not isinstance(c, FloorClaim)]
    counts = {claim: _count(claim, issuing) for claim in claims}
    shared = max(sum(not _is_error(claim) for claim in claims), 1)  # No count may enter it.
    outcomes = {
        claim: _outcome(claim, count, issuing.spec, 1 if _is_error(claim) else shared)
        for claim, count in counts.items()
    }
    figures = {claim: figure for figure, claim in _figures(claims, was)}
    retests: dict[tuple[str, Bound], Retest] = {}
    for claim in sorted(claims, key=lambda c: (c not in figures, c.subgroup is not None)):
        retest = _retest(claim, figures.get(claim), outcomes[claim], old, was)
        other = retests.setdefault((retest.name, retest.bound), retest)
        if (retest.old < other.old) == (retest.bound == "at most"):  # The bolder of two alike.
            retests[retest.name, retest.bound] = retest
    drift = None
    for claim in filter(_is_error, claims):
        if (retest := _retest(claim, "error", outcomes[claim], old, was)).limit is not None:
            drift = Drift(retest.old, retest.limit)
    found = (*_targets(old, was, outcomes, figures), *retests.values())
    return Revalidation(drift, found, shifts_of(old, rows, counts))


def _counted(old: Saved, new: Saved, rows: Rows, workers: Workers) -> Issuing:
    """The later rows as they were sampled, in the old file's terms and subgroups."""
    was, read = old.certificate, {f.name for f in rows.schema.columns if f.kind != "dropped"}
    spec = replace(
        spec_of(new),
        version=old.version,
        positive=was.positive,
        cost=spec_of(old).cost,
        by=was.by if was.by in read else None,
    )
    model = replace(fixed(old.model.form), half_width=old.model.half_width)
    rungs = rungs_for(rows, spec)
    counts = Counter([model], rungs, spec).count(rows, workers)
    return Issuing(spec, rows.schema, rungs[0], model, counts.tallies[0], counts.subgroups[0])


def _is_error(claim: Claim) -> bool:
    return isinstance(claim, ErrorClaim | SequentialClaim)


def _count(claim: Claim, issuing: Issuing) -> Statistic:
    """A claim's later units and losses; none if those rows say nothing of it."""
    assert issuing.schema is not None
    spec, none = issuing.spec, Statistic(0, 0)
    is_within_class = (
        claim.kind in ("class", "rest", "auc")
        or (isinstance(claim, BandClaim | BrierClaim) and claim.label is not None)
        or (isinstance(claim, TargetClaim) and claim.figure in ("sensitivity", "specificity"))
    )
    if spec.prevalence is not None and not is_within_class:
        return none
    if isinstance(claim, AucClaim) and not spec.states_auc(issuing.schema):
        return none
    try:
        return (ErrorClaim() if _is_error(claim) else claim).count(issuing)
    except KeyError:  # No later row is in its subgroup.
        return none


def _outcome(claim: Claim, count: Statistic, spec: ClaimSpec, shared: int) -> _Outcome:
    """A count is of the loss for a ceiling, and of 1 − loss for a floor. Either needs a floor."""
    if not count.rows:
        return _Outcome()
    bits = bits_up(Fraction(1, shared * spec.tried))
    if count.losses is None:
        floor = Fraction(binomial_lower(int(count.errors), count.rows, spec.delta, bits))
    else:  # A loss above 0 was rounded up, at most twice.
        rest = np.minimum(1 - count.losses + (count.losses > 0) * 2 / LOSS_SCALE, 1)
        floor = 1 - Fraction(replace(count, losses=rest).ceiling(spec.delta, bits)[0])
    if claim.side == "lower":
        return _Outcome(count.rows, 1 - count.seen, 1 - floor)
    return _Outcome(count.rows, count.seen, floor)


def _figures(claims: list[Claim], was: ClaimSpec) -> Iterator[tuple[Figure, Claim]]:
    """The claims that stand for a figure that users know by name."""
    for claim in claims:
        if isinstance(claim, FigureClaim | TargetClaim):
            yield claim.figure, claim
    usual = [claim for claim in claims if not isinstance(claim, FigureClaim | TargetClaim)]
    yield from claims_behind(usual, was.positive).items()


def _retest(
    claim: Claim, figure: Figure | None, outcome: _Outcome, old: Saved, was: ClaimSpec
) -> Retest:
    stated = Fraction((claim.upper if claim.side == "upper" else claim.lower) or 0.0)
    scope = claim.name.removeprefix(claim.about)
    if figure is not None:
        name = old.loss.noun if figure == "error" else _WORDS.get(figure, figure)
        return _of_figure(
            name + scope, figure, in_users_terms(figure, stated, was, old.loss), outcome, old
        )
    name, bound, is_share = claim.name, claim.side, not isinstance(claim, BrierClaim | AucClaim)
    values = [stated, Fraction(outcome.seen), outcome.limit]
    if isinstance(claim, AucClaim):
        name, bound = "AUC" + scope, "lower"
        values = [Fraction(claim.auc_lower), 1 - values[1], 1 - values[2]]
    elif isinstance(claim, SubgroupClaim | LossFloorClaim):
        values, is_share = [old.loss.in_units(value) for value in values], not old.loss.has_units
    outward, inward = (rounded_up, rounded_down)[:: 1 if bound == "upper" else -1]
    return Retest(
        name,
        "at most" if bound == "upper" else "at least",
        outward(values[0]),
        outcome.rows,
        float(values[1]) if outcome.rows else None,
        inward(values[2]) if outcome.rows else None,
        is_share,
    )


def _of_figure(name: str, figure: Figure, stated: float, outcome: _Outcome, old: Saved) -> Retest:
    was, is_ceiling = spec_of(old), figure in CEILINGS
    seen, limit = (
        in_users_terms(figure, Fraction(x), was, old.loss) for x in (outcome.seen, outcome.limit)
    )
    if figure == "error":
        limit = rounded_down(old.loss.in_units(outcome.limit))
    elif outcome.limit:  # It was rounded as a claim is, and a limit against one goes the other way.
        limit = math.nextafter(limit, -math.inf if is_ceiling else math.inf)
    is_share = figure != "cost" and not (figure == "error" and old.loss.has_units)
    bound: Bound = "at most" if is_ceiling else "at least"
    if not outcome.rows:
        return Retest(name, bound, stated, 0, None, None, is_share)
    return Retest(name, bound, stated, outcome.rows, seen, limit, is_share)


def _targets(
    old: Saved, was: ClaimSpec, outcomes: dict[Claim, _Outcome], figures: dict[Claim, Figure]
) -> Iterator[Retest]:
    """A target is tested by the limits already found, at no further cost. The worst one shows."""
    for target in (target for target in old.targets if target.met):
        figure = target.figure
        found = [outcomes[claim] for claim in figures if figures[claim] == figure]
        if not found:  # Under a declared prevalence it follows from the two classes.
            classes = {c.label: o for c, o in outcomes.items() if isinstance(c, ClassClaim)}
            seen = losses_from_claims({label: o.seen for label, o in classes.items()}, was)
            limits = {label: rounded_down(o.limit) for label, o in classes.items()}
            units = sum(o.rows for o in classes.values())
            found = [_Outcome(units, float(seen[figure]), losses_from_claims(limits, was)[figure])]
        worst = max(found, key=lambda outcome: (outcome.rows > 0, outcome.limit))
        yield _of_figure(f"target: {_WORDS.get(figure, figure)}", figure, target.wanted, worst, old)
