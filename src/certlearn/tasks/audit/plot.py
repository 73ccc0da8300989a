"""The chart of `audit`."""

import math
from typing import TYPE_CHECKING

import numpy as np

from certlearn.display.charts import BLUE, GREY, ORANGE, new_figure
from certlearn.display.words import inert, plural
from certlearn.support.errors import InputError
from certlearn.tasks.audit.text import audit_heading
from certlearn.tasks.audit.trials import Audit

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def audit(result: Audit) -> "Figure":
    """Each trial's ceiling against its true error, a panel a method. Below the line is wrong."""
    from matplotlib.ticker import PercentFormatter

    if not isinstance(result, Audit):
        raise InputError("audit draws the result of certlearn.audit.")
    across = min(len(result.methods), 3)
    down = math.ceil(len(result.methods) / across)
    figure = new_figure(max(3.3 * across, 6), 0.5 + (3.3 if across > 1 else 5) * down)
    for place, method in enumerate(result.methods):
        axes = figure.add_subplot(down, across, place + 1)
        true, upper = np.array(method.true_errors), np.clip(method.uppers, 0, 1)
        top = 1.08 * max(true.max(), upper.max(), 1e-3)
        axes.fill_between([0, top], 0, [0, top], color=ORANGE, alpha=0.08, lw=0)
        axes.plot([0, top], [0, top], color=GREY, lw=0.8)
        axes.scatter(true, upper, 10, np.where(true > upper, ORANGE, BLUE), alpha=0.6, lw=0)
        axes.set(xlim=(-top / 50, top), ylim=(0, top), xlabel="True error", ylabel="Ceiling")
        title = f"{inert(method.name)}: {plural(method.violations, 'violation')}"
        axes.set_title(title, fontsize=11, parse_math=False)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(PercentFormatter(1))
        axes.locator_params(nbins=5)
    figure.suptitle(audit_heading(result), fontsize=10, parse_math=False, wrap=True)
    return figure
