"""What a mistake on each row costs a search."""

import math
from dataclasses import dataclass, replace

import msgspec
import numpy as np

from certlearn.certificate.spec import ClaimSpec
from certlearn.data.columns import Dataset
from certlearn.families.problem import Problem
from certlearn.support.arrays import Ints
from certlearn.tasks.fit.options import FitOptions

# Searches add whole numbers. These set how finely each kind of weight is rounded.
_GROUP_WEIGHT, _CLASS_WEIGHT, _SAMPLING_WEIGHT = 2520, 8, 32
_MAX_RATIO = 1000.0


@dataclass(frozen=True, slots=True)
class ClassWeights:
    """A mistake on the rows of one label costs `ratio` times a mistake on the others."""

    label: int
    ratio: float


def group_weights(groups: Ints) -> tuple[Ints, int]:
    """Each row's 1/(size of its group) in whole units, rounded down, and the weight of a group."""
    sizes = np.bincount(groups)[groups]
    distinct = np.unique(sizes).tolist()
    unit = min(math.lcm(*distinct), _GROUP_WEIGHT * max(distinct, default=1))
    return unit // sizes, unit


def class_weightings(data: Dataset, spec: ClaimSpec) -> list[ClassWeights | None]:
    """The class weights worth searching under. With no class target and no cost, there are none."""
    goals = spec.goals.keys() - {"error", "answered error", "cover"}
    if not goals and spec.cost is None:
        return [None]
    label = data.schema.labels.index(str(spec.positive))
    share = spec.prevalence or ((data.target.values == label).sum() + 1) / (data.count + 2)
    balanced = float((1 - share) / share)
    ratios = [] if spec.cost is None else [float(spec.cost)]
    if "precision" in goals:
        ratios.append(min(float(1 / spec.goals["precision"] - 1) * 2, balanced))
    elif goals <= {"sensitivity", "npv"} and goals:
        ratios.append(balanced * 4)
    elif goals == {"specificity"}:
        ratios.append(balanced / 4)
    return [ClassWeights(label, ratio) for ratio in ([balanced, *ratios] if goals else ratios)]


def problem_of(
    data: Dataset, options: FitOptions, spec: ClaimSpec, class_weights: ClassWeights | None = None
) -> Problem:
    """The rows as a search sees them: each weighs as it does in the claims, times its class.

    No model may read a column of weights. A regression with no range gets that of these rows.
    """
    schema = data.schema
    weights = None if data.groups is None else group_weights(data.groups)[0]
    if spec.weight is not None:
        given = np.nan_to_num(data.by_name[spec.weight].values).clip(0, spec.max_weight)
        weights = np.ceil(given / (given.sum() / max(data.count, 1) or 1) * _SAMPLING_WEIGHT)
        weights = np.maximum(weights, 1).astype(np.int64)
        data = replace(data, columns=tuple(c for c in data.columns if c.name != spec.weight))
    if spec.prevalence is not None:
        label = data.schema.labels.index(str(spec.positive))
        seen = ((data.target.values == label).sum() + 1) / (data.count + 2)
        odds = float(spec.prevalence / (1 - spec.prevalence)) * (1 - seen) / seen
        class_weights = ClassWeights(label, odds * (class_weights.ratio if class_weights else 1))
    if class_weights is not None:
        ratio = min(max(class_weights.ratio, 1 / _MAX_RATIO), _MAX_RATIO)
        inside, outside = (round(_CLASS_WEIGHT * max(r, 1)) for r in (ratio, 1 / ratio))
        by_class = np.where(data.target.values == class_weights.label, inside, outside)
        by_class //= math.gcd(inside, outside)
        weights = by_class if weights is None else weights * by_class
    if data.schema.is_regression and data.schema.range is None:
        values = data.target.values if data.count else np.zeros(1)
        low, high = float(values.min()), float(values.max())
        span = low, high if high > low else low + max(abs(low), 1)
        data = replace(data, schema=msgspec.structs.replace(data.schema, range=span))
    constraints = options.constraints(schema)
    return Problem(data, weights, options.depth_limit, options.max_conditions, constraints)
