"""A certificate in plain words. The terminal and the report say the same sentences."""

from fractions import Fraction

from certlearn.certificate.assumptions import assumptions_of
from certlearn.certificate.claims.base import Claim
from certlearn.certificate.claims.classes import PrecisionClaim
from certlearn.certificate.claims.floor import FloorClaim
from certlearn.certificate.claims.rule import RuleClaim
from certlearn.certificate.claims.subgroup import SubgroupClaim
from certlearn.certificate.contents import Saved
from certlearn.certificate.issue import spec_of
from certlearn.display.words import Side, columns, exact_percent, percent, plural, rounded
from certlearn.families.registry import noun_of
from certlearn.models.forms import BlackBox
from certlearn.models.text.printing import model_text
from certlearn.support.errors import inert, quoted
from certlearn.support.rounding import rounded_up
from certlearn.tasks.certified.advice import advice, target_lines


def certificate_text(saved: Saved, verbose: bool = False) -> str:
    model = [] if isinstance(saved.model.form, BlackBox) else [annotated_model(saved), ""]
    lines = [*model, headline(saved), *(f"  {line}" for line in details(saved))]
    lines += subgroup_lines(saved) + target_lines(saved) + advice(saved)
    assumed = assumptions_of(spec_of(saved), saved.schema)  # Not the file's own words for them.
    lines += [f"Holds if {line[0].lower()}{line[1:]}" for line in assumed[:1]]
    if verbose:
        lines += [f"  Also assumed: {inert(line)}" for line in assumed[1:]]
        lines += ["", *claim_table(saved)]
    elif saved.certificate.method in ("fixed", "sequential"):
        lines += [f"  {inert(line)}" for line in assumed[1:2]]
    return "\n".join(lines + [f"Note: {inert(notice)}" for notice in saved.notices])


def annotated_model(saved: Saved) -> str:
    """The model's text, with each rule's counted rows and ceiling beside it."""
    assert saved.schema is not None and not isinstance(saved.model.form, BlackBox)
    notes = [_rule_note(claim, saved.unit) for claim in saved.certificate.of_kind(RuleClaim)]
    return model_text(saved.model.form, saved.schema, notes if len(notes) > 1 else ())


def headline(saved: Saved) -> str:
    assert saved.certificate.error_upper is not None
    ceiling = figure(saved, saved.certificate.error_upper, "up")
    return f"{quantity(saved)} is at most {ceiling}, with {_confidence(saved)} confidence."


def quantity(saved: Saved) -> str:
    """What the ceiling is a ceiling on."""
    return f"True {saved.loss.noun}" + ", averaged over groups," * (saved.unit == "group")


def figure(saved: Saved, value: float, side: Side) -> str:
    """An error as a percentage, or in the target's own units if it has a range."""
    return rounded(value, side, 4) if saved.loss.has_units else percent(value, side)


def details(saved: Saved) -> list[str]:
    """What lies behind the headline, and the claims that are made beside it."""
    lines = [_counts(saved)]
    if (baseline := saved.baseline) is not None:
        share = percent(Fraction(baseline.errors, saved.certificate.rows))
        lines.append(f"Always answering {quoted(baseline.label)} is wrong on {share} of all rows.")
    if saved.certificate.groups is not None:
        lines.append(
            "Each group counts once: all certified figures are means over groups, not rows."
        )
    lines += _floor_lines(saved) + _class_lines(saved)
    if len(saved.certificate.of_kind(RuleClaim)) > 1:
        lines.append(f"The rules' own ceilings hold all at once {_separate(saved)}.")
    return lines + _search_lines(saved)


def front_of(saved: Saved) -> list[tuple[int, float]]:
    """Conditions and ceiling of the saved model and of each smaller one, smallest first."""
    return sorted(
        (
            saved.subjects[claim.model or 0].conditions,
            rounded_up(saved.loss.in_units(claim.upper or 0.0)),
        )
        for claim in saved.certificate.claims
        if claim.kind == "error"
    )


def subgroup_lines(saved: Saved) -> list[str]:
    claims = saved.certificate.of_kind(SubgroupClaim)
    if not claims:
        return []
    rows = [
        (
            claim.among,
            f"{claim.rows:,}",
            _seen(saved, claim),
            figure(saved, rounded_up(saved.loss.in_units(claim.upper or 0.0)), "up"),
        )
        for claim in claims
    ]
    table = columns(
        [(str(saved.certificate.by), saved.unit + "s", "seen", "at most"), *rows], "<>>>"
    )
    title = f"By subgroup, all at once {_separate(saved)}:"
    return [title, *(f"  {line}" for line in table)]


def claim_table(saved: Saved) -> list[str]:
    """Every claim with its theorem and inputs."""
    rows = [("set", "claim", "theorem", "rows", "errors", "weight", "bits", "bound")]
    for claim in saved.certificate.claims:
        low = claim.lower is not None
        bound = rounded((claim.lower if low else claim.upper) or 0.0, "down" if low else "up", 6)
        counts = f"{claim.rows:,}", f"{claim.errors:,.10g}", claim.weight
        price = f"{claim.bits:.2f}", (">= " if low else "<= ") + bound
        rows.append((claim.together, claim.name, claim.theorem, *counts, *price))
    title = (
        f"Method {saved.certificate.method}. Each claim may fail with chance delta x 2^-bits; "
        "the claims of one set hold together."
    )
    return [title, *columns(rows, "<<<>>>>>")]


def _confidence(saved: Saved) -> str:
    return exact_percent(saved.certificate.confidence)


def _separate(saved: Saved) -> str:
    return f"({_confidence(saved)}, a separate claim)"


def _seen(saved: Saved, claim: Claim) -> str:
    if not claim.rows:
        return "-"
    mean = rounded_up(saved.loss.in_units(claim.errors / claim.rows))
    return figure(saved, mean, "nearest")


def _rule_note(claim: Claim, unit: str) -> str:
    if not claim.rows:
        return f"no counted {unit}s"
    seen, most = round(100 * claim.errors / claim.rows), percent(claim.upper or 0.0, "up")
    return f"{plural(claim.rows, unit)}, {seen}% wrong, at most {most}"


def _counts(saved: Saved) -> str:
    certificate, unit = saved.certificate, saved.unit
    counted = plural(certificate.rows_counted, f"counted {unit}")
    if isinstance(certificate.errors, int):
        seen = f"{plural(certificate.errors, 'error')} on {counted}"
    else:
        seen = f"It was {_seen(saved, certificate.claims[0])} on {counted}"
    others = (certificate.groups or certificate.rows) - certificate.rows_counted
    if saved.rungs[saved.model.rung].design_rows:
        return f"{seen}; {plural(others, f'other {unit}')} shaped the model."
    if saved.rungs[saved.model.rung].code == "spelled":
        named = f"; {plural(others, 'row')} only named a category" if others else ""
        return f"{seen}{named}. Spelling the model out costs {certificate.bits:.1f} bits."
    return f"{seen}."


def _floor_lines(saved: Saved) -> list[str]:
    """The floor, with the class that it speaks for: sets of categories are not in it."""
    fields = saved.schema.columns if saved.schema else ()
    kinds = {field.kind for field in fields if saved.schema and field.name != saved.schema.group}
    limits = ["one category a test"] * ("text" in kinds) + ["kept columns"] * ("dropped" in kinds)
    scope = f" ({', '.join(limits)})" if limits else ""
    return [
        f"No tree of depth {floor.depth} or less{scope} can get below "
        f"{percent(floor.lower, 'down')} {_separate(saved)}."
        for floor in saved.certificate.of_kind(FloorClaim)
        if floor.lower
    ]


def _class_lines(saved: Saved) -> list[str]:
    certificate = saved.certificate
    if certificate.sensitivity_lower is None or certificate.specificity_lower is None:
        return []
    found, cleared = certificate.sensitivity_lower, certificate.specificity_lower
    by_group = "" if certificate.groups is None else ", averaged over groups"
    lines = [
        f"For {quoted(str(certificate.positive))}{by_group}: sensitivity is at least "
        f"{percent(found, 'down')} and specificity at least {percent(cleared, 'down')} "
        f"{_separate(saved)}."
    ]
    if any(target.figure == "precision" for target in saved.targets):
        joint = certificate.of_kind(PrecisionClaim)[0].together == "classes"
        scope = "(part of that claim)" if joint else _separate(saved)
        precision = percent(certificate.precision_lower or 0.0, "down")
        lines.append(f"Its precision is at least {precision} {scope}.")
    return lines


def _search_lines(saved: Saved) -> list[str]:
    if saved.search is None or not saved.model.conditions:
        return []
    proof = "none allowed has a lower ceiling" if saved.search.optimal else "not proven optimal"
    noun = noun_of(saved.model.family, saved.search.family)
    lines = [f"A {noun} of {plural(saved.model.conditions, 'condition')}; {proof}."]
    if smaller := [point for point in front_of(saved)[:-1] if point[0]]:
        shown = smaller[:: -(-len(smaller) // 5)]
        ceilings = ", ".join(f"{figure(saved, upper, 'up')} with {size}" for size, upper in shown)
        lines.append(f"With fewer conditions the ceiling is {ceilings}.")
    return lines
