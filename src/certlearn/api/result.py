"""What every public result can do."""

from abc import ABC, abstractmethod
from dataclasses import fields
from typing import Any, Self

from certlearn.support.files import PathLike, write_text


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
        from certlearn.render.html.pages import page_of

        write_text(path, page_of(self, self.text).document())

    def _repr_html_(self) -> str:
        from certlearn.render.html.pages import page_of

        return page_of(self, self.text).fragment()

    def __str__(self) -> str:
        return self.text()
