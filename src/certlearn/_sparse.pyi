"""Kernels for rule lists, boxes, points cards and linear models. The source is in native/sparse."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from certlearn.support.arrays import Codes, Floats

# A column's index, a cut's gap, categories' codes, whether negated, whether missing values pass.
Literal: TypeAlias = tuple[int, tuple[float, float] | None, tuple[int, ...], bool, bool]
# A score's index, a weight, a literal or a number column's index, and its centre and scale.
FoundTerm: TypeAlias = tuple[int, float, Literal | int, float, float]
# The terms, each score's intercept, and the class for rows on which no score is above 0.
FoundScores: TypeAlias = tuple[list[FoundTerm], list[float], int]
# A chain's index, and a level of it from 1 up.
Pick: TypeAlias = tuple[int, int]
# Each rule's picks and class, then the default class.
Picked: TypeAlias = tuple[list[tuple[list[Pick], int]], int]
# Whether it is text, whether it has a scale, its direction, and whether it is required.
ColumnTraits: TypeAlias = tuple[bool, bool, int, bool]

class WorkBudget:
    def __init__(self, limit: int, stopped: Callable[[], bool]) -> None: ...
    def spend(self, units: int) -> None: ...
    def exhausted(self) -> bool: ...
    @property
    def left(self) -> int: ...

class TrainingTable:
    def __init__(
        self,
        cells: Floats,
        traits: Sequence[ColumnTraits],
        target: Floats,
        classes: int,
        positive: int,
        weight: Floats,
    ) -> None: ...

class LiteralPool:
    def __init__(self, weights: Floats, reach: Codes, prices: Sequence[Floats]) -> None: ...

def lines(
    table: TrainingTable,
    work: WorkBudget,
    max_terms: int,
    value_ridge: float,
    literal_ridge: float,
    per_nat: float,
    tempering: float,
) -> list[FoundScores]: ...
def cards(
    table: TrainingTable,
    work: WorkBudget,
    max_terms: int,
    ridge: float,
    per_nat: float,
    tempering: float,
    trust: float,
    per_point: float,
) -> list[FoundScores]: ...
def lists(
    table: TrainingTable,
    work: WorkBudget,
    max_literals: int,
    max_rules: int,
    max_length: int,
    beam: int,
    softness: float,
    per_nat: float,
) -> list[tuple[list[tuple[list[Literal], int]], int]]: ...
def exact_box(
    pool: LiteralPool,
    work: WorkBudget,
    inside: int,
    size: int,
    per_literal: float,
    per_bit: float,
    best: float,
) -> tuple[Picked | None, float]: ...
def exact_list(
    pool: LiteralPool,
    work: WorkBudget,
    size: int,
    per_rule: float,
    per_literal: float,
    per_bit: float,
    best: float,
) -> tuple[Picked | None, bool, bool]: ...
def exact_card(
    pool: LiteralPool,
    work: WorkBudget,
    size: int,
    tables: Sequence[int],
    prices: Sequence[float],
    best: float,
) -> tuple[tuple[list[Pick], int] | None, bool]: ...
