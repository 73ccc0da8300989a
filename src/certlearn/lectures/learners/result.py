"""What the lectures' learners return."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from fractions import Fraction
from typing import Any

from numpy.typing import NDArray

from certlearn.bounds import Bound
from certlearn.data.columns import Dataset
from certlearn.display.result import Result
from certlearn.lectures.classes.base import SearchableClass
from certlearn.lectures.classes.samples import table_answers
from certlearn.lectures.learners.mdl import ScoredModel
from certlearn.lectures.learners.text import learning_text


@dataclass(frozen=True, kw_only=True, eq=False)
class Learned(Result):
    """What a learner found. Each of `bounds` holds by itself; together they need δ shared.

    `error_upper` is the one ceiling on true loss that was chosen before the rows were seen, and
    `excess_upper` bounds true loss minus the least in the class. `gap` is how far an unfinished
    search may be from the least training loss. `reasons` says why a figure is None.
    """

    learner: str
    model: Any
    description: str
    rows: int
    training_loss: float
    errors: int | None
    delta: Fraction
    error_upper: float | None = None
    excess_upper: float | None = None
    bounds: Mapping[str, Bound] = field(default_factory=dict)
    optimal: bool | None = None
    gap: float | None = None
    bits: float | None = None
    score: float | None = None
    constant: float | None = None
    tried: tuple[ScoredModel, ...] = ()
    max_error: Fraction | None = None
    rows_needed: int | None = None
    reasons: Mapping[str, str] = field(default_factory=dict)
    family: SearchableClass[Any] | None = field(default=None, repr=False)
    data: Dataset = field(repr=False)

    def predict(self, table: Any) -> NDArray[Any]:
        """The model's answer for each row."""
        if self.family is None:
            return table_answers(self.model, self.data.schema, table)
        return self.family.predict(self.model, self.data, table)

    def to_dict(self) -> dict[str, Any]:
        plain = ("learner", "rows", "training_loss", "errors", "error_upper", "excess_upper")
        search = ("optimal", "gap", "bits", "score", "rows_needed")
        return {
            "model": self.description,
            **{name: getattr(self, name) for name in (*plain, *search)},
            "confidence": float(1 - self.delta),
            "bounds": {name: asdict(bound) for name, bound in self.bounds.items()},
            "reasons": dict(self.reasons),
            "notices": list(self.data.notices),
        }

    def text(self, verbose: bool = False) -> str:
        return learning_text(self, verbose)
