"""What every public result can do."""

from abc import ABC, abstractmethod
from dataclasses import fields
from typing import Any, Self


class Result(ABC):
    """Mixed into a job's frozen dataclass, to give it JSON, text and an exit status."""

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

    def __str__(self) -> str:
        return self.text()
