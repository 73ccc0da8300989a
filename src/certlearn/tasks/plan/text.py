"""A plan in plain words."""

from __future__ import annotations

from fractions import Fraction
from typing import TYPE_CHECKING

from certlearn.bounds.arguments import MOST_ROWS
from certlearn.display.words import columns, exact_percent, percent, plural
from certlearn.families.registry import FAMILIES

if TYPE_CHECKING:
    from certlearn.tasks.plan.result import Alternative, Plan, Question

_IF_FLAWLESS = "  That is if the model makes no errors; give --true-error if it may."
_INDEPENDENT = "Holds if these rows and future ones are independent draws from one source."


def plan_text(plan: Plan, verbose: bool = False) -> str:
    question = plan.question
    if question.gap is not None:
        return "\n".join(_gap_lines(plan, verbose))
    if question.sequential:
        lines = _peeking_lines(plan, verbose)
    elif question.rows is None:
        lines = _target_lines(plan)
    else:
        lines = _rows_lines(plan)
    lines += _model_lines(question, verbose)
    if not question.sequential:
        lines += ["", *_alternative_lines(plan, verbose), ""]
    if question.lot_size is None:
        return "\n".join([*lines, _INDEPENDENT])
    lot = f"the lot of {question.lot_size:,}, and says nothing of other lots"
    return "\n".join([*lines, f"Holds if these rows are a simple random sample of {lot}."])


def _confidence(question: Question) -> str:
    return f"with {exact_percent(1 - question.delta)} confidence"


def _goal(question: Question) -> str:
    assert question.max_error is not None
    return f"that {_error(question)} is at most {exact_percent(question.max_error)}"


def _error(question: Question) -> str:
    return "true error" if question.lot_size is None else "the lot's error"


def _how_often(chance: float) -> str:
    if chance > 0.9995:
        return "over 99.9% of the time"
    return "under 0.1% of the time" if 0 < chance < 0.001 else f"{percent(chance)} of the time"


def _at_true_error(question: Question) -> str:
    return f"At a true error of {exact_percent(question.true_error)}"


def _allowing(errors: int) -> str:
    return f"up to {plural(errors, 'error')}" if errors else "no errors"


def _by_errors(plan: Plan, noun: str) -> list[str]:
    counts = ", ".join(map(str, range(len(plan.rows_by_errors))))
    sizes = "; ".join(f"{size:,}" for size in plan.rows_by_errors)
    return [f"  With {counts} errors it takes {sizes} {noun}."] if sizes else []


def _target_lines(plan: Plan) -> list[str]:
    question = plan.question
    lines = [
        f"Label {plural(plan.rows, 'row')} to show {_goal(question)}, {_confidence(question)}."
    ]
    if not question.true_error:
        return [*lines, _IF_FLAWLESS, *_by_errors(plan, "rows")]
    assert plan.max_errors is not None and plan.chance_clean is not None
    lines.append(
        f"  The model passes with {_allowing(plan.max_errors)}. "
        f"{_at_true_error(question)}, that happens {_how_often(plan.chance)}."
    )
    if plan.rows_stable != plan.rows:
        lines.append(
            f"  A few more rows can lower that chance; from {plan.rows_stable:,} rows on "
            f"it is always at least {exact_percent(question.power)}."
        )
    if plan.max_errors and plan.chance_clean >= 0.001:
        lines.append(
            f"  {plural(plan.rows_by_errors[0], 'row')} would do with no errors, "
            f"but would pass only {_how_often(plan.chance_clean)}."
        )
    return lines


def _rows_lines(plan: Plan) -> list[str]:
    question, rows = plan.question, plural(plan.rows, "row")
    if question.max_error is None:
        assert plan.error_upper is not None and plan.max_errors is not None
        lines = [
            f"{rows} can show that {_error(question)} is at most "
            f"{percent(plan.error_upper, 'up')}, "
            f"{_confidence(question)}.",
            f"  That is with {_allowing(plan.max_errors)}.",
        ]
    elif plan.max_errors is None:
        refusal = f"{rows} cannot show {_goal(question)}, {_confidence(question)}."
        return [refusal, *_by_errors(plan, "rows")]
    else:
        lines = [
            f"{rows} can show {_goal(question)}, {_confidence(question)}.",
            f"  The model passes with {_allowing(plan.max_errors)}.",
        ]
    if question.true_error:
        lines[-1] += f" {_at_true_error(question)}, that happens {_how_often(plan.chance)}."
    return lines


def _peeking_lines(plan: Plan, verbose: bool) -> list[str]:
    question = plan.question
    lines = [
        f"Expect about {plan.rows_expected:,} labels to show {_goal(question)}, "
        f"{_confidence(question)}.",
        "  You may look after every label, and stop at the first decision.",
    ]
    if question.true_error:
        marks = [(plan.rows_median, "half"), (plan.rows_stable, exact_percent(question.power))]
        by = " and ".join(f"by {rows:,} labels in {share} of runs" for rows, share in marks if rows)
        lines.append(
            f"  {_at_true_error(question)}, it is {f'shown {by}' if by else 'rarely shown'}."
        )
    else:
        lines.append(_IF_FLAWLESS)
    if question.rows is not None:
        lines.append(
            f"  Within {plural(plan.rows, 'label')} it is shown {_how_often(plan.chance)}."
        )
    lines += _by_errors(plan, "labels")
    lines.append(f"  With one look only, plan on {plural(plan.alternatives[-1].rows, 'label')}.")
    if verbose:
        lines.append("  Result used: sequential, a mixture test martingale.")
    return lines


def _model_lines(question: Question, verbose: bool) -> list[str]:
    model = question.model
    if model.family is not None and model.conditions is not None and model.columns is not None:
        family = FAMILIES[model.family]
        lines = [
            f"  Assumes a {family.noun} of {plural(model.conditions, family.size_unit)} on "
            f"{plural(model.columns, 'number column')}, with two labels and two-digit numbers.",
            f"  It is learned on these same rows, and pays {model.bits:.1f} bits for that.",
        ]
    elif model.bits:
        count = f"{model.class_size:,}" if model.class_size < 10**12 else f"2^{model.bits:g}"
        lines = [f"  Pays {model.bits:.1f} bits, for choosing among {count} preset models."]
    else:
        lines = ["  Assumes one model, fixed before these rows are seen."]
    if verbose and model.vc:
        lines.append(f"  The class has a VC dimension of at most {model.vc}.")
    return lines


def _meaning(bound: str, question: Question) -> str:
    rate = exact_percent(question.true_error)
    power = f"exact count, {exact_percent(question.power)} of the time"
    exact = power if question.true_error else "exact count"
    return {
        "lot": exact,
        "plan": exact if question.lot_size is None else "the same, for an endless source",
        "occam-binomial": f"exact count, if {rate} of the rows are wrong",
        "plan-zero": "exact count, if no row is wrong",
        "binomial": "exact count, on a separate test set",
        "occam-kl": f"any losses from 0 to 1 that average {rate}, at worst",
        "mean": f"a loss of {rate} on every row",
        "finite-erm": "a general rule for any finite class",
        "chebyshev": "a cruder rule for any finite class",
        "vc": "a general rule from how flexible the class is",
        "closure": "the smallest box, if a perfect one exists",
        "closure-tight": "the same box, by a sharper argument",
    }[bound]


def _figure(alternative: Alternative) -> str:
    if alternative.error_upper is not None:
        return "nothing" if alternative.error_upper >= 1 else percent(alternative.error_upper, "up")
    return f"{alternative.rows:,}" if alternative.rows <= MOST_ROWS else "over 10^15"


def _alternative_lines(plan: Plan, verbose: bool) -> list[str]:
    question = plan.question
    # With no errors expected, the plan for none repeats the first line.
    listed = [a for a in plan.alternatives if question.true_error or a.bound != "plan-zero"]
    table = [("rows" if question.rows is None else "shows", "judged by", "result")]
    table += [(_figure(a), _meaning(a.bound, question), a.bound) for a in listed]
    width = 3 if verbose else 2
    return ["  " + line for line in columns([row[:width] for row in table], "><<"[:width])]


def _points(share: Fraction) -> str:
    points = exact_percent(share).removesuffix("%")
    return f"{points} percentage point{'s' * (points != '1')}"


def _separation_lines(plan: Plan, gap: Fraction, verbose: bool) -> list[str]:
    question, items = plan.question, plural(plan.rows, "item")
    start = f"Score {items} to separate" if question.rows is None else f"{items} may separate"
    lines = [
        f"{start} two models that are {_points(gap)} apart, {_confidence(question)}.",
        f"  The better one is then shown to be better {_how_often(plan.chance)}.",
    ]
    if question.models > 2:
        lines.append(f"  Pays for comparing every pair of {question.models:,} models.")
    if verbose:
        pairs = question.models * (question.models - 1)
        lines.append(
            f"  Result used: paired, the exact McNemar test, one-sided at "
            f"{float(question.delta):g}/{pairs:,} (Holm's first step)."
        )
    return lines


def _gate_lines(plan: Plan, gap: Fraction, margin: Fraction, verbose: bool) -> list[str]:
    question, items = plan.question, plural(plan.rows, "item")
    start = f"Score {items} to show" if question.rows is None else f"{items} may show"
    truly = f"{_points(abs(gap))} {'better' if gap > 0 else 'worse'}" if gap else "just as good"
    passes = f"One that is truly {truly} then passes"
    if question.models > 2:
        passes = f"{question.models - 1:,} that are truly {truly} then all pass at least"
    lines = [
        f"{start} that a new model is no worse than the old one by more than {_points(margin)}, "
        f"{_confidence(question)}.",
        f"  {passes} {_how_often(plan.chance)}.",
    ]
    return lines + ["  Result used: gate, Gaffke's bound on the paired differences."] * verbose


def _gap_lines(plan: Plan, verbose: bool) -> list[str]:
    question = plan.question
    assert question.gap is not None
    if question.margin is None:
        lines = _separation_lines(plan, question.gap, verbose)
    else:
        lines = _gate_lines(plan, question.gap, question.margin, verbose)
    lines.insert(
        2,
        f"  Assumes that exactly one of the two is right on "
        f"{exact_percent(question.disagreement)} of items; set --disagreement from a trial run.",
    )
    if len(plan.alternatives) > 1:
        table = [("items", "if they differ on")]
        table += [(f"{a.rows:,}", exact_percent(a.disagreement or 0)) for a in plan.alternatives]
        lines += ["", *("  " + line for line in columns(table, "><")), ""]
    return [*lines, "Holds if items are independent draws from one source, and score 0 or 1."]
