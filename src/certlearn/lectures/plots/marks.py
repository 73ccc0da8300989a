"""Rows as marks in a picture."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from certlearn.data.columns import Dataset
from certlearn.display.charts import BLUE, GREY
from certlearn.lectures.classes.samples import given
from certlearn.support.arrays import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def scatter_labels(
    axes: "Axes", x: Any, y: Any, positive: Any, size: float, names: Sequence[str] = ("", "")
) -> None:
    """Filled and hollow marks, which differ in print too."""
    axes.scatter(x[positive], y[positive], size, BLUE, label=names[1], zorder=3)
    axes.scatter(
        x[~positive], y[~positive], size, "white", edgecolors=GREY, label=names[0], zorder=3
    )


def coordinates(data: Dataset) -> Floats | None:
    """The rows as points on a line or in the plane; None unless each is one or two numbers."""
    if any(column.kind != "number" for column in data.columns):
        return None
    inputs = np.asarray(data.inputs if hasattr(data, "inputs") else given(data).inputs)
    if inputs.dtype.kind not in "biuf" or inputs.size not in (data.count, 2 * data.count):
        return None
    return inputs.reshape(data.count, -1).astype(float) if np.isfinite(inputs).all() else None
