"""What all charts share. Each is a matplotlib `Figure`, made without touching pyplot's state."""

from pathlib import Path
from typing import TYPE_CHECKING

from certlearn.support.errors import InputError
from certlearn.support.files import PathLike

if TYPE_CHECKING:
    from matplotlib.figure import Figure

BLUE, GREY, ORANGE = "#0b5cad", "#6b7683", "#d1590f"
_FORMATS = ("svg", "png", "pdf")


def new_figure(width: float, height: float) -> "Figure":
    from matplotlib.figure import Figure

    return Figure(figsize=(width, height), layout="constrained")


def add_legend(figure: "Figure", columns: int) -> None:
    for text in figure.legend(loc="outside lower center", ncols=columns, frameon=False).texts:
        text.set_parse_math(False)


def plot_format(path: PathLike) -> str:
    if (kind := Path(path).suffix.lower().removeprefix(".")) not in _FORMATS:
        raise InputError(f"Cannot draw to {path}: end its name in .svg, .png or .pdf.")
    return kind
