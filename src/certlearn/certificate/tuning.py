"""Choosing a threshold or a half-width on the counted rows, so that the targets are met.

Whatever is chosen here, the claims stay valid: `claims/target.py` says what each one pays.
"""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction

import numpy as np

from certlearn.certificate.candidate import Cut
from certlearn.certificate.claims.base import Issuing
from certlearn.certificate.claims.classes import ClassClaim
from certlearn.certificate.claims.error import ErrorClaim
from certlearn.certificate.claims.figure import figure_count
from certlearn.certificate.claims.target import (
    TargetClaim,
    allowed_rank,
    is_testable,
    passes,
    ranked_label,
    runs,
)
from certlearn.certificate.figures import losses_from_claims, losses_from_classes
from certlearn.certificate.spec import MONOTONE, Figure
from certlearn.certificate.tally import Tally
from certlearn.models.decimals import decimal_of, plain, shortest_cut
from certlearn.models.forms import BlackBox, Scored
from certlearn.models.losses import loss_of
from certlearn.support.arrays import Floats
from certlearn.support.errors import InputError, quoted

_FEWEST_DIGITS = 3
_QUANTILES = 32


def tuned(issuing: Issuing) -> Issuing:
    """The model with its threshold or half-width, if it leaves that to the counted rows."""
    model = issuing.model
    if not model.tuned:
        return issuing
    if not isinstance(model.form, Scored):
        return issuing.with_model(replace(model, half_width=_half_width(issuing)))
    cut = _best_preset_cut(issuing) if model.cuts else Cut(threshold=_threshold(issuing))
    return issuing.with_model(model.at(cut))


def just_below(scores: Floats, edge: float) -> Decimal:
    """A short threshold that `edge` reaches and the lower of these scores do not."""
    lower = scores[scores < edge].max(initial=-math.inf)
    contexts = (Context(digits, ROUND_FLOOR) for digits in range(_FEWEST_DIGITS, 18))
    return next(plain(c) for x in contexts if float(c := x.plus(decimal_of(edge))) > lower)


def just_above(scores: Floats, edge: float) -> Decimal:
    """A short threshold that `edge` does not reach and the higher of these scores do."""
    if (scores == np.floor(scores)).all() and abs(edge) < 2**52:
        return decimal_of(edge + 1)
    higher = scores[scores > edge].min(initial=math.inf)
    steps = (Context(digits).next_plus(decimal_of(edge)) for digits in range(_FEWEST_DIGITS, 18))
    fitting = (plain(step) for step in steps if edge < float(step) <= higher)
    return next(fitting, decimal_of(min(higher, edge + max(abs(edge), 1))))


def shortfall_and_loss(issuing: Issuing) -> tuple[float, float]:
    """By how much the rates seen miss the targets, and the loss that the targets leave to lower.

    That loss is the cost, the share referred, or the error on the class that no target protects.
    """
    spec = issuing.spec
    assert issuing.tally is not None
    tally = issuing.tally.unreserved if issuing.model.cuts else issuing.tally

    def seen(figure: Figure) -> float:
        if spec.prevalence is not None and figure not in MONOTONE:
            rates = seen("sensitivity"), seen("specificity")
            return float(losses_from_classes(*rates, spec)[figure])
        count = figure_count(figure, tally, issuing)
        return count.seen if count.rows else 1.0

    short = sum(max(seen(figure) - spec.allowed(figure), 0.0) for figure in spec.goals)
    guards_positives = bool(spec.goals.keys() & {"sensitivity", "npv"})
    guards_negatives = bool(spec.goals.keys() & {"specificity", "precision"})
    if spec.cost is not None or "answered error" in spec.goals:
        return short, seen("coverage" if spec.cost is None else "cost")
    if not (guards_positives or guards_negatives):
        return short, seen("error")
    return short, guards_positives * seen("specificity") + guards_negatives * seen("sensitivity")


def most_loss(figure: Figure, issuing: Issuing) -> Fraction:
    """The most mean loss, from 0 to 1, that meets a target."""
    if figure != "error":
        return Fraction(issuing.spec.allowed(figure))
    loss = loss_of(issuing.schema, given=issuing.model.form == BlackBox("losses"))
    return loss.as_share(issuing.spec.goals[figure])


def room(figure: Figure, issuing: Issuing) -> float:
    """By about how many standard errors the rates seen meet a target. With subgroups, the least."""
    spec, most = issuing.spec, float(most_loss(figure, issuing))
    found: list[tuple[float, float]]
    if spec.prevalence is None or figure in spec.tested:
        names = issuing.scopes if figure in spec.tested else [None]
        counts = [TargetClaim(figure=figure, subgroup=name).count(issuing) for name in names]
        found = [(count.seen if count.rows else 1.0, count.rows or 1) for count in counts]
    else:
        classes = {claim.label: claim.count(issuing) for claim in ClassClaim.planned(issuing)}
        seen = losses_from_claims({label: count.seen for label, count in classes.items()}, spec)
        # What one more error in each class would change stands in for the number of units.
        worse = {label: min((n.errors + 1) / max(n.rows, 1), 1) for label, n in classes.items()}
        step = float(losses_from_claims(worse, spec)[figure] - seen[figure])
        found = [(float(seen[figure]), 1 / step if step > 0 else 1.0)]
    return min((most - seen) * math.sqrt(units / (most * (1 - most))) for seen, units in found)


def with_reserved(issuing: Issuing) -> Issuing:
    """As if the reserved rows counted too. No claim may, but advice is the surer for them."""

    def whole(tally: Tally) -> Tally:
        return replace(tally, facts={n: v for n, v in tally.facts.items() if n != "reserved"})

    subgroups = {name: whole(tally) for name, tally in issuing.subgroups.items()}
    return replace(issuing, tally=whole(issuing.tally_in(None)), subgroups=subgroups)


def _most_hopeful(cuts: Sequence[Cut], *counted: Issuing) -> Cut | None:
    """The cut that the fewest more rows would certify, if the rates meet the targets at any."""

    def least_room(cut: Cut) -> float:
        at_cut = (issuing.with_model(issuing.model.at(cut)) for issuing in counted)
        return min(room(figure, issuing) for issuing in at_cut for figure in issuing.spec.goals)

    rooms = list(map(least_room, cuts))
    return cuts[int(np.argmax(rooms))] if max(rooms, default=0) > 0 else None


def _threshold(issuing: Issuing) -> Decimal:
    """For sensitivity and specificity, any threshold may be tried."""
    form, tally = issuing.model.form, issuing.tally_in(None)
    assert isinstance(form, Scored)
    if (label := ranked_label(issuing)) is not None:
        scores = _class_scores(tally, label)
        if not len(scores):
            return Decimal(0)
        rank = allowed_rank(issuing, len(scores))
        if scores[rank if label == form.positive else -1 - rank] == -math.inf:
            raise InputError(
                f"So many rows with the label {quoted(label)} have no score that the target does "
                "not decide any threshold. Give those rows scores, or change the target."
            )
        if label == form.positive:
            return just_below(scores, scores[rank])
        return just_above(scores, scores[-1 - rank])
    ends = []
    if "sensitivity" in issuing.spec.goals:
        scores = np.unique(_class_scores(tally, form.positive))
        ends.append(_last_pass("sensitivity", issuing, scores, just_below))
    if "specificity" in issuing.spec.goals:
        scores = np.unique(_class_scores(tally, form.otherwise))[::-1]
        ends.append(_last_pass("specificity", issuing, scores, just_above))
    high, low = float(ends[0]), float(ends[-1])
    if low <= high:
        return shortest_cut(low, math.nextafter(high, math.inf)) if low < high else ends[0]
    scores = np.unique(tally.score)
    between = scores[(high <= scores) & (scores <= low)]
    step = len(between) // _QUANTILES + 1
    cuts = [Cut(threshold=just_below(scores, edge)) for edge in between[::step]]
    hopeful = _most_hopeful(cuts, _binned(issuing, cuts))
    return ends[0] if hopeful is None else hopeful.threshold


def _last_pass(
    figure: Figure, issuing: Issuing, scores: Floats, beside: Callable[[Floats, float], Decimal]
) -> Decimal:
    """From the safe end of the scores, the last threshold that passes; if none does, the first."""

    def fails(edge: float) -> bool:
        model = issuing.model.at(Cut(threshold=beside(scores, edge)))
        return not passes(figure, issuing.with_model(model))

    if not len(scores := scores[np.isfinite(scores)]):
        return Decimal(0)
    return beside(scores, scores[max(bisect_left(scores, True, key=fails) - 1, 0)])


def _class_scores(tally: Tally, label: str) -> Floats:
    inside = tally.truth == tally.labels.index(label)
    return np.sort(np.repeat(tally.score[inside], tally.rows[inside]))


def _best_preset_cut(issuing: Issuing) -> Cut:
    """Of the cuts that meet every target, that of least loss; else the most hopeful, or nearest."""
    cuts, spec = issuing.model.cuts, issuing.spec
    whole, issuing = with_reserved(issuing), _binned(issuing, cuts)
    at = [issuing.with_model(issuing.model.at(cut)) for cut in cuts]
    in_runs = {
        figure: dict(runs(figure, issuing))
        for figure in spec.tested
        if figure not in MONOTONE and is_testable(figure, issuing)
    }
    standing = list(map(shortfall_and_loss, at))
    for place in sorted(range(len(cuts)), key=lambda place: standing[place][1]):
        in_run = all(passed[place] for passed in in_runs.values())
        others = (figure for figure in spec.goals if figure not in in_runs)
        if not standing[place][0] and in_run and all(_meets(f, at[place]) for f in others):
            return cuts[place]
    if (hopeful := _most_hopeful(cuts, issuing, _binned(whole, cuts))) is not None:
        return hopeful
    return cuts[min(range(len(cuts)), key=lambda i: (_least_margin(at[i]), standing[i][1]))]


def _meets(figure: Figure, issuing: Issuing) -> bool:
    if figure in issuing.spec.tested and is_testable(figure, issuing):
        return passes(figure, issuing)
    return _limit(figure, issuing) <= issuing.spec.allowed(figure)


def _least_margin(issuing: Issuing) -> float:
    spec = issuing.spec
    return sum(max(_limit(figure, issuing) - spec.allowed(figure), 0.0) for figure in spec.goals)


def _limit(figure: Figure, issuing: Issuing) -> float:
    """The ceiling on a figure's loss when the cut is paid for; with subgroups, the worst."""
    spec = issuing.spec
    if spec.prevalence is not None and figure not in spec.tested:
        classes = {claim.label: claim.upper or 0.0 for claim in ClassClaim.all_issued(issuing)}
        return float(losses_from_claims(classes, spec)[figure])
    if figure not in spec.tested:
        (error, *_) = ErrorClaim.all_issued(issuing)
        return error.upper or 0.0
    claims = (TargetClaim(figure=figure, subgroup=name) for name in issuing.scopes)
    return max(c.count(issuing).ceiling(spec.delta, c.price(issuing)[1])[0] for c in claims)


def _binned(issuing: Issuing, cuts: Sequence[Cut]) -> Issuing:
    """The same counts at each of these cuts, from far fewer cells."""
    limits = [x for cut in cuts for x in (cut.threshold, cut.refer_from)]
    edges = np.unique([-math.inf, *(float(limit) for limit in limits if limit is not None)])

    def coarse(tally: Tally) -> Tally:
        tally = tally.unreserved if issuing.model.cuts else tally
        facts = {n: v for n, v in tally.facts.items() if n not in ("draw", "reserved")}
        facts["score"] = edges[np.searchsorted(edges, tally.score, "right") - 1]
        return replace(tally, facts=facts).merged()

    subgroups = {name: coarse(tally) for name, tally in issuing.subgroups.items()}
    return replace(issuing, tally=coarse(issuing.tally_in(None)), subgroups=subgroups)


def _half_width(issuing: Issuing) -> Decimal:
    """`interval`: the least half-width, to four digits, that passes the test of its cover."""
    tally, up = issuing.tally_in(None), Context(4, ROUND_CEILING)
    misses = np.unique(np.abs(tally.score - tally.truth))
    misses = misses[np.isfinite(misses)]

    def widths(place: int) -> Decimal:
        """Each miss rounded up, and then a step more, since the interval's ends are rounded too."""
        width = up.plus(decimal_of(misses[place // 2], 15))
        return plain(up.next_plus(width) if place % 2 and width else width)

    def covers(place: int) -> bool:
        return passes("cover", issuing.with_model(replace(issuing.model, half_width=widths(place))))

    place = bisect_left(range(2 * len(misses)), True, key=covers)
    if place == 2 * len(misses):
        raise InputError(
            "There are too few counted rows for any interval to cover that share of future rows"
            f"{'' if issuing.spec.by is None else ' in each subgroup'}. Give more rows, or a "
            "lower --cover."
        )
    return widths(place)
