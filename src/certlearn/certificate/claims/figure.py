"""The figures that people decide by, each as some rows and a loss on them."""

from collections.abc import Iterator
from typing import Self

import numpy as np

from certlearn.certificate.claims.base import Claim, Issuing
from certlearn.certificate.claims.error import has_mean_loss
from certlearn.certificate.spec import Figure
from certlearn.certificate.statistic import Statistic
from certlearn.certificate.tally import Tally
from certlearn.models.forms import REFER, BlackBox, rule_labels
from certlearn.support.arrays import Floats, Mask

NAMES: dict[Figure, str] = {
    "sensitivity": "positives missed",
    "specificity": "false alarms among negatives",
    "precision": "false alarms among alarms",
    "npv": "positives among those cleared",
    "f1": "errors among positives and alarms",
    "cost": "cost, over that of the dearer mistake",
    "coverage": "rows referred",
    "answered error": "error among rows answered",
    "cover": "rows outside the interval",
}
"""What the loss behind each figure counts."""


class FigureClaim(Claim, frozen=True, kw_only=True, tag="figure"):
    """One more figure of the model's answers. Each is a set of its own."""

    figure: Figure

    @property
    def about(self) -> str:
        return NAMES[self.figure]

    @classmethod
    def planned(cls, issuing: Issuing) -> Iterator[Self]:
        spec, form = issuing.spec, issuing.model.form
        if issuing.model.half_width is not None and "cover" not in spec.goals and not issuing.index:
            yield cls(together="cover", model=0, figure="cover")
        if not (issuing.labels and has_mean_loss(issuing)):
            return
        assert issuing.schema is not None
        refers = not isinstance(form, BlackBox) and REFER in rule_labels(form)
        wanted: dict[Figure, bool] = {
            "npv": spec.positive is not None,
            "f1": spec.positive is not None and issuing.schema.group is None,
            "cost": spec.cost is not None,
            "coverage": refers or "answered error" in spec.goals,
            "answered error": refers and "answered error" not in spec.goals,
        }
        yield from (cls(together=name, model=0, figure=name) for name in wanted if wanted[name])

    def statistic(self, tally: Tally, issuing: Issuing) -> Statistic:
        return figure_count(self.figure, tally, issuing)


def figure_count(
    figure: Figure, tally: Tally, issuing: Issuing, *, flipped: bool = False
) -> Statistic:
    """The units behind a figure, and their losses. With `flipped`, 1 − each loss."""
    where, loss = _rows_and_loss(figure, tally, issuing)
    return tally.count(where, loss, flipped=flipped)


def _rows_and_loss(
    figure: Figure, tally: Tally, issuing: Issuing
) -> tuple[Mask | slice, Mask | Floats | None]:
    every, spec = slice(None), issuing.spec
    if figure == "error":
        return every, None
    if figure == "cover":
        assert issuing.model.half_width is not None
        reach = float(issuing.model.half_width)
        return every, ~((tally.score - reach <= tally.truth) & (tally.truth <= tally.score + reach))
    answered = tally.answer >= 0
    if figure in ("coverage", "answered error"):
        return (every, ~answered) if figure == "coverage" else (answered, None)
    place = tally.labels.index(str(spec.positive))
    positive, alarm = tally.truth == place, tally.answer == place
    cleared = answered & ~alarm
    if figure == "cost":  # A row with no answer costs as much as a wrong one.
        cost = float(spec.cost or 1)
        dearer = max(cost, 1.0)
        return every, np.where(positive, ~alarm * (cost / dearer), ~cleared * (1 / dearer))
    return {
        "sensitivity": (positive, ~alarm),
        "specificity": (~positive, ~cleared),
        "precision": (alarm, ~positive),
        "npv": (cleared, positive),
        "f1": (positive | ~cleared, ~(positive & alarm)),
    }[figure]
