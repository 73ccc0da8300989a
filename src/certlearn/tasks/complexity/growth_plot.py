"""The growth function of a class, against 2^n."""

from itertools import cycle
from typing import TYPE_CHECKING

from certlearn.display.charts import BLUE, GREY, ORANGE, drawing
from certlearn.support.errors import InputError, inert
from certlearn.support.options import whole
from certlearn.tasks.complexity.result import Complexity

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_COLOURS = (BLUE, ORANGE, "#2c7a4b", "#7b4fa3", GREY)


def growth(*results: Complexity, most_rows: int = 16) -> "Figure":
    """The most labellings that a class gives n points, against all 2^n.

    A dashed curve is only a ceiling. A ring marks the VC dimension, past which a curve leaves 2^n.

    Args:
        results: What `complexity` returned, for each class to draw.
        most_rows: The largest n, up to 200.
    """
    if not results or not all(isinstance(result, Complexity) for result in results):
        raise InputError("growth draws one or more results of complexity.")
    for result in results:
        if result.growth is None:
            reason = result.reasons["growth"]
            raise InputError(f"The growth of the {result.family.name} is unknown. {reason}")
    rows = range(1, whole(most_rows, "most_rows", 2, 200) + 1)
    with drawing(7.5, 4.8) as figure:
        axes = figure.subplots()
        axes.plot(rows, [2.0**n for n in rows], color="black", ls=":", label="all 2ⁿ")
        for result, colour in zip(results, cycle(_COLOURS)):
            found = [result.family.growth(result.data, n) or (2**n, False) for n in rows]
            counts = [float(min(count, 2**n)) for n, (count, _) in zip(rows, found, strict=True)]
            is_exact, known = all(attained for _, attained in found), result.vc_dimension
            label = inert(result.family.name) + ", at most" * (not is_exact)
            label += "" if known is None else f" (VC dimension {known})"
            axes.plot(rows, counts, color=colour, ls="-" if is_exact else "--", label=label)
            if known and known in rows:
                axes.plot(known, 2.0**known, "o", ms=9, mfc="none", mec=colour, mew=1.5)
        axes.set(yscale="log", xlabel="Points, n", ylabel="Labellings")
        axes.locator_params("x", integer=True)
        axes.set_title("Past its VC dimension, a class grows only as a power of n")
        axes.legend(loc="upper left")
    return figure
