"""The section on a model that is acted on, and the key figures at the top of every page."""

from certlearn.certificate.contents import Saved
from certlearn.display.html.blocks import Block, DataTable, Section, Subheading, Text, Tile
from certlearn.display.words import Table, capitalised, percent, plural
from certlearn.models.text.values import number_text
from certlearn.support.errors import quoted
from certlearn.tasks.certified.decisions import (
    count_table,
    decision_notes,
    is_decision,
    other_figures,
    target_table,
)
from certlearn.tasks.certified.risks import auc_text, brier_text, risk_figures
from certlearn.tasks.certified.stated import Stated, asked_figures, confidence, stated_figures

_MOST_TILES = 4


def decision_section(saved: Saved) -> Section | None:
    if not is_decision(saved):
        return None
    stated = stated_figures(saved)
    sets = {"the headline": [stated[name] for name in asked_figures(saved)]}
    sets["separate"] = other_figures(saved)
    rows = [[capitalised(o.name), o.seen, o.limit, name] for name in sets for o in sets[name]]
    note = (
        f"The headline's figures hold together, with {confidence(saved)} confidence. Each other "
        "is a separate claim at that level. Counts and seen figures promise nothing."
    )
    blocks: list[Block] = [*_grids(count_table(saved), "Counted rows (seen)")]
    blocks.append(DataTable(["Figure", "Seen", "Guaranteed", "Claim"], rows))
    blocks.append(Text(" ".join([note, *decision_notes(saved)]), "quiet"))
    if subgroups := _grids(target_table(saved), str(saved.certificate.by)):
        worst = "A target is met only if every subgroup meets it. The claim is about the worst."
        blocks += [Subheading("Targets by subgroup"), *subgroups, Text(worst, "quiet")]
    return Section("Its answers against the truth", blocks)


def tiles(saved: Saved) -> list[Tile]:
    stated, asked = stated_figures(saved), asked_figures(saved)
    if asked == ["error"] and not is_decision(saved):
        return _error_tiles(saved, stated["error"])
    found = [_tile(stated[name]) for name in asked]
    if saved.model.half_width is not None:
        found.append(Tile("Interval", f"± {number_text(saved.model.half_width)}", "of the answer"))
    if asked or is_decision(saved):
        found += [_tile(one, "; separate claim") for one in other_figures(saved)]
    risks = _risk_tiles(saved)
    return (found[: _MOST_TILES - bool(risks)] + risks if asked else risks + found)[:_MOST_TILES]


def _tile(one: Stated, note: str = "") -> Tile:
    limit = f"{'≤' if one.side == 'at most' else '≥'} {one.bound}"
    return Tile(capitalised(one.name), limit, f"{one.seen} seen{note}", "guaranteed")


def _error_tiles(saved: Saved, error: Stated) -> list[Tile]:
    certificate = saved.certificate
    found = [Tile("Ceiling", error.bound, f"with {confidence(saved)} confidence", "guaranteed")]
    if certificate.rows_counted:
        counted = f"on {plural(certificate.rows_counted, f'counted {saved.unit}')}"
        found.append(Tile("Error", error.seen, counted, "seen"))
    about = f"for {quoted(str(certificate.positive))}; separate claim"
    classes = (one for one in other_figures(saved) if one.figure in ("sensitivity", "specificity"))
    found += [_tile(one)._replace(note=about) for one in classes]
    if saved.baseline is not None and certificate.weight is None:
        guess, label = percent(saved.baseline.errors / certificate.rows), saved.baseline.label
        found.append(Tile("Error of a guess", guess, f"always {quoted(label)}", "seen"))
    return found[:_MOST_TILES]


def _risk_tiles(saved: Saved) -> list[Tile]:
    figures, found = risk_figures(saved), []
    if figures.auc_lower is not None:
        floor, seen = auc_text(figures.auc_lower, "down"), auc_text(figures.auc_seen)
        note = f"{seen} seen" + "; separate claim" * bool(asked_figures(saved))
        found.append(Tile("AUC", f"≥ {floor}", note, "guaranteed"))
    elif figures.auc_seen is not None:
        found.append(Tile("AUC", auc_text(figures.auc_seen), "no floor can be stated", "seen"))
    if figures.brier_upper is not None:
        base = f"{brier_text(figures.base_brier)} for the base rate; " * bool(figures.curve)
        ceiling = f"≤ {brier_text(figures.brier_upper, 'up')}"
        found.append(Tile("Brier score", ceiling, f"{base}separate claim", "guaranteed"))
    if figures.curve is not None:
        positive = quoted(str(saved.certificate.positive))
        found.append(Tile("Base rate", percent(figures.curve.base_rate), f"of {positive}", "seen"))
    return found


def _grids(table: Table, corner: str) -> list[DataTable]:
    return [DataTable([corner, *map(capitalised, table[0][1:])], table[1:])] if table else []
