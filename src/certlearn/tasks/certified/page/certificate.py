"""The page of a certificate: what `fit`, `certify` and `report` hand to a reviewer."""

import shlex
from collections.abc import Sequence

from certlearn.certificate.assumptions import FIXED_METHODS, assumptions_of
from certlearn.certificate.contents import Saved
from certlearn.certificate.issue import spec_of
from certlearn.display.html.blocks import Block, Bullets, Listing, Section, Text
from certlearn.display.html.page import Page, assumptions_section, notice_stamps
from certlearn.display.words import plural
from certlearn.families.registry import noun_of
from certlearn.models.forms import BlackBox, Scored
from certlearn.support.errors import quoted
from certlearn.tasks.certified.advice import advice, target_lines
from certlearn.tasks.certified.page.claims import (
    breakdown_sections,
    every_claim_section,
    front_section,
    origin_section,
)
from certlearn.tasks.certified.page.decisions import decision_section, tiles
from certlearn.tasks.certified.page.model import model_section
from certlearn.tasks.certified.page.risks import risk_sections
from certlearn.tasks.certified.text import details, headline, size_text, warning_lines

ANY_FILES = ("MODEL.json", "TABLE")


def certificate_page(
    saved: Saved,
    *,
    claim: str | None = None,
    behind: Sequence[str] | None = None,
    stamps: Sequence[Text] | None = None,
    extra: Section | None = None,
    checks: Sequence[Block] = (),
    files: Sequence[str] = (),
) -> Page:
    """The page. `certify` and `verify` give what they add to it, or say in other words.

    `claim` is the headline, `behind` the sentences that explain it, and `stamps` the verdicts
    under it. `checks` is the outcome of verifying, and `files` the arguments that `verify` takes.
    """
    claim = headline(saved) if claim is None else claim
    behind = [*details(saved), *advice(saved)] if behind is None else behind
    stamps = target_stamps(saved) if stamps is None else list(stamps)
    stamps = [stamp for stamp in stamps if stamp.text not in saved.certificate.warnings]
    stamps += notice_stamps(saved.notices)
    # Worked out afresh: the wording in a saved file is not verified, and could have been edited.
    assumed = assumptions_of(spec_of(saved), saved.schema)
    about = "the whole lot" if saved.certificate.lot_size else f"new {saved.unit}s"
    proviso = f"That is about {about}, not only the {saved.unit}s counted here. It holds if "
    proviso += assumed[0][0].lower() + assumed[0][1:]
    if saved.certificate.method in FIXED_METHODS:
        proviso += f" Also assumed: {assumed[1][0].lower()}{assumed[1][1:]}"
    sections = [
        model_section(saved),
        decision_section(saved),
        *risk_sections(saved),
        origin_section(saved),
        Section("The figures in words", [Bullets(behind)]),
        *breakdown_sections(saved),
        front_section(saved),
        extra,
        assumptions_section(assumed, saved.notices),
        _verify_section(saved, checks, files),
        every_claim_section(saved),
    ]
    return Page(
        "Certificate",
        _title(saved),
        claim,
        proviso,
        stamps,
        tiles(saved),
        [section for section in sections if section],
        warning_lines(saved),
    )


def target_stamps(saved: Saved) -> list[Text]:
    return [
        Text(line, "good" if target.met else "bad")
        for target, line in zip(saved.targets, target_lines(saved), strict=True)
    ]


def _title(saved: Saved) -> str:
    form, schema = saved.model.form, saved.schema
    noun = noun_of(saved.model.family, saved.search.family if saved.search else "auto")
    if schema is None or (isinstance(form, BlackBox) and form.known_by != "predictions"):
        return "A model made elsewhere"
    if isinstance(form, Scored) and isinstance(form.scorer, BlackBox):
        return f"A score for {quoted(schema.target.name)}, made elsewhere"
    size = f" of {size_text(saved)}" if saved.model.conditions else ""
    if isinstance(form, Scored) and saved.certificate.task == "risk":
        outcome = f"{quoted(schema.target.name)} is {quoted(form.positive)}"
        return f"A {noun}{size} for the risk that {outcome}"
    return f"A {noun}{size} that predicts {quoted(schema.target.name)}"


def _verify_section(saved: Saved, checks: Sequence[Block], files: Sequence[str]) -> Section:
    certificate = saved.certificate
    words = shlex.join(files or ANY_FILES[: 1 if saved.schema is None else 2])
    blocks: list[Block] = [
        Text(
            "This page proves nothing by itself. With the saved file"
            f"{'' if saved.schema is None else ' and the table'}, anyone can check its claims:"
        ),
        Listing(f"certlearn verify {words}{' --replay' if saved.search else ''}"),
    ]
    blocks += checks or [Text("It was not verified when this page was written.", "quiet")]
    facts = [
        f"Issued by certlearn {saved.release}, by the method {quoted(certificate.method)}"
        + ("." if certificate.seed is None else f" with the seed {certificate.seed}."),
        f"{plural(certificate.rows, 'labelled row')}"
        + ("." if certificate.groups is None else f" in {plural(certificate.groups, 'group')}."),
        *(
            [f"Fingerprint of the rows: {certificate.fingerprint}"]
            if certificate.fingerprint
            else []
        ),
    ]
    return Section("How to verify", [*blocks, Bullets(facts, "Record")])
