"""When a target is missed or a bound is of little use: why, and what would help."""

from fractions import Fraction

from certlearn.bounds.sizes import rows_needed
from certlearn.certificate.contents import Saved, Target
from certlearn.certificate.figures import deciding_claim
from certlearn.display.words import Side, exact_percent, percent, plural, rounded
from certlearn.models.forms import Leaf
from certlearn.support.errors import quoted


def target_lines(saved: Saved) -> list[str]:
    return [_target_line(saved, target) for target in saved.targets]


def advice(saved: Saved) -> list[str]:
    """Sentences for a result of `fit` that is less than the user will have hoped for."""
    if saved.search is None:
        return []
    lines = []
    if saved.search.stopped:
        lines.append(
            "The search was stopped early. This is the best model certified by then, "
            "and a full run may find a better one."
        )
    refit = []
    if not saved.model.conditions:
        refit = _about_constant(saved)
    elif not saved.targets and saved.search.cost is None:
        lines += _about_baseline(saved)
    if (refit or not all(t.met for t in saved.targets)) and saved.certificate.method != "occam":
        again = saved.certificate.tried + 1
        refit.append(f"If you run fit again on these rows, pay for it with --tried {again}.")
    return lines + refit


def _target_line(saved: Saved, target: Target) -> str:
    has_range = saved.loss.has_units
    side: Side = "up" if target.figure == "error" else "down"
    wanted = f"{target.wanted:g}" if has_range else exact_percent(target.wanted)
    reached = rounded(target.reached, side, 4) if has_range else percent(target.reached, side)
    name = target.figure + ("" if saved.certificate.groups is None else ", averaged over groups,")
    goal = f"{name} {'at most' if side == 'up' else 'at least'} {wanted}"
    if target.met:
        return f"Target met: {goal}."
    missed = f"Target not met: {goal}. The certified figure is {reached}."
    certificate = saved.certificate
    unit = saved.unit
    if target.rows_needed is not None:
        more = plural(target.rows_needed - (certificate.groups or certificate.rows), f"more {unit}")
        return f"{missed} At this rate it takes about {more}, {target.rows_needed:,} in all."
    claim = deciding_claim(target.figure, certificate.claims, certificate.positive)
    if claim is None or not claim.rows:
        return f"{missed} No counted {unit} bears on it yet."
    if claim.kind == "sequential":
        return missed
    return f"{missed} The rate seen misses it too, so more {unit}s alone would not help."


def _about_constant(saved: Saved) -> list[str]:
    form, schema = saved.model.form, saved.schema
    assert saved.search is not None and schema is not None
    if not saved.search.max_conditions:
        return ["The model is a constant, since no condition was allowed."]
    if not isinstance(form, Leaf):
        return [
            "The best model is a constant: no column lowered the error enough to pay for itself."
        ]
    answer = quoted(form.label)
    if len(schema.labels) == 1:
        return [f"The model is a constant, since every row has the label {answer}."]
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
        f"If finding those matters, set a sensitivity target: --positive {rare} "
        "--min-sensitivity 0.8. Otherwise more rows or better columns would help.",
    ]


def _about_baseline(saved: Saved) -> list[str]:
    certificate = saved.certificate
    if saved.baseline is None or not certificate.rows_counted or certificate.groups:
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
