"""The outcome of `verify`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from certlearn.certificate.contents import Saved
from certlearn.checker import CEILING_RESTS_ON
from certlearn.display.result import Result
from certlearn.tasks.verify.text import verification_text

if TYPE_CHECKING:
    from certlearn.display.html.page import Page


@dataclass(frozen=True)
class Verification(Result):
    """Whether a certificate is `valid`, and what was `checked` and `not_checked`.

    `reason` says why it is not valid. `fast` says that the package hashed and counted the rows.
    Of `not_checked`, `unconfirmed` is what a table or a replay could confirm. `provisos` is what
    this file declares and nothing can check, such as an order of categories. With `strict`, only a
    `complete` verification of a certificate with no warning is `ok`.
    """

    saved: Saved
    valid: bool
    checked: tuple[str, ...] = ()
    not_checked: tuple[str, ...] = ()
    reason: str | None = None
    fast: bool = False
    hints: tuple[str, ...] = ()
    unconfirmed: tuple[str, ...] = ()
    strict: bool = False
    provisos: tuple[str, ...] = ()

    @property
    def complete(self) -> bool:
        """Whether it is valid, and nothing is left to trust but its assumptions and provisos."""
        return self.valid and not self.unconfirmed

    @property
    def rests_on(self) -> str | None:
        """What the ceiling itself rests on that has not been confirmed, if anything."""
        return next((item for item in self.unconfirmed if item in CEILING_RESTS_ON), None)

    @property
    def ok(self) -> bool:
        is_undone = bool(self.saved.certificate.warnings)
        return self.complete and not is_undone if self.strict else self.valid

    def to_dict(self) -> dict[str, Any]:
        return {
            "valid": self.valid,
            "complete": self.complete,
            "reason": self.reason,
            "checked": list(self.checked),
            "not_checked": list(self.not_checked),
            "unconfirmed": list(self.unconfirmed),
            "provisos": list(self.provisos),
            "counted_by": "package" if self.fast else "checker",
            "error_upper": self.saved.certificate.error_upper if self.valid else None,
            "confidence": self.saved.certificate.confidence if self.valid else None,
        }

    def text(self, verbose: bool = False) -> str:
        return verification_text(self, verbose)

    def _page(self) -> "Page":
        from certlearn.tasks.verify.page import verified_page

        return verified_page(self)

    def __bool__(self) -> bool:
        return self.ok
