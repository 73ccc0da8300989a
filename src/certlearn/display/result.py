"""What every public result can do."""

from abc import ABC, abstractmethod
from dataclasses import fields
from typing import TYPE_CHECKING, Any, Self

from certlearn.support.files import PathLike, write_text

if TYPE_CHECKING:
    from certlearn.display.html.page import Page


class Result(ABC):
    """Mixed into a job's frozen dataclass, to give it JSON, text, HTML and an exit status."""

    @classmethod
    def _of(cls, outcome: Any) -> Self:
        return cls(**{field.name: getattr(outcome, field.name) for field in fields(outcome)})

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

    def _page(self) -> "Page":
        """A result with no page of its own is shown as its text."""
        from certlearn.display.html.blocks import Listing, Section
        from certlearn.display.html.page import Page

        return Page("Result", "", "", sections=[Section("", [Listing(self.text(verbose=True))])])

    def __str__(self) -> str:
        return self.text()
