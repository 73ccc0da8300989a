"""A model with its place in a code, and so its mass: all that a certificate needs to know of it."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from certlearn.certificate.record import Record
from certlearn.certificate.sample import Sample
from certlearn.data.columns import Schema
from certlearn.models.code import CODE_OF_FAMILY, HALF, SpelledCode
from certlearn.models.condition import Condition
from certlearn.models.forms import (
    BlackBox,
    Branch,
    Form,
    Leaf,
    Node,
    Sum,
    conditions,
    losses,
    rule_labels,
    size,
)
from certlearn.models.losses import LossFunction, loss_of
from certlearn.models.text.printing import model_text

BLACK_BOX = "black box"


class Pointer(Record, frozen=True, kw_only=True):
    """A category named as "the value of `column` in labelled row `row`", counting from 0."""

    column: str
    category: str
    row: int


class Subject(Record, frozen=True, kw_only=True, omit_defaults=True):
    """A model, and its place in a code: its `rung`, and there its `pointers` or its menu `entry`.

    `base` is the menu model that it is an edit of, or is equal to.
    """

    family: str
    conditions: int
    text: str
    form: Leaf | Branch | Sum | BlackBox
    rung: int
    entry: int | None = None
    base: Leaf | Branch | Sum | None = None
    pointers: tuple[Pointer, ...] = ()


@dataclass(frozen=True, slots=True, eq=False)
class Candidate:
    """`mass` is 2^-bits within the code of its rung. The other fields are those of `Subject`."""

    family: str
    form: Form | BlackBox
    mass: Fraction
    rung: int = 0
    entry: int | None = None
    base: Form | None = None
    pointers: tuple[Pointer, ...] = ()

    @property
    def conditions(self) -> int:
        return 0 if isinstance(self.form, BlackBox) else size(self.form)

    def subject(self, schema: Schema | None) -> Subject:
        known = schema is not None and not isinstance(self.form, BlackBox)
        return Subject(
            family=self.family,
            conditions=self.conditions,
            text=model_text(self.form, schema) if known else "",  # type: ignore[arg-type]
            form=self.form,
            rung=self.rung,
            entry=self.entry,
            base=self.base,
            pointers=self.pointers,
        )


def fixed(form: Form | BlackBox, family: str = BLACK_BOX) -> Candidate:
    """A model that was fixed before the rows were seen: it costs no bits."""
    return Candidate(family, form, Fraction(1))


def spelled(family: str, form: Form, sample: Sample) -> Candidate:
    """A model in the spelled code, each category by its text or a pointer, whichever is shorter."""
    pointers = _pointers(form, sample) if sample.data.groups is None else ()
    code = SpelledCode(sample.data.schema, sample.rows, _pointed(pointers))
    return Candidate(family, form, code.mass(family, form), pointers=pointers)


def spelled_rule_masses(candidate: Candidate, schema: Schema) -> list[Fraction]:
    """The mass of each rule's region and label (`per-leaf`).

    Half of this code goes to paths, so a leaf of a tree pays only for its own. The other half
    names a whole model and one of its rules. Pointers need that, since all of them drop rows.
    """
    form = candidate.form
    assert not isinstance(form, BlackBox)
    if CODE_OF_FAMILY[candidate.family] != "tree" or candidate.pointers or isinstance(form, Sum):
        rules = len(rule_labels(form))
        return [HALF * candidate.mass / rules] * rules
    code = SpelledCode(schema)

    def paths(node: Node, mass: Fraction) -> list[Fraction]:
        if isinstance(node, Leaf):
            return [mass * HALF / len(schema.labels)]
        mass *= HALF * HALF * code.split_mass(node.when[0])  # It goes on, and to which side.
        return paths(node.then, mass) + paths(node.otherwise, mass)

    return paths(form, HALF)


def _pointed(pointers: tuple[Pointer, ...]) -> frozenset[tuple[str, str]]:
    return frozenset((pointer.column, pointer.category) for pointer in pointers)


def _pointers(form: Form, sample: Sample) -> tuple[Pointer, ...]:
    """Any row that holds a category may name it, and is then not counted: best is a wrong one."""
    data = sample.data
    by_text, by_row = SpelledCode(data.schema), SpelledCode(data.schema, sample.rows)
    named = dict.fromkeys((c.column, text) for c in conditions(form) for text in c.categories)
    long = [pair for pair in named if by_row.category_mass(*pair) > by_text.category_mass(*pair)]
    if not long:
        return ()
    loss = losses(form, data).astype(float)
    pointers = []
    for column, category in long:
        holders = np.flatnonzero(
            Condition(column, "in", categories=(category,)).holds(data.by_name)
        )
        if len(holders):
            row = holders[loss[holders].argmax()]
            loss[row] = 0
            pointers.append(
                Pointer(column=column, category=category, row=int(sample.positions[row]))
            )
    return tuple(pointers)


def model_loss(model: Subject, schema: Schema | None) -> LossFunction:
    """The loss that the claims about a model are in."""
    return loss_of(schema, given=model.form == BlackBox("losses"))
