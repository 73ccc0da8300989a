"""When a target is missed or a bound is of little use: why, and what would help."""

from fractions import Fraction

from certlearn.bounds.sizes import rows_needed
from certlearn.certificate.contents import Saved, Target
from certlearn.certificate.figures import deciding_claim
from certlearn.certificate.spec import CEILINGS
from certlearn.display.words import exact_percent, plural
from certlearn.models.forms import REFER, Leaf
from certlearn.support.errors import quoted
from certlearn.tasks.certified.stated import asked_figures, name_of, seen_value, stated_figures

_OUT_OF_REACH = 20
"""A table so many times larger is more than most users can collect."""


def target_lines(saved: Saved) -> list[str]:
    return [_target_line(saved, target) for target in saved.targets]


def advice(saved: Saved) -> list[str]:
    """Sentences for a result that is less than the user will have hoped for."""
    certificate = saved.certificate
    lines, again = [], certificate.tried + 1
    is_short = any(target.rows_needed and not target.met for target in saved.targets)
    if is_short and certificate.method not in ("ladder", "holdout", "sequential"):
        lines.append(f"If you add rows to these, pay for the second look with --tried {again}.")
    if saved.search is None:
        return lines
    if saved.search.stopped:
        lines.append(
            "The search was stopped early. This is the best model certified by then, "
            "and a full run may find a better one."
        )
    refit = []
    if not saved.model.conditions:
        refit = _about_constant(saved)
    elif not saved.targets and saved.search.cost is None and asked_figures(saved) == ["error"]:
        lines += _about_baseline(saved)
    if (refit or not all(t.met for t in saved.targets)) and certificate.method != "occam":
        refit.append(f"If you run fit again on these rows, pay for it with --tried {again}.")
    return lines + refit


def _target_line(saved: Saved, target: Target) -> str:
    stated, certificate = stated_figures(saved)[target.figure], saved.certificate
    has_units = target.figure == "error" and saved.loss.has_units
    wanted = f"{target.wanted:g}" if has_units else exact_percent(target.wanted)
    name = name_of(target.figure) + ", averaged over groups," * (certificate.groups is not None)
    goal = f"{name} {stated.side} {wanted}"
    if target.met:
        return f"Target met: {goal}."
    claim = deciding_claim(target.figure, certificate.claims, certificate.positive)
    where = ""
    if claim is not None and claim.subgroup is not None:
        where = f", in the subgroup {quoted(claim.subgroup) if claim.subgroup else '(missing)'}"
    missed = f"Target not met: {goal}. The certified figure is {stated.bound}{where}."
    if claim is not None and claim.kind == "sequential":
        return missed
    return f"{missed} {_why_missed(saved, target, stated.seen)}"


def _why_missed(saved: Saved, target: Target, seen_text: str) -> str:
    certificate, unit = saved.certificate, saved.unit
    units, seen = certificate.groups or certificate.rows, seen_value(saved, target.figure)
    if target.rows_needed is not None:
        more = plural(target.rows_needed - units, f"more {unit}")
        line = f"At this rate it takes about {more}, {target.rows_needed:,} in all."
        if target.rows_needed > _OUT_OF_REACH * units > 10_000:
            return f"{line} The rate seen, {seen_text}, barely meets it. {_remedy(saved)}"
        return line
    if seen is None:
        return f"No counted {unit} bears on it yet."
    is_ceiling = target.figure in CEILINGS
    if seen > target.wanted if is_ceiling else seen < target.wanted:
        return (
            f"The rate seen, {seen_text}, misses it too, so more {unit}s alone would not help. "
            + _remedy(saved)
        )
    if target.wanted == (0 if is_ceiling else 1):
        return f"No number of {unit}s can show that a model never errs. Set an easier target."
    return f"The rate seen, {seen_text}, meets it, but by too little. {_remedy(saved)}"


def _remedy(saved: Saved) -> str:
    if saved.search is not None:
        return "It takes better columns, or an easier target."
    if len(saved.targets) > 1 and saved.model.tuned:
        return "It takes a better score, or easier or fewer targets."
    return f"It takes a better {'score' if saved.model.tuned else 'model'}, or an easier target."


def _about_constant(saved: Saved) -> list[str]:
    form, schema = saved.model.form, saved.schema
    assert saved.search is not None and schema is not None
    if not saved.search.max_conditions:
        return ["The model is a constant, since no condition was allowed."]
    if saved.certificate.task == "risk":
        return [
            "Every row gets the same risk: no column ranked them well enough to pay for itself. "
            "More rows, above all with the outcome, or better columns would help."
        ]
    if not isinstance(form, Leaf):
        return [
            "The best model is a constant: no column lowered the error enough to pay for itself."
        ]
    answer = quoted(form.label)
    if len(schema.labels) == 1:
        return [f"The model is a constant, since every row has the label {answer}."]
    if form.label == REFER:
        return ["The model refers every row. More rows or an easier target would help."]
    if saved.targets or saved.search.cost is not None:
        return [
            f"The best model is a constant: always answering {answer} does as well as any "
            "condition that these rows could certify. More rows or an easier target would help."
        ]
    others = [label for label in schema.labels if label != form.label]
    rare = quoted(saved.certificate.positive if saved.certificate.positive in others else others[0])
    return [
        "The best model is a constant: on accuracy, no condition gained enough to pay for itself. "
        f"It finds no {rare} at all.",
        *[f"To rank the rows by their risk of {rare}, use --task risk."] * (len(others) == 1),
        f"If finding those matters, set a sensitivity target: --positive {rare} "
        "--min-sensitivity 0.8. Otherwise more rows or better columns would help.",
    ]


def _about_baseline(saved: Saved) -> list[str]:
    certificate = saved.certificate
    if saved.baseline is None or not certificate.rows_counted or certificate.groups:
        return []
    if certificate.weight is not None or certificate.prevalence is not None:
        return []
    if certificate.error_upper is None or certificate.errors is None or certificate.bits is None:
        return []
    guess = Fraction(saved.baseline.errors, certificate.rows)
    if not 0 < guess <= certificate.error_upper:
        return []
    rate = Fraction(certificate.errors) / certificate.rows_counted
    needed = rows_needed(rate, guess, certificate.claims[0].delta, certificate.bits)
    line = "The ceiling is not below the error of always giving one answer."
    if needed is None:
        return [f"{line} Better columns, or a class target such as --min-sensitivity, would help."]
    total = needed * certificate.rows // certificate.rows_counted
    return [f"{line} At this rate, about {total:,} rows in all would bring it below."]
