"""The condition itself, and which rows it holds for."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Literal

import msgspec
import numpy as np

from certlearn.data.columns import Column, text_key
from certlearn.support.arrays import Mask

Operator = Literal["<=", ">", "<", ">=", "in", "not in"]
_OPPOSITE: dict[Operator, Operator] = {
    "<=": ">",
    ">": "<=",
    "<": ">=",
    ">=": "<",
    "in": "not in",
    "not in": "in",
}
_COMPARE = {"<=": np.less_equal, ">": np.greater, "<": np.less, ">=": np.greater_equal}


class Condition(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A test on one column. It holds for a missing value exactly when `missing` is set.

    `<=`, `>`, `<` and `>=` compare a number or date with `cut`, as float64; searches use only the
    first two. `in` and `not in` look text up in `categories`; with no categories they ask of any
    column whether the value is missing.
    """

    column: str
    op: Operator
    cut: Decimal | None = None
    categories: tuple[str, ...] = ()
    missing: bool = False

    @classmethod
    def is_missing(cls, column: str) -> "Condition":
        return cls(column, "in", missing=True)

    @property
    def asks_if_missing(self) -> bool:
        return self.cut is None and not self.categories

    def negated(self) -> "Condition":
        return msgspec.structs.replace(self, op=_OPPOSITE[self.op], missing=not self.missing)

    def holds(self, columns: Mapping[str, Column]) -> Mask:
        """One truth value a row."""
        column = columns[self.column]
        if self.cut is not None:
            cut, values = float(self.cut), column.values
            if self.missing:  # NaN fails every comparison, so ask the opposite.
                return ~_COMPARE[_OPPOSITE[self.op]](values, cut)
            return _COMPARE[self.op](values, cut)
        if not self.categories:
            return np.where(column.missing, self.missing, self.op == "not in")
        wanted = {text_key(category, column.exact_case) for category in self.categories}
        answers = [
            (text_key(category, column.exact_case) in wanted) == (self.op == "in")
            for category in column.categories
        ]
        return np.array([*answers, self.missing])[column.values]
