"""What `compare` returns."""

from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

from certlearn.display.charts import save_figure
from certlearn.display.result import Result
from certlearn.support.files import PathLike
from certlearn.tasks.compare.pairs import Gap, PairTests
from certlearn.tasks.compare.plot import intervals_figure
from certlearn.tasks.compare.text import comparison_text

if TYPE_CHECKING:
    from certlearn.display.html.page import Page


@dataclass(frozen=True, slots=True)
class Standing:
    """One model. `score` counts any of its `missing` scores as the lowest possible."""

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
    """`models` are in order of score. `gaps` set one of them, by default the top, against the rest.

    `units` counts the independent draws: the items, or the groups if `group` is set.
    `disagreement_upper` is given for two models that score 0 or 1, and is a claim of its own.
    """

    models: tuple[Standing, ...]
    could_be_best: tuple[str, ...]
    gaps: tuple[Gap, ...]
    disagreement_upper: float | None
    items: int
    units: int
    group: str | None
    binary: bool
    range: tuple[float, float]
    confidence: float
    notices: tuple[str, ...]
    tests: PairTests = field(repr=False)

    def gap(self, first: str, second: str) -> Gap:
        """How far the model named `first` scores above `second`. All such gaps hold together."""
        return self.tests.gap(first, second)

    def plot(self, path: PathLike) -> None:
        """Draw the score and rank intervals to `path`, an SVG, PNG or PDF file."""
        save_figure(intervals_figure(self), path)

    def _page(self) -> "Page":
        from certlearn.tasks.compare.page import comparison_page

        return comparison_page(self)

    def to_dict(self) -> dict[str, Any]:
        return {
            "models": [asdict(model) | {"beats": list(model.beats)} for model in self.models],
            "could_be_best": list(self.could_be_best),
            "gaps": [asdict(gap) for gap in self.gaps],
            "disagreement_upper": self.disagreement_upper,
            "quantity": "item mean" if self.group is None else "group mean",
            "items": self.items,
            "units": self.units,
            "group": self.group,
            "binary": self.binary,
            "range": list(self.range),
            "confidence": self.confidence,
            "hold_together": [
                ["models.lower", "models.upper"],
                ["models.rank_best", "models.rank_worst", "models.beats", "could_be_best"],
                ["gaps.lower", "gaps.upper"],
                *([["disagreement_upper"]] if self.disagreement_upper is not None else []),
            ],
            "notices": list(self.notices),
        }

    def text(self, verbose: bool = False) -> str:
        return comparison_text(self, verbose)
