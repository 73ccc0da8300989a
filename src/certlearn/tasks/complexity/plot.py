"""The picture of a `complexity` result."""

import math
from typing import TYPE_CHECKING

import numpy as np

from certlearn.display.charts import drawing
from certlearn.display.words import plural
from certlearn.lectures.complexity.shattering import MOST_LISTED
from certlearn.lectures.plots import scatter_labels
from certlearn.support.errors import InputError
from certlearn.tasks.complexity.result import Complexity

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def labellings(result: Complexity) -> "Figure":
    """Every labelling in the `result` of `complexity`, a panel each."""
    listed = getattr(result, "labellings", None)
    if listed is None:
        raise InputError(
            f"labellings draws a result of complexity with at most {MOST_LISTED} labellings. "
            "Use fewer rows."
        )
    places = [column.values for column in result.data.columns]
    if not 0 < len(places) <= 2 or any(
        column.kind == "text" or column.missing.any() for column in result.data.columns
    ):
        places = [np.arange(result.rows)]
    x, y = places if len(places) == 2 else (places[0], np.zeros(result.rows))
    across = max(math.ceil(math.sqrt(len(listed))) if len(places) == 2 else 3, 3)
    down = math.ceil(len(listed) / across)
    with drawing(7, 0.5 + down * (7 / across if len(places) == 2 else 0.45)) as figure:
        for place, labels in enumerate(listed):
            axes = figure.add_subplot(down, across, place + 1, xticks=[], yticks=[])
            scatter_labels(axes, x, y, np.array(labels, bool), 45, ("", ""))
            axes.margins(0.18)
            axes.spines[:].set(color="#c9cfd6", visible=True)
        figure.suptitle(
            f"{result.family.name.capitalize()} give {len(listed)} of the {2**result.rows:,} "
            f"labellings of {plural(result.rows, 'point')} (filled is positive)"
        )
    return figure
