"""The words for a score's risks: its bands, its AUC and its Brier score."""

from decimal import Decimal
from typing import NamedTuple

from certlearn.certificate.claims.base import Claim
from certlearn.certificate.claims.risk.auc import AucClaim
from certlearn.certificate.claims.risk.band import BandClaim
from certlearn.certificate.claims.risk.brier import BrierClaim
from certlearn.certificate.contents import Band, Saved
from certlearn.certificate.curves import Curve
from certlearn.certificate.figures import bands_of, brier_upper
from certlearn.certificate.issue import spec_of
from certlearn.display.words import Side, Table, listed, percent, proportion, rounded
from certlearn.models.text.values import percent_text
from certlearn.tasks.certified.stated import confidence, separate

_LEAST_FLOOR = 1e-4


class RiskFigures(NamedTuple):
    """Of all the counted rows, or of one subgroup. A figure is None where it does not apply."""

    bands: tuple[Band, ...]
    seen: list[float | None]
    auc_lower: float | None
    auc_seen: float | None
    brier_upper: float | None
    brier_seen: float | None
    curve: Curve | None

    @property
    def base_brier(self) -> float | None:
        """That of giving every row the base rate."""
        return self.curve.base_rate * (1 - self.curve.base_rate) if self.curve else None


def risk_figures(saved: Saved, subgroup: str | None = None) -> RiskFigures:
    spec, claims = spec_of(saved), [c for c in saved.certificate.claims if c.subgroup == subgroup]
    bands = bands_of(claims, saved.model.form, spec) or ()
    auc = next((claim for claim in claims if isinstance(claim, AucClaim)), None)
    curve = next((curve for curve in saved.curves if curve.subgroup == subgroup), None)
    briers = [c for c in claims if isinstance(c, BrierClaim) and c.rows]
    return RiskFigures(
        bands,
        [_band_seen(saved, claims, place) for place in range(len(bands))],
        auc.auc_lower if auc else None,
        auc.auc_seen if auc else curve.auc if curve else None,
        brier_upper(claims, spec),
        sum(c.seen * _class_share(saved, c.label) for c in briers) if briers else None,
        curve,
    )


def risk_subgroups(saved: Saved) -> list[tuple[str, RiskFigures]]:
    """Each with the name to show."""
    names = dict.fromkeys(claim.subgroup for claim in saved.certificate.of_kind(BandClaim))
    return [(name or "(missing)", risk_figures(saved, name)) for name in names if name is not None]


def band_table(saved: Saved, figures: RiskFigures) -> Table:
    """What stands beside each band of the model's own table."""
    rows = [
        [f"{band.rows:,}", "-" if seen is None else percent(seen, digits=2), interval_text(band)]
        for band, seen in zip(figures.bands, figures.seen, strict=True)
    ]
    return [[f"{saved.unit}s", "seen", "true risk"], *rows] if rows else []


def interval_text(band: Band) -> str:
    return " to ".join(map(percent_text, _interval(band)))


def _interval(band: Band) -> tuple[Decimal, Decimal]:
    """As it is printed: rounded outwards, to two digits."""
    lower = band.lower if band.lower >= _LEAST_FLOOR else 0.0
    return Decimal(rounded(lower, "down", 2)), Decimal(rounded(band.upper, "up", 2))


def auc_text(value: float | None, side: Side = "nearest") -> str:
    return "-" if value is None else proportion(value, side, 2 if value < 0.95 else 3)


def brier_text(value: float | None, side: Side = "nearest") -> str:
    return "-" if value is None else rounded(value, side)


def risk_headline(saved: Saved) -> str:
    """With no full stop."""
    figures, sure = risk_figures(saved), f"with {confidence(saved)} confidence"
    if figures.auc_lower is None:
        return f"each band's true risk is in its interval, {sure}"
    seen = f" ({auc_text(figures.auc_seen)} on the counted rows)" * (figures.auc_seen is not None)
    return f"AUC is at least {auc_text(figures.auc_lower, 'down')}, {sure}{seen}"


def risk_lines(saved: Saved, *, in_headline: bool) -> list[str]:
    """The claims on the risks that the headline leaves out, and those that cannot be made."""
    certificate, figures, lines = saved.certificate, risk_figures(saved), []
    if not figures.bands:
        return []
    if figures.auc_lower is None:
        flag = "--weight" if certificate.groups is None else "--group"
        seen = f" It was {auc_text(figures.auc_seen)} here." * (figures.auc_seen is not None)
        lines.append(f"With {flag} the AUC has no floor: that needs independent, equal rows.{seen}")
    elif not in_headline:
        floor, seen = auc_text(figures.auc_lower, "down"), auc_text(figures.auc_seen)
        lines.append(f"AUC is at least {floor} {separate(saved)}; it was {seen} here.")
    if figures.auc_lower is not None or not in_headline:
        lines.append(f"The bands' true risks are in their intervals all at once {separate(saved)}.")
    if figures.brier_upper is not None:
        line = (
            f"The Brier score is at most {brier_text(figures.brier_upper, 'up')} {separate(saved)}"
        )
        seen = f"It was {brier_text(figures.brier_seen)} here"
        if figures.base_brier is not None:
            seen += f", against {brier_text(figures.base_brier)} for the base rate alone"
        lines.append(f"{line}." + f" {seen}." * (figures.brier_seen is not None))
    if off := misprinted_bands(figures):
        which = f"band {off[0]}" if len(off) == 1 else f"bands {listed([*map(str, off)])}"
        lines.append(f"The printed risk is outside its interval in {which}. Go by the interval.")
    return lines


def misprinted_bands(figures: RiskFigures) -> list[int]:
    """The bands, from 1, whose printed risk the counted rows rule out."""
    ends = ((band.risk, _interval(band)) for band in figures.bands)
    return [
        place
        for place, (risk, (low, high)) in enumerate(ends, start=1)
        if risk is not None and not float(low) <= risk <= float(high)
    ]


def subgroup_table(saved: Saved) -> Table:
    subgroups = risk_subgroups(saved)
    if not subgroups:
        return []
    table = [[str(saved.certificate.by), "AUC seen", "at least", "Brier seen", "at most"]]
    for name, one in subgroups:
        auc = auc_text(one.auc_seen), auc_text(one.auc_lower, "down")
        table.append([name, *auc, brier_text(one.brier_seen), brier_text(one.brier_upper, "up")])
    kept = [0, *(place for place in range(1, 5) if any(row[place] != "-" for row in table[1:]))]
    return [[row[place] for place in kept] for row in table]


def _band_seen(saved: Saved, claims: list[Claim], place: int) -> float | None:
    own = [c for c in claims if isinstance(c, BandClaim) and (c.band, c.side) == (place, "upper")]
    if saved.certificate.prevalence is None:
        return own[0].seen if own[0].rows else None
    masses = {c.label: c.seen * _class_share(saved, c.label) for c in own}
    total = sum(masses.values())
    return masses.get(saved.certificate.positive, 0.0) / total if total else None


def _class_share(saved: Saved, label: str | None) -> float:
    share = saved.certificate.prevalence
    if share is None or label is None:
        return 1.0
    return share if label == saved.certificate.positive else 1 - share
