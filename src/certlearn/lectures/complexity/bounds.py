"""Every bound that applies to the best model of a class on the user's rows, side by side."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from certlearn import bounds
from certlearn.bounds import Bound
from certlearn.data.columns import Dataset
from certlearn.families.problem import Budget, Problem
from certlearn.lectures.classes.base import OutOfReach, SearchableClass
from certlearn.lectures.classes.boxes import Boxes
from certlearn.lectures.classes.line import Intervals
from certlearn.lectures.complexity.rademacher import Draws
from certlearn.lectures.learners.bounds import SLACK, FittedMember, closure_bounds, in_units

_NO_SAMPLING = 10**15
"""So many draws that the Rademacher bound pays nothing for them."""


@dataclass(frozen=True, slots=True)
class BoundTable:
    """The model with the least training loss, and its bounds, each at the full δ.

    `shared_upper` is the least of the `ceilings` ceilings on its true loss when they split δ
    equally, which makes it fair to take the least.
    """

    model: str
    training_loss: float
    errors: int | None
    optimal: bool
    bounds: Mapping[str, Bound]
    ceilings: int
    shared_upper: float


def compare_bounds(
    family: SearchableClass[Any],
    data: Dataset,
    delta: Fraction,
    budget: Budget,
    projection_size: int | None,
    draws: Draws | None,
) -> BoundTable:
    found = family.search(Problem(data), None, budget)
    fitted = FittedMember(family, data, found.model, found.lower_bound)
    loss, rows = family.loss, data.count
    if "error_upper" in fitted.reasons and (draws is None or not family.exact):
        raise OutOfReach(f"{fitted.reasons['error_upper']} No exact routine measures it instead.")
    # The projection was counted with two labels, so it says nothing of a class with more.
    seen = projection_size if len(data.schema.labels) <= 2 and loss.counts_errors else None

    def ceilings(level: Fraction) -> dict[str, Bound]:
        table = fitted.ceilings(level)
        if seen is not None:
            complexity = bounds.massart(seen, rows).value
            bound = bounds.rademacher(fitted.mean, complexity, rows, _NO_SAMPLING, level)
            table["massart"] = in_units(replace(bound, id="massart"), loss)
        if draws is not None and family.exact:
            complexity = max(draws.upper, -0.5) + float(SLACK)
            bound = bounds.rademacher(fitted.mean, complexity, rows, draws.count, level)
            table["rademacher"] = in_units(bound, loss)
        return table

    table = ceilings(delta)
    # A ceiling that these rows put out of reach keeps its share: other rows might have allowed it.
    shares = len(fitted.ceilings(delta)) + 1 + loss.counts_errors
    shared = min(bound.certified() for bound in ceilings(delta / shares).values())
    if family in (Boxes(), Intervals()):
        bound = closure_bounds(data, delta)["compression"]
        table["compression"] = replace(bound, quantity="the closure box's true error")
    if "excess_upper" not in fitted.reasons:
        table["excess"] = fitted.excess(delta)
    if family.exact:
        table["best-in-class"] = fitted.best_in_class(delta)
    if "error_upper" not in fitted.reasons:
        table["expected-gap"] = fitted.expected_gap()
    return BoundTable(
        model=family.describe(found.model, data),
        training_loss=loss.mean(fitted.total, rows),
        errors=round(fitted.total) if loss.counts_errors else None,
        optimal=found.optimal,
        bounds=table,
        ceilings=shares,
        shared_upper=shared,
    )
