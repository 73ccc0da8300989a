"""What `compare` returns."""

from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

from certlearn.display.charts import save_figure
from certlearn.display.result import Result
from certlearn.support.files import PathLike
from certlearn.tasks.compare.gate import Gate
from certlearn.tasks.compare.pairs import Gap, Pairs
from certlearn.tasks.compare.plot import intervals_figure
from certlearn.tasks.compare.text import comparison_text

if TYPE_CHECKING:
    from certlearn.display.html.page import Page


@dataclass(frozen=True, slots=True)
class Standing:
    """One model. `score` counts any of its `missing` scores as the worst possible."""

    name: str
    score: float
    lower: float
    upper: float
    rank_best: int
    rank_worst: int
    item_mean: float
    task_mean: float | None
    missing: int
    beats: tuple[str, ...]


@dataclass(frozen=True)
class Compared(Result):
    """`models` start with the best. `gaps` set one of them, by default the top, against the rest.

    `units` counts the independent draws: the items, or the groups if `group` is set, or blocks
    of these if the score is a mean over `tasks` tasks. `gate` is set if a margin was given.
    `disagreement_upper` is given for two models that score 0 or 1, and is a claim of its own.
    """

    models: tuple[Standing, ...]
    could_be_best: tuple[str, ...]
    gaps: tuple[Gap, ...]
    gate: Gate | None
    disagreement_upper: float | None
    items: int
    units: int
    group: str | None
    tasks: int | None
    binary: bool
    range: tuple[float, float]
    lower_is_better: bool
    confidence: float
    notices: tuple[str, ...]
    pairs: Pairs = field(repr=False)

    @property
    def ok(self) -> bool:
        """False if there is a gate and it is not passed."""
        return self.gate is None or self.gate.passed

    def gap(self, first: str, second: str) -> Gap:
        """The lead of the model named `first` over `second`. All such gaps hold together."""
        return self.pairs.gap(first, second)

    def plot(self, path: PathLike) -> None:
        """Draw the score and rank intervals to `path`, an SVG, PNG or PDF file."""
        save_figure(intervals_figure(self), path)

    def _page(self) -> "Page":
        from certlearn.tasks.compare.page import comparison_page

        return comparison_page(self)

    def to_dict(self) -> dict[str, Any]:
        gate = None if self.gate is None else asdict(self.gate)
        if gate:
            gate |= {key: list(gate[key]) for key in ("models", "cleared")}
        unit = "task" if self.tasks else "item" if self.group is None else "group"
        return {
            "models": [asdict(model) | {"beats": list(model.beats)} for model in self.models],
            "could_be_best": list(self.could_be_best),
            "gaps": [asdict(gap) for gap in self.gaps],
            "gate": gate,
            "disagreement_upper": self.disagreement_upper,
            "quantity": f"{unit} mean",
            "items": self.items,
            "units": self.units,
            "group": self.group,
            "tasks": self.tasks,
            "binary": self.binary,
            "range": list(self.range),
            "lower_is_better": self.lower_is_better,
            "confidence": self.confidence,
            "hold_together": [
                ["models.lower", "models.upper"],
                ["models.rank_best", "models.rank_worst", "models.beats", "could_be_best"],
                ["gaps.lower", "gaps.upper"],
                *([["disagreement_upper"]] if self.disagreement_upper is not None else []),
                *([["gate.passed"], ["gate.cleared"]] if gate else []),
            ],
            "notices": list(self.notices),
        }

    def text(self, verbose: bool = False) -> str:
        return comparison_text(self, verbose)
