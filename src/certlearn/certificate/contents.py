"""The contents of a saved file, as types. docs/format.md specifies them."""

from typing import TYPE_CHECKING, Any, TypeVar, cast

from certlearn.certificate.candidate import Subject, model_loss
from certlearn.certificate.claims.base import Claim
from certlearn.certificate.claims.registry import AnyClaim
from certlearn.certificate.curves import Curve
from certlearn.certificate.record import Record
from certlearn.certificate.rungs import Code, Method
from certlearn.certificate.sketch import Sketch
from certlearn.certificate.spec import Figure, Task
from certlearn.data.columns import Schema
from certlearn.data.options import AS_FOUND, FileOptions
from certlearn.models.losses import LossFunction

FORMAT = "certlearn"
OneKind = TypeVar("OneKind", bound=Claim)


class Band(Record, frozen=True, kw_only=True):
    """A band's printed `risk`, limits on its true risk, and its counted units and positives."""

    risk: float | None
    lower: float
    upper: float
    rows: int
    positives: int | float


class Certificate(Record, frozen=True, kw_only=True):
    """The claims, what they were asked to be, and the figures that most readers want from them.

    A figure is None where it does not apply. `errors` and `bits` are those behind `error_upper`.
    A `warning` undoes a claim, where a notice only points to a risk.
    """

    method: Method
    task: Task = "classification"
    confidence: float
    rows: int
    groups: int | None
    rows_counted: int
    errors: int | float | None
    bits: float | None
    error_upper: float | None
    error_lower: float | None = None
    error_floor: float | None = None
    positive: str | None = None
    sensitivity_lower: float | None = None
    specificity_lower: float | None = None
    precision_lower: float | None = None
    npv_lower: float | None = None
    f1_lower: float | None = None
    cost: float | None = None
    cost_upper: float | None = None
    answered_error_upper: float | None = None
    coverage_lower: float | None = None
    half_width: float | None = None
    cover_lower: float | None = None
    auc_lower: float | None = None
    brier_upper: float | None = None
    bands: tuple[Band, ...] | None = None
    by: str | None = None
    prevalence: float | None = None
    weight: str | None = None
    max_weight: float | None = None
    lot_size: int | None = None
    tried: int
    seed: int | None
    split_seed: str | None = None
    fingerprint: str | None
    if TYPE_CHECKING:
        claims: tuple[Claim, ...]
    else:  # For the reader of files, which needs the list of kinds.
        claims: tuple[AnyClaim, ...]
    assumptions: tuple[str, ...]
    warnings: tuple[str, ...] = ()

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
    """How a search ended, and all its `options`, so that it can be replayed."""

    family: str
    max_depth: int
    max_conditions: int
    cost: float | None
    optimal: bool
    stopped: bool
    options: dict[str, Any] | None = None


class Baseline(Record, frozen=True, kw_only=True):
    """The commonest label, and the number of all the rows that have another."""

    label: str
    errors: int


class Saved(Record, frozen=True, kw_only=True):
    """A whole file, of any `version`. `file` says how its table was read.

    No claim rests on `sketch`, which is for comparing later tables with this one.
    """

    format: str = FORMAT
    version: int
    release: str
    model: Subject
    certificate: Certificate
    targets: tuple[Target, ...] = ()
    notices: tuple[str, ...] = ()
    baseline: Baseline | None = None
    search: Search | None = None
    file: FileOptions = AS_FOUND
    schema: Schema | None
    rungs: tuple[RungRecord, ...]
    front: tuple[Subject, ...] = ()
    curves: tuple[Curve, ...] = ()
    sketch: Sketch | None = None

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
