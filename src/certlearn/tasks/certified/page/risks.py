"""The sections on a score's risks. Every figure is marked as guaranteed or as seen."""

from fractions import Fraction

from certlearn.certificate.contents import Saved
from certlearn.certificate.curves import FEWEST_ROWS, MOST_STEPS, MOST_SUBGROUPS
from certlearn.display.html.blocks import Bar, Block, DataTable, Section, Subheading, Text
from certlearn.display.html.scale import Scale
from certlearn.display.words import percent, proportion, rounded
from certlearn.models.card import card_of
from certlearn.models.forms import Scored
from certlearn.models.text.scored_printing import band_texts, score_name
from certlearn.models.text.values import percent_text
from certlearn.tasks.certified.page.curves import risk_plots
from certlearn.tasks.certified.risks import (
    RiskFigures,
    auc_text,
    band_table,
    brier_text,
    risk_figures,
    risk_subgroups,
)
from certlearn.tasks.certified.stated import confidence, seen_value

_PLOT_INCHES = 2.7


def risk_sections(saved: Saved) -> list[Section]:
    figures = risk_figures(saved)
    if not figures.bands:
        return []
    line = " The upright line is the stated risk." * (figures.bands[0].risk is not None)
    among = "among all new rows in its band"
    if saved.unit == "group":
        among = "among a group's rows in its band, averaged over new groups"
    about_bands = (
        f"The intervals hold all at once, with {confidence(saved)} confidence. Each is about the "
        f"share of positives {among}, not about one of them.{line}"
    )
    about_figures = (
        "Seen figures are from the counted rows, and promise nothing. AUC (the C-statistic) and "
        f"Gini are one claim and the Brier score another, each at {confidence(saved)}."
    )
    if figures.curve is not None:
        about_figures += (
            f" The curves pool the scores into at most {MOST_STEPS} steps of {FEWEST_ROWS} rows "
            "or more. They, KS and the base rate are as saved: verifying does not check them."
        )
    plots = risk_plots(figures, _PLOT_INCHES, _operating_point(saved))
    return [
        Section("Risk by band", [_band_grid(saved, figures), Text(about_bands, "quiet")]),
        Section(
            "Calibration, discrimination and benefit" if figures.brier_upper else "Discrimination",
            [*plots, _figure_grid(figures), Text(about_figures, "quiet")],
        ),
        *_subgroup_sections(saved),
    ]


def _subgroup_sections(saved: Saved) -> list[Section]:
    subgroups = risk_subgroups(saved)
    if not subgroups:
        return []
    note = (
        f"With {confidence(saved)} confidence, the bands of all subgroups hold at once. So do "
        "their AUC floors, and so do their Brier ceilings: three separate claims."
    )
    blocks: list[Block] = [Text(note, "quiet")]
    for name, figures in subgroups:
        blocks += [Subheading(f"{saved.certificate.by}: {name}"), _band_grid(saved, figures)]
        if len(subgroups) <= MOST_SUBGROUPS:
            blocks += risk_plots(figures, _PLOT_INCHES, None)
        if (grid := _figure_grid(figures)).rows:
            blocks.append(grid)
    return [Section("Risks by subgroup", blocks)]


def _band_grid(saved: Saved, figures: RiskFigures) -> DataTable:
    form = saved.model.form
    assert isinstance(form, Scored) and saved.schema is not None
    card, beside = card_of(form, saved.schema), band_table(saved, figures)[1:]
    highest = max(max(band.upper, band.risk or 0.0) for band in figures.bands)
    scale = Scale(0, min(Scale.around(0, highest).high, 1))
    rows: list[list[str | Bar]] = []
    for at, (name, band) in enumerate(zip(band_texts(form, card), figures.bands, strict=True)):
        seen, stated = (x if x is None else scale.place(x) for x in (figures.seen[at], band.risk))
        bar = Bar(scale.place(band.lower), scale.place(band.upper), seen, stated)
        units, *rates = beside[at]
        counts = [units, *[f"{band.positives:,}"] * (saved.unit == "row")]
        rows.append([name, *map(percent_text, form.risks[at : at + 1]), *counts, *rates, bar])
    header = [score_name(card).capitalize(), *["Stated risk"] * bool(form.risks)]
    header += ["Rows", "Positives"] if saved.unit == "row" else ["Groups"]
    header += ["Seen", "True risk, guaranteed", f"0% to {100 * scale.high:g}%"]
    return DataTable(header, rows)


def _figure_grid(figures: RiskFigures) -> DataTable:
    rows, curve, floor = [], figures.curve, figures.auc_lower
    if figures.auc_seen is not None:
        auc, gini = "–", "–"
        if floor is not None:
            auc = f"at least {auc_text(floor, 'down')}"
            gini = f"at least {rounded(2 * Fraction(floor) - 1, 'down', 2)}"
        rows.append(["AUC", auc_text(figures.auc_seen), auc])
        rows.append(["Gini, 2 × AUC − 1", proportion(2 * figures.auc_seen - 1), gini])
    if curve is not None:
        rows.append(["KS, the widest gap between the two classes", proportion(curve.ks), "–"])
    if figures.brier_upper is not None:
        ceiling = f"at most {brier_text(figures.brier_upper, 'up')}"
        rows.append(["Brier score", brier_text(figures.brier_seen), ceiling])
    if curve is not None:
        expected = sum((yes + no) * (risk or 0.0) for yes, no, risk in curve.steps)
        if expected:
            rows.append(["Brier score of the base rate", brier_text(figures.base_brier), "–"])
            ratio = rounded(curve.base_rate / expected, "nearest")
            rows.append(["Positives observed, over those expected", ratio, "–"])
        rows.append(["Base rate", percent(curve.base_rate), "–"])
    return DataTable(["Figure", "Seen", "Guaranteed"], rows)


def _operating_point(saved: Saved) -> tuple[float, float] | None:
    """With referral, a specificity is not read off the threshold."""
    form = saved.model.form
    if not isinstance(form, Scored) or form.threshold is None or form.refer_from is not None:
        return None
    found, cleared = seen_value(saved, "sensitivity"), seen_value(saved, "specificity")
    return None if found is None or cleared is None else (1 - cleared, found)
