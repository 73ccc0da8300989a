"""The charts of a risk: calibration, the ROC curve and the decision curve."""

from typing import TYPE_CHECKING, Literal

import numpy as np

from certlearn.certificate.curves import Curve
from certlearn.display.charts import BLUE, GREY, ORANGE, drawing
from certlearn.display.html.blocks import Plot
from certlearn.support.arrays import Floats
from certlearn.tasks.certified.risks import RiskFigures

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Corner = Literal["upper left", "upper right", "lower right"]


def risk_plots(figures: RiskFigures, size: float, point: tuple[float, float] | None) -> list[Plot]:
    """`point` is the model's own place on the ROC curve, if it has a threshold."""
    plots, curve = [_calibration(figures, size)], figures.curve
    if curve is not None and 0 < curve.base_rate < 1:
        plots.append(_roc(curve, size, point))
        if all(risk is not None for _, _, risk in curve.steps):
            plots.append(_decisions(curve, size))
    return plots


def net_benefit(curve: Curve, thresholds: Floats) -> Floats:
    """Of acting from each risk up: true positives a row, less false ones weighed by the odds."""
    positives, negatives, risks = np.array(curve.steps, float).T
    acts = risks >= thresholds[:, None]
    return acts @ positives - acts @ negatives * thresholds / (1 - thresholds)


def _calibration(figures: RiskFigures, size: float) -> Plot:
    counted = [(at, band) for at, band in enumerate(figures.bands) if band.rows]
    has_risks = figures.bands[0].risk is not None
    places = [at + 1 if band.risk is None else band.risk for at, band in counted]
    lower, upper = [band.lower for _, band in counted], [band.upper for _, band in counted]
    top = min(1.08 * max([0.01, *upper, *places * has_risks]), 1.02)
    with drawing(size, size) as chart:
        axes = chart.subplots()
        axes.vlines(places, lower, upper, BLUE, lw=5, alpha=0.35, label="guaranteed")
        seen = [figures.seen[at] or 0.0 for at, _ in counted]
        axes.plot(places, seen, "o", color=BLUE, ms=4, label="seen", clip_on=False)
        axes.set(ylim=(0, top), ylabel="True risk")
        if has_risks:
            axes.plot([0, top], [0, top], ":", color=GREY, lw=1)
            axes.set(xlim=(0, top), xlabel="Stated risk")
        else:
            axes.set(xlim=(0.5, len(figures.bands) + 0.5), xlabel="Band")
            axes.locator_params("x", integer=True, min_n_ticks=1)
        _finish(axes, "Calibration" if has_risks else "Risk by band", "xy" if has_risks else "y")
    return Plot(chart, "The true risk of each band, with its interval")


def _roc(curve: Curve, size: float, point: tuple[float, float] | None) -> Plot:
    found, alarms = np.cumsum([(0.0, 0.0), *(step[:2] for step in curve.steps)], axis=0).T
    with drawing(size, size) as chart:
        axes = chart.subplots()
        axes.plot([0, 1], [0, 1], ":", color=GREY, lw=1)
        axes.plot(alarms / (alarms[-1] or 1), found / found[-1], color=BLUE, clip_on=False)
        if point is not None:
            axes.plot(*point, "o", color=ORANGE, ms=6, label="threshold", clip_on=False)
        axes.set(xlim=(0, 1), ylim=(0, 1), xlabel="1 − specificity", ylabel="Sensitivity")
        _finish(axes, "ROC curve (seen)", "xy", "lower right")
    return Plot(chart, "Sensitivity against the rate of false alarms")


def _decisions(curve: Curve, size: float) -> Plot:
    rate, highest = curve.base_rate, max(risk or 0.0 for _, _, risk in curve.steps)
    thresholds = np.linspace(0, min(1.15 * max(highest, rate), 0.95), 120)
    with drawing(size, size) as chart:
        axes = chart.subplots()
        benefit = net_benefit(curve, thresholds)
        axes.plot(thresholds, benefit, color=BLUE, label="act on the model", zorder=3)
        on_all = rate - (1 - rate) * thresholds / (1 - thresholds)
        axes.plot(thresholds, on_all, "--", color=ORANGE, lw=1, label="act on all")
        axes.axhline(0, color=GREY, lw=1, label="act on none")
        axes.set(xlim=(0, thresholds[-1]), ylim=(-0.2 * rate, 1.3 * rate))
        axes.set(xlabel="Risk at which to act", ylabel="Net benefit")
        _finish(axes, "Decision curve (seen)", "x", "upper right")
    return Plot(chart, "Net benefit against the risk at which one acts")


def _finish(axes: "Axes", title: str, in_percent: str, legend: Corner = "upper left") -> None:
    axes.set_title(title, fontsize=10)
    axes.locator_params(nbins=4)
    axes.tick_params(labelsize=8)
    for name, axis in {"x": axes.xaxis, "y": axes.yaxis}.items():
        axis.label.set_fontsize(9)
        if name in in_percent:
            axis.set_major_formatter(lambda value, _: f"{100 * value:g}%")
    if axes.get_legend_handles_labels()[0]:
        axes.legend(loc=legend, fontsize=8, handlelength=1.4, borderaxespad=0.2)
