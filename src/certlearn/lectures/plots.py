"""The lectures' pictures."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from certlearn import bounds
from certlearn.display.charts import BLUE, GREY, ORANGE, drawing
from certlearn.display.words import exact_percent, plural
from certlearn.lectures.classes.base import FormClass
from certlearn.lectures.learners.mdl import passed_over, scorer
from certlearn.lectures.learners.result import Learned
from certlearn.support.errors import InputError, inert
from certlearn.support.options import Share, delta_of, rate, whole

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def scatter_labels(
    axes: "Axes", x: Any, y: Any, positive: Any, size: float, names: Sequence[str]
) -> None:
    """Filled and hollow marks, which differ in print too."""
    axes.scatter(x[positive], y[positive], size, BLUE, label=names[1], zorder=3)
    axes.scatter(
        x[~positive], y[~positive], size, "white", edgecolors=GREY, label=names[0], zorder=3
    )


def closure_box(result: Learned, truth: Sequence[Sequence[float]] | None = None) -> "Figure":
    """The rows and the box of the `result` of `closure` on two columns.

    Given the true box `truth` as ((left, right), (bottom, top)), the four strips between the two
    boxes, where all the errors lie, are shaded.
    """
    from matplotlib.patches import Rectangle

    if getattr(result, "learner", None) != "closure" or len(result.data.columns) != 2:
        raise InputError("closure_box draws the result of closure on two columns.")
    if truth is not None and np.shape(truth) != (2, 2):
        raise InputError("truth must be ((left, right), (bottom, top)).")
    data, box = result.data, result.model
    with drawing(6, 6.2) as figure:
        axes = figure.subplots()

        def rectangle(x: Sequence[float], y: Sequence[float], **style: Any) -> None:
            axes.add_patch(Rectangle((x[0], y[0]), x[1] - x[0], y[1] - y[0], **style))

        across, up = zip(box.low, box.high, strict=True)
        empty = across[0] > across[1]
        if truth is not None:
            wide, tall = truth
            strips = (
                [(wide, tall)]
                if empty
                else [
                    ((wide[0], max(wide[0], across[0])), tall),
                    ((min(wide[1], across[1]), wide[1]), tall),
                    (wide, (tall[0], max(tall[0], up[0]))),
                    (wide, (min(tall[1], up[1]), tall[1])),
                ]
            )
            for place, (x, y) in enumerate(strips):
                rectangle(
                    x, y, color=ORANGE, alpha=0.3, lw=0, label="" if place else "error strips"
                )
            rectangle(wide, tall, fill=False, color=ORANGE, ls="--", label="true box")
        if not empty:
            rectangle(across, up, fill=False, color=BLUE, lw=1.5, label="closure box")
        names = [f"label {inert(label)}" for label in data.schema.labels]
        first, second = data.columns
        scatter_labels(axes, first.values, second.values, data.target.values == 1, 16, names)
        axes.set_xlabel(inert(box.columns[0]))
        axes.set_ylabel(inert(box.columns[1]))
        axes.set_title(f"The smallest box around the positives of {plural(data.count, 'row')}")
        figure.legend(loc="outside lower center", ncols=3)
    return figure


def bound_against_rows(
    *,
    error: Share = 0.05,
    bits: float = 20,
    vc_dimension: int = 4,
    confidence: Share = 0.95,
    most_rows: int = 100_000,
) -> "Figure":
    """The ceilings on true error at a fixed training `error`, as the rows grow to `most_rows`.

    Shown at this `confidence` for one fixed model, for a model of so many `bits`, and for a class
    of that `vc_dimension`.
    """
    from matplotlib.ticker import PercentFormatter

    share, delta = rate(error, "error", closed=True), delta_of(confidence)
    rows = np.unique(np.geomspace(10, whole(most_rows, "most_rows", 20), 60).astype(int)).tolist()
    vc = partial(bounds.vc, share, delta=delta, vc_dimension=vc_dimension)
    curves: dict[str, Callable[[int], float]] = {
        f"VC dimension {vc_dimension}, additive": lambda n: vc(n, form="additive").value,
        f"VC dimension {vc_dimension}, relative": lambda n: vc(n).value,
        f"{bits} bits, Hoeffding": lambda n: bounds.hoeffding(share, n, delta, bits).value,
        f"{bits} bits, kl": lambda n: bounds.kl_upper(share, n, delta, bits),
        "one fixed model, kl": lambda n: bounds.kl_upper(share, n, delta),
    }
    with drawing(7.5, 4.8) as figure:
        axes = figure.subplots()
        styles = ((ORANGE, "--"), (ORANGE, "-"), (BLUE, "--"), (BLUE, "-"), (GREY, "-"))
        for (name, curve), (colour, dashes) in zip(curves.items(), styles, strict=True):
            axes.plot(rows, [curve(n) for n in rows], color=colour, ls=dashes, label=name)
        axes.axhline(float(share), color="black", lw=0.8, ls=":", label="training error")
        axes.set(xscale="log", xlim=(rows[0], rows[-1]), ylim=(0, 1), xlabel="Rows")
        axes.set_ylabel(f"Ceiling on true error, {exact_percent(1 - delta)} confidence")
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.xaxis.set_minor_formatter("")
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        figure.legend(loc="outside lower center", ncols=3)
    return figure


def errors_against_bits(result: Learned) -> "Figure":
    """Training loss and score against length in bits, for the `result` of `mdl`."""
    if getattr(result, "learner", None) != "mdl":
        raise InputError("errors_against_bits draws the result of mdl.")
    seen = set(result.tried)
    if isinstance(family := result.family, FormClass):
        score = scorer(family.loss, result.rows, result.delta, result.constant)
        seen.update(passed_over(family, result.data, score))
    tried = sorted(seen, key=lambda point: (point.bits, point.training_loss))
    best_at = {point.bits: point for point in reversed(tried)}
    with drawing(7.5, 4.8) as figure:
        axes = figure.subplots()
        losses, scores = zip(*((p.training_loss, p.score) for p in best_at.values()), strict=True)
        axes.scatter(
            [p.bits for p in tried], [p.training_loss for p in tried], 8, GREY, alpha=0.3, lw=0
        )
        axes.plot(list(best_at), losses, "o-", color=GREY, ms=4, label="least training loss")
        axes.plot(
            list(best_at), scores, "s-", color=BLUE, ms=4, label="its score, which MDL minimises"
        )
        axes.axvline(result.bits or 0, color=ORANGE, ls="--", lw=1)
        marks = np.array([[result.bits] * 2, [result.training_loss, result.score]])
        axes.plot(*marks, "o", ms=12, mfc="none", mec=ORANGE, mew=2, label="the choice")
        margin = (max(scores) - min(losses)) / 12 or 0.1
        axes.set(xlabel="Length in bits", ylabel="Loss")
        axes.set_ylim(min(losses) - margin, max(scores) + margin)
        axes.set_title(
            f"MDL chooses a model of {result.bits:.1f} bits on {plural(result.rows, 'row')}"
        )
        figure.legend(loc="outside lower center", ncols=3)
    return figure
