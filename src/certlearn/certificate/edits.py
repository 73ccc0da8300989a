"""The edit code: a menu model pruned, relabelled, grown or with cuts moved, for a few bits.

Given the menu model, the masses of all its edits sum to at most 1: at each node the choices
below share 1, and a model is charged for its likeliest way of arising. Sums are not edited.
"""

from dataclasses import dataclass
from fractions import Fraction

import msgspec

from certlearn.certificate.grid import Grid
from certlearn.models.code import tree_mass
from certlearn.models.condition import Condition
from certlearn.models.forms import Branch, Form, Leaf, Node, Sum
from certlearn.models.validity import belongs

EDITED = Fraction(1, 64)
# A leaf is kept, given another label, or grown into a tree on the grid.
KEEP_LEAF, RELABEL, GROW = Fraction(29, 32), Fraction(1, 32), Fraction(2, 32)
# A branch is kept, pruned to a leaf, or replaced by one of its two sides.
KEEP_BRANCH, PRUNE, LIFT = Fraction(30, 32), Fraction(1, 32), Fraction(1, 64)
# Each cut of a kept branch stays or moves.
MOVE = Fraction(1, 8)


@dataclass(frozen=True, slots=True)
class EditCode:
    grid: Grid

    def mass(self, form: Form, base: Form) -> Fraction:
        """2^-bits of `form` given the menu model `base`; 0 if no edit leads to it."""
        if isinstance(base, Sum) or isinstance(form, Sum):
            return Fraction(form == base)
        return 1 - EDITED if form == base else EDITED * self.part_mass(form, base)

    def part_mass(self, node: Node, base: Node) -> Fraction:
        """A part of an edited model, given the part of the menu model that it replaces."""
        return self._node_mass(node, base, {})

    def condition_mass(self, condition: Condition, base: Condition) -> Fraction:
        """A condition of a kept branch: only its cut may differ."""
        if condition.cut is None or base.cut is None:
            return Fraction(condition == base)
        if msgspec.structs.replace(condition, cut=base.cut) != base:
            return Fraction(0)
        if condition.cut == base.cut:
            return 1 - MOVE
        return MOVE * self.grid.move_mass(base.column, base.cut, condition.cut)

    def _node_mass(self, node: Node, base: Node, known: dict[object, Fraction]) -> Fraction:
        if (pair := (id(node), id(base))) not in known:
            known[pair] = (
                self._from_leaf(node, base)
                if isinstance(base, Leaf)
                else self._from_branch(node, base, known)
            )
        return known[pair]

    def _from_leaf(self, node: Node, base: Leaf) -> Fraction:
        labels = len(self.grid.schema.labels)
        if isinstance(node, Leaf):
            return KEEP_LEAF if node == base else RELABEL / (labels - 1)
        if not belongs("tree", node):
            return Fraction(0)
        return GROW * 2 * tree_mass(node, labels, self.grid.split_mass)  # It is known to split.

    def _from_branch(self, node: Node, base: Branch, known: dict[object, Fraction]) -> Fraction:
        ways = [LIFT * self._node_mass(node, side, known) for side in (base.then, base.otherwise)]
        if isinstance(node, Leaf):
            ways.append(PRUNE / len(self.grid.schema.labels))
        elif len(node.when) == len(base.when):
            kept = KEEP_BRANCH * self._node_mass(node.then, base.then, known)
            kept *= self._node_mass(node.otherwise, base.otherwise, known)
            for condition, old in zip(node.when, base.when, strict=True):
                kept *= self.condition_mass(condition, old)
            ways.append(kept)
        return max(ways)
