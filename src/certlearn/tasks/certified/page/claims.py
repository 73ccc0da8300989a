"""A certificate's claims as tables and charts."""

from collections.abc import Sequence
from fractions import Fraction

from certlearn import bounds
from certlearn.certificate.claims.base import Claim
from certlearn.certificate.contents import Saved
from certlearn.display.charts import BLUE, GREY, drawing
from certlearn.display.html.blocks import Bar, DataTable, Plot, Section, Text
from certlearn.display.html.scale import Scale
from certlearn.display.words import Side, exact_percent, percent, plural, rounded
from certlearn.support.errors import quoted
from certlearn.support.rounding import rounded_up
from certlearn.tasks.certified.decisions import is_about_error, is_about_risks
from certlearn.tasks.certified.stated import figure
from certlearn.tasks.certified.text import front_of


def shown(saved: Saved, share: float, side: Side = "nearest") -> str:
    """A loss from 0 to 1, in the user's units."""
    return figure(saved, rounded_up(saved.loss.in_units(share)), side)


def _tick(saved: Saved, value: float) -> str:
    return f"{value:,g}" if saved.loss.has_units else f"{100 * value:g}%"


class ClaimCells:
    """The cells of some ceilings, with bars on one scale."""

    def __init__(self, saved: Saved, claims: Sequence[Claim]) -> None:
        self._saved = saved
        highest = max(claim.upper or 0.0 for claim in claims)
        self._scale = Scale(0, min(Scale.around(0, highest).high, 1))
        seen = "Seen" if saved.loss.has_units else "Wrong"
        offset, width = float(saved.loss.offset), float(saved.loss.width)
        ends = f"{_tick(saved, offset)} to {_tick(saved, offset + width * self._scale.high)}"
        self.header = [f"{saved.unit.capitalize()}s", seen, "At most", ends]

    def of(self, claim: Claim) -> list[str | Bar]:
        upper, place = claim.upper or 0.0, self._scale.place
        ceiling = shown(self._saved, upper, "up")
        if not claim.rows:
            return ["0", "–", ceiling, Bar(0, place(upper), tone="quiet")]
        seen = claim.seen
        bar = Bar(0, place(upper), place(seen))
        return [f"{claim.rows:,}", shown(self._saved, seen), ceiling, bar]


def origin_section(saved: Saved) -> Section | None:
    """The ceiling as what was seen, plus the price of the sample, plus that of the choice."""
    claim, unit = saved.certificate.claims[0], saved.unit
    if not (is_about_error(saved) and claim.rows) or claim.upper is None:
        return None
    seen, upper, alone = claim.seen, claim.upper, _unchosen(saved, claim)
    is_plain = saved.certificate.groups is None and saved.certificate.weight is None
    baseline = saved.baseline if is_plain else None
    guess = 0.0 if baseline is None else baseline.errors / saved.certificate.rows
    end = max(upper, guess) or 1.0
    width = float(saved.loss.width)

    def bar(low: float, high: float) -> Bar:
        return Bar(low / end, high / end, line=None if baseline is None else guess / end)

    def price(name: str, low: float, high: float) -> list[str | Bar]:
        amount = figure(saved, (high - low) * width if high - low > 1e-12 else 0, "nearest")
        return [name, f"+ {amount}", bar(low, high)]

    counted = plural(claim.rows, f"counted {unit}")
    errors = "The mean"
    if isinstance(claim.errors, int) and is_plain:
        errors = plural(claim.errors, "error")
    if alone is None:
        prices = [price(f"Price of the sample and of the choice. {_choice(saved)}", seen, upper)]
    else:
        prices = [
            price("Price of the sample. Luck in the draw can flatter any model.", seen, alone),
            price(f"Price of the choice. {_choice(saved)}", alone, upper),
        ]
    rows: list[list[str | Bar]] = [
        [f"Errors seen. {errors} on {counted}.", shown(saved, seen), bar(0, seen)],
        *prices,
        ["Ceiling", shown(saved, upper, "up"), bar(0, upper)],
    ]
    note = "The ceiling is the sum of the exact parts, rounded up."
    if baseline is not None:
        note += f" The upright line is always answering {quoted(baseline.label)}: {percent(guess)}."
    table = DataTable(["Part", "Amount", ""], rows)
    return Section("Where the ceiling comes from", [table, Text(note, "quiet")])


def _unchosen(saved: Saved, claim: Claim) -> float | None:
    """The ceiling of a model fixed in advance. None if that takes more than the summed loss."""
    upper, is_whole = claim.upper or 0.0, isinstance(claim.errors, int)
    if is_whole and claim.theorem in ("occam-binomial", "sequential"):
        return min(bounds.binomial_upper(int(claim.errors), claim.rows, claim.delta), upper)
    if saved.version == 1:
        mean = Fraction(claim.errors) / claim.rows
        return min(bounds.kl_upper(mean, claim.rows, claim.delta), upper)
    return None if claim.bits or claim.theorem == "sequential" else upper


def _choice(saved: Saved) -> str:
    certificate = saved.certificate
    if certificate.method == "sequential":
        return "For being free to stop labelling at any time."
    if not certificate.bits:
        return f"None: the model was fixed before the counted {saved.unit}s were seen."
    reason = {
        "spelled": "for spelling the model out, so that it may have been tuned on these very rows",
        "menu": "for picking this model among all the candidates",
        "single": f"for picking the best of {certificate.tried:,} tried",
    }[saved.rungs[saved.model.rung].code]
    return f"{certificate.bits:.1f} bits, {reason}."


def breakdown_sections(saved: Saved) -> list[Section]:
    """Classes and subgroups, with a table for each set of claims that hold together."""
    certificate = saved.certificate
    if is_about_risks(saved):
        return []
    by_set: dict[str, list[Claim]] = {}
    for claim in certificate.claims:
        if claim.kind in ("class", "rest", "precision", "subgroup"):
            by_set.setdefault(claim.together, []).append(claim)
    caption = Text(
        f"The ceilings of one table hold all at once, with {exact_percent(certificate.confidence)} "
        "confidence. Each table is a separate claim.",
        "quiet",
    )

    def grid(together: str, title: str) -> list[DataTable]:
        if not (claims := by_set.get(together)):
            return []
        alike = by_set.get("classes", []) + by_set.get("precision", [])
        cells = ClaimCells(saved, claims if together == "subgroups" else alike)
        return [DataTable([title, *cells.header], [[c.among, *cells.of(c)] for c in claims])]

    tables = {
        "Errors by class": grid("classes", "Among") + grid("precision", "Among"),
        "Errors by subgroup": grid("subgroups", str(certificate.by)),
    }
    return [Section(title, [*grids, caption]) for title, grids in tables.items() if grids]


def front_section(saved: Saved) -> Section | None:
    front = front_of(saved)
    if len(front) < 2 or not is_about_error(saved):
        return None
    listing = "; ".join(f"{size}: {figure(saved, ceiling, 'up')}" for size, ceiling in front)
    caption = (
        f"Ceilings by number of conditions – {listing}. The large dot is this model. All of them "
        "hold at once, so a smaller one may be taken instead (certlearn shrink)."
    )
    return Section("Size against ceiling", [_front_plot(saved, front), Text(caption, "quiet")])


def _front_plot(saved: Saved, front: Sequence[tuple[int, float]]) -> Plot:
    with drawing(4.8, 2.4) as chart:
        axes = chart.subplots()
        axes.plot(*zip(*front, strict=True), "o-", color=GREY, mfc=BLUE, mec=BLUE, ms=5, lw=1)
        axes.plot(saved.model.conditions, front[-1][1], "o", color=BLUE, ms=10)
        axes.set(xlabel="Conditions", ylabel="Ceiling")
        axes.margins(y=0.12)
        axes.locator_params("x", integer=True)
        axes.locator_params("y", nbins=5)
        axes.yaxis.set_major_formatter(lambda value, _: _tick(saved, value))
        axes.grid(axis="y", alpha=0.3)
    return Plot(chart, "Ceiling against number of conditions")


def every_claim_section(saved: Saved) -> Section:
    rows = []
    for claim in saved.certificate.claims:
        if claim.lower is None:
            bound = f"≤ {rounded(claim.upper or 0.0, 'up', 6)}"
        else:
            bound = f"≥ {rounded(claim.lower, 'down', 6)}"
        counts = f"{claim.rows:,}", f"{claim.errors:,.8g}", f"{claim.bits:.2f}"
        rows.append([claim.name, claim.together, claim.theorem, *counts, bound])
    units = f"{saved.unit.capitalize()}s"
    header = ["Claim", "Set", "Theorem", units, "Errors", "Bits", "Bound"]
    caption = (
        f"A claim may fail with chance {saved.certificate.claims[0].delta:g}, halved for each bit. "
        "The claims of one set hold together. Errors and bounds are on a scale of 0 to 1 for each "
        f"{saved.unit}."
    )
    return Section("Every claim", [DataTable(header, rows), Text(caption, "quiet")])
