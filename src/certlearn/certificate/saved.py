"""The saved file, as types. docs/format.md specifies it; `format.files` reads and writes it.

Pickles of release 0.1.1 look up classes in this module (see `support.old_pickles`). A name that
they use must take that release's fields, or be absent as `Claim` is.
"""

from typing import TYPE_CHECKING, TypeVar, cast

from certlearn.certificate.candidate import Subject, model_loss
from certlearn.certificate.claims import base
from certlearn.certificate.claims.registry import AnyClaim
from certlearn.certificate.record import Record
from certlearn.certificate.rungs import Code, Method
from certlearn.certificate.spec import Figure
from certlearn.data.columns import Schema
from certlearn.models.losses import LossFunction

FORMAT = "certlearn"
OneKind = TypeVar("OneKind", bound=base.Claim)


class Certificate(Record, frozen=True, kw_only=True):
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
    if TYPE_CHECKING:
        claims: tuple[base.Claim, ...]
    else:  # For the reader of files, which needs the list of kinds.
        claims: tuple[AnyClaim, ...]
    assumptions: tuple[str, ...]

    def of_kind(self, kind: type[OneKind] | str) -> list[OneKind]:
        """The claims of one kind about the saved model (or, for the floor, about no model)."""
        tag = kind if isinstance(kind, str) else kind.__struct_config__.tag
        return [cast(OneKind, c) for c in self.claims if c.kind == tag and not c.model]


class RungRecord(Record, frozen=True, kw_only=True):
    """A rung as it fell out. `position_sum` adds up the positions of its design rows."""

    code: Code
    share: str
    weight: str
    design_rows: int
    position_sum: int
    menu: tuple[int, ...] = ()


class Target(Record, frozen=True, kw_only=True):
    """A figure that the user asked for. `rows_needed` is an estimate; None if no size would do."""

    figure: Figure
    wanted: float
    reached: float
    met: bool
    rows_needed: int | None = None


class Search(Record, frozen=True, kw_only=True):
    """What `fit` was asked to search, so that it can be replayed, and how the search ended."""

    family: str
    max_depth: int
    max_conditions: int
    cost: float | None
    optimal: bool
    stopped: bool


class Baseline(Record, frozen=True, kw_only=True):
    """The commonest label, and the number of all the rows that have another."""

    label: str
    errors: int


class Saved(Record, frozen=True, kw_only=True):
    format: str = FORMAT
    version: int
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

    @property
    def loss(self) -> LossFunction:
        return model_loss(self.model, self.schema)

    @property
    def unit(self) -> str:
        return "row" if self.certificate.groups is None else "group"
