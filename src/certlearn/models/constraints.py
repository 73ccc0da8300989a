"""What a model must do to make sense: rise or fall with some columns, and use others."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

import numpy as np

from certlearn.data.columns import Column, Field, Schema, text_key
from certlearn.models.condition import Condition
from certlearn.models.forms import (
    AnyForm,
    BlackBox,
    Branch,
    Form,
    Leaf,
    Node,
    Score,
    Sum,
    conditions,
    core_of,
    leaves,
    used_columns,
)
from certlearn.support.errors import InputError, quoted, suggestion

MOST_STEPS = 200_000
"""A structure that takes more steps than this to prove monotone is not allowed."""


@dataclass(frozen=True, slots=True)
class Constraints:
    """With all else equal, a higher value in an `increasing` column never lowers the answer.

    The answer is a number, a risk, or whether the label is `positive`. A missing value is neither
    higher nor lower than any other. A model must use each `required` column.
    """

    increasing: tuple[str, ...] = ()
    decreasing: tuple[str, ...] = ()
    required: tuple[str, ...] = ()
    positive: str | None = None

    def __bool__(self) -> bool:
        return bool(self.increasing or self.decreasing or self.required)

    def direction(self, column: str) -> int:
        """1 if the answer may only rise with this column, -1 if only fall, and else 0."""
        return (column in self.increasing) - (column in self.decreasing)

    def check(self, schema: Schema) -> None:
        """Refuse constraints that make no sense for this table."""
        fields = {field.name: field for field in schema.columns if field.kind != "dropped"}
        for name in (*self.increasing, *self.decreasing, *self.required):
            if name not in fields:
                raise InputError(
                    f"A constraint names {quoted(name)}, which is not a column that the model "
                    f"may use. {suggestion(name, fields)}"
                )
        for name in (*self.increasing, *self.decreasing):
            if not self.direction(name):
                raise InputError(f"{quoted(name)} cannot be both increasing and decreasing.")
            if fields[name].kind == "text" and not fields[name].order:
                raise InputError(
                    f"{quoted(name)} holds categories with no order, so nothing can rise or fall "
                    'with it. List its "categories" in a schema, lowest first, with "ordered": '
                    "true; or make it an ordered categorical column of a frame."
                )

    def allows(self, form: AnyForm, schema: Schema) -> bool:
        """Whether a model keeps every constraint, on all rows that there could ever be."""
        if not self:
            return True
        if not set(used_columns(form)).issuperset(self.required):
            return False
        core = core_of(form)
        assert not isinstance(core, BlackBox)
        if not isinstance(core, Sum):
            return self.falling_leaves(core, schema) is None
        directed, probes = self._probed(core, schema)
        return all(self._sum_rises(core, probes[name]) for name in directed)

    def falling_leaves(self, tree: Node, schema: Schema) -> tuple[Leaf, Leaf] | None:
        """Two leaves between which the answer may go the wrong way, if there are any."""

        def value(leaf: Leaf) -> float:
            return leaf.label == self.positive if leaf.value is None else float(leaf.value)

        directed, probes = self._probed(tree, schema)
        proof = _Proof(probes, value)
        return next(filter(None, (proof.fall(tree, name) for name in directed)), None)

    def _probed(self, form: Form, schema: Schema) -> tuple[list[str], dict[str, Column]]:
        """The model's columns that have a direction and, if any has, the probes of all."""
        used, fields = used_columns(form), {field.name: field for field in schema.columns}
        if not (directed := [name for name in used if self.direction(name)]):
            return [], {}
        tests = list(conditions(form))
        return directed, {x: _probes(fields[x], tests, self.direction(x)) for x in used}

    def _sum_rises(self, form: Sum, probes: Column) -> bool:
        """A number must rise. Of several scores, the positive label's must gain on each other."""
        nothing = Score(Decimal(0), ())
        if form.otherwise is None:
            return self._gains(form.scores[0], nothing, probes)
        rivals = {score.label: score for score in form.scores} | {form.otherwise: nothing}
        own = rivals.pop(self.positive, None)
        return own is None or all(self._gains(own, rival, probes) for rival in rivals.values())

    def _gains(self, score: Score, rival: Score, probes: Column) -> bool:
        slope, steps = Fraction(0), np.zeros(len(probes.values) - 1, object)
        for sign, terms in ((1, score.terms), (-1, rival.terms)):
            for term in terms:
                if term.column == probes.name:
                    slope += sign * Fraction(term.weight)
                elif term.when is not None and term.when.column == probes.name:
                    holds = term.when.holds({probes.name: probes})[:-1]
                    steps[holds] += sign * Fraction(term.weight)
        return slope * self.direction(probes.name) >= 0 and bool((np.diff(steps) >= 0).all())


def _probes(field: Field, tests: Iterable[Condition], direction: int) -> Column:
    """Enough values to meet these conditions in every possible way, and then a missing one.

    They are in the order in which the answer must rise.
    """
    own, step = [test for test in tests if test.column == field.name], direction or 1
    if field.kind != "text":
        cuts = np.array([float(test.cut) for test in own if test.cut is not None] or [0.0])
        near = np.unique([np.nextafter(cuts, -np.inf), cuts, np.nextafter(cuts, np.inf)])
        return Column(field.name, "number", np.append(near[::step], np.nan))
    named = {text_key(text, field.exact_case) for test in own for text in test.categories}
    categories = (*sorted(named), "")  # No condition names the empty text.
    if field.order and direction:
        categories = field.order
    codes = np.append(np.arange(len(categories))[::step], -1)
    return Column(field.name, "text", codes, categories, field.exact_case)


_Region = dict[tuple[str, int], int]
"""For a column and a row (0 or 1), a bit for each probe that the row may yet hold there."""


class _Proof:
    """Follows two rows down a tree or rule list, to see if the higher can get the lower answer.

    The rows are alike but for one column, where row 1 is the higher.
    """

    def __init__(self, probes: dict[str, Column], value: Callable[[Leaf], float]) -> None:
        self._probes, self._value = probes, value
        self._holds: dict[Condition, int] = {}
        self._column, self._steps = "", 0

    def fall(self, node: Node, column: str) -> tuple[Leaf, Leaf] | None:
        """The leaves of two such rows. When the steps run out, it is the highest and the lowest."""
        self._column, self._steps = column, 0
        present = (1 << len(self._probes[column].values) - 1) - 1
        stack = [(node, node, {(column, 0): present, (column, 1): present})]
        while stack and self._steps < MOST_STEPS:
            low, high, region = stack.pop()
            if not self._may_fall(low, high):
                continue
            if isinstance(low, Branch) and low is high:  # Both rows step, so as to stay together.
                for first, within in self._steps_from(low, 0, region):
                    stack += ((first, *step) for step in self._steps_from(low, 1, within))
            elif isinstance(low, Branch):
                stack += ((to, high, within) for to, within in self._steps_from(low, 0, region))
            elif isinstance(high, Branch):
                stack += ((low, *step) for step in self._steps_from(high, 1, region))
            else:
                return low, high
        ranked = sorted(leaves(node), key=self._value)
        return (ranked[-1], ranked[0]) if stack else None

    def _may_fall(self, low: Node, high: Node) -> bool:
        if low is high and self._column not in used_columns(low):
            return False
        return max(map(self._value, leaves(low))) > min(map(self._value, leaves(high)))

    def _steps_from(
        self, branch: Branch, row: int, region: _Region
    ) -> Iterator[tuple[Node, _Region]]:
        """Where a row can go next: `otherwise` by each first condition to fail, or `then`."""
        self._steps += len(branch.when)
        for test in branch.when:
            if (failed := self._narrowed(region, test.negated(), row)) is not None:
                yield branch.otherwise, failed
            if (passed := self._narrowed(region, test, row)) is None:
                return
            region = passed
        yield branch.then, region

    def _narrowed(self, region: _Region, test: Condition, row: int) -> _Region | None:
        if test not in self._holds:
            self._holds[test] = _bits(test.holds(self._probes).tolist())
        key = (test.column, row if test.column == self._column else 0)
        region = region | {key: region.get(key, -1) & self._holds[test]}
        lower, higher = region[self._column, 0], region[self._column, 1]
        is_ordered = 0 < (lower & -lower).bit_length() < higher.bit_length()
        return region if region[key] and is_ordered else None


def _bits(flags: Sequence[bool]) -> int:
    return sum(flag << place for place, flag in enumerate(flags))
