"""A certificate in plain words. The terminal and the report say the same sentences."""

import math
from fractions import Fraction

from certlearn.certificate.assumptions import FIXED_METHODS, assumptions_of
from certlearn.certificate.claims.base import Claim
from certlearn.certificate.claims.floor import FloorClaim
from certlearn.certificate.claims.rule import RuleClaim
from certlearn.certificate.claims.subgroup import SubgroupClaim
from certlearn.certificate.claims.target import TargetClaim
from certlearn.certificate.contents import Saved
from certlearn.certificate.issue import spec_of
from certlearn.display.words import (
    Table,
    capitalised,
    columns,
    exact_percent,
    listed,
    percent,
    plural,
    rounded,
    whole_percent,
)
from certlearn.families.registry import noun_of
from certlearn.models.decimals import decimal_of
from certlearn.models.forms import REFER, BlackBox, rule_labels
from certlearn.models.text.printing import model_text
from certlearn.models.text.values import number_text
from certlearn.support.errors import inert, quoted
from certlearn.support.rounding import rounded_up
from certlearn.tasks.certified.advice import advice, target_lines
from certlearn.tasks.certified.decisions import (
    count_table,
    decision_notes,
    is_about_error,
    is_about_risks,
    is_decision,
    other_figures,
    target_table,
)
from certlearn.tasks.certified.risks import (
    band_table,
    risk_figures,
    risk_headline,
    risk_lines,
    subgroup_table,
)
from certlearn.tasks.certified.stated import (
    Stated,
    asked_figures,
    confidence,
    seen_in,
    seen_text,
    separate,
    stated_figures,
)
from certlearn.tasks.certified.stated import figure as figure


def certificate_text(saved: Saved, verbose: bool = False) -> str:
    model = [] if isinstance(saved.model.form, BlackBox) else [annotated_model(saved), ""]
    warned = [*warning_lines(saved), ""] if saved.certificate.warnings else []
    behind = [*_decision_lines(saved), *details(saved)]
    lines = [*warned, *model, headline(saved), *(f"  {line}".rstrip() for line in behind)]
    lines += subgroup_lines(saved) + target_lines(saved) + advice(saved)
    assumed = assumptions_of(spec_of(saved), saved.schema)  # Not the file's own words for them.
    lines += [f"Holds if {inert(line[0].lower() + line[1:])}" for line in assumed[:1]]
    if verbose:
        lines += [f"  Also assumed: {inert(line)}" for line in assumed[1:]]
        lines += ["", *claim_table(saved)]
    elif saved.certificate.method in FIXED_METHODS:
        lines += [f"  {inert(line)}" for line in assumed[1:2]]
    return "\n".join(lines + [f"Note: {inert(notice)}" for notice in saved.notices])


def warning_lines(saved: Saved) -> list[str]:
    """Whatever shows a claim puts these first."""
    return [f"Warning: {inert(warning)}" for warning in saved.certificate.warnings]


def annotated_model(saved: Saved) -> str:
    """The model's text, with what is certified of each rule or band beside it."""
    form = saved.model.form
    assert saved.schema is not None and not isinstance(form, BlackBox)
    labels, claims = rule_labels(form), saved.certificate.of_kind(RuleClaim)
    notes = [_rule_note(c, saved.unit, label) for c, label in zip(claims, labels, strict=False)]
    return model_text(
        form,
        saved.schema,
        notes if len(notes) > 1 else (),
        half_width=saved.model.half_width,
        beside_bands=band_table(saved, risk_figures(saved)),
    )


def headline(saved: Saved) -> str:
    """The figures that were asked for; failing those, the AUC of a risk, or the error."""
    certificate, stated, asked = saved.certificate, stated_figures(saved), asked_figures(saved)
    if asked:
        first, *more = (stated[name] for name in asked)
        claim = listed([_clause(saved, first), *(f"{one.name} {one.limit}" for one in more)])
        claim += f", with {confidence(saved)} confidence{_clipping(saved)}"
    else:
        claim = risk_headline(saved)
    if certificate.prevalence is not None:
        claim = f"at a prevalence of {exact_percent(certificate.prevalence)}, {claim}"
    if certificate.weight is not None:
        claim = f"weighted by {quoted(certificate.weight)}, {claim}"
    if asked and stated[asked[0]].together == "targets" and certificate.by is not None:
        count = len({c.subgroup for c in certificate.of_kind(TargetClaim)} - {None})
        which = "the one subgroup" if count == 1 else f"each of the {count:,} subgroups"
        claim = f"in {which} of {quoted(certificate.by)}, {claim}"  # One with no rows is untested.
    return f"{capitalised(claim)}."


def details(saved: Saved) -> list[str]:
    """What lies behind the headline, and the claims that are made beside it."""
    certificate, asked = saved.certificate, asked_figures(saved)
    lines = risk_lines(saved, in_headline=not asked)
    if is_decision(saved):
        lines = decision_notes(saved) + lines
    lines.append(_counts(saved))
    if asked and not (is_about_error(saved) or is_decision(saved)):
        lines += [f"True {o.name} is {o.limit} {separate(saved)}." for o in other_figures(saved)]
    if certificate.error_lower is not None:
        floor = figure(saved, certificate.error_lower, "down")
        lines.append(f"It is at least {floor} {separate(saved)}.")
    if (
        is_about_error(saved)
        and (baseline := saved.baseline) is not None
        and certificate.weight is None
    ):
        share = percent(Fraction(baseline.errors, certificate.rows))
        lines.append(f"Always answering {quoted(baseline.label)} is wrong on {share} of all rows.")
    if certificate.groups is not None:
        lines.append(
            "Each group counts once: all certified figures are means over groups, not rows."
        )
    lines += _floor_lines(saved) + _class_lines(saved) if is_about_error(saved) else []
    if len(certificate.of_kind(RuleClaim)) > 1:
        lines.append(f"The rules' own ceilings hold all at once {separate(saved)}.")
    return lines + _search_lines(saved)


def size_text(saved: Saved) -> str:
    return plural(saved.model.conditions, "term" if saved.model.family == "linear" else "condition")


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
    at_once = f"all at once {separate(saved)}"
    errors = [[str(saved.certificate.by), saved.unit + "s", "seen", "at most"]]
    for claim in saved.certificate.of_kind(SubgroupClaim):
        ceiling = figure(saved, rounded_up(saved.loss.in_units(claim.upper or 0.0)), "up")
        seen = seen_text(saved, "error", seen_in(saved, "error", claim))
        errors.append([claim.among, f"{claim.rows:,}", seen, ceiling])
    is_plain = asked_figures(saved) == ["error"]
    shows_error = not is_about_risks(saved)
    tables = {
        "Targets by subgroup; the claim is about the worst:": target_table(saved),
        f"Risks by subgroup; each column of limits holds {at_once}:": subgroup_table(saved),
        f"{'By' if is_plain else 'Error by'} subgroup, {at_once}:": errors * shows_error,
    }
    shown = ([title, *_indented(table)] for title, table in tables.items() if len(table) > 1)
    return [line for lines in shown for line in lines]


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


def _indented(table: Table, indent: str = "  ") -> list[str]:
    return [indent + line for line in columns(table, "<" + ">" * (len(table[0]) - 1))]


def _clause(saved: Saved, one: Stated) -> str:
    certificate = saved.certificate
    by_group = ", averaged over groups," * (saved.unit == "group")
    if one.figure == "cover" and saved.model.half_width is not None:
        reach = number_text(saved.model.half_width)
        return f"{one.limit} of true values{by_group} are within {reach} of the answer"
    if one.figure != "error":
        about = one.figure not in ("answered error", "cost") and certificate.positive is not None
        label = f" for {quoted(str(certificate.positive))}" * about
        return f"{one.name}{label}{by_group} is {one.limit}"
    if (size := certificate.lot_size) is not None:
        most = math.floor(Fraction(certificate.error_upper or 0.0) * size)
        return f"at most {most:,} of the lot's {size:,} items ({one.bound}) are wrong"
    return f"true {one.name}{by_group} is {one.limit}"


def _clipping(saved: Saved) -> str:
    """A formula is clipped to the range. So, in format 1, is a column of predictions."""
    form, ends = saved.model.form, saved.schema.range if saved.schema else None
    if not ends or (isinstance(form, BlackBox) and (saved.version > 1 or form.column is None)):
        return ""
    low, high = (number_text(decimal_of(end)) for end in ends)
    return f", when answers are kept between {low} and {high}"


def _decision_lines(saved: Saved) -> list[str]:
    if not is_decision(saved):
        return []
    counts, stated, asked = count_table(saved), stated_figures(saved), asked_figures(saved)
    rows = [[stated[name].name, stated[name].seen, stated[name].limit, ""] for name in asked]
    rows += [[one.name, one.seen, one.limit, "*"] for one in other_figures(saved)]
    lines = [*_indented(counts, ""), ""] if counts else []
    lines += columns([["", "seen", "certified", ""], *rows], "<>><")
    return ["", *lines, f"* Each is a separate claim, at {confidence(saved)}.", ""]


def _rule_note(claim: Claim, unit: str, label: str) -> str:
    if not claim.rows:
        return f"no counted {unit}s"
    if label == REFER:
        return plural(claim.rows, unit)
    seen, most = whole_percent(claim.seen), percent(claim.upper or 0.0, "up")
    return f"{plural(claim.rows, unit)}, {seen} wrong, at most {most}"


def _counts(saved: Saved) -> str:
    certificate, unit, asked = saved.certificate, saved.unit, asked_figures(saved)
    units, rung = certificate.groups or certificate.rows, saved.rungs[saved.model.rung]
    counted = plural(certificate.rows_counted, f"counted {unit}")
    if is_about_error(saved) and isinstance(certificate.errors, int) and certificate.weight is None:
        seen = f"{plural(certificate.errors, 'error')} on {counted}"
    elif asked and not is_decision(saved):
        seen = f"It was {stated_figures(saved)[asked[0]].seen} on {counted}"
    else:
        seen = counted
    if certificate.method == "reserved":
        return _reserved(saved, seen)
    others = units - certificate.rows_counted
    if rung.design_rows:
        return f"{seen}; {plural(others, f'other {unit}')} shaped the model."
    if rung.code == "spelled" and certificate.bits is not None:
        named = f"; {plural(others, 'row')} only named a category" if others else ""
        return f"{seen}{named}. Spelling the model out costs {certificate.bits:.1f} bits."
    return f"{seen}."


def _reserved(saved: Saved, seen: str) -> str:
    """Of a score made elsewhere, some rows are kept for placing bands and thresholds to try."""
    placed = ["the bands"] * bool(saved.certificate.bands)
    placed += ["the thresholds to try"] * bool(saved.model.cuts)
    aside, rows = saved.rungs[saved.model.rung].design_rows, saved.certificate.rows
    if not (placed and aside):
        return f"{seen}."
    return f"{aside:,} of the {rows:,} rows were set aside for {listed(placed)}."


def _floor_lines(saved: Saved) -> list[str]:
    """The floor, with the class that it speaks for: sets of categories are not in it."""
    fields = saved.schema.columns if saved.schema else ()
    kinds = {field.kind for field in fields if saved.schema and field.name != saved.schema.group}
    limits = ["one category a test"] * ("text" in kinds) + ["kept columns"] * ("dropped" in kinds)
    scope = f" ({', '.join(limits)})" if limits else ""
    return [
        f"No tree of depth {floor.depth} or less{scope} can get below "
        f"{percent(floor.lower, 'down')} {separate(saved)}."
        for floor in saved.certificate.of_kind(FloorClaim)
        if floor.lower
    ]


def _class_lines(saved: Saved) -> list[str]:
    certificate = saved.certificate
    if certificate.sensitivity_lower is None or certificate.specificity_lower is None:
        return []
    found, cleared = certificate.sensitivity_lower, certificate.specificity_lower
    by_group = "" if certificate.groups is None else ", averaged over groups"
    return [
        f"For {quoted(str(certificate.positive))}{by_group}: sensitivity is at least "
        f"{percent(found, 'down')} and specificity at least {percent(cleared, 'down')} "
        f"{separate(saved)}."
    ]


def _search_lines(saved: Saved) -> list[str]:
    if saved.search is None or not saved.model.conditions:
        return []
    proof = "; none allowed has a lower ceiling" if saved.search.optimal else "; not proven optimal"
    noun = noun_of(saved.model.family, saved.search.family)
    lines = [f"A {noun} of {size_text(saved)}{proof * (saved.certificate.task != 'risk')}."]
    if is_about_error(saved) and (smaller := [point for point in front_of(saved)[:-1] if point[0]]):
        shown = smaller[:: -(-len(smaller) // 5)]
        ceilings = ", ".join(f"{figure(saved, upper, 'up')} with {size}" for size, upper in shown)
        lines.append(f"With fewer conditions the ceiling is {ceilings}.")
    return lines
