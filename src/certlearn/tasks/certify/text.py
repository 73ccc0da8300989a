"""What `certify` adds to the certificate: prices, a simpler model, retests, a sequential test."""

from typing import TYPE_CHECKING

from certlearn.certificate.contents import Saved
from certlearn.display.words import columns, plural, rounded
from certlearn.support.errors import inert
from certlearn.tasks.certified.text import certificate_text, figure
from certlearn.tasks.certify.later.text import revalidation_lines
from certlearn.tasks.certify.prices import Prices
from certlearn.tasks.certify.sequential.text import sequential_text

if TYPE_CHECKING:
    from certlearn.tasks.certify.result import Certification

_MOST_PRICES = 30


def certification_text(result: "Certification", verbose: bool = False) -> str:
    saved = result.saved
    if result.sequential is not None:
        assumed = [f"  {inert(line)}" for line in saved.certificate.assumptions[1:]]
        notes = [f"Note: {inert(notice)}" for notice in saved.notices]
        test = sequential_text(result.sequential, verbose, saved.loss)
        return "\n".join([test, *assumed, *notes])
    sections = [[certificate_text(saved, verbose)], *findings(result, verbose)]
    if result.revalidation is not None and result.revalidation.refuted:
        sections.insert(0, ["Warning: these rows refute the old certificate; see below."])
    return "\n\n".join("\n".join(lines) for lines in sections)


def findings(result: "Certification", verbose: bool = False) -> list[list[str]]:
    """The paragraphs that follow the certificate, each as its lines."""
    saved, found = result.saved, []
    if result.revalidation is not None:
        found += revalidation_lines(result.revalidation, saved.certificate.confidence, verbose)
    if result.prices is not None and result.prices.conditions:
        found.append(_price_lines(result.prices, saved, verbose))
    if result.simpler is not None:
        found.append(_offer_lines(result.simpler))
    elif result.original is not None:
        found.append([f"This is the simpler model. The one given has {_summary(result.original)}."])
    elif result.prices is not None:
        found.append(["No simpler rules with a lower ceiling were found."])
    return found


def _price_lines(prices: Prices, saved: Saved, verbose: bool) -> list[str]:
    rate, shown = prices.errors_per_bit, prices.conditions[: None if verbose else _MOST_PRICES]
    places = 0 if isinstance(saved.certificate.errors, int) else 1
    rows = [
        (
            price.condition,
            f"{price.bits:.1f}",
            f"{price.errors_saved:z,.{places}f}",
            "" if rate is None or price.errors_saved >= rate * price.bits else "does not pay",
        )
        for price in shown
    ]
    lines = ["What each condition costs, and what it buys:"]
    lines += [f"  {line}" for line in columns([("", "bits", "errors saved", ""), *rows], "<>><")]
    if hidden := len(prices.conditions) - len(shown):
        lines.append(f"  ... and {hidden:,} more; --verbose lists them all.")
    if rate is not None:
        lines.append(
            f"  One bit raises the ceiling as much as {rounded(rate, 'nearest', 2)} errors."
        )
    if saved.loss.has_units:
        lines.append("  One error here is a miss by the whole width of the range.")
    if prices.estimated:
        lines.append("  Errors saved are estimated from a part of the rows.")
    return lines


def _offer_lines(simpler: Saved) -> list[str]:
    return [
        f"A simpler model has {_summary(simpler)}. Certify it with --simplify.",
        *(f"  {line}" for line in simpler.model.text.split("\n")),
    ]


def _summary(saved: Saved) -> str:
    certificate = saved.certificate
    parts = [plural(saved.model.conditions, "condition"), f"{certificate.bits:.1f} bits"]
    if isinstance(certificate.errors, int):
        parts.append(plural(certificate.errors, "error"))
    ceiling = figure(saved, certificate.error_upper or 0.0, "up")
    return f"{', '.join(parts)} and a ceiling of {ceiling}"
