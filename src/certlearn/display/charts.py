"""The one way to draw a chart: a matplotlib `Figure`, saved to a file or set in a page as SVG.

matplotlib is slow to import, so only these functions import it. None touches pyplot's state.
"""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from certlearn.support.errors import InputError
from certlearn.support.files import PathLike, atomic_output

if TYPE_CHECKING:
    from matplotlib.figure import Figure

BLUE, GREY, ORANGE = "#0b5cad", "#6b7683", "#d1590f"

# For each format, the metadata to leave out so that equal charts give equal files.
_UNDATED = {"svg": {"Date": None}, "png": {}, "pdf": {"CreationDate": None}}
_STYLE = {
    "text.parse_math": False,  # Dollar signs in a user's text do not start a formula.
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 11,
    "legend.frameon": False,
    "svg.hashsalt": "certlearn",  # Otherwise the ids in an SVG are random.
}


@contextmanager
def drawing(width: float, height: float) -> Iterator["Figure"]:
    """A new figure of this size in inches. What is drawn inside the block gets the shared style."""
    from matplotlib import style

    from certlearn.display.figure import Chart

    with style.context(_STYLE, after_reset=True):
        yield Chart(figsize=(width, height), layout="constrained")


def plot_format(path: PathLike) -> str:
    """The format that a file's name asks for. Call it early, to refuse a bad name before work."""
    if (kind := Path(path).suffix.lower().removeprefix(".")) not in _UNDATED:
        raise InputError(f"Cannot draw to {path}: end its name in .svg, .png or .pdf.")
    return kind


def save_figure(figure: "Figure", path: PathLike) -> None:
    from matplotlib import style

    kind = plot_format(path)
    with style.context(_STYLE, after_reset=True), atomic_output(path) as stream:
        figure.savefig(stream, format=kind, dpi=150, metadata=_UNDATED[kind])


def inline_svg(figure: "Figure") -> str:
    """An `<svg>` element for a page. Its text is escaped, and can be searched and copied."""
    from matplotlib import style

    stream = io.StringIO()
    as_text = style.context({**_STYLE, "svg.fonttype": "none"}, after_reset=True)
    with as_text, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The browser has its own fonts.
        metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        figure.savefig(stream, format="svg", metadata=metadata)
    svg = stream.getvalue()
    # Its style sheet would reach the whole page, and its groups' ids would clash with others'.
    return re.sub(r'<style.*</style>|(?<=<g) id="\w[\w.]*"', "", svg[svg.index("<svg") :])
