"""How a score sorted the counted rows, for a report's curves. No claim rests on it."""

from typing import Annotated

import numpy as np
from msgspec import Meta

from certlearn.certificate.claims.base import Issuing
from certlearn.certificate.record import Record
from certlearn.certificate.tally import Tally
from certlearn.models.forms import Scored
from certlearn.support.arrays import Floats, Ints

MOST_STEPS = 100
MOST_SUBGROUPS = 12
FEWEST_ROWS = 10
"""Scores are pooled into steps of at least so many rows, so that none tells of a single row."""

Share = Annotated[float, Meta(ge=0, le=1)]


class Curve(Record, frozen=True, kw_only=True):
    """The `steps`, highest scores first: the shares of all rows that are positives in each, and
    negatives in each, and its mean risk if the score has risks. Shares are reweighted as the claims
    are. `auc` and `ks` are from the scores before pooling.
    """

    subgroup: str | None
    auc: Share
    ks: Share
    steps: tuple[tuple[Share, Share, Share | None], ...]

    @property
    def base_rate(self) -> float:
        return min(sum(step[0] for step in self.steps), 1.0)


def curves_of(issuing: Issuing) -> tuple[Curve, ...]:
    """For all rows, and for each subgroup if there are few. Each needs both outcomes."""
    if issuing.spec.task != "risk":
        return ()
    scopes = issuing.scopes if len(issuing.subgroups) <= MOST_SUBGROUPS else [None]
    found = (_curve(issuing.tally_in(name), name, issuing) for name in scopes)
    return tuple(curve for curve in found if curve is not None)


def _curve(tally: Tally, subgroup: str | None, issuing: Issuing) -> Curve | None:
    form = issuing.model.form
    if not isinstance(form, Scored) or tally.rows.sum() < FEWEST_ROWS:
        return None
    lowered, places = np.unique(-tally.score, return_inverse=True)
    is_positive, weights = tally.truth == tally.labels.index(form.positive), _weights(tally)
    positives, negatives = (np.bincount(places, weights * w) for w in (is_positive, ~is_positive))
    if not (positives.any() and negatives.any()):
        return None
    rate = float(issuing.spec.prevalence or positives.sum() / weights.sum())
    found, alarms = positives / positives.sum(), negatives / negatives.sum()
    starts = _starts(np.bincount(places, tally.rows).astype(np.int64))
    mass = rate * found + (1 - rate) * alarms
    risks: list[float | None] = [None] * len(starts)
    if form.link != "none":
        totals = np.maximum(np.add.reduceat(mass, starts), 1e-300)
        risks = [*_short(np.add.reduceat(mass * form.risks_at(-lowered), starts) / totals, 3)]
    shares = (_short(np.add.reduceat(x, starts), 5) for x in (rate * found, (1 - rate) * alarms))
    ordered = (alarms * (np.cumsum(found) - found / 2)).sum()
    auc, ks = _short(np.array([ordered, np.abs(np.cumsum(found - alarms)).max()]), 5)
    return Curve(subgroup=subgroup, auc=auc, ks=ks, steps=tuple(zip(*shares, risks, strict=True)))


def _weights(tally: Tally) -> Floats:
    """Of each cell: a group counts once, and a row by its sampling weight."""
    if "group" in tally.facts:
        groups = np.unique(tally.facts["group"], return_inverse=True)[1]
        return np.divide(tally.rows, np.bincount(groups, tally.rows)[groups], dtype=float)
    return np.multiply(tally.rows, tally.facts.get("weight", 1.0), dtype=float)


def _starts(rows: Ints) -> list[int]:
    """Where each step starts, given the rows at each distinct score."""
    so_far = np.cumsum(rows)
    even = 0 if len(rows) <= MOST_STEPS else -(-so_far[-1] // MOST_STEPS)
    least = max(FEWEST_ROWS, even)
    starts, taken = [0], 0
    while (last := int(np.searchsorted(so_far, taken + least))) < len(rows):
        if so_far[-1] - (taken := so_far[last]) < FEWEST_ROWS:
            break
        starts.append(last + 1)
    return starts


def _short(shares: Floats, digits: int) -> list[float]:
    return [min(float(f"{share:.{digits}g}"), 1.0) for share in shares]
