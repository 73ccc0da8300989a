"""The outcome of `verify` in plain words."""

from typing import TYPE_CHECKING

from certlearn.certificate.assumptions import FIXED_METHODS
from certlearn.checker import COUNTS_NOT_CHECKED, FLOOR_NOT_CHECKED, OPTIMUM_NOT_CHECKED
from certlearn.support.errors import inert
from certlearn.tasks.certified.text import claim_table, headline, warning_lines

if TYPE_CHECKING:
    from certlearn.tasks.verify.result import Verification

FAST_PATH = (
    "This table is large, so the package's vectorised code hashed and counted it. To have the "
    "stand-alone checker do that too, run it on the output of export --to rows."
)


_BESIDE_THE_CEILING = {FLOOR_NOT_CHECKED: "the floor", OPTIMUM_NOT_CHECKED: "that it is the lowest"}


def verdict(outcome: "Verification") -> str:
    """The first line about a valid certificate: what its ceiling still rests on."""
    if outcome.rests_on == COUNTS_NOT_CHECKED:
        return "Valid, but the ceiling is unconfirmed: its counts came with no table."
    if outcome.rests_on is not None:
        return f"Valid, but the ceiling is unconfirmed: nothing has checked {outcome.rests_on}."
    valid = "Valid, with provisos." if outcome.provisos else "Valid."
    if outcome.unconfirmed:
        rest = " or ".join(_BESIDE_THE_CEILING[item] for item in outcome.unconfirmed)
        return f"{valid} The ceiling is confirmed, but not {rest}."
    return valid


def findings(outcome: "Verification") -> dict[str, list[str]]:
    """The lists that follow the verdict, by heading."""
    lists = {
        "Provisos, which nothing can check": list(outcome.provisos),
        "Checked": list(outcome.checked),
        "Not checked": [item for item in outcome.not_checked if item not in outcome.provisos],
    }
    return {heading: items for heading, items in lists.items() if items}


def verification_text(outcome: "Verification", verbose: bool = False) -> str:
    if not outcome.valid:
        return (
            f"Rejected: {inert(str(outcome.reason))}.\n"
            "Check that this is the table it was issued for, and that neither file was edited."
        )
    lines = [verdict(outcome), headline(outcome.saved)]
    if outcome.complete:
        lines = [" ".join(lines)]
    if (certificate := outcome.saved.certificate).method in FIXED_METHODS:
        models = "the model was" if certificate.tried == 1 else "every model tried was"
        lines.append(f"It holds only if {models} fixed before these rows were seen.")
    lines[:0] = warning_lines(outcome.saved)
    for heading, items in findings(outcome).items():
        lines += [f"{heading}:", *(f"  {item}" for item in items)]
    lines += [FAST_PATH] * outcome.fast + list(outcome.hints)
    if not outcome.ok:
        lines.append("It fails --strict, which accepts no warning and nothing unconfirmed.")
    return "\n".join(lines + (["", *claim_table(outcome.saved)] if verbose else []))
