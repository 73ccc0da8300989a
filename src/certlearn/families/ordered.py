"""Ordered categories, which a search takes as numbers and a model states as sets."""

import math
from dataclasses import replace

from msgspec import structs

from certlearn.data.columns import Column, Dataset
from certlearn.models.condition import Condition


def as_ranks(column: Column) -> Column:
    """An ordered column as its ranks, and any other as it is."""
    return Column(column.name, "number", column.ranks) if column.order else column


def with_ranks(data: Dataset) -> Dataset:
    return replace(data, columns=tuple(map(as_ranks, data.columns)))


def as_categories(condition: Condition, column: Column) -> Condition:
    """A condition on `as_ranks(column)`, as one on the column itself."""
    if not column.order or condition.cut is None:
        return condition
    lowest = column.order[: math.floor(condition.cut) + 1]
    op = "in" if condition.op == "<=" else "not in"
    return structs.replace(condition, op=op, cut=None, categories=lowest)
