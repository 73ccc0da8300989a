"""A comparison as a figure: each model's score interval beside its rank interval."""

from typing import TYPE_CHECKING

from certlearn.display.charts import BLUE, GREY, drawing
from certlearn.display.words import exact_percent
from certlearn.support.errors import inert

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from certlearn.tasks.compare.result import Compared

_LONGEST_NAME = 48


def intervals_figure(comparison: "Compared") -> "Figure":
    from matplotlib.ticker import MaxNLocator, PercentFormatter

    models, rows = comparison.models, range(len(comparison.models))
    names = [_shortened(inert(model.name)) for model in models]
    colours = [BLUE if model.rank_best == 1 else GREY for model in models]
    with drawing(6 + max(map(len, names)) / 12, min(1.5 + 0.24 * len(models), 200)) as figure:
        scores, ranks = figure.subplots(1, 2, sharey=True, width_ratios=(3, 2))
        scores.hlines(rows, [m.lower for m in models], [m.upper for m in models], colours, lw=2)
        scores.scatter([model.score for model in models], rows, 22, colours, zorder=3)
        widths = [model.rank_worst - model.rank_best + 0.8 for model in models]
        ranks.barh(rows, widths, 0.5, [model.rank_best - 0.4 for model in models], color=colours)
        scores.set_yticks(rows, names)
        scores.set(
            xlabel="True score" + " (lower is better)" * comparison.lower_is_better,
            ylim=(len(models) - 0.4, -0.6),
        )
        if comparison.range == (0, 1):
            scores.xaxis.set_major_formatter(PercentFormatter(1))
        ranks.set(xlabel="True rank", xlim=(0.4, len(models) + 0.6))
        ranks.xaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))
        for axes in (scores, ranks):
            axes.spines["left"].set_visible(False)
            axes.tick_params(left=False)
            axes.grid(axis="x", color="#e3e7eb")
            axes.set_axisbelow(True)
        figure.suptitle(
            "Blue models could be the best.\nThe intervals of each panel hold together, "
            f"with {exact_percent(comparison.confidence)} confidence.",
            fontsize=11,
        )
    return figure


def _shortened(name: str) -> str:
    half = _LONGEST_NAME // 2
    return name if len(name) <= _LONGEST_NAME else f"{name[:half]}…{name[1 - half :]}"
