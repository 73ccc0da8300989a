"""What `fit` is asked to do, checked once."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import cast

from certlearn.certificate.rungs import Method
from certlearn.certificate.spec import ClaimSpec, Figure, positive_label
from certlearn.data.columns import Schema
from certlearn.families.registry import FAMILIES
from certlearn.support.errors import InputError
from certlearn.support.options import Share, delta_of, one_of, rate, whole

METHODS = ("ladder", "occam", "holdout")
MAX_DEPTH, MAX_CONDITIONS = 8, 100


@dataclass(frozen=True, slots=True)
class FitOptions:
    """`fit_options` builds these from what a user typed. `floor` off saves a simulation's time."""

    family: str = "auto"
    method: Method = "ladder"
    delta: Fraction = Fraction(1, 20)
    max_depth: int = MAX_DEPTH
    max_conditions: int = 15
    positive: object = None
    goals: Mapping[Figure, Fraction] = field(default_factory=dict)
    cost: float | None = None
    seed: int = 0
    tried: int = 1
    time_limit: float | None = None
    floor: bool = True

    @property
    def aims_at_classes(self) -> bool:
        return bool(self.goals) or self.cost is not None

    def families(self, schema: Schema) -> tuple[str, ...]:
        """The names of the families to search."""
        task = "regression" if schema.is_regression else "classification"
        able = [name for name, family in FAMILIES.items() if task in family.tasks]
        if self.family == "auto":
            return tuple(name for name in able if FAMILIES[name].in_auto)
        if self.family not in able:
            raise InputError(
                f"{task.capitalize()} has no {self.family} family. Use --family {able[0]}."
            )
        return (self.family,)

    def spec(self, schema: Schema) -> ClaimSpec:
        if schema.is_regression and (self.aims_at_classes or self.positive is not None):
            raise InputError(
                "Regression has no classes. Leave out --positive, --cost and the class targets."
            )
        if self.aims_at_classes and len(schema.labels) < 2:
            raise InputError("A class target needs rows of at least two labels; these have one.")
        positive = positive_label(self.positive, schema, needed=self.aims_at_classes)
        return ClaimSpec(self.method, self.delta, self.tried, self.seed, positive, None, self.goals)


def fit_options(
    *,
    family: str = "auto",
    method: str = "ladder",
    confidence: Share = 0.95,
    max_depth: int | None = None,
    max_conditions: int = 15,
    positive: object = None,
    min_sensitivity: Share | None = None,
    min_specificity: Share | None = None,
    min_precision: Share | None = None,
    cost: float | None = None,
    seed: int = 0,
    tried: int = 1,
    time_limit: float | None = None,
) -> FitOptions:
    """Check the options that `fit`, `audit` and the estimators share."""
    wanted: dict[Figure, Share | None] = {
        "sensitivity": min_sensitivity,
        "specificity": min_specificity,
        "precision": min_precision,
    }
    return FitOptions(
        one_of(family, "family", ("auto", *FAMILIES)),
        cast(Method, one_of(method, "method", METHODS)),
        delta_of(confidence),
        MAX_DEPTH if max_depth is None else whole(max_depth, "max_depth", 0, MAX_DEPTH),
        whole(max_conditions, "max_conditions", 0, MAX_CONDITIONS),
        positive,
        {name: rate(share, f"min_{name}") for name, share in wanted.items() if share is not None},
        _above_zero(cost, "cost", "what a missed positive costs, in false alarms"),
        whole(seed, "seed", 0, 2**63 - 1),
        whole(tried, "tried", 1),
        _above_zero(time_limit, "time_limit", "in seconds"),
    )


def range_for(task: str, span: object) -> tuple[float, float] | None:
    """The declared range of a regression, or None for classification."""
    if one_of(task, "task", ("classification", "regression")) == "classification":
        if span is not None:
            raise InputError("--range is for regression. Add --task regression, or leave it out.")
        return None
    if span is None:
        raise InputError(
            "Regression needs --range LOW HIGH, the least and greatest that the target can ever "
            "be. Without a limit, one rare huge value could make the mean error anything; and a "
            "range read from these rows would not hold for future ones."
        )
    return cast(tuple[float, float], span)


def _above_zero(value: float | None, name: str, meaning: str) -> float | None:
    if value is None:
        return None
    if isinstance(value, str | bool) or not 0 < value < math.inf:
        raise InputError(f"{name} must be a number above 0 ({meaning}), got {value!r}.")
    return float(value)
