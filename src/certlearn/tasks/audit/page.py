"""The page of `audit`."""

from typing import TYPE_CHECKING

from certlearn.display.html.blocks import Bullets, DataTable, Plot, Section, Text, Tile
from certlearn.display.html.page import Page, assumptions_section
from certlearn.display.words import exact_percent, plural
from certlearn.tasks.audit.plot import method_figure
from certlearn.tasks.audit.text import (
    audit_heading,
    audit_summary,
    audit_table,
    claim_text,
    claims_table,
)

if TYPE_CHECKING:
    from certlearn.tasks.audit.result import Audited

_MOST_DOTS = 400
_STAND_IN = (
    "The source stands in for the distribution: samples are drawn from it with replacement, and "
    "true error is counted on all of it. An audit can refute a bound, but never prove one."
)


def audit_page(audit: "Audited") -> Page:
    tables = [audit_table(audit), claims_table("Asked for", audit.headlines)]
    first = f"the first {_MOST_DOTS} trials" if audit.trials > _MOST_DOTS else "the trials"
    caption = f"Each dot is one of {first}. A dot below the line is a ceiling that was wrong."
    if not all(method.is_ceiling for method in audit.every):
        caption = "A histogram shows a quantity over the trials; the dashed line is its bound."
        caption += " A dot below a slanted line is a wrong ceiling." * any(
            m.is_ceiling for m in audit.methods
        )
    again = (
        f"certlearn audit with the same source, the same options and the seed {audit.seed} draws "
        "the same samples."
    )
    plots = [
        Plot(method_figure(method, _MOST_DOTS), f"{method.name}: {claim_text(method)}")
        for method in audit.every
    ]
    sections = [
        Section(
            "Violations" if audit.only_ceilings else "Statements",
            [
                *(DataTable(top, rows) for top, *rows in tables if rows),
                Bullets(audit_summary(audit)),
            ],
        ),
        Section("Trial by trial", [*plots, Text(caption, "quiet")]),
        assumptions_section([_STAND_IN], audit.notices),
        Section("How to verify", [Text(again)]),
    ]
    if not audit.only_ceilings:
        failed = ", ".join(method.name for method in audit.methods if method.verdict == "fails")
        outcome = f"Refuted: {failed}." if failed else "No statement was refuted."
        return Page(
            "Audit", "Do the bounds hold?", outcome, audit_heading(audit), sections=sections
        )
    tiles = [
        Tile(
            method.name if method.certified else f"{method.name} (no promise)",
            f"{method.violations:,}",
            f"of {plural(method.trials, 'ceiling')} wrong",
        )
        for method in audit.methods
    ]
    return Page(
        "Audit", "Do the ceilings hold?", _verdict(audit), audit_heading(audit), (), tiles, sections
    )


def _verdict(audit: "Audited") -> str:
    allowed = f"the {exact_percent(audit.delta)} allowed"
    promised = [method for method in audit.every if method.certified]
    if failed := [method.name for method in promised if method.verdict == "fails"]:
        return f"The ceilings of {', '.join(failed)} were wrong more often than {allowed}."
    if unclear := [method.name for method in promised if method.verdict == "unclear"]:
        return f"The ceilings of {', '.join(unclear)} may be wrong more often than {allowed}."
    if not promised:
        return "No certified ceiling was audited."
    return f"No certified method was found to be wrong more often than {allowed}."
