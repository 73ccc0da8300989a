"""What every public result can do."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

from certlearn.support.files import PathLike, write_text

if TYPE_CHECKING:
    from certlearn.display.html.page import Page


class Result(ABC):
    """The base of each task's frozen dataclass: it has JSON, text, a page and an exit status."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """The object that `--json` prints."""

    @abstractmethod
    def text(self, verbose: bool = False) -> str:
        """What the command prints. `verbose` adds the names of the theorems and their inputs."""

    @property
    def ok(self) -> bool:
        """False when a claim was not met or did not verify; the command then exits with 1."""
        return True

    def report(self, path: PathLike) -> None:
        """Write the result as one self-contained HTML page, fit to print."""
        write_text(path, self._page().document())

    def _repr_html_(self) -> str:
        return self._page().fragment()

    def _repr_mimebundle_(self, **_options: object) -> dict[str, str]:
        """For IPython, where it cannot show the page."""
        return {"text/plain": self.text()}

    def _page(self) -> "Page":
        """A result with no page of its own is shown as its text."""
        from certlearn.display.html.blocks import Listing, Section
        from certlearn.display.html.page import Page

        return Page("Result", "", "", sections=[Section("", [Listing(self.text(verbose=True))])])

    def __str__(self) -> str:
        return self.text()
