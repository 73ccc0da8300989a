"""The page of a certificate that has been verified, or rejected."""

import shlex
from collections.abc import Sequence

from certlearn.display.html.blocks import Block, Bullets, Listing, Section, Text
from certlearn.display.html.page import Page
from certlearn.tasks.certified.page.certificate import ANY_FILES, certificate_page, target_stamps
from certlearn.tasks.verify.result import Verification
from certlearn.tasks.verify.text import FAST_PATH, findings, verdict


def verified_page(outcome: Verification, files: Sequence[str] = ()) -> Page:
    """A rejected certificate shows none of its figures: a page gets passed on without its stamp."""
    if outcome.valid:
        return _valid_page(outcome, files)
    blocks: list[Block] = [
        Text("Check that this is the table it was issued for, and that neither file was edited."),
        Listing(f"certlearn verify {shlex.join(files or ANY_FILES)}"),
    ]
    return Page(
        "Certificate",
        "Rejected certificate",
        "This certificate did not verify, so nothing is claimed.",
        stamps=[Text(f"Rejected: {outcome.reason}.", "bad")],
        sections=[Section("What to do", blocks)],
    )


def _valid_page(outcome: Verification, files: Sequence[str]) -> Page:
    saved = outcome.saved
    trust = [f"It takes on trust {'; '.join(outcome.provisos)}."] if outcome.provisos else []
    if outcome.rests_on is not None:
        stamp = Text(" ".join([verdict(outcome), *outcome.hints[:1], *trust]))
    elif trust:
        stamp = Text(" ".join([verdict(outcome), *trust]))
    elif outcome.complete:
        stamp = Text("Verified against its table. It rests on the assumptions below.", "good")
    else:
        stamp = Text(verdict(outcome), "good")
    notes = [*[FAST_PATH] * outcome.fast, *outcome.hints, "Notices are shown as they were saved."]
    checks: list[Block] = [
        *(Bullets(items, heading) for heading, items in findings(outcome).items()),
        Text(" ".join(notes), "quiet"),
    ]
    return certificate_page(
        saved, stamps=[stamp, *target_stamps(saved)], checks=checks, files=files
    )
