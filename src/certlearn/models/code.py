"""The spelled code for whole models. It reads no row, so it may be used on all of them.

Masses are exact, sum to at most 1 over all models of all families, and are part of the saved
format. Options narrow a search; they never change this code.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction

import msgspec

from certlearn.data.columns import Schema, text_key
from certlearn.models.condition import Condition
from certlearn.models.forms import REFER, Form, Leaf, Node, Score, Scored, Sum, Term, rule_labels
from certlearn.models.spelling import bits_of, count_mass, number_mass, product, text_mass

HALF = Fraction(1, 2)
# The names that a model is saved under. A stump is priced as a tree, and a box as a rule list.
CODE_OF_FAMILY = {
    "tree": "tree",
    "stump": "tree",
    "rules": "rules",
    "box": "rules",
    "score": "score",
    "linear": "linear",
}
CODE_WEIGHTS = {
    "tree": Fraction(5, 16),
    "rules": Fraction(3, 16),
    "score": Fraction(2, 16),
    "linear": Fraction(2, 16),
}
MISSING_FAILS = Fraction(13, 16)
MISSING_HOLDS = Fraction(2, 16)
ASKS_IF_MISSING = Fraction(1, 16)
CUT_GOES_BELOW, CUT_GOES_ABOVE = Fraction(15, 16), Fraction(1, 16)  # `<=` and `>`; `<` and `>=`
# The quarter that those weights leave goes to models that refer, and to scores.
REFERRING, SCORED = Fraction(1, 8), Fraction(1, 8)
BY_POINTER, BY_TEXT = Fraction(3, 4), Fraction(1, 4)
THEN_IS_LEAF = Fraction(7, 8)
FILL_IS_ZERO = Fraction(7, 8)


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
        """A condition, given its direction: the column, and the test on it."""
        if condition not in self._known:
            self._known[condition] = self._test_mass(condition) / len(self.schema.columns)
        return self._known[condition]

    def _test_mass(self, condition: Condition) -> Fraction:
        """Where missing values go, and the value. A set collects the mass of each of its orders."""
        if condition.asks_if_missing:
            return ASKS_IF_MISSING
        missing = MISSING_HOLDS if condition.missing else MISSING_FAILS
        if condition.cut is not None:
            side = CUT_GOES_BELOW if condition.op in ("<=", ">") else CUT_GOES_ABOVE
            return product(missing, side, number_mass(condition.cut))
        size = len(condition.categories)
        named = (self.category_mass(condition.column, text) for text in condition.categories)
        return product(missing, count_mass(size), *named, times=math.factorial(size))

    def split_mass(self, condition: Condition) -> Fraction:
        """A tree's split, as `<=`, `<` or `in`. Its negation, sides swapped, is the same split."""
        is_negated = condition.op in (">", ">=", "not in")
        return self.condition_mass(condition.negated() if is_negated else condition)

    def literal_mass(self, condition: Condition) -> Fraction:
        """A condition and its direction, as rules and sums need."""
        return HALF * self.condition_mass(condition)

    def mass(self, family: str, form: Form | Scored) -> Fraction:
        """2^-bits of a model, its family's weight included. One to be tuned has no threshold."""
        code = CODE_OF_FAMILY[family]
        if isinstance(form, Scored):
            return SCORED * self._scored_mass(code, form)
        if REFER not in self.schema.labels and REFER in rule_labels(form):  # As one more label.
            schema = msgspec.structs.replace(self.schema, labels=(*self.schema.labels, REFER))
            return REFERRING * replace(self, schema=schema).mass(family, form)
        if isinstance(form, Sum):
            within = self._sum_mass(form, self._card_mass if code == "score" else self._line_mass)
        elif code == "tree":
            within = self._tree_mass(form)
        elif code == "rules":
            within = self._rules_mass(form, HALF)
        else:  # A constant belongs to every family, and is always spelled as a tree.
            return self.mass("tree", form)
        return CODE_WEIGHTS[code] * within

    def bits(self, family: str, form: Form) -> float:
        return bits_of(self.mass(family, form))

    def _tree_mass(self, node: Node) -> Fraction:
        """One bit a node for its shape, a label a leaf, and a condition a split."""
        if isinstance(node, Leaf):
            return HALF / len(self.schema.labels)
        (condition,) = node.when
        sides = map(self._tree_mass, (node.then, node.otherwise))
        return product(HALF, self.split_mass(condition), *sides)

    def _scored_mass(self, code: str, form: Scored) -> Fraction:
        """Only a sum can be spelled. Then come its bands, its risks, its link and its cut."""
        assert isinstance(form.scorer, Sum)
        scorer = (self._card_mass if code == "score" else self._line_mass)(form.scorer.scores[0])
        link = (form.intercept, form.slope) if form.link == "logistic" else ()
        cut = (number for number in (form.threshold, form.refer_from) if number is not None)
        numbers = map(number_mass, (*form.edges, *form.risks, *link, *cut))
        # Card or line; the positive label; risks or none; the link; and no threshold, a tuned one,
        # a spelled one, or that and a spelled start of referral.
        return product(scorer, count_mass(len(form.edges) + 1), *numbers, over=2 * 2 * 2 * 4 * 4)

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
