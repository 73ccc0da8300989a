"""The page of a certificate: what `fit`, `certify` and `report` hand to a reviewer."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

from certlearn.certificate.assumptions import assumptions_of
from certlearn.certificate.issue import terms_of
from certlearn.certificate.saved import BlackBox, Saved
from certlearn.jobs.certify import Certification
from certlearn.jobs.certify_prices import Prices
from certlearn.jobs.verify import Verification
from certlearn.render.advice import advice, target_lines
from certlearn.render.certificate import FAMILY_NOUNS, details, figure, headline
from certlearn.render.certify import findings
from certlearn.render.html.blocks import Block, Bullets, Code, Grid, Section, Step, Text, Tile
from certlearn.render.html.claims import (
    breakdown_sections,
    every_claim_section,
    front_section,
    origin_section,
    shown,
    unit_of,
)
from certlearn.render.html.model import model_section
from certlearn.render.html.page import Page, assumptions_section, notice_stamps
from certlearn.render.sequential import sequential_text
from certlearn.render.verify import FAST_PATH
from certlearn.render.words import exact_percent, percent, plural, rounded
from certlearn.support.errors import quoted

_ANY_FILES = ("MODEL.json", "TABLE")


class HasSaved(Protocol):
    @property
    def saved(self) -> Saved: ...


def saved_page(result: HasSaved) -> Page:
    return certificate_page(Certification(result.saved))


def certificate_page(
    result: Certification, outcome: Verification | None = None, files: Sequence[str] = ()
) -> Page:
    """`outcome` is that of verifying it; `files` are the arguments that `verify` takes."""
    saved = result.saved
    claim, behind = headline(saved), [*details(saved), *advice(saved)]
    stamps = [
        Text(line, "good" if target.met else "bad")
        for target, line in zip(saved.targets, target_lines(saved), strict=True)
    ]
    if result.sequential is not None:
        claim, *behind = map(str.strip, sequential_text(result.sequential).split("\n"))
        stamps = [Text(line, "bad") for line in behind if line.startswith("Do not rely")]
    if result.drift is not None:
        lines = findings(Certification(saved, drift=result.drift))[0]
        stamps.append(
            Text(" ".join(map(str.strip, lines)), "bad" if result.drift.refuted else "plain")
        )
    if outcome is not None:
        against = "" if saved.schema is None else " against its table"
        left = plural(len(outcome.not_checked), "point")
        stamps.insert(0, Text(f"Verified{against}. {left} left unchecked; see below.", "good"))
    stamps += notice_stamps(saved.notices)
    # Worked out afresh: the wording in a saved file is not verified, and could have been edited.
    assumed = assumptions_of(terms_of(saved), saved.schema)
    proviso = f"That is about new {unit_of(saved)}s, not only those counted here. It holds if "
    proviso += assumed[0][0].lower() + assumed[0][1:]
    if saved.certificate.method in ("fixed", "sequential"):
        proviso += f" Also assumed: {assumed[1][0].lower()}{assumed[1][1:]}"
    sections = [
        model_section(saved),
        origin_section(saved),
        Section("The figures in words", [Bullets(behind)]),
        *breakdown_sections(saved),
        front_section(saved),
        _price_section(result),
        assumptions_section(assumed, saved.notices),
        _verify_section(saved, outcome, files),
        every_claim_section(saved),
    ]
    return Page(
        "Certificate",
        _title(saved),
        claim,
        proviso,
        stamps,
        _tiles(saved),
        [section for section in sections if section],
    )


def verified_page(outcome: Verification, files: Sequence[str] = ()) -> Page:
    """A rejected certificate shows none of its figures: a page gets passed on without its stamp."""
    if outcome.valid:
        return certificate_page(Certification(outcome.saved), outcome, files)
    blocks: list[Block] = [
        Text("Check that this is the table it was issued for, and that neither file was edited."),
        Code(f"certlearn verify {shlex.join(files or _ANY_FILES)}"),
    ]
    return Page(
        "Certificate",
        "Rejected certificate",
        "This certificate did not verify, so nothing is claimed.",
        stamps=[Text(f"Rejected: {outcome.reason}.", "bad")],
        sections=[Section("What to do", blocks)],
    )


def _title(saved: Saved) -> str:
    form, schema = saved.model.form, saved.schema
    noun = FAMILY_NOUNS.get(saved.model.family, "model")
    if schema is None or (isinstance(form, BlackBox) and form.known_by != "predictions"):
        return "A model made elsewhere"
    size = f" of {plural(saved.model.conditions, 'condition')}" if saved.model.conditions else ""
    return f"A {noun}{size} that predicts {quoted(schema.target.name)}"


def _tiles(saved: Saved) -> list[Tile]:
    certificate, claim = saved.certificate, saved.certificate.claims[0]
    sure = f"with {exact_percent(certificate.confidence)} confidence"
    tiles = [Tile("Ceiling", figure(saved, certificate.error_upper, "up"), sure)]
    if claim.rows:
        counted = f"on {plural(claim.rows, f'counted {unit_of(saved)}')}"
        tiles.append(Tile("Error seen", shown(saved, claim.errors / claim.rows), counted))
    floors = {"Sensitivity": certificate.sensitivity_lower}
    floors["Specificity"] = certificate.specificity_lower
    about = f"for {quoted(str(certificate.positive))}; separate claim"
    tiles += [
        Tile(name, f"≥ {percent(floor, 'down')}", about)
        for name, floor in floors.items()
        if floor is not None
    ]
    if saved.baseline is not None and len(tiles) < 4:
        guess = percent(saved.baseline.errors / certificate.rows)
        tiles.append(Tile("Error of a guess", guess, f"always {quoted(saved.baseline.label)}"))
    return tiles


def _price_section(result: Certification) -> Section | None:
    """Typed rules: what each condition costs, and the simpler model if there is one."""
    blocks = _price_blocks(result.prices) if result.prices and result.prices.conditions else []
    for first, *model in findings(replace(result, prices=None, drift=None)):
        blocks += [Text(first), *([Code("\n".join(line[2:] for line in model))] if model else [])]
    return Section("What each condition costs and buys", blocks) if blocks else None


def _price_blocks(prices: Prices) -> list[Block]:
    rate = prices.errors_per_bit
    rows: list[list[str | Step]] = [
        [
            Step("", [price.condition]),
            f"{price.bits:.1f}",
            f"{price.errors_saved:z,.1f}".removesuffix(".0"),
            "–" if rate is None else "yes" if price.errors_saved >= rate * price.bits else "no",
        ]
        for price in prices.conditions
    ]
    notes = ["Errors saved are how many more the model would make without that condition."]
    if rate is not None:
        notes.append(f"One bit raises the ceiling as much as {rounded(rate, 'nearest', 2)} errors.")
    if prices.estimated:
        notes.append("They are estimated from a part of the rows.")
    return [
        Grid(["Condition", "Bits", "Errors saved", "Pays"], rows),
        Text(" ".join(notes), "quiet"),
    ]


def _verify_section(saved: Saved, outcome: Verification | None, files: Sequence[str]) -> Section:
    certificate = saved.certificate
    words = shlex.join(files or _ANY_FILES[: 1 if saved.schema is None else 2])
    blocks: list[Block] = [
        Text(
            "This page proves nothing by itself. With the saved file"
            f"{'' if saved.schema is None else ' and the table'}, anyone can check its claims:"
        ),
        Code(f"certlearn verify {words}{' --replay' if saved.search else ''}"),
    ]
    if outcome is None:
        blocks.append(Text("It was not verified when this page was written.", "quiet"))
    else:
        blocks += [Bullets(outcome.checked, "Checked"), Bullets(outcome.not_checked, "Not checked")]
        notes = [
            *[FAST_PATH] * outcome.fast,
            *outcome.hints,
            "Notices are shown as they were saved.",
        ]
        blocks.append(Text(" ".join(notes), "quiet"))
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
