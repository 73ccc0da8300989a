"""The words for a model that is acted on: its answers against the truth, and what they cost."""

from certlearn.certificate.claims.base import Claim
from certlearn.certificate.claims.classes import ClassClaim, PrecisionClaim, RestClaim
from certlearn.certificate.claims.figure import FigureClaim
from certlearn.certificate.claims.target import TargetClaim
from certlearn.certificate.contents import Saved
from certlearn.display.words import Table, rounded
from certlearn.models.card import card_of
from certlearn.models.forms import BlackBox, Scored
from certlearn.support.errors import quoted
from certlearn.tasks.certified.stated import (
    Stated,
    asked_figures,
    name_of,
    seen_in,
    seen_text,
    stated_figures,
)


def is_decision(saved: Saved) -> bool:
    """Whether more is wanted of its labels than a low error."""
    certificate, form = saved.certificate, saved.model.form
    if saved.schema is None or saved.schema.is_regression:
        return False
    has_threshold = isinstance(form, Scored) and form.threshold is not None
    if certificate.task == "risk":
        return has_threshold or bool(asked_figures(saved))
    return certificate.prevalence is not None or asked_figures(saved) != ["error"]


def is_about_error(saved: Saved) -> bool:
    return asked_figures(saved) == ["error"] and not is_decision(saved)


def is_about_risks(saved: Saved) -> bool:
    """Whether risks are all that is wanted. The claims on its likelier label are then clutter."""
    return saved.certificate.task == "risk" and not is_decision(saved)


def other_figures(saved: Saved) -> list[Stated]:
    asked = asked_figures(saved)
    return [one for name, one in stated_figures(saved).items() if name not in asked]


def count_table(saved: Saved) -> Table:
    """The 2×2 table of the counted rows, read off the claims. Groups have no whole counts."""
    certificate, positive = saved.certificate, saved.certificate.positive
    classes = {claim.label: claim for claim in certificate.of_kind(ClassClaim)}
    if certificate.groups is not None or positive is None or positive not in classes:
        return []
    answers = {claim.label: claim for claim in certificate.of_kind(PrecisionClaim)}
    found, others = classes[positive], [label for label in classes if label != positive]
    rest: list[Claim] = [*certificate.of_kind(RestClaim)] or [classes[label] for label in others]
    if len(rest) != 1:
        return []
    hits, cleared = found.rows - found.errors, rest[0].rows - rest[0].errors
    cells = [[hits, found.errors], [rest[0].errors, cleared]]
    names = [quoted(positive), quoted(others[0]) if len(others) == 1 else "another"]
    header = ["", *(f"answered {name}" for name in names)]
    passed: list[Claim] = [c for c in certificate.of_kind(FigureClaim) if c.figure == "npv"]
    if len(others) == 1 and len(answers) == 2:
        passed = [answers[others[0]]]
    if passed:
        missed, alarms = passed[0].errors, answers[positive].errors
        if (missed, alarms) != (found.errors, rest[0].errors):
            cells = [[hits, missed, found.errors - missed], [alarms, cleared, cells[1][0] - alarms]]
            header.append("no label" if isinstance(saved.model.form, BlackBox) else "referred")
    rows = zip(names, cells, strict=True)
    return [header, *([f"truly {name}", *(f"{n:,}" for n in row)] for name, row in rows)]


def decision_notes(saved: Saved) -> list[str]:
    certificate, notes = saved.certificate, []
    if certificate.cost is not None and certificate.cost_upper is not None:
        positive = quoted(str(certificate.positive))
        note = f"A missed {positive} costs {certificate.cost:g}, and a false alarm 1."
        if (share := _positive_share(saved)) is not None:
            least = rounded(min(share * certificate.cost, 1 - share), "nearest")
            note += f" Always giving the cheaper answer costs {least} per row."
        notes.append(note)
    form = saved.model.form
    if isinstance(form, Scored) and form.threshold is not None and saved.schema is not None:
        card = card_of(form, saved.schema)
        if card is not None and card.most < form.threshold:
            notes.append(
                f"No row can reach the threshold, so it never answers {quoted(form.positive)}."
            )
    if certificate.coverage_lower is not None:
        notes.append("Error, sensitivity, specificity and F1 count a referral as wrong.")
    if certificate.weight is not None or certificate.prevalence is not None:
        notes.append("The counts are of the rows as sampled; every other figure is reweighted.")
    return notes


def target_table(saved: Saved) -> Table:
    """What each subgroup showed of each target. Only the worst of them is certified."""
    claims = [c for c in saved.certificate.of_kind(TargetClaim) if c.subgroup is not None]
    rows: dict[str, list[str]] = {}
    for claim in claims:
        seen = seen_text(saved, claim.figure, seen_in(saved, claim.figure, claim))
        rows.setdefault(claim.subgroup or "", []).append(f"{seen} of {claim.rows:,}")
    names = dict.fromkeys(f"{name_of(claim.figure)} seen" for claim in claims)
    header = [str(saved.certificate.by), *names]
    return [header, *([name or "(missing)", *rows[name]] for name in rows)] if rows else []


def _positive_share(saved: Saved) -> float | None:
    certificate = saved.certificate
    rows = {claim.label: claim.rows for claim in certificate.of_kind(ClassClaim)}
    if certificate.prevalence is not None or certificate.weight or certificate.groups:
        return certificate.prevalence
    return (
        rows.get(str(certificate.positive), 0) / sum(rows.values()) if any(rows.values()) else None
    )
