"""A model with its place in a code, and so its mass: all that a certificate needs to know of it."""

from dataclasses import dataclass, fields, replace
from decimal import Decimal
from fractions import Fraction

import msgspec
import numpy as np

from certlearn.certificate.record import Record
from certlearn.certificate.sample import Sample
from certlearn.data.columns import Schema
from certlearn.models.code import CODE_OF_FAMILY, HALF, SpelledCode
from certlearn.models.condition import Condition
from certlearn.models.forms import (
    REFER,
    AnyForm,
    BlackBox,
    Form,
    Leaf,
    Node,
    Scored,
    Sum,
    conditions,
    losses,
    rule_labels,
    size,
)
from certlearn.models.losses import LossFunction, loss_of
from certlearn.models.model import threshold_of
from certlearn.models.spelling import number_mass
from certlearn.models.text.printing import model_text

BLACK_BOX = "black box"
CUT_TOTAL = 4096


class Pointer(Record, frozen=True, kw_only=True):
    """A category named as "the value of `column` in labelled row `row`", counting from 0."""

    column: str
    category: str
    row: int


class Cut(Record, frozen=True, kw_only=True, omit_defaults=True):
    """A preset threshold. `weight` is its part, in `CUT_TOTAL`, of a test along all the cuts."""

    threshold: Decimal
    refer_from: Decimal | None = None
    weight: int = 0


class Subject(Record, frozen=True, kw_only=True, omit_defaults=True):
    """A model, and its place in a code: its `rung`, and there its `pointers` or its menu `entry`.

    `base` is the model as its design rows put it forward; in format 1 the model may be an edit of
    it. `tuned` says that the counted rows chose its threshold or its `half_width`. They chose
    among `cuts`, strictest first, if there are any. `threshold` repeats that of the form.
    """

    family: str
    conditions: int
    text: str
    threshold: float | None
    half_width: Decimal | None = None
    form: AnyForm
    rung: int
    entry: int | None = None
    base: Form | Scored | None = None
    pointers: tuple[Pointer, ...] = ()
    tuned: bool = False
    cuts: tuple[Cut, ...] = ()


@dataclass(frozen=True, slots=True, eq=False)
class Candidate:
    """`mass` is 2^-bits within the code of its rung. The other fields are those of `Subject`."""

    family: str
    form: AnyForm
    mass: Fraction
    rung: int = 0
    entry: int | None = None
    base: Form | Scored | None = None
    pointers: tuple[Pointer, ...] = ()
    tuned: bool = False
    cuts: tuple[Cut, ...] = ()
    half_width: Decimal | None = None

    @classmethod
    def to_count(cls, subject: Subject) -> "Candidate":
        """A saved model, to count its claims again. Its mass is not worked out, and is 0."""
        shared = (field.name for field in fields(cls) if field.name != "mass")
        return cls(mass=Fraction(0), **{name: getattr(subject, name) for name in shared})

    @property
    def conditions(self) -> int:
        return size(self.form)

    @property
    def cut_index(self) -> int:
        form = self.form
        assert isinstance(form, Scored)
        places = [(cut.threshold, cut.refer_from) for cut in self.cuts]
        return places.index((form.threshold, form.refer_from))  # type: ignore[arg-type]

    @property
    def cut_mass(self) -> Fraction:
        """2^-bits of a threshold that the counted rows chose: a preset one, or else spelled."""
        form = self.form
        if not (self.tuned and isinstance(form, Scored)) or form.threshold is None:
            return Fraction(1)
        return Fraction(1, len(self.cuts)) if self.cuts else number_mass(form.threshold)

    def at(self, cut: Cut) -> "Candidate":
        assert isinstance(self.form, Scored)
        form = msgspec.structs.replace(
            self.form, threshold=cut.threshold, refer_from=cut.refer_from
        )
        return replace(self, form=form)

    def subject(self, schema: Schema | None) -> Subject:
        form, shared = self.form, (field.name for field in fields(self) if field.name != "mass")
        text = ""
        if schema is not None and not isinstance(form, BlackBox):
            text = model_text(form, schema, half_width=self.half_width)
        return Subject(
            conditions=self.conditions,
            text=text,
            threshold=threshold_of(form),
            **{name: getattr(self, name) for name in shared},
        )


def fixed(form: AnyForm, family: str = BLACK_BOX) -> Candidate:
    """A model that was fixed before the rows were seen: it costs no bits."""
    return Candidate(family, form, Fraction(1))


def spelled(family: str, form: Form | Scored, sample: Sample) -> Candidate:
    """A model in the spelled code, each category by its text or a pointer, whichever is shorter."""
    may_point = sample.data.groups is None and not isinstance(form, Scored)
    pointers = _pointers(form, sample) if may_point else ()
    code = SpelledCode(sample.data.schema, sample.rows, _pointed(pointers))
    return Candidate(family, form, code.mass(family, form), pointers=pointers)


def spelled_rule_masses(candidate: Candidate, schema: Schema) -> list[Fraction]:
    """The mass of each rule's region and label (`per-leaf`).

    Half of this code goes to paths, so a leaf of a tree pays only for its own. The other half
    names a whole model and one of its rules. Pointers need that, since all of them drop rows.
    """
    form = candidate.form
    assert not isinstance(form, BlackBox | Scored)
    is_tree = CODE_OF_FAMILY[candidate.family] == "tree" and REFER not in rule_labels(form)
    if not is_tree or candidate.pointers or isinstance(form, Sum):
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


def _pointers(form: Form | Scored, sample: Sample) -> tuple[Pointer, ...]:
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
