"""The parts of a page. Each block is drawn by the macro of its name in templates/blocks.html.

Places along a bar run from 0 to 1. Every string is plain text, escaped when drawn.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Tone = Literal["plain", "good", "bad", "quiet"]


@dataclass(frozen=True, slots=True)
class Text:
    text: str
    tone: Tone = "plain"


@dataclass(frozen=True, slots=True)
class Subheading:
    text: str


@dataclass(frozen=True, slots=True)
class Bullets:
    items: Sequence[str]
    title: str = ""


@dataclass(frozen=True, slots=True)
class Listing:
    """Text shown as it is printed, in a fixed-width font."""

    text: str


class Bar(NamedTuple):
    """A span, with a dot for the value seen and a line for a value to compare it with."""

    start: float
    end: float
    dot: float | None = None
    line: float | None = None
    tone: Tone = "plain"


class Step(NamedTuple):
    """A line of a drawn model, `depth` branches in. It may be `first` or `last` of its chain."""

    word: str
    conditions: Sequence[str] = ()
    answer: str | None = None
    colour: int = 0
    depth: int = 0
    first: bool = True
    last: bool = True


@dataclass(frozen=True, slots=True)
class DataTable:
    """A table whose first column names each row. On a narrow screen each row becomes a card."""

    header: Sequence[str]
    rows: Sequence[Sequence[str | Bar | Step]]


@dataclass(frozen=True, slots=True)
class Plot:
    """A figure from `charts.drawing`, and what it shows for a reader who cannot see it.

    It shrinks to fit a narrow screen. Plots that follow each other stand side by side if they fit.
    """

    figure: "Figure"
    description: str


class Chip(NamedTuple):
    """A bin of a points card. `shade` is its points as a share of the most in any bin."""

    values: str
    points: str
    shade: float


@dataclass(frozen=True, slots=True)
class Scorecard:
    """Each column's name, and its bins."""

    columns: Sequence[tuple[str, Sequence[Chip]]]


Block = Text | Subheading | Bullets | Listing | DataTable | Plot | Scorecard


@dataclass(frozen=True, slots=True)
class Section:
    title: str
    blocks: Sequence[Block]


class Tile(NamedTuple):
    """A key figure."""

    name: str
    figure: str
    note: str
    mark: Literal["", "guaranteed", "seen"] = ""
