"""A page, and its HTML."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import jinja2
from markupsafe import Markup

from certlearn import __version__
from certlearn.display.charts import inline_svg
from certlearn.display.html.blocks import Bullets, Section, Text, Tile
from certlearn.support.errors import inert


@dataclass(frozen=True, slots=True)
class Page:
    """The `claim` comes first, with its `proviso`; `stamps` are outcomes not to be missed.

    `warnings` undo the claim, and stand above it.
    """

    kind: str
    title: str
    claim: str
    proviso: str = ""
    stamps: Sequence[Text] = ()
    tiles: Sequence[Tile] = ()
    sections: Sequence[Section] = ()
    warnings: Sequence[str] = ()

    def document(self) -> str:
        return _templates().get_template("document.html").render(page=self, folded=False)

    def fragment(self) -> str:
        """For a notebook: styles reach only this element, and later sections are folded."""
        return _templates().get_template("page.html").render(page=self, folded=True)


def assumptions_section(assumptions: Sequence[str], notices: Sequence[str]) -> Section:
    blocks = [Bullets(assumptions, "Taken on trust"), Bullets(notices, "Notices")]
    return Section("Assumptions and notices", [block for block in blocks if block.items])


def notice_stamps(notices: Sequence[str]) -> list[Text]:
    count = "notice" if len(notices) == 1 else f"{len(notices):,} notices"
    return [Text(f"Read the {count} below before relying on this.")] if notices else []


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("certlearn.display.html"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_visible,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["version"] = __version__
    environment.filters["along"] = lambda place: f"{100 * place:.2f}%"
    environment.filters["kind"] = lambda block: type(block).__name__.lower()
    environment.filters["svg"] = lambda figure: Markup(inline_svg(figure))
    return environment


def _visible(value: object) -> object:
    """Spell out characters that would hide or reorder the text around them."""
    is_text = isinstance(value, str) and not isinstance(value, Markup)
    return inert(str(value), keep="\n") if is_text else value
