"""What a mistake on each row costs a search."""

import math
from dataclasses import dataclass

import numpy as np

from certlearn.data.columns import Dataset
from certlearn.families.family import Problem
from certlearn.support.arrays import Ints
from certlearn.tasks.fit.objective import FitObjective
from certlearn.tasks.fit.options import FitOptions

# Searches add whole numbers. These set how finely the two kinds of weight are rounded.
_GROUP_WEIGHT, _CLASS_WEIGHT = 2520, 8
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


def class_weightings(data: Dataset, objective: FitObjective) -> list[ClassWeights]:
    """The class weights worth searching under."""
    label, goals = data.schema.labels.index(str(objective.spec.positive)), objective.spec.goals
    positives = int((data.target.values == label).sum())
    balanced = (data.count - positives + 1) / (positives + 1)
    ratios = [] if objective.cost is None else [objective.cost]
    if "precision" in goals:
        ratios.append(min(float((1 - goals["precision"]) / goals["precision"]) * 2, balanced))
    elif goals.keys() == {"sensitivity"}:
        ratios.append(balanced * 4)
    elif goals.keys() == {"specificity"}:
        ratios.append(balanced / 4)
    return [ClassWeights(label, ratio) for ratio in ([balanced, *ratios] if goals else ratios)]


def problem_of(
    data: Dataset, options: FitOptions, class_weights: ClassWeights | None = None
) -> Problem:
    """The rows as a search sees them: each group weighs the same, times the class weights."""
    weights = None if data.groups is None else group_weights(data.groups)[0]
    if class_weights is not None:
        ratio = min(max(class_weights.ratio, 1 / _MAX_RATIO), _MAX_RATIO)
        inside, outside = (round(_CLASS_WEIGHT * max(r, 1)) for r in (ratio, 1 / ratio))
        by_class = np.where(data.target.values == class_weights.label, inside, outside)
        by_class //= math.gcd(inside, outside)
        weights = by_class if weights is None else weights * by_class
    return Problem(data, weights, options.depth_limit, options.max_conditions)
