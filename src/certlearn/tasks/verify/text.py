"""The outcome of `verify` in plain words."""

from typing import TYPE_CHECKING

from certlearn.support.errors import inert
from certlearn.tasks.certified.text import claim_table, headline

if TYPE_CHECKING:
    from certlearn.tasks.verify.result import Verification

FAST_PATH = (
    "This table is large, so the package's vectorised code hashed and counted it. To have the "
    "stand-alone checker do that too, run it on the output of export --to rows."
)


def verification_text(outcome: "Verification", verbose: bool = False) -> str:
    if not outcome.valid:
        return (
            f"Rejected: {inert(str(outcome.reason))}.\n"
            "Check that this is the table it was issued for, and that neither file was edited."
        )
    lines = [f"Valid. {headline(outcome.saved)}"]
    for heading, items in (("Checked:", outcome.checked), ("Not checked:", outcome.not_checked)):
        lines += [heading, *(f"  {item}" for item in items)]
    lines += [FAST_PATH] * outcome.fast + list(outcome.hints)
    return "\n".join(lines + (["", *claim_table(outcome.saved)] if verbose else []))
