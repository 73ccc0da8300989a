"""The chance that a score ranks a negative above a positive: 1 − AUC."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Self

import numpy as np
from msgspec.structs import replace

from certlearn.certificate.claims.base import Issuing
from certlearn.certificate.claims.risk.base import RiskClaim, scored_form
from certlearn.certificate.statistic import Statistic
from certlearn.certificate.tally import LOSS_SCALE, Tally
from certlearn.models.forms import Scored
from certlearn.support.arrays import Floats
from certlearn.support.rounding import rounded_down, rounded_up


class AucClaim(RiskClaim, frozen=True, kw_only=True, tag="auc"):
    """`auc`: each class is dealt into blocks in hash order, as many as the smaller has rows.

    A block is a unit, and its loss is its share of wrongly ordered pairs, a tie counting half.
    `auc_seen` is the AUC over all pairs of counted rows; no floor is stated above it.
    """

    auc_seen: float | None = None

    @property
    def about(self) -> str:
        return "pairs ranked wrongly"

    @classmethod
    def planned(cls, issuing: Issuing) -> Iterator[Self]:
        if issuing.schema is not None and issuing.spec.states_auc(issuing.schema):
            yield from (cls(**fields) for fields in cls.scoped(issuing, "auc"))

    def statistic(self, tally: Tally, issuing: Issuing) -> Statistic:
        positives, negatives = _scores_by_class(tally, scored_form(issuing))
        blocks = min(len(positives), len(negatives))
        if not blocks:
            return Statistic(0, 0.0, np.zeros(0), np.zeros(0, np.int64))
        places = np.arange(max(len(positives), len(negatives))) % blocks
        if len(positives) == blocks:
            positives = positives[places]
        else:
            negatives = negatives[places]
        halves = 2 * (positives < negatives) + (positives == negatives)
        halves = np.bincount(places, halves).astype(np.int64)
        if self.side == "lower":
            halves = 2 * np.bincount(places) - halves
        losses = -(-halves * (LOSS_SCALE // 2) // np.bincount(places))
        total = rounded_up(Fraction(int(losses.sum()), LOSS_SCALE))
        return Statistic(blocks, total, losses / LOSS_SCALE, np.ones(blocks, np.int64))

    def bounded(self, count: Statistic, issuing: Issuing, bits: float) -> Self:
        seen = auc_of(*_scores_by_class(issuing.tally_in(self.subgroup), scored_form(issuing)))
        return replace(super().bounded(count, issuing, bits), theorem="auc", auc_seen=seen)

    @property
    def auc_lower(self) -> float:
        return min(rounded_down(1 - Fraction(self.upper or 0.0)), self.auc_seen or 0.0)


def auc_of(positives: Floats, negatives: Floats) -> float | None:
    """The share of pairs that are in the right order, a tie counting half. Rounds down."""
    if not (pairs := len(positives) * len(negatives)):
        return None
    ranked = np.sort(negatives)
    halves = np.searchsorted(ranked, positives) + np.searchsorted(ranked, positives, "right")
    return rounded_down(Fraction(int(halves.sum()), 2 * pairs))


def _scores_by_class(tally: Tally, form: Scored) -> tuple[Floats, Floats]:
    """Each class's scores in hash order. No two rows have one hash, so a cell is one row."""
    order = np.argsort(tally.facts["draw"])
    scores, positive = tally.score[order], tally.truth[order] == tally.labels.index(form.positive)
    return scores[positive], scores[~positive]
