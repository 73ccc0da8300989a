"""The saved file, as types. docs/format.md specifies it; `storage` reads and writes it."""

from typing import Literal

import msgspec

from certlearn.certificate.rungs import Code, Method
from certlearn.data.columns import Schema
from certlearn.models.forms import Branch, Leaf, Sum

FORMAT, VERSION = "certlearn", 1
BLACK_BOX = "black box"

Kind = Literal["error", "class", "rest", "precision", "rule", "subgroup", "floor", "sequential"]
Figure = Literal["error", "sensitivity", "specificity", "precision"]
Verdict = Literal["shown", "refuted", "keep going"]


class _Record(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    pass


class BlackBox(
    msgspec.Struct, frozen=True, forbid_unknown_fields=True, tag_field="form", tag="black box"
):
    """A model known only by a `column` of predictions, by its losses (the target), or by counts."""

    known_by: Literal["predictions", "losses", "counts"]
    column: str | None = None


class Pointer(_Record, frozen=True, kw_only=True):
    """A category named as "the value of `column` in labelled row `row`", counting from 0."""

    column: str
    category: str
    row: int


class Subject(_Record, frozen=True, kw_only=True, omit_defaults=True):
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


class Claim(_Record, frozen=True, kw_only=True, omit_defaults=True):
    """A bound on a true rate of error, at level `delta` × 2^-`bits`.

    `bits` is the whole price: the preset `weight` of its kind and rung, and the model's length.
    Claims with the same `together` hold all at once; the others each hold separately. `model` is
    0 for the saved model and i for the i-th of the front. `rows` counts units, and `errors` is
    their summed loss, each unit's between 0 and 1.
    """

    kind: Kind
    together: str
    theorem: str
    model: int | None = None
    label: str | None = None
    rule: int | None = None
    subgroup: str | None = None
    depth: int | None = None
    max_error: float | None = None
    verdict: Verdict | None = None
    rows: int
    errors: int | float
    delta: float
    weight: str
    bits: float
    upper: float | None = None
    lower: float | None = None


class Certificate(_Record, frozen=True, kw_only=True):
    """The claims, and the figures that most readers want from them."""

    method: Method
    confidence: float
    rows: int
    groups: int | None
    rows_counted: int
    errors: int | float
    bits: float
    error_upper: float
    error_floor: float | None = None
    positive: str | None = None
    sensitivity_lower: float | None = None
    specificity_lower: float | None = None
    precision_lower: float | None = None
    by: str | None = None
    tried: int
    seed: int | None
    fingerprint: str | None
    claims: tuple[Claim, ...]
    assumptions: tuple[str, ...]

    def of_kind(self, kind: Kind) -> list[Claim]:
        """The claims of one kind about the saved model (or, for the floor, about no model)."""
        return [claim for claim in self.claims if claim.kind == kind and not claim.model]


class RungRecord(_Record, frozen=True, kw_only=True):
    """A rung as it fell out. `position_sum` adds up the positions of its design rows."""

    code: Code
    share: str
    weight: str
    design_rows: int
    position_sum: int
    menu: tuple[int, ...] = ()


class Target(_Record, frozen=True, kw_only=True):
    """A figure that the user asked for. `rows_needed` is an estimate; None if no size would do."""

    figure: Figure
    wanted: float
    reached: float
    met: bool
    rows_needed: int | None = None


class Search(_Record, frozen=True, kw_only=True):
    """What `fit` was asked to search, so that it can be replayed, and how the search ended."""

    family: str
    max_depth: int
    max_conditions: int
    cost: float | None
    optimal: bool
    stopped: bool


class Baseline(_Record, frozen=True, kw_only=True):
    """The commonest label, and the number of all the rows that have another."""

    label: str
    errors: int


class Saved(_Record, frozen=True, kw_only=True):
    format: str = FORMAT
    version: int = VERSION
    release: str
    model: Subject
    certificate: Certificate
    targets: tuple[Target, ...] = ()
    notices: tuple[str, ...] = ()
    baseline: Baseline | None = None
    search: Search | None = None
    schema: Schema | None
    rungs: tuple[RungRecord, ...]
    front: tuple[Subject, ...] = ()

    @property
    def subjects(self) -> tuple[Subject, ...]:
        """The models that claims refer to by number."""
        return self.model, *self.front
