"""What a ceiling costs: against the rows, and against a model's length."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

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
    from matplotlib.figure import Figure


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
    family, by_class = result.family, any(point.name for point in seen)
    if isinstance(family, FormClass) and not by_class:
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
        axes.fill_between(list(best_at), losses, scores, color=BLUE, alpha=0.07, label="penalty")
        axes.axvline(result.bits or 0, color=ORANGE, ls="--", lw=1)
        marks = np.array([[result.bits] * 2, [result.training_loss, result.score]])
        axes.plot(*marks, "o", ms=12, mfc="none", mec=ORANGE, mew=2, label="the choice")
        margin = (max(scores) - min(losses)) / 12 or 0.1
        axes.set(xlabel="Length in bits", ylabel="Loss")
        axes.set_ylim(min(losses) - margin, max(scores) + margin)
        among = f", from the {inert(family.name)}" if family and by_class else ""
        axes.set_title(
            f"On {plural(result.rows, 'row')}, MDL chooses a model of {result.bits:.1f} bits{among}"
        )
        figure.legend(loc="outside lower center", ncols=4)
    return figure
