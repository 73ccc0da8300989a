"""The page of `compare`."""

from certlearn.display.html.blocks import Bar, Bullets, DataTable, Plot, Section, Text, Tile
from certlearn.display.html.page import Page, assumptions_section, notice_stamps
from certlearn.display.html.scale import Scale
from certlearn.display.words import plural
from certlearn.tasks.compare import text as words
from certlearn.tasks.compare.plot import intervals_figure
from certlearn.tasks.compare.result import Compared


def comparison_page(comparison: Compared) -> Page:
    models, figures = comparison.models, words.Figures(comparison)
    top, notices = models[0], comparison.notices
    tiles = [
        Tile(
            "Could be the best", f"{len(comparison.could_be_best):,}", f"of {len(models):,} models"
        ),
        Tile(
            "Best score" if comparison.gaps else "Score",
            figures.score(top.score),
            f"truly {figures.score_span(top)}",
        ),
        Tile(
            "Sample",
            f"{comparison.units:,}",
            f"{words.unit_noun(comparison)}s, taken as independent",
        ),
    ]
    scope = words.joint_claims(comparison)
    methods = [f"{claim}: {method}" for claim, method in words.methods(comparison)]
    again = "Nothing here is random: certlearn compare on the same scores gives the same figures."
    sections = [
        _standings(comparison),
        *([_gaps(comparison)] if comparison.gaps else []),
        Section("Which claims hold together", [*map(Text, scope), Bullets(methods, "Methods")]),
        assumptions_section([words.assumption(comparison)], notices),
        Section("How to verify", [Text(again)]),
    ]
    claim, proviso = words.verdict(comparison), words.top_two(comparison)
    stamps = notice_stamps(notices)
    if (gate := comparison.gate) is not None:
        claim, proviso = words.gate_verdict(comparison, gate), f"{claim} {proviso}"
        stamps.insert(
            0, Text("Gate passed", "good") if gate.passed else Text("Gate not passed", "bad")
        )
        sections.insert(0, Section("The gate", [Bullets(words.gate_details(comparison, gate))]))
    return Page(
        "Comparison",
        f"{plural(len(models), 'model')} on {plural(comparison.items, 'item')}",
        claim,
        proviso,
        stamps,
        tiles if comparison.gaps else tiles[1:],
        sections,
    )


def _standings(comparison: Compared) -> Section:
    header, *rows = words.standing_table(comparison)
    chart = Plot(intervals_figure(comparison), "Each model's true score and true rank")
    table = DataTable([*map(str.capitalize, header)], rows)
    caption = Text(" ".join(words.quantity(comparison)), "quiet")
    return Section("Scores and ranks", [chart, table, caption])


def _gaps(comparison: Compared) -> Section:
    gaps = comparison.gaps
    least, most = min(0, *(gap.lower for gap in gaps)), max(0, *(gap.upper for gap in gaps))
    scale = Scale.around(least, most)
    header, *table = words.gap_table(comparison)
    rows: list[list[str | Bar]] = []
    for gap, cells in zip(gaps, table, strict=True):
        lower, upper, seen, zero = map(scale.place, (gap.lower, gap.upper, gap.gap, 0))
        rows.append([*cells, Bar(lower, upper, seen, zero, "quiet" if gap.separated else "plain")])
    notes = ["The upright line is no lead at all.", words.cautious_leads(comparison)]
    grid = DataTable([*map(str.capitalize, header), ""], rows)
    return Section(
        words.gap_title(comparison), [grid, Text(" ".join(filter(None, notes)), "quiet")]
    )
