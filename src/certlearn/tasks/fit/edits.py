"""Search the edits of a menu model on the counted rows.

The search may look at those rows as it likes, since the edit code charges for whatever it
changes. It is greedy, so a better edit may exist; that costs tightness and never validity.
"""

import math
from collections.abc import Callable, Iterator
from decimal import Decimal
from fractions import Fraction
from functools import partial

import msgspec
import numpy as np

from certlearn.certificate.edits import EditCode
from certlearn.families.family import Budget, Problem
from certlearn.families.tree.lookahead.search import propose_trees
from certlearn.models.condition import Condition
from certlearn.models.forms import Branch, Form, Leaf, Node, Sum, all_hold, size
from certlearn.models.spelling import bits_of
from certlearn.models.validity import belongs
from certlearn.support.arrays import Ints, Mask

CHEAPEST_CHANGE, CHEAPEST_GROWTH = 5, 16
"""In bits, roughly. An edit that could not save as many errors as that costs is not tried."""
GROWN_LEAVES, LARGEST_GROWTH = 2, 4
GROWTH_WORK = 2_000_000


def best_edit(
    form: Form, code: EditCode, problem: Problem, per_bit: float, *, family: str = "tree"
) -> Form:
    """The edit of `form` found to have the least weighted errors + `per_bit` x bits.

    It is `form` itself unless an edit pays. It stays in `family` and within the problem's limits.
    """
    if isinstance(form, Sum) or problem.errors(form) <= per_bit * CHEAPEST_CHANGE:
        return form
    editor = _Editor(code, problem, per_bit)
    everywhere = np.ones(problem.data.count, bool)

    def cost(edit: Node) -> float:
        return editor.errors(edit, everywhere) + editor.price(code.mass(edit, form))

    edit = editor.revised(form, everywhere)
    worst_first = sorted(editor.open_leaves(edit, everywhere), key=lambda leaf: -leaf[0])
    for _, path, reached in worst_first[:GROWN_LEAVES]:
        room = problem.max_conditions - size(edit)
        if family in ("stump", "box"):  # These have one branch at most.
            room = 0 if path else min(room, 1)
        growths = editor.growths(reached, room, problem.max_depth - len(path))
        grown = [_grafted(edit, path, growth) for growth in growths]
        edit = min([edit, *(tree for tree in grown if belongs(family, tree))], key=cost)
    return min([form, edit], key=cost)


class _Editor:
    """Edits of parts of a model. `reached` marks the rows that reach the part."""

    def __init__(self, code: EditCode, problem: Problem, per_bit: float) -> None:
        self._code, self._problem, self._per_bit = code, problem, per_bit
        self._columns, self._weights = problem.data.by_name, problem.row_weights
        self._losses: dict[Node, Ints] = {}

    def price(self, mass: Fraction) -> float:
        return self._per_bit * bits_of(mass) if mass else math.inf

    def errors(self, node: Node, reached: Mask) -> int:
        return int(self._loss(node) @ reached)

    def revised(self, base: Node, reached: Mask) -> Node:
        """`base` with cuts moved, leaves relabelled and branches pruned wherever that pays."""
        if self.errors(base, reached) <= self._per_bit * CHEAPEST_CHANGE:
            return base
        labels, target = self._problem.data.schema.labels, self._problem.data.target.values
        totals = np.bincount(target[reached], self._weights[reached], len(labels))
        choices = [base, Leaf(labels[int(totals.argmax())])]
        if isinstance(base, Branch):
            moved = base
            for index, old in enumerate(base.when):
                moved = self._moved(
                    moved, index, reached, partial(self._code.condition_mass, base=old)
                )
            choices += [self._with_sides(moved, reached, self.revised), base.then, base.otherwise]
        return min(
            dict.fromkeys(choices),
            key=lambda n: self.errors(n, reached) + self.price(self._code.part_mass(n, base)),
        )

    def open_leaves(
        self, node: Node, reached: Mask, path: tuple[bool, ...] = ()
    ) -> Iterator[tuple[int, tuple[bool, ...], Mask]]:
        """The leaves with errors enough to pay for growth: their errors, paths and rows."""
        if (errors := self.errors(node, reached)) <= self._per_bit * CHEAPEST_GROWTH:
            return
        if isinstance(node, Leaf):
            yield errors, path, reached
        else:
            taken = reached & all_hold(node.when, self._columns)
            yield from self.open_leaves(node.then, taken, (*path, True))
            yield from self.open_leaves(node.otherwise, reached ^ taken, (*path, False))

    def growths(self, reached: Mask, room: int, depth: int) -> list[Node]:
        """Small trees for a leaf's rows, with their cuts on the grid."""
        if room <= 0 or depth <= 0:
            return []
        part = Problem(
            self._problem.data.take(reached),
            self._weights[reached],
            depth,
            min(room, LARGEST_GROWTH),
        )
        worth = part.errors(part.constant()) - self._per_bit * CHEAPEST_GROWTH
        return [
            self._on_grid(tree, reached)
            for tree in propose_trees(part, Budget(GROWTH_WORK))
            if isinstance(tree, Branch) and self.errors(tree, reached) < worth
        ]

    def _on_grid(self, node: Node, reached: Mask) -> Node:
        if isinstance(node, Leaf):
            return node
        moved = self._moved(node, 0, reached, self._code.grid.split_mass)
        return self._with_sides(moved, reached, self._on_grid)

    def _with_sides(
        self, branch: Branch, reached: Mask, change: Callable[[Node, Mask], Node]
    ) -> Branch:
        taken = reached & all_hold(branch.when, self._columns)
        then, otherwise = change(branch.then, taken), change(branch.otherwise, reached ^ taken)
        return Branch(branch.when, then, otherwise)

    def _moved(
        self, branch: Branch, index: int, reached: Mask, mass: Callable[[Condition], Fraction]
    ) -> Branch:
        """The branch with one condition's cut where it costs least, given both sides."""
        old = branch.when[index]
        if old.cut is None:
            return branch
        values = self._columns[old.column].values
        decides = reached & ~np.isnan(values)
        if others := branch.when[:index] + branch.when[index + 1 :]:
            decides &= all_hold(others, self._columns)
        extra = (self._loss(branch.then) - self._loss(branch.otherwise))[decides]
        values, extra = values[decides], extra if old.op in ("<=", "<") else -extra
        cuts: list[Decimal] = list(self._code.grid.cuts(old.column))
        places = np.searchsorted(np.array(cuts, float), values)
        errors = np.bincount(places, extra, len(cuts) + 1).cumsum()[:-1]
        best, least = old, extra[values <= float(old.cut)].sum() + self.price(mass(old))
        for place in np.argsort(errors, kind="stable"):
            if errors[place] + self._per_bit * CHEAPEST_CHANGE >= least:
                break
            new = msgspec.structs.replace(old, cut=cuts[place])
            if (cost := errors[place] + self.price(mass(new))) < least:
                best, least = new, cost
        when = (*branch.when[:index], best, *branch.when[index + 1 :])
        return Branch(when, branch.then, branch.otherwise)

    def _loss(self, node: Node) -> Ints:
        """What each row would lose if it reached this node."""
        if node not in self._losses:
            if isinstance(node, Leaf):
                label = self._problem.data.schema.labels.index(node.label)
                loss = (self._problem.data.target.values != label) * self._weights
            else:
                holds = all_hold(node.when, self._columns)
                loss = np.where(holds, self._loss(node.then), self._loss(node.otherwise))
            self._losses[node] = loss
        return self._losses[node]


def _grafted(node: Node, path: tuple[bool, ...], growth: Node) -> Node:
    if isinstance(node, Leaf):
        return growth
    if path[0]:
        return Branch(node.when, _grafted(node.then, path[1:], growth), node.otherwise)
    return Branch(node.when, node.then, _grafted(node.otherwise, path[1:], growth))
