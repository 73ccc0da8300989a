"""A score's preset cuts, placed by its design rows. `tuning.py` then chooses among them.

Everything here is a guess at what the counted rows will show. A bad guess costs tightness only.
"""

import math
from dataclasses import dataclass
from decimal import Decimal
from statistics import NormalDist

import numpy as np

from certlearn.certificate.candidate import CUT_TOTAL, Cut
from certlearn.certificate.spec import MONOTONE, ClaimSpec, Figure
from certlearn.models.decimals import decimal_of, shortest_cut
from certlearn.support.arrays import Floats, Ints, Mask

TESTED_CUTS = 48
"""The most cuts when a test runs along them, which pays nothing for their number."""
PAID_CUTS = 24
"""The most cuts when every claim pays for their number."""
_PLACES = 400
_LARGEST = 1e300
_START_SPACING = 1.5
_START_BITS = 3.0
_LEAST_DENSITY = 0.03
_LEAST_START = 0.02
_BEST_START = 0.9
_normal_cdf = np.vectorize(NormalDist().cdf, otypes=[float])


def needs_cuts(spec: ClaimSpec) -> bool:
    """Whether a threshold must be one of some preset cuts. For monotone targets it is free."""
    return spec.cost is not None or not set(spec.goals) <= set(MONOTONE)


def preset_cuts(
    scores: Floats,
    positive: Mask,
    weights: Floats | None,
    spec: ClaimSpec,
    units: int,
    bits: float = 0.0,
    risks: Floats | None = None,
) -> tuple[Cut, ...]:
    """The cuts to choose among, strictest first, or none if the threshold is free.

    They lie thickest where the best cut that passes is likely to be. A few of them, where a pass
    is likeliest, carry the weights that start a test.

    Args:
        scores: The score of each design row.
        positive: Whether each has the positive label.
        weights: Their sampling weights, or 1/(the size of its group); None if they have neither.
        spec: The targets, the cost and the prevalence.
        units: How many units are expected to be counted.
        bits: About what the score will pay for its rung and its place on a menu.
        risks: Each row's chance of being positive, from a model of these rows. It is a far
            steadier guide than their few outcomes, so one start then gets most of the weight.
    """
    if not needs_cuts(spec):
        return ()
    if not np.isfinite(scores).any():
        return (Cut(threshold=Decimal("0.5"), weight=CUT_TOTAL),)
    is_plain = weights is None and spec.prevalence is None
    tested = [figure for figure in spec.tested if figure not in MONOTONE and is_plain]
    most = TESTED_CUTS if tested else PAID_CUTS
    bits += math.log2(spec.tried * max(len(spec.tested), 1))
    level = float(spec.delta) * 2 ** -min(bits + (_START_BITS if tested else math.log2(most)), 900)

    expected = positive.astype(float) if risks is None else risks
    places, log_odds = _places(scores[np.isfinite(scores)].clip(-_LARGEST, _LARGEST), units)
    design = _Design.of(scores, expected, _masses(positive, weights, spec), places)
    high = low = np.arange(len(places))
    if "answered error" in spec.goals:
        high, low = _referral_ranges(log_odds, design.nearness_to_best(high, low, spec))
    chances = {f: design.chance(f, high, low, spec, units, level) for f in spec.goals}
    kept = _spread(_density(chances, design.nearness_to_best(high, low, spec), spec), most)
    high, low = high[kept], low[kept]

    shares = np.zeros(len(kept))
    for figure in tested:
        sizes = design.region(figure, high, low, spec)[0] + 1
        starts = _starts(sizes, chances[figure][kept])
        if risks is not None:
            starts *= 1 - _BEST_START
            starts[design.room(figure, high, low, spec).argmax()] += _BEST_START
        shares += starts / len(tested)
    thresholds = _short_thresholds(places, np.union1d(high, low), scores)
    return tuple(
        Cut(
            threshold=thresholds[above],
            refer_from=thresholds[below] if below != above else None,
            weight=weight,
        )
        for above, below, weight in zip(
            high.tolist(), low.tolist(), _whole_weights(shares), strict=True
        )
    )


@dataclass(frozen=True, slots=True, eq=False)
class _Design:
    """The design rows of each class at or above each place, and in all."""

    positives_above: Floats
    negatives_above: Floats
    positives: float
    negatives: float

    @classmethod
    def of(cls, scores: Floats, positive: Floats, masses: Floats, places: Floats) -> "_Design":
        first_reached = np.searchsorted(-places, -scores)
        these, others = (
            np.cumsum(np.bincount(first_reached, masses * inside, len(places) + 1), dtype=float)
            for inside in (positive, 1 - positive)
        )
        return cls(these[:-1], others[:-1], these[-1], others[-1])

    def region(
        self, figure: Figure, high: Ints, low: Ints, spec: ClaimSpec
    ) -> tuple[Floats, Floats]:
        """The rows behind a figure and their loss, with alarms from `high`, cleared below `low`."""
        found, false_alarms = self.positives_above[high], self.negatives_above[high]
        missed = self.positives - self.positives_above[low]
        cleared = self.negatives - self.negatives_above[low]
        unfound, uncleared = self.positives - found, self.negatives - cleared
        every, cost = np.full(len(high), self.positives + self.negatives), float(spec.cost or 1)
        return {
            "error": (every, unfound + uncleared),
            "cost": (every, (cost * unfound + uncleared) / math.sqrt(cost)),
            "sensitivity": (found + unfound, unfound),
            "specificity": (cleared + uncleared, uncleared),
            "precision": (found + false_alarms, false_alarms),
            "npv": (cleared + missed, missed),
            "answered error": (found + false_alarms + cleared + missed, false_alarms + missed),
        }[figure]

    def chance(
        self, figure: Figure, high: Ints, low: Ints, spec: ClaimSpec, units: int, level: float
    ) -> Floats:
        """Roughly the chance that the counted rows meet a target at each cut.

        Rates are compared as arcsines of their roots, whose noise depends on the rows alone.
        """
        rows, lost = self.region(figure, high, low, spec)
        counted = (rows + 0.5) * units / (self.positives + self.negatives + 1) + 1e-9
        seen = 2 * np.arcsin(np.sqrt(np.clip((lost + 3 / 8) / (rows + 3 / 4), 0, 1)))
        allowed = 2 * math.asin(math.sqrt(spec.allowed(figure)))
        needed = allowed + NormalDist().inv_cdf(level) / np.sqrt(counted)
        chance = _normal_cdf((needed - seen) / np.sqrt(1 / (rows + 1) + 1 / counted))
        return np.where(needed > 0, chance, chance / 100) + 1e-100

    def room(self, figure: Figure, high: Ints, low: Ints, spec: ClaimSpec) -> Floats:
        """By how many standard errors each cut's loss is below the target, up to a factor."""
        rows, lost = self.region(figure, high, low, spec)
        seen = np.arcsin(np.sqrt(np.clip((lost + 0.2) / (rows + 0.4), 0, 1)))
        return (math.asin(math.sqrt(spec.allowed(figure))) - seen) * np.sqrt(np.maximum(rows, 0))

    def nearness_to_best(self, high: Ints, low: Ints, spec: ClaimSpec) -> Floats:
        """1 for the cut of least cost on these rows, and less as chance explains the gap less."""
        rows = self.positives_above[high] + self.negatives_above[high]
        lost = self.region("cost", high, low, spec)[1]
        between = np.abs(rows - rows[lost.argmin()]) + float(spec.cost or 1)
        return np.exp(-((lost - lost.min()) ** 2) / (2 * between))


def _masses(positive: Mask, weights: Floats | None, spec: ClaimSpec) -> Floats:
    """Each row's weight in the population, scaled to add up to the effective number of rows."""
    masses = np.ones(len(positive)) if weights is None else weights
    if spec.prevalence is not None and 0 < (seen := positive.mean()) < 1:
        share = float(spec.prevalence)
        masses = np.where(positive, share / seen, (1 - share) / (1 - seen))
    return masses * masses.sum() / (masses @ masses or 1.0)


def _places(scores: Floats, units: int) -> tuple[Floats, Floats]:
    """Thresholds, highest first, and the log odds of a row reaching each. Those are evenly spaced.

    Between scores that many rows share there is one place, since no other score is expected.
    """
    values, repeats = np.unique(scores, return_counts=True)
    span, is_risk = (values[-1] - values[0]) or 1.0, values[0] >= 0 and values[-1] < 1
    is_whole = bool((values == np.floor(values)).all())
    beyond = (0.0, 1.0) if is_risk else (values[0] - span, values[-1] + span)
    ranked = np.concatenate([[beyond[0]], np.sort(scores), [beyond[1]]])
    reach = math.log(max(units, len(scores), 2))
    log_odds = np.linspace(-reach, reach, _PLACES)
    ranks = (len(ranked) - 1) / (1 + np.exp(log_odds))
    ranks[[0, -1]] = len(ranked) - 1, 0
    places = np.interp(ranks, np.arange(len(ranked)), ranked)
    if is_whole or np.count_nonzero(repeats == 1) < len(scores) / 10:
        ends = np.append(values, values[-1] + 1 if is_whole else beyond[1])
        places = ends[np.searchsorted(values, places)]
    distinct, which = np.unique(-places, return_inverse=True)
    return -distinct, np.bincount(which, log_odds) / np.bincount(which)


def _referral_ranges(log_odds: Floats, nearness: Floats) -> tuple[Ints, Ints]:
    """Nested ranges of places around the best single cut, widest first."""
    centre = int(np.abs(log_odds - np.average(log_odds, weights=nearness**4)).argmin())
    nearest = np.argsort(np.abs(log_odds - log_odds[centre]), kind="stable")
    return np.minimum.accumulate(nearest)[::-1], np.maximum.accumulate(nearest)[::-1]


def _density(chances: dict[Figure, Floats], nearness: Floats, spec: ClaimSpec) -> Floats:
    """How thickly to place cuts: where a pass is in doubt, or else where the cost is least."""
    chance = np.prod([np.ones(len(nearness)), *chances.values()], axis=0) + 1e-300
    density = np.sqrt(chance / chance.max() * (1.01 - chance))
    if spec.cost is not None or spec.goals.keys() == {"error"}:
        density = nearness + density * bool(spec.goals.keys() - {"error"})
    return density / density.max() + _LEAST_DENSITY


def _spread(density: Floats, most: int) -> Ints:
    """At most so many places, as thick as `density` says."""
    if len(density) <= most:
        return np.arange(len(density))
    total = np.cumsum(density)
    return np.unique(np.searchsorted(total, np.linspace(total[0], total[-1], most)))


def _starts(sizes: Floats, chances: Floats) -> Floats:
    """Each cut's share of a test. Of cuts with regions of like size, the likeliest starts."""
    steps = np.floor(np.log(sizes) / math.log(_START_SPACING))
    shares = np.zeros(len(sizes))
    for step in np.unique(steps):
        alike = np.flatnonzero(steps == step)
        best = alike[chances[alike].argmax()]
        shares[best] = chances[best] / chances.max() + _LEAST_START
    return shares / shares.sum()


def _whole_weights(shares: Floats) -> list[int]:
    return np.diff(np.round(np.cumsum(shares) * CUT_TOTAL), prepend=0).astype(int).tolist()


def _short_thresholds(places: Floats, used: Ints, scores: Floats) -> dict[int, Decimal]:
    """For each place used, a short decimal a little below it, which passes no shared score."""
    values, repeats = np.unique(scores, return_counts=True)
    shared = np.append(-np.inf, values[repeats > 1])
    thresholds = {}
    for index in used.tolist():
        place = float(places[index])
        below = float(places[index + 1]) if index + 1 < len(places) else place
        below = max(below, float(shared[np.searchsorted(shared, place) - 1]))
        if below == place or place.is_integer():
            thresholds[index] = decimal_of(place)
        else:
            thresholds[index] = shortest_cut(*np.nextafter([below, place], np.inf).tolist())
    return thresholds
