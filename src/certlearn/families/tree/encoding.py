"""Columns as the native search sees them, and its trees as conditions on those columns."""

import math
from collections.abc import Callable, Sequence
from decimal import Decimal

import numpy as np

from certlearn import _tree
from certlearn.data.columns import Column
from certlearn.models.condition import Condition
from certlearn.models.decimals import shortest_cut
from certlearn.models.forms import Branch, Leaf, Node
from certlearn.support.arrays import Floats, Ints

CutChooser = Callable[[float, float], Decimal]


class Encoding:
    """Rank-coded columns. They know no labels, so one encoding serves any number of searches.

    native/tree/rows/table.hpp defines the axes and thresholds that are decoded here.
    """

    def __init__(
        self,
        table: _tree.RankedTable,
        names: Sequence[str],
        numbers: dict[int, Floats],
        categories: dict[int, tuple[str, ...]],
    ) -> None:
        self.table, self.names, self.categories = table, names, categories
        self._numbers = numbers

    @classmethod
    def of_columns(cls, columns: Sequence[Column], rows: int) -> "Encoding":
        table, numbers, categories = _tree.RankedTable(rows), {}, {}
        for index, column in enumerate(columns):
            if column.kind == "text":
                categories[index] = column.categories
                codes = np.ascontiguousarray(column.values, np.int32)
                table.add_categories(codes, len(column.categories))
            else:
                numbers[index] = column.values
                table.add_numbers(column.values[:, None])
        return cls(table, [column.name for column in columns], numbers, categories)

    @classmethod
    def of_numbers(cls, numbers: Floats, names: Sequence[str]) -> "Encoding":
        table = _tree.RankedTable(len(numbers))
        table.add_numbers(numbers)
        return cls(table, names, dict(enumerate(numbers.T)), {})

    def distinct_values(self, axis: _tree.RankAxis) -> Floats:
        """Those of an axis of numbers, increasing."""
        by_rank = np.empty(axis.thresholds + 1)
        by_rank[self.table.ranks(axis)] = self._numbers[axis.column]
        return by_rank[~np.isnan(by_rank)]

    def decode(
        self, tree: _tree.Tree, labels: Sequence[str], cut: CutChooser = shortest_cut
    ) -> tuple[Node, Ints]:
        """A native tree as a model, and the class weights in each of its leaves.

        `cut` picks a decimal in the gap between the rows of a node.
        """
        form, leaves = self._decoded(tree, labels, cut)
        return form, np.array(leaves)

    def _decoded(
        self, tree: _tree.Tree, labels: Sequence[str], cut: CutChooser
    ) -> tuple[Node, list[list[int]]]:
        if not (sides := tree.sides):
            return Leaf(labels[tree.label]), [tree.class_weights]
        then, upper = self._decoded(sides[0], labels, cut)
        otherwise, lower = self._decoded(sides[1], labels, cut)
        if then == otherwise:
            return then, np.add(upper, lower).tolist()
        condition = self._condition(tree, cut)
        if condition.op == "not in":
            return Branch((condition.negated(),), otherwise, then), lower + upper
        return Branch((condition,), then, otherwise), upper + lower

    def _condition(self, tree: _tree.Tree, cut: CutChooser) -> Condition:
        axis = self.table.axis(tree.axis)
        name, passes = self.names[axis.column], axis.missing_passes
        if axis.column in self.categories:
            if (rank := int(self.table.ranks(axis)[tree.row_below])) == 0:
                return Condition.is_missing(name)
            category = self.categories[axis.column][rank - 1]
            return Condition(name, "in", categories=(category,), missing=passes)
        values = self._numbers[axis.column]
        below, above = float(values[tree.row_below]), float(values[tree.row_above])
        if math.isnan(below):
            return Condition.is_missing(name)
        if math.isnan(above):
            return Condition.is_missing(name).negated()
        return Condition(name, "<=", cut(below, above), missing=passes)
