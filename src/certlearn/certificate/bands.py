"""A score's bands and their printed risks, from its design rows. They affect only tightness."""

from decimal import Decimal
from fractions import Fraction
from itertools import pairwise

import numpy as np
from msgspec.structs import replace

from certlearn.models.decimals import plain, short_risk, shortest_cut
from certlearn.models.forms import BlackBox, Scored
from certlearn.support.arrays import Floats, Mask

PLACES = 64
"""Edges are chosen among so many round numbers."""
BAND_NATS, BAND_SHARE = 1.5, 0.012
"""A third or later band must tell so much about the counted rows' outcomes: these nats, and this
share of all that the score tells. Every band widens the limits of the others."""
LEAST_UNITS, LEAST_SHARE = 20, 0.02
"""The counted units that a band should get, unless it stands out by `CLEAR` times its price."""
CLEAR = 4


def banded(
    form: Scored,
    scores: Floats,
    positive: Mask,
    weights: Floats | None,
    units: int,
    prevalence: Fraction | None = None,
) -> Scored:
    """The model with edges and, if it has a link, the mean of its risks in each band.

    `scores`, `positive` and `weights` are those of the design rows, and about `units` others will
    be counted. The link must not be "bands". The risks are for the population, as the link's are.
    With no design row there is one band, and no risk to print for it.
    """
    weights = np.ones(len(scores)) if weights is None else weights
    if not weights.any():
        return replace(form, edges=(), risks=())
    scores, positive, weights = scores[weights > 0], positive[weights > 0], weights[weights > 0]
    rates = np.ones(2)  # At which the negatives and the positives were sampled.
    if prevalence is not None:
        share = (weights[positive].sum() + 0.5) / (weights.sum() + 1)
        rates = np.array([(1 - share) / float(1 - prevalence), share / float(prevalence)])
    weights = weights / rates[positive.astype(np.int64)]
    risks = positive * 1.0 if form.link == "none" else form.risks_at(scores)
    # Another's scores may be far from the true risks, so the outcomes place their edges.
    expected = positive * 1.0 if isinstance(form.scorer, BlackBox) else risks
    form = replace(form, edges=_places(scores))
    cells, count = form.bands_at(scores), len(form.edges) + 1
    masses = np.array(
        [np.bincount(cells, weights * part, count) for part in (1 - expected, expected)]
    )
    masses = masses * rates[:, None]
    starts = _best_starts(masses * (max(units, 1) / masses.sum()))
    form = replace(form, edges=tuple(form.edges[start - 1] for start in starts))
    if form.link == "none":
        return form
    bands = form.bands_at(scores)
    means = np.bincount(bands, weights * risks) / np.bincount(bands, weights)
    return replace(form, risks=tuple(map(short_risk, means.tolist())))


def _places(scores: Floats) -> tuple[Decimal, ...]:
    """Round numbers between the scores, or near their quantiles. Rows lie on both sides of each."""
    ordered = np.sort(scores[np.isfinite(scores)])
    levels = np.unique(ordered)
    if len(levels) > PLACES:
        marks = ordered[np.arange(PLACES + 1) * (len(ordered) - 1) // PLACES]
        levels = np.unique(marks)
    edges = [plain(-shortest_cut(-high, -low)) for low, high in pairwise(levels.tolist())]
    below = np.searchsorted(ordered, [float(edge) for edge in edges])
    return tuple(edges[place] for place in np.unique(below, return_index=True)[1])


def _best_starts(masses: Floats) -> list[int]:
    """The first cell of each band but the first. `masses` has the negatives and positives."""
    bounds = _rising(masses)
    reached = np.pad(masses.cumsum(axis=1), ((0, 0), (1, 0)))[:, bounds]
    within = np.maximum(
        reached[:, None, :] - reached[:, :, None], 1e-12
    )  # From a bound to a later.
    sizes = within.sum(axis=0)
    fits = np.sum(within * np.log(within / sizes), axis=0)
    last = len(bounds) - 1
    if last < 2:
        return []
    price = BAND_NATS + BAND_SHARE * (np.trace(fits, 1) - fits[0, last])
    small = sizes < max(LEAST_UNITS, LEAST_SHARE * sizes[0, last])
    worths = np.round(fits - price * (1 + CLEAR * small), 6)
    worths[0, last] = -np.inf  # One band would say nothing of the score.
    best, before = np.zeros(last + 1), np.zeros(last + 1, np.int64)
    for end in range(1, last + 1):
        totals = best[:end] + worths[:end, end]
        best[end], before[end] = totals.max(), totals.argmax()
    starts = []
    while last := int(before[last]):
        starts.append(bounds[last])
    return starts[::-1]


def _rising(masses: Floats) -> list[int]:
    """Where runs of cells start, and the last ends, once neighbours whose risk falls are pooled."""

    def risk(start: int, end: int) -> float:
        return round(float(masses[1, start:end].sum() / masses[:, start:end].sum()), 9)

    bounds = [0]
    for end in range(1, masses.shape[1] + 1):
        while len(bounds) > 1 and risk(bounds[-2], bounds[-1]) >= risk(bounds[-1], end):
            bounds.pop()
        bounds.append(end)
    return bounds
