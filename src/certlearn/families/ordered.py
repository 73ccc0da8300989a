"""Ordered categories, which a search takes as numbers and a model states as sets."""

import math
from dataclasses import replace

import numpy as np
from msgspec import structs

from certlearn.data.columns import Column, Dataset
from certlearn.families.problem import Problem
from certlearn.models.condition import Condition
from certlearn.models.forms import Form, mapped


def as_ranks(column: Column) -> Column:
    """An ordered column as its ranks, and any other as it is."""
    return Column(column.name, "number", column.ranks) if column.order else column


def with_ranks(data: Dataset) -> Dataset:
    return replace(data, columns=tuple(map(as_ranks, data.columns)))


def as_categories(condition: Condition, column: Column) -> Condition:
    """A condition on `as_ranks(column)`, as one on the column itself."""
    if not column.order or condition.cut is None:
        return condition
    lowest = column.order[: max(math.floor(condition.cut), 0) + 1]
    op = "in" if condition.op == "<=" else "not in"
    return structs.replace(condition, op=op, cut=None, categories=lowest)


def as_searched(problem: Problem) -> Problem:
    """The problem with ranks. The schema still says that they are ordered, so none is weighed."""
    if not any(column.order for column in problem.data.columns):
        return problem
    return replace(problem, data=with_ranks(problem.data))


def stated(form: Form, data: Dataset) -> Form:
    """A model of `with_ranks(data)`, as one of `data` itself."""
    if not (ordered := {column.name: column for column in data.columns if column.order}):
        return form
    return mapped(form, lambda c: as_categories(c, ordered[c.column]) if c.column in ordered else c)


def with_categories(ranked: Dataset, data: Dataset) -> Dataset:
    """Rows that were made up from `with_ranks(data)`, in the columns of `data`."""

    def restored(made: Column, column: Column) -> Column:
        if not column.order:
            return made
        ranks = np.nan_to_num(made.values.round().clip(0, len(column.order) - 1), nan=-1)
        return replace(column, values=ranks.astype(np.int32), categories=column.order)

    return replace(ranked, columns=tuple(map(restored, ranked.columns, data.columns)))
