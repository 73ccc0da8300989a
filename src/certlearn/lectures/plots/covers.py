"""A cover, its size against γ, and the bound that follows."""

import math
from typing import TYPE_CHECKING

import numpy as np

from certlearn import bounds
from certlearn.display.charts import BLUE, GREY, ORANGE, drawing
from certlearn.display.words import plural, rounded
from certlearn.lectures.covers.linear import BallCover, IntervalCover, NoCover, ball_cover
from certlearn.lectures.covers.listed import LEAST_GAMMA, ListedCover
from certlearn.lectures.plots.marks import coordinates
from certlearn.support.errors import InputError
from certlearn.support.options import whole

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_DRAWN = 1_000
"""Beyond so many points or models, a cover would be drawn as one blot."""


def cover(result: IntervalCover | BallCover | NoCover | ListedCover, rows: int = 1_000) -> "Figure":
    """A cover, the size of covers against γ, and the bound on the gap that each γ gives.

    The cover itself is drawn in one or two dimensions, with up to 1,000 points or listed models.
    For thresholds, the picture shows one that a list misses.

    Args:
        result: What `covers.cover_of` returned.
        rows: The sample size for the bound. For a listed class, they are drawn from its points.
    """
    if not isinstance(result, IntervalCover | BallCover | NoCover | ListedCover):
        raise InputError("cover draws the result of covers.cover_of.")
    rows = whole(rows, "rows", 1)
    if isinstance(result, NoCover):
        return _escape(result)
    if isinstance(result, ListedCover):
        sizes, width = list(result.sizes), result.distances.width
        sizes.append((max(1.3 * sizes[-1][0], result.gamma), sizes[-1][1]))
        is_drawn = len(result.distances.names) <= _MOST_DRAWN
    else:
        dimensions = result.dimensions if isinstance(result, BallCover) else 1
        gammas = np.geomspace(max(min(result.gamma, rows**-0.5) / 30, LEAST_GAMMA), 1, 150)
        sizes, width = [(g, ball_cover(g, dimensions).size) for g in gammas.tolist()], 2
        is_drawn = dimensions <= 2 and result.size <= _MOST_DRAWN
    with drawing(3.7 * (2 + is_drawn), 4.1) as figure:
        *first, middle, last = figure.subplots(1, 2 + is_drawn)
        for axes in first:
            if isinstance(result, ListedCover):
                _members(axes, result)
            else:
                _balls(axes, result)
        _sizes(middle, sizes, result)
        _bound(last, sizes, width, rows, result)
    return figure


def _balls(axes: "Axes", result: IntervalCover | BallCover) -> None:
    from matplotlib.patches import Circle

    points = result.points
    if isinstance(result, IntervalCover):
        axes.plot([-1, 1], [0, 0], color=ORANGE, label="the class")
        axes.set(xlabel="w", yticks=[])
        axes.spines["left"].set_visible(False)
        points = np.column_stack([points, np.zeros(len(points))])
    else:
        axes.add_patch(Circle((0, 0), 1, fill=False, color=ORANGE, lw=1.5, label="the class"))
        axes.set(xlabel="w₁", ylabel="w₂")
    for point in points:
        axes.add_patch(Circle(point, result.gamma, fc=(BLUE, 0.08), ec=(BLUE, 0.4), lw=0.6))
    axes.scatter(points[:, 0], points[:, 1], 10, BLUE, zorder=3, label="the cover")
    reach = (-1.05 - result.gamma, 1.05 + result.gamma)
    axes.set(xlim=reach, ylim=reach, aspect="equal", adjustable="box")
    axes.set_title(f"A {result.gamma:g}-cover, with {plural(len(points), 'point')}")
    _legend(axes)


def _members(axes: "Axes", result: ListedCover) -> None:
    distances, points = result.distances, coordinates(result.distances.data)
    along = np.arange(distances.data.count) + 1.0
    axes.set(xlabel="Point", ylabel="Loss" if distances.of_losses else "Answer")
    if points is not None and points.shape[1] == 1:
        along = points[:, 0]
        axes.set_xlabel("x")
    order = np.argsort(along)[:: -(-len(along) // 300)]
    x, values = along[order], distances.values[:, order]
    axes.plot(x, values.T, color=GREY, lw=0.5, alpha=0.7)[0].set_label("the class")
    for line in values[list(result.places)]:
        axes.fill_between(x, line - result.gamma, line + result.gamma, color=BLUE, alpha=0.1, lw=0)
    axes.plot(x, values[list(result.places)].T, color=BLUE)[0].set_label("the cover, ± γ")
    axes.set_title(f"A {result.gamma:g}-cover: {result.size:,} of {plural(len(values), 'model')}")
    _legend(axes)


def _sizes(
    axes: "Axes", sizes: list[tuple[float, int]], result: IntervalCover | BallCover | ListedCover
) -> None:
    """In powers of ten, as a size may pass the largest float."""
    gammas, powers = zip(*((gamma, math.log10(size)) for gamma, size in sizes), strict=True)
    label = "at most" if isinstance(result, BallCover) else "covers found"
    axes.step(gammas, powers, where="post", color=BLUE, label=label)
    axes.plot(result.gamma, math.log10(result.size), "o", color=ORANGE, label="this cover")
    axes.set(xlabel="γ", ylabel="Size", ylim=(-0.03 * max(*powers, 1), 1.05 * max(*powers, 1)))
    axes.set_xscale("linear" if isinstance(result, ListedCover) else "log")
    axes.locator_params("y", integer=True, nbins=6)
    axes.yaxis.set_major_formatter(lambda p, _: f"{10**p:,.0f}" if p < 7 else f"1e{p:.0f}")
    axes.set_title("A finer cover is larger")
    _legend(axes)


def _bound(
    axes: "Axes",
    sizes: list[tuple[float, int]],
    width: float,
    rows: int,
    result: IntervalCover | BallCover | ListedCover,
) -> None:
    gammas = np.array([gamma for gamma, _ in sizes])
    finite = np.array([bounds.finite_expected(size, rows, width).value for _, size in sizes])
    total, here = 2 * gammas + finite, result.bound(rows).value
    marker = "." if isinstance(result, ListedCover) else ""
    axes.plot(gammas, total, color=BLUE, marker=marker, label="the bound: their sum")
    axes.plot(gammas, 2 * gammas, color=GREY, ls=":", label="rounding, 2γ")
    axes.plot(gammas, finite, color=GREY, ls="--", label="the finite class")
    axes.plot(result.gamma, here, "o", color=ORANGE, label=f"this cover: {rounded(here, 'up')}")
    axes.set(xlabel="γ", ylabel="Gap on average, at most", ylim=(0, 1.6 * max(here, total[0])))
    axes.set_xscale("linear" if isinstance(result, ListedCover) else "log")
    best = rounded(round(gammas[total.argmin()], 8), "nearest", 2)
    axes.set_title(f"On {plural(rows, 'row')},\nleast near γ = {best}")
    _legend(axes)


def _escape(result: NoCover) -> "Figure":
    cuts = np.linspace(-0.8, 0.8, 5)
    missed, _ = result.escape(cuts)
    with drawing(7, 3.8) as figure:
        axes = figure.subplots()
        for level, cut in enumerate([*cuts, missed]):
            colour = BLUE if level < len(cuts) else ORANGE
            axes.plot([-1, cut, cut, 1], level + np.array([0.6, 0.6, 0, 0]), color=colour)
        for level, cut in enumerate(cuts):
            label = "" if level else "where the two disagree, and their losses differ by 1"
            shade = {"color": ORANGE, "alpha": 0.2, "lw": 0, "label": label}
            axes.fill_between([cut, missed], level, level + 0.6, **shade)  # type: ignore[arg-type]
        names = [*(f"listed: t = {cut:.1f}" for cut in cuts), f"missed: t = {missed:.1f}"]
        axes.set_yticks(np.arange(len(names)) + 0.3, names)
        axes.set(xlabel="x", title="Any list of thresholds sign(t − x) misses another")
        figure.legend(loc="outside lower center")
    return figure


def _legend(axes: "Axes") -> None:
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.16), ncols=2, fontsize=9)
