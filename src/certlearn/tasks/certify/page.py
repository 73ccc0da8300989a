"""The page of `certify`: the certificate, with what was found beside it."""

from dataclasses import replace

from certlearn.display.html.blocks import Block, DataTable, Listing, Section, Step, Text
from certlearn.display.html.page import Page
from certlearn.display.words import rounded
from certlearn.tasks.certified.page.certificate import certificate_page, target_stamps
from certlearn.tasks.certify.prices import Prices
from certlearn.tasks.certify.result import Certification
from certlearn.tasks.certify.sequential.text import sequential_text
from certlearn.tasks.certify.text import findings


def certification_page(result: Certification) -> Page:
    saved = result.saved
    claim, behind, stamps = None, None, target_stamps(saved)
    if result.sequential is not None:
        claim, *behind = map(str.strip, sequential_text(result.sequential).split("\n"))
        stamps = [Text(line, "bad") for line in behind if line.startswith("Do not rely")]
    if result.drift is not None:
        lines = findings(Certification(saved, drift=result.drift))[0]
        stamps.append(
            Text(" ".join(map(str.strip, lines)), "bad" if result.drift.refuted else "plain")
        )
    return certificate_page(
        saved, claim=claim, behind=behind, stamps=stamps, extra=_price_section(result)
    )


def _price_section(result: Certification) -> Section | None:
    """Typed rules: what each condition costs, and the simpler model if there is one."""
    blocks = _price_blocks(result.prices) if result.prices and result.prices.conditions else []
    for first, *model in findings(replace(result, prices=None, drift=None)):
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
