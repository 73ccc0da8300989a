"""The spelled code for whole models. It reads no row, so it may be used on all of them.

Masses are exact, sum to at most 1 over all models of all families, and are part of the saved
format. Options narrow a search; they never change this code.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction

from certlearn.data.columns import Schema, text_key
from certlearn.models.condition import Condition
from certlearn.models.forms import Form, Leaf, Node, Score, Sum, Term
from certlearn.models.spelling import (
    bits_of,
    condition_mass,
    count_mass,
    number_mass,
    product,
    text_mass,
)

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


def tree_mass(node: Node, labels: int, split_mass: Callable[[Condition], Fraction]) -> Fraction:
    """A tree: one bit a node for its shape, a label a leaf, and a condition a split."""
    if isinstance(node, Leaf):
        return Fraction(1, 2 * labels)
    (condition,) = node.when
    sides = (tree_mass(side, labels, split_mass) for side in (node.then, node.otherwise))
    return product(HALF, split_mass(condition), *sides)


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
    _known: dict[Condition, Fraction] = field(
        default_factory=dict, compare=False, repr=False, init=False
    )

    def category_mass(self, column: str, category: str) -> Fraction:
        if self.rows and (self.pointed is None or (column, category) in self.pointed):
            return BY_POINTER / self.rows
        exact_case = any(f.exact_case for f in self.schema.columns if f.name == column)
        return BY_TEXT * text_mass(text_key(category, exact_case))

    def condition_mass(self, condition: Condition) -> Fraction:
        """A condition, given its direction."""
        if condition not in self._known:
            prices = len(self.schema.columns), _cut_mass, self.category_mass
            self._known[condition] = condition_mass(condition, *prices)
        return self._known[condition]

    def split_mass(self, condition: Condition) -> Fraction:
        return self.condition_mass(upright(condition))

    def literal_mass(self, condition: Condition) -> Fraction:
        """A condition and its direction, as rules and sums need."""
        return HALF * self.condition_mass(condition)

    def mass(self, family: str, form: Form) -> Fraction:
        """2^-bits of a model, its family's weight included."""
        code = CODE_OF_FAMILY[family]
        if isinstance(form, Sum):
            within = self._sum_mass(form, self._card_mass if code == "score" else self._line_mass)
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
        sides = self._rules_mass(node.then, THEN_IS_LEAF), self._rules_mass(node.otherwise, HALF)
        return product(
            1 - leaf_chance, self._literals_mass(node.when), *sides, over=2 ** len(node.when)
        )

    def _literals_mass(self, literals: Sequence[Condition]) -> Fraction:
        """A set: distinct literals collect the mass of each order that they can be listed in."""
        count = len(literals)
        orders = math.factorial(count) if len(set(map(_meaning, literals))) == count else 1
        return product(*map(self.condition_mass, literals), times=orders, over=2**count)

    def _sum_mass(self, form: Sum, score_mass: Callable[[Score], Fraction]) -> Fraction:
        labels = len(self.schema.labels)  # How many scores, then distinct labels in order.
        choices = (labels - 1) * math.perm(labels, len(form.scores) + 1) if labels else 1
        return product(*map(score_mass, form.scores), over=choices)

    def _card_mass(self, score: Score) -> Fraction:
        """Whole points add exactly in any order; the cut-off lies between the extreme totals."""
        points = [abs(int(term.weight)) for term in score.terms]
        literals = self._literals_mass([term.when for term in score.terms if term.when is not None])
        signs_and_cut_offs = 2 ** len(points) * (2 * sum(points) + 1)
        sizes = map(count_mass, (len(points), *points))
        return product(literals, *sizes, over=signs_and_cut_offs)

    def _line_mass(self, score: Score) -> Fraction:
        """Float addition depends on order, so only terms in column order count as a set."""
        place = {column.name: index for index, column in enumerate(self.schema.columns)}
        places = [place[t.when.column if t.when else str(t.column)] for t in score.terms]
        orders = math.factorial(len(places)) if places == sorted(set(places)) else 1
        head = HALF, count_mass(len(places) + 1), number_mass(score.intercept)
        return product(*head, *map(self._term_mass, score.terms), times=orders)

    def _term_mass(self, term: Term) -> Fraction:
        weight = number_mass(term.weight)
        if term.when is not None:
            return product(weight, HALF, self.condition_mass(term.when), over=4)
        fill = (1 - FILL_IS_ZERO) * number_mass(term.fill) if term.fill else FILL_IS_ZERO
        return product(weight, fill, times=3, over=4 * len(self.schema.columns))


def _cut_mass(_column: str, cut: Decimal) -> Fraction:
    return number_mass(cut)
