"""The chart of `audit`: a panel for each bound."""

import math
from typing import TYPE_CHECKING

import numpy as np

from certlearn.display.charts import BLUE, GREY, ORANGE, drawing
from certlearn.display.words import capitalised, plural
from certlearn.lectures.learners.text import is_difference
from certlearn.support.errors import inert
from certlearn.tasks.audit.text import audit_heading, quantity_name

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

    if not method.is_ceiling:
        _histogram(axes, method)
        return
    true, upper = np.array(method.values[:trials]), np.clip(method.uppers[:trials], 0, 1)
    top = 1.08 * max(true.max(), upper.max(), 1e-3)
    axes.fill_between([0, top], 0, [0, top], color=ORANGE, alpha=0.08, lw=0)
    axes.plot([0, top], [0, top], color=GREY, lw=0.8)
    axes.scatter(true, upper, 10, np.where(true > upper, ORANGE, BLUE), alpha=0.6, lw=0)
    axes.set(xlim=(-top / 50, top), ylim=(0, top), xlabel="True error", ylabel="Ceiling")
    axes.set_title(f"{inert(method.name)}: {plural(method.violations, 'violation')}")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    axes.locator_params(nbins=5)


def _histogram(axes: "Axes", method: "MethodAudit") -> None:
    """The quantity over the trials, and the bound. A claim in expectation is about their means."""
    scale = 100 if method.is_share else 1
    values, limits = scale * np.array(method.values), scale * np.array(method.uppers)
    both = np.append(values, limits[np.isfinite(limits)])
    margin = np.ptp(both) / 20 or 0.5
    edges = np.linspace(both.min() - margin, both.max() + margin, 31).tolist()
    axes.hist(values, edges, color=BLUE, alpha=0.45)
    if method.varies:
        axes.hist(limits, edges, color=ORANGE, histtype="step")
    if method.kind == "expectation":
        axes.axvline(scale * method.mean_value, color=BLUE, label="mean")
    name = "ceiling" if method.side == "upper" else "floor"
    axes.axvline(
        scale * method.mean_upper, color=ORANGE, ls="--", label="mean " * method.varies + name
    )
    axes.set_ylim(0, 1.2 * axes.get_ylim()[1])
    axes.legend(loc="upper center", ncols=2, fontsize=8, frameon=True, framealpha=1, edgecolor="w")
    unit = ", points" if is_difference(method.quantity) else ", %"
    axes.set(xlabel=capitalised(quantity_name(method)) + unit * method.is_share, ylabel="Trials")
    axes.set_title(f"{inert(method.name)}: {method.verdict}")
    axes.locator_params(nbins=5)
    axes.locator_params("y", integer=True)
