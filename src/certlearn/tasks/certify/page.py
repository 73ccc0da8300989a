"""The page of `certify`: the certificate, with what was found beside it."""

from dataclasses import replace

from certlearn.display.html.blocks import Block, DataTable, Listing, Section, Step, Text
from certlearn.display.html.page import Page
from certlearn.display.words import capitalised, rounded
from certlearn.tasks.certified.page.certificate import certificate_page, target_stamps
from certlearn.tasks.certify.later.text import SHIFTS_TITLE, retest_table, shift_table, verdict
from certlearn.tasks.certify.prices import Prices
from certlearn.tasks.certify.result import Certification
from certlearn.tasks.certify.sequential.text import sequential_text
from certlearn.tasks.certify.text import findings


def certification_page(result: Certification) -> Page:
    saved = result.saved
    claim, behind, stamps = None, None, target_stamps(saved)
    if result.sequential is not None:
        text = sequential_text(result.sequential, loss=saved.loss)
        claim, *behind = map(str.strip, text.split("\n"))
        stamps = [Text(line, "bad") for line in behind if line.startswith("Do not rely")]
    extra = _price_section(result)
    if (found := result.revalidation) is not None:
        first, *rest = verdict(found, saved.certificate.confidence)
        stamps.append(Text(first, "bad" if found.refuted else "plain"))
        blocks = [_table(retest_table(found.retests), "Claim"), Text(" ".join(rest), "quiet")]
        if found.shifts:
            blocks += [Text(f"{SHIFTS_TITLE}."), _table(shift_table(found.shifts), "Column")]
        extra = Section("The old claims, retested", blocks)
    return certificate_page(saved, claim=claim, behind=behind, stamps=stamps, extra=extra)


def _table(lines: list[tuple[str, ...]], first: str) -> Block:
    (_, *header, _), *rows = lines
    return DataTable([first, *map(capitalised, header), "Verdict"], rows)


def _price_section(result: Certification) -> Section | None:
    """Typed rules: what each condition costs, and the simpler model if there is one."""
    blocks = _price_blocks(result.prices) if result.prices and result.prices.conditions else []
    for first, *model in findings(replace(result, prices=None)):
        blocks += [
            Text(first),
            *([Listing("\n".join(line[2:] for line in model))] if model else []),
        ]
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
        DataTable(["Condition", "Bits", "Errors saved", "Pays"], rows),
        Text(" ".join(notes), "quiet"),
    ]
