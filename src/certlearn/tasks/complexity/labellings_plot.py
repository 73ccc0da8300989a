"""The labellings of a few rows, each with a member of the class that gives it."""

import math
import re
import textwrap
from contextlib import nullcontext, suppress
from dataclasses import replace
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from certlearn.display.charts import BLUE, ORANGE, drawing
from certlearn.display.words import capitalised, plural
from certlearn.families.problem import Budget, Problem
from certlearn.lectures.classes.rule_text import rule_of
from certlearn.lectures.classes.samples import relabelled
from certlearn.lectures.complexity.rademacher import DEFAULT_WORK
from certlearn.lectures.complexity.shattering import MOST_LISTED
from certlearn.lectures.plots.marks import coordinates, scatter_labels
from certlearn.support.arrays import Floats, Mask
from certlearn.support.errors import InputError, inert
from certlearn.tasks.complexity.result import Complexity

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_STEPS = 150
"""A member is shaded by its answers on a grid with so many steps a side."""
_MOST_WIDENED = 64
"""A limit on rows × columns², as the searches in the plane are slower."""
_PANEL, _LETTERS = 1.9, 28
"""A panel's width, in inches and in letters of its caption."""


def labellings(result: Complexity) -> "Figure":
    """A panel for each labelling in the `result` of `complexity`, with a member that gives it.

    On up to six rows, those that no member gives are shown too.
    """
    listed = getattr(result, "labellings", None)
    if listed is None:
        raise InputError(
            f"labellings draws a result of complexity with at most {MOST_LISTED} labellings. "
            + getattr(result, "reasons", {}).get("projection_size", "Use fewer rows.")
        )
    every = 2**result.rows
    shown = list(product((0, 1), repeat=result.rows)) if every <= MOST_LISTED else listed
    projection = result.family.projection(result.data, Budget(DEFAULT_WORK))
    points = coordinates(result.data) if result.family.needs_target else None
    members = {
        labels: _with_margin(result, points, labels) or projection.member(labels)
        for labels in listed
    }
    captions = {labels: _caption(result, member) for labels, member in members.items()}
    places = np.arange(result.rows, dtype=float)[:, None] if points is None else points
    grid, is_flat = _grid(places), places.shape[1] == 1
    same = (places[:, None] == places).all(axis=2)
    # On a line, equal rows are stacked so that each one's label can be seen.
    y = (2 * np.tril(same).sum(axis=1) - 1) / same.sum(axis=1) - 1 if is_flat else places[:, 1]
    across = min(len(shown), 4 if len(shown) <= 16 else 8)
    down, lines = math.ceil(len(shown) / across), max(map(len, captions.values()))
    height = (0.45 if is_flat else 1.35) + 0.15 * (lines + 1)
    with drawing(max(_PANEL * across, 6.5), 0.6 + down * height) as figure:
        for place, labels in enumerate(shown):
            axes = figure.add_subplot(down, across, place + 1, xticks=[], yticks=[])
            axes.set(xlim=grid[[0, -1], 0], ylim=(-1, 1) if is_flat else grid[[0, -1], 1])
            scatter_labels(axes, places[:, 0], y, np.array(labels, bool), 45)
            if labels not in members:
                _mark_missing(axes)
                continue
            axes.spines[:].set(color="#c9cfd6", visible=True)
            axes.set_title("\n".join(captions[labels]), fontsize=8, pad=3)
            if points is not None:
                # A member that the user wrote may be defined on its own points alone.
                with nullcontext() if result.data.columns else suppress(Exception):
                    _shade(axes, _region(result, members[labels], labels[0], points, grid), is_flat)
        figure.suptitle(
            f"{capitalised(inert(result.family.name))} give {len(listed)} of the {every:,} "
            f"labellings of {plural(result.rows, 'point')}\nFilled or shaded is positive"
            + ". Some rows are equal"
            * bool(same.sum() > result.rows),
            fontsize=11,
        )
    return figure


def _with_margin(result: Complexity, points: Floats | None, labels: tuple[int, ...]) -> Any:
    """A built-in member that gives a small square around each point its label, or else None.

    The plainest member often has its edge through a point, where the eye cannot tell the side.
    """
    if points is None or not result.data.columns or points.size * len(points.T) > _MOST_WIDENED:
        return None
    gaps = [np.diff(np.unique(values)) for values in points.T]
    steps = np.array([gap.min() if len(gap) else 1 for gap in gaps])
    corners = np.array(list(product((-1, 1), repeat=len(steps)))) * steps / 5
    rows = np.repeat(np.arange(result.rows), len(corners))
    data = relabelled(result.data.take(rows), np.array(labels, bool)[rows])
    moved = (points[:, None] + corners).reshape(len(rows), -1)
    columns = tuple(replace(c, values=v) for c, v in zip(data.columns, moved.T.copy(), strict=True))
    found = result.family.search(
        Problem(replace(data, columns=columns)), None, Budget(DEFAULT_WORK)
    )
    wrong = result.family.scaled_losses(found.model, data)
    return None if found.cost or wrong.any() else found.model


def _mark_missing(axes: "Axes") -> None:
    axes.spines[:].set(color=ORANGE, visible=True, linestyle="--")
    axes.set_facecolor((ORANGE, 0.07))
    axes.set_title("no member gives this", color=ORANGE, fontsize=8, pad=3)


def _caption(result: Complexity, member: Any) -> list[str]:
    """A member's rule in a few short lines. For a list of `if ...: 1`, just when it is positive."""
    text = result.family.describe(member, relabelled(result.data, np.zeros(result.rows, bool)))
    if re.fullmatch(r"model \d+", text):
        text = rule_of(getattr(member, "model", None)) or text
    elif result.data.columns:
        text = f"always {text}" if text in ("0", "1") else re.sub(r"(?<= )1 \* ", "", text)
    *rules, last = inert(text, keep="\n").splitlines() or [""]
    found = [re.fullmatch(r"(?:else |el)?if (.*): +1", rule) for rule in rules]
    if all(found) and re.fullmatch(r"else: +0", last):
        rules, last = [], " or ".join(match[1] for match in found if match)
    return textwrap.wrap(" ".join(" ".join([*rules, last]).split()), _LETTERS, max_lines=3) or [""]


def _grid(points: Floats) -> Floats:
    """Even steps over the points and a margin. The first coordinate varies fastest."""
    margins = np.where(np.ptp(points, axis=0) > 0, np.ptp(points, axis=0) * 0.4, 1)
    sides = np.linspace(points.min(axis=0) - margins, points.max(axis=0) + margins, _STEPS).T
    return np.column_stack([side.ravel() for side in np.meshgrid(*sides)])


def _region(result: Complexity, member: Any, first: int, points: Floats, grid: Floats) -> Mask:
    """Where on the grid a member is positive. It gives the first point the label `first`."""
    family, data, asked = result.family, result.data, np.vstack([points[:1], grid])
    if data.columns:
        data = relabelled(data, np.zeros(data.count, bool))
        inputs: Any = dict(zip((column.name for column in data.columns), asked.T, strict=True))
    else:
        inputs = _like(getattr(data, "inputs", None), asked)
    answers = family.predict(family.shown(member, data), data, inputs)
    return (answers[1:] == answers[0]) == bool(first)


def _like(inputs: Any, points: Floats) -> Any:
    """Points in the form in which the user's own members got their rows."""
    import narwhals as nw

    frame = nw.from_native(inputs, eager_only=True, pass_through=True)
    if isinstance(frame, nw.DataFrame):
        return nw.from_numpy(points, frame.columns, backend=frame.implementation).to_native()
    return points.reshape(-1, *np.shape(inputs)[1:])


def _shade(axes: "Axes", region: Mask, is_flat: bool) -> None:
    from matplotlib.colors import to_rgba

    colours = np.where(region.reshape(1 if is_flat else _STEPS, -1, 1), to_rgba(BLUE, 0.2), 0)
    extent = (*axes.get_xlim(), *axes.get_ylim())
    axes.imshow(colours, extent=extent, origin="lower", aspect="auto")
