"""The closure box, and the four strips of the proof that it can be learned."""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np

from certlearn import bounds
from certlearn.display.charts import BLUE, GREY, ORANGE, drawing
from certlearn.display.words import exact_percent, percent, plural
from certlearn.lectures.learners.result import Learned
from certlearn.lectures.plots.marks import scatter_labels
from certlearn.support.arrays import Floats, Mask
from certlearn.support.errors import InputError, inert

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_Sides = Sequence[Sequence[float]]
"""A rectangle, as ((left, right), (bottom, top))."""
_FACES = {"left": (0, 0), "right": (0, 1), "bottom": (1, 0), "top": (1, 1)}
"""For each face, its column and its end of that column's range."""
_EVEN_POINTS = 200_000


def closure_box(result: Learned, truth: _Sides | None = None) -> "Figure":
    """The rows and the box of the `result` of `closure` on two columns.

    Given the true box `truth` as ((left, right), (bottom, top)), the four strips between the two
    boxes, where all the errors lie, are shaded.
    """
    _check(result, "closure_box")
    true = None if truth is None else _corners(truth)
    with drawing(6, 6.2) as figure:
        axes = figure.subplots()
        if true is not None:
            learned = np.transpose([result.model.low, result.model.high])
            learned = np.clip(learned, true[:, :1], true[:, 1:])
            strips = [_strip(true, face, learned[face]) for face in _FACES.values()]
            for place, strip in enumerate([true] if _is_empty(result) else strips):
                label = "" if place else "error strips"
                _rectangle(axes, strip, color=ORANGE, alpha=0.3, lw=0, label=label)
        _boxes_and_rows(axes, result, true)
        axes.set_title(f"The smallest box around the positives of {plural(result.rows, 'row')}")
        figure.legend(loc="outside lower center", ncols=3)
    return figure


def closure_strips(result: Learned, truth: _Sides, source: Any = None) -> "Figure":
    """The proof for rectangles: a strip of mass ε/4 at each face, and the chance that it has a row.

    If all four hold a row, the learned box errs on at most ε.

    Args:
        result: What `closure` returned on two columns. Its `max_error` is ε.
        truth: The true box, as ((left, right), (bottom, top)).
        source: Many points, each equally likely, that stand for the distribution. By default it is
            uniform on the unit square.
    """
    _check(result, "closure_strips")
    true, rows = _corners(truth), np.column_stack([c.values for c in result.data.columns])
    if (_within(true, rows) != (result.data.target.values == 1)).any():
        raise InputError("The proof needs a true box that holds the positives and no other row.")
    points, goal = _source_points(source, rows), float(result.max_error or 0)
    inside = points[_within(true, points)]
    if len(inside) <= goal * len(points):
        raise InputError(
            f"The true box has a mass of {percent(len(inside) / len(points))}, so a box inside it "
            f"errs on at most {exact_percent(goal)}. To see strips, give closure a lower max_error."
        )
    # The thinnest closed strip of enough mass. Where points tie it may hold more than ε/4.
    needed, ordered = math.ceil(goal / 4 * len(points) - 1e-9), np.sort(inside, axis=0)
    strips = {
        name: _strip(true, (column, end), ordered[-needed if end else needed - 1, column])
        for name, (column, end) in _FACES.items()
    }
    empty = [name for name, strip in strips.items() if not _within(strip, rows).any()]
    with drawing(10, 5.2) as figure:
        left, right = figure.subplots(1, 2)
        for names, colour, label in (
            ([name for name in strips if name not in empty], BLUE, "strip with a row"),
            (empty, ORANGE, "empty strip"),
        ):
            style = {"color": colour, "alpha": 0.25, "lw": 0, "hatch": "///" * (names is empty)}
            for place, name in enumerate(names):
                _rectangle(left, strips[name], label="" if place else label, **style)
        _boxes_and_rows(left, result, true)
        outcome = f"Empty: {', '.join(empty)}" if empty else "Each holds a row"
        left.set_title(f"Four strips of mass ε/4 = {exact_percent(goal / 4)}\n{outcome}")
        left.legend(loc="upper center", bbox_to_anchor=(0.5, -0.12), ncols=3, fontsize=9)
        _chances(right, result, np.array([_within(strip, points) for strip in strips.values()]))
    return figure


def chance_of_a_row_in_each(strips: Mask, rows: Floats) -> Floats:
    """By inclusion and exclusion. `strips` has a line a strip, which marks the source's points."""
    total = np.ones(len(rows))
    for size in range(1, len(strips) + 1):
        for chosen in combinations(strips, size):
            total += (-1) ** size * (1 - np.any(chosen, axis=0).mean()) ** rows
    return total


def _chances(axes: "Axes", result: Learned, strips: Mask) -> None:
    from matplotlib.ticker import PercentFormatter

    assert result.max_error
    goal, confidence = float(result.max_error), float(1 - result.delta)
    needed = bounds.closure_rows(2, result.max_error, result.delta).rows
    rows = np.unique(np.linspace(0, 1.4 * max(needed, result.rows), 300).round())
    lightest = strips[[strips.sum(axis=1).argmin()]]
    axes.plot(rows, chance_of_a_row_in_each(lightest, rows), color=GREY, label="one given strip")
    axes.plot(rows, chance_of_a_row_in_each(strips, rows), color=BLUE, label="all four")
    floor = 1 - 4 * np.exp(-rows * goal / 4)
    axes.plot(rows, floor, color=ORANGE, ls="--", label="the proof's floor, 1 − 4·exp(−nε/4)")
    ensured = f"{plural(needed, 'row')} ensure {exact_percent(confidence)}"
    axes.plot(needed, confidence, "o", color=ORANGE, label=ensured)
    here = chance_of_a_row_in_each(strips, np.array([result.rows]))[0].clip(0, 1)
    label = f"this sample's {plural(result.rows, 'row')}: {here:.1%}"
    axes.plot(result.rows, here, "s", color=BLUE, label=label)
    axes.set(xlim=(0, rows[-1]), ylim=(0, 1.02), xlabel="Rows, n")
    axes.set_title("The chance of holding a row")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.12), ncols=2, fontsize=9)


def _source_points(source: Any, rows: Floats) -> Floats:
    if source is None:
        if not _within(np.array([(0, 1), (0, 1)]), rows).all():
            raise InputError("The rows leave the unit square. Give their distribution as source.")
        steps = np.arange(_EVEN_POINTS) + 0.5  # Golden-ratio steps spread evenly, with no ties.
        return np.column_stack([steps / _EVEN_POINTS, steps * (math.sqrt(5) - 1) / 2 % 1])
    points = _numbers(source)
    if points.shape[1:] != (2,) or not points.size or not np.isfinite(points).all():
        raise InputError("source must be points with two numbers each, as in an array of n by 2.")
    return points


def _check(result: Learned, name: str) -> None:
    if getattr(result, "learner", None) != "closure" or len(result.data.columns) != 2:
        raise InputError(f"{name} draws the result of closure on two columns.")


def _corners(truth: _Sides) -> Floats:
    sides = _numbers(truth)
    if sides.shape != (2, 2) or not np.isfinite(sides).all() or (np.diff(sides) < 0).any():
        raise InputError("truth must be ((left, right), (bottom, top)).")
    return sides


def _numbers(values: Any) -> Floats:
    """An empty array, if the values are not a block of numbers."""
    try:
        return np.asarray(values, float)
    except (TypeError, ValueError):
        return np.empty(0)


def _is_empty(result: Learned) -> bool:
    return result.model.low[0] > result.model.high[0]


def _strip(true: Floats, face: tuple[int, int], inner: float) -> Floats:
    """The part of the true box from one face up to `inner`."""
    strip, (column, end) = true.copy(), face
    strip[column, 1 - end] = inner
    return strip


def _within(sides: Floats, points: Floats) -> Mask:
    return np.all((sides[:, 0] <= points) & (points <= sides[:, 1]), axis=1)


def _rectangle(axes: "Axes", sides: Any, **style: Any) -> None:
    from matplotlib.patches import Rectangle

    (left, right), (bottom, top) = sides
    axes.add_patch(Rectangle((left, bottom), right - left, top - bottom, **style))


def _boxes_and_rows(axes: "Axes", result: Learned, true: Floats | None) -> None:
    data, box = result.data, result.model
    if true is not None:
        _rectangle(axes, true, fill=False, color=ORANGE, ls="--", label="true box")
    if not _is_empty(result):
        sides = zip(box.low, box.high, strict=True)
        _rectangle(axes, sides, fill=False, color=BLUE, lw=1.5, label="closure box")
    names = [f"label {inert(label)}" for label in data.schema.labels]
    first, second = data.columns
    scatter_labels(axes, first.values, second.values, data.target.values == 1, 16, names)
    axes.set(xlabel=inert(box.columns[0]), ylabel=inert(box.columns[1]))
