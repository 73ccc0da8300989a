"""The chart of `audit`: each trial's ceiling against its true error."""

import math
from typing import TYPE_CHECKING

import numpy as np

from certlearn.display.charts import BLUE, GREY, ORANGE, drawing
from certlearn.display.words import plural
from certlearn.support.errors import inert
from certlearn.tasks.audit.text import audit_heading

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from certlearn.tasks.audit.result import Audited, MethodAudit

_PANEL = 3.3  # Inches.


def audit_figure(result: "Audited") -> "Figure":
    """Every method's panel, under one heading."""
    across = min(len(result.methods), 3)
    down = math.ceil(len(result.methods) / across)
    with drawing(max(_PANEL * across, 6), 0.5 + (_PANEL if across > 1 else 5) * down) as figure:
        for place, method in enumerate(result.methods):
            _draw(figure.add_subplot(down, across, place + 1), method, method.trials)
        figure.suptitle(audit_heading(result), fontsize=10, wrap=True)
    return figure


def method_figure(method: "MethodAudit", trials: int) -> "Figure":
    """One panel, of the first `trials` trials. A page sets panels side by side as they fit."""
    with drawing(_PANEL, _PANEL) as figure:
        _draw(figure.add_subplot(), method, trials)
    return figure


def _draw(axes: "Axes", method: "MethodAudit", trials: int) -> None:
    from matplotlib.ticker import PercentFormatter

    true, upper = np.array(method.true_errors[:trials]), np.clip(method.uppers[:trials], 0, 1)
    top = 1.08 * max(true.max(), upper.max(), 1e-3)
    axes.fill_between([0, top], 0, [0, top], color=ORANGE, alpha=0.08, lw=0)
    axes.plot([0, top], [0, top], color=GREY, lw=0.8)
    axes.scatter(true, upper, 10, np.where(true > upper, ORANGE, BLUE), alpha=0.6, lw=0)
    axes.set(xlim=(-top / 50, top), ylim=(0, top), xlabel="True error", ylabel="Ceiling")
    axes.set_title(f"{inert(method.name)}: {plural(method.violations, 'violation')}")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    axes.locator_params(nbins=5)
