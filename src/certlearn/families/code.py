"""The spelled code for whole models. It reads no row, so it may be used on all of them.

Masses are exact, sum to at most 1 over all models of all families, and are part of the saved
format. Options narrow a search; they never change this code.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from certlearn.conditions.condition import Condition
from certlearn.conditions.spelling import (
    bits_of,
    condition_mass,
    count_mass,
    number_mass,
    text_mass,
)
from certlearn.families.forms import Form, Leaf, Node, Score, Sum, Term
from certlearn.table.columns import Schema, text_key

HALF = Fraction(1, 2)
CODE_OF_FAMILY = {
    "tree": "tree",
    "stump": "tree",
    "rules": "rules",
    "box": "rules",
    "score": "score",
    "linear": "linear",
}
# A quarter is kept for families to come, so that saved lengths never change.
CODE_WEIGHTS = {
    "tree": Fraction(5, 16),
    "rules": Fraction(3, 16),
    "score": Fraction(2, 16),
    "linear": Fraction(2, 16),
}
BY_POINTER, BY_TEXT = Fraction(3, 4), Fraction(1, 4)
THEN_IS_LEAF = Fraction(7, 8)
FILL_IS_ZERO = Fraction(7, 8)


def unordered(masses: Sequence[Fraction], items: Sequence[object]) -> Fraction:
    """The mass of a set: distinct items collect the mass of each order they can be listed in."""
    orders = math.factorial(len(items)) if len(set(items)) == len(items) else 1
    return math.prod(masses, start=Fraction(orders))


def tree_mass(node: Node, labels: int, split_mass: Callable[[Condition], Fraction]) -> Fraction:
    """A tree: one bit a node for its shape, a label a leaf, and a condition a split."""
    if isinstance(node, Leaf):
        return HALF / labels
    (condition,) = node.when
    sides = tree_mass(node.then, labels, split_mass) * tree_mass(node.otherwise, labels, split_mass)
    return HALF * split_mass(condition) * sides


def upright(condition: Condition) -> Condition:
    """A tree's split as `<=`, `<` or `in`. Its negation, sides swapped, is the same split."""
    return condition.negated() if condition.op in (">", ">=", "not in") else condition


def _meaning(condition: Condition) -> tuple[object, ...]:
    """Equal for any two conditions that might be one and the same, written in two ways."""
    keys = frozenset(map(text_key, condition.categories))
    return condition.column, condition.op, condition.cut, keys, condition.missing


@dataclass(frozen=True, slots=True)
class SpelledCode:
    """Prices a model by spelling it out.

    A category is spelled by its text, or named as "the value in row i" (`row-pointer`), which
    costs one of `rows` positions and removes that row from the count. `rows` is 0 where pointers
    are not allowed. `pointed` lists the (column, category) pairs named so; None, as in a search,
    stands for all of them.
    """

    schema: Schema
    rows: int = 0
    pointed: frozenset[tuple[str, str]] | None = None

    def category_mass(self, column: str, category: str) -> Fraction:
        if self.rows and (self.pointed is None or (column, category) in self.pointed):
            return BY_POINTER / self.rows
        exact_case = any(f.exact_case for f in self.schema.columns if f.name == column)
        return BY_TEXT * text_mass(text_key(category, exact_case))

    def condition_mass(self, condition: Condition) -> Fraction:
        """A condition, given its direction."""
        columns = len(self.schema.columns)
        return condition_mass(condition, columns, _cut_mass, self.category_mass)

    def split_mass(self, condition: Condition) -> Fraction:
        return self.condition_mass(upright(condition))

    def literal_mass(self, condition: Condition) -> Fraction:
        """A condition and its direction, as rules and sums need."""
        return HALF * self.condition_mass(condition)

    def mass(self, family: str, form: Form) -> Fraction:
        """2^-bits of a model, its family's weight included."""
        code = CODE_OF_FAMILY[family]
        if isinstance(form, Sum):
            within = self._card_mass(form) if code == "score" else self._linear_mass(form)
        elif code == "tree":
            within = tree_mass(form, len(self.schema.labels), self.split_mass)
        elif code == "rules":
            within = self._rules_mass(form, HALF)
        else:  # A constant belongs to every family, and is always spelled as a tree.
            return self.mass("tree", form)
        return CODE_WEIGHTS[code] * within

    def bits(self, family: str, form: Form) -> float:
        return bits_of(self.mass(family, form))

    def _rules_mass(self, node: Node, leaf_chance: Fraction) -> Fraction:
        if isinstance(node, Leaf):
            return leaf_chance / len(self.schema.labels)
        when = unordered([self.literal_mass(c) / 2 for c in node.when], [*map(_meaning, node.when)])
        sides = self._rules_mass(node.then, THEN_IS_LEAF) * self._rules_mass(node.otherwise, HALF)
        return (1 - leaf_chance) * when * sides

    def _sum_mass(self, form: Sum, score_mass: Callable[[Score], Fraction]) -> Fraction:
        mass = math.prod(map(score_mass, form.scores), start=Fraction(1))
        if labels := len(self.schema.labels):  # How many scores, then distinct labels in order.
            mass /= (labels - 1) * math.perm(labels, len(form.scores) + 1)
        return mass

    def _card_mass(self, form: Sum) -> Fraction:
        """Whole points add exactly in any order; the cut-off lies between the extreme totals."""

        def card(score: Score) -> Fraction:
            points = [abs(int(term.weight)) for term in score.terms]
            terms = [
                HALF * count_mass(point) * self.literal_mass(term.when)
                for point, term in zip(points, score.terms, strict=True)
                if term.when is not None
            ]
            meanings = [_meaning(term.when) for term in score.terms if term.when is not None]
            return count_mass(len(terms)) * unordered(terms, meanings) / (2 * sum(points) + 1)

        return self._sum_mass(form, card)

    def _linear_mass(self, form: Sum) -> Fraction:
        """Float addition depends on order, so only terms in column order count as a set."""
        place = {field.name: index for index, field in enumerate(self.schema.columns)}

        def line(score: Score) -> Fraction:
            mass = count_mass(len(score.terms) + 1) * number_mass(score.intercept)
            mass *= math.prod(map(self._term_mass, score.terms))
            places = [place[t.when.column if t.when else str(t.column)] for t in score.terms]
            in_order = places == sorted(set(places))
            return mass * HALF * (math.factorial(len(places)) if in_order else 1)

        return self._sum_mass(form, line)

    def _term_mass(self, term: Term) -> Fraction:
        if term.when is not None:
            return number_mass(term.weight) * self.literal_mass(term.when) / 4
        fill = (1 - FILL_IS_ZERO) * number_mass(term.fill) if term.fill else FILL_IS_ZERO
        return number_mass(term.weight) * fill * Fraction(3, 4 * len(self.schema.columns))


def _cut_mass(_column: str, cut: Decimal) -> Fraction:
    return number_mass(cut)
