"""Columns as the native search sees them, and its trees as conditions on those columns."""

from collections.abc import Callable, Sequence
from decimal import Decimal

import numpy as np

from certlearn import _tree
from certlearn.conditions.condition import Condition
from certlearn.conditions.decimals import shortest_cut
from certlearn.families.forms import Branch, Leaf, Node
from certlearn.support.arrays import Floats, Ints
from certlearn.table.columns import Column

CutChooser = Callable[[float, float], Decimal]


class Encoding:
    """Rank-coded columns. They know no labels, so one encoding serves any number of searches.

    native/tree/table.hpp defines the axes and thresholds that are decoded here.
    """

    def __init__(
        self, table: _tree.Table, names: Sequence[str], categories: dict[int, tuple[str, ...]]
    ) -> None:
        self.table, self.names, self.categories = table, names, categories

    @classmethod
    def of_columns(cls, columns: Sequence[Column], rows: int) -> "Encoding":
        table, categories = _tree.Table(rows), {}
        for index, column in enumerate(columns):
            if column.kind == "text":
                categories[index] = column.categories
                codes = np.ascontiguousarray(column.values, np.int32)
                table.add_categories(codes, len(column.categories))
            else:
                table.add_numbers(column.values[:, None])
        return cls(table, [column.name for column in columns], categories)

    @classmethod
    def of_numbers(cls, numbers: Floats, names: Sequence[str]) -> "Encoding":
        table = _tree.Table(len(numbers))
        table.add_numbers(numbers)
        return cls(table, names, {})

    def decode(
        self, tree: _tree.Tree, labels: Sequence[str], cut: CutChooser = shortest_cut
    ) -> tuple[Node, Ints]:
        """A native tree as a model, and the class weights in each of its leaves.

        `cut` picks a decimal in the gap between the rows of a node.
        """
        if not (sides := tree.sides):
            return Leaf(labels[tree.label]), np.array([tree.class_weights])
        (then, upper), (otherwise, lower) = (self.decode(side, labels, cut) for side in sides)
        if then == otherwise:
            return then, upper + lower
        condition = self._condition(tree, cut)
        if condition.op == "not in":
            return Branch((condition.negated(),), otherwise, then), np.concatenate([lower, upper])
        return Branch((condition,), then, otherwise), np.concatenate([upper, lower])

    def _condition(self, tree: _tree.Tree, cut: CutChooser) -> Condition:
        axis = self.table.axis(tree.axis)
        name, passes = self.names[axis.column], axis.missing_passes
        categorical = axis.column in self.categories
        if tree.first_threshold == 0 and (passes or categorical):
            return Condition.is_missing(name)
        if categorical:
            category = self.categories[axis.column][tree.first_threshold - 1]
            return Condition(name, "in", categories=(category,), missing=passes)
        values = self.table.values(axis.column)
        below, above = tree.first_threshold - passes, tree.last_threshold + 1 - passes
        if above == len(values):
            return Condition.is_missing(name).negated()
        return Condition(
            name, "<=", cut(float(values[below]), float(values[above])), missing=passes
        )
