"""A comparison as a figure: each model's score interval beside its rank interval."""

from certlearn.display.charts import plot_format
from certlearn.display.words import exact_percent, inert
from certlearn.support.files import PathLike, atomic_output
from certlearn.tasks.compare.ranking import Comparison

_CONTENDER, _OTHER = "#0b5cad", "#6b7683"
_LONGEST_NAME = 48


def save_plot(comparison: Comparison, path: PathLike) -> None:
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator, PercentFormatter

    kind, models = plot_format(path), comparison.models
    figure = Figure(figsize=(10, min(1.5 + 0.24 * len(models), 200)), layout="constrained")
    scores, ranks = figure.subplots(1, 2, sharey=True, width_ratios=(3, 2))
    rows = range(len(models))
    colours = [_CONTENDER if model.rank_best == 1 else _OTHER for model in models]
    scores.hlines(rows, [m.lower for m in models], [m.upper for m in models], colours, lw=2)
    scores.scatter([model.score for model in models], rows, 22, colours, zorder=3)
    widths = [model.rank_worst - model.rank_best + 0.8 for model in models]
    ranks.barh(rows, widths, 0.5, [model.rank_best - 0.4 for model in models], color=colours)
    scores.set_yticks(rows, [_shortened(inert(model.name)) for model in models], parse_math=False)
    scores.set(xlabel="True score", ylim=(len(models) - 0.4, -0.6))
    if comparison.range == (0, 1):
        scores.xaxis.set_major_formatter(PercentFormatter(1))
    ranks.set(xlabel="True rank", xlim=(0.4, len(models) + 0.6))
    ranks.xaxis.set_major_locator(MaxNLocator(integer=True))
    for axes in (scores, ranks):
        axes.spines[["top", "right", "left"]].set_visible(False)
        axes.tick_params(left=False)
        axes.grid(axis="x", color="#e3e7eb")
        axes.set_axisbelow(True)
    figure.suptitle(
        "Blue models could be the best. The intervals of each panel hold together, "
        f"with {exact_percent(comparison.confidence)} confidence.",
        fontsize=11,
    )
    with atomic_output(path) as stream:
        figure.savefig(stream, format=kind, dpi=150)


def _shortened(name: str) -> str:
    half = _LONGEST_NAME // 2
    return name if len(name) <= _LONGEST_NAME else f"{name[:half]}…{name[1 - half :]}"
