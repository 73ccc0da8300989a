"""What `audit` prints."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

from certlearn.display.words import Side, columns, exact_percent, percent, plural
from certlearn.lectures.learners.text import amount
from certlearn.support.errors import inert

if TYPE_CHECKING:
    from certlearn.tasks.audit.result import Audited, MethodAudit

_BASELINES = {
    "naive": "naive: training error plus Hoeffding, on the first method's model. It is not valid.",
    "memorizer": "memorizer: the same naive bound, on a model that repeats the rows it saw.",
}
CONTROLS = {
    "memorizer": "Hoeffding's radius is for a fixed model, and this one repeats the rows it saw.",
    "cover-as-printed": "4γ + √(ln N(γ)/n) is false in general for a loss in [−1, 1].",
}
"""Statements that are there to be seen failing, and why they do."""


def audit_heading(result: "Audited") -> str:
    unit = "group" if result.grouped else "row"
    order = ", each sorted by label" if result.sorted_by_label else ""
    family = f" The class: {inert(result.family)}." if result.family else ""
    return (
        f"{plural(result.trials, 'sample')} of {plural(result.rows, unit)}, drawn from the "
        f"{result.population:,} of {inert(result.source)}{order}.{family}"
    )


def audit_table(result: "Audited") -> list[list[str]]:
    """A header, then one row a method."""
    if not result.only_ceilings:
        return claims_table("Statement", result.methods)
    rate = f"Rate ({exact_percent(1 - result.delta)} interval)"
    return [
        ["Method", "Violations", rate, "Mean ceiling", "Mean true error", "Verdict"],
        *(
            [
                method.name,
                f"{method.violations:,}",
                f"{percent(method.rate_lower, 'down')} to {percent(method.rate_upper, 'up')}",
                percent(method.mean_upper),
                percent(method.mean_value),
                method.verdict,
            ]
            for method in result.methods
        ),
    ]


def claims_table(title: str, methods: "Sequence[MethodAudit]") -> list[list[str]]:
    rows = ([m.name, claim_text(m), _seen(m), m.verdict] for m in methods)
    return [[title, "Claim", "Seen", "Verdict"], *rows]


def _amount(method: "MethodAudit", value: float, side: Side = "nearest") -> str:
    value = round(value, 8)  # A step of a proof allows for rounding, which is not worth showing.
    return amount(method.quantity, value, side, method.is_share) if math.isfinite(value) else "∞"


def quantity_name(method: "MethodAudit") -> str:
    name = method.quantity.replace("largest deviation beyond the penalty", "deviation − penalty")
    name = name.replace("largest deviation beyond half the penalty", "deviation − penalty/2")
    return name if method.is_share else name.replace("error", "loss")


def claim_text(method: "MethodAudit") -> str:
    """A bound that varies with the sample is shown by its mean, marked with ~."""
    sense = {"expectation": "on average", "deterministic": "always"}.get(method.kind)
    if sense is None:
        sense = (
            f"{exact_percent(1 - Fraction(repr(method.delta)))} sure" if method.delta else "likely"
        )
    sign = ("≤ " if method.side == "upper" else "≥ ") + "~" * method.varies
    return f"{quantity_name(method)} {sign}{_amount(method, method.mean_upper)}, {sense}"


def _seen(method: "MethodAudit") -> str:
    mean = f"mean {_amount(method, method.mean_value).removesuffix(' points')}"
    if method.kind != "expectation":
        return f"{mean}; {plural(method.violations, 'violation')}"
    if method.value_interval is None or method.overshoot_interval is None:
        return mean
    low, high = method.value_interval
    if method.varies:
        high, low = (-end for end in method.overshoot_interval)
    ends = f"{_amount(method, low, 'down')} to {_amount(method, high, 'up')}".replace(" points", "")
    return f"{mean}; room {ends}" if method.varies else f"{mean} ({ends})"


def _key(result: "Audited") -> list[str]:
    """How to read a table of statements."""
    kinds, lines = {method.kind for method in result.methods}, []
    if kinds - {"expectation"}:
        lines.append("A violation is a sample whose value is past the bound.")
    if "expectation" in kinds:
        level = exact_percent(1 - result.delta)
        lines.append(f"A claim on average is judged by the mean, shown with its {level} interval.")
    if varying := {method.kind for method in result.methods if method.varies}:
        room = " Room is the interval for the bound less the value." * ("expectation" in varying)
        lines.append(f"~ marks the mean of a bound that varies with the sample.{room}")
    return lines + [f"{m.name}: {CONTROLS[m.name]}" for m in result.methods if not m.certified]


def audit_summary(result: "Audited") -> list[str]:
    """The sentences under the table."""
    allowed = exact_percent(result.delta)
    if result.only_ceilings:
        lines = [
            f"A violation is a true error above the ceiling. A sound bound has at most {allowed}."
        ]
        lines += [_BASELINES[method.name] for method in result.methods if not method.certified]
    else:
        lines = _key(result)
    for method in result.every:
        if method.certified and method.verdict == "fails":
            lines.append(f"The bound of {inert(method.name)} does not keep its promise here.")
        elif method.verdict == "unclear" and method.unfinished:
            lines.append(
                f"Searches for {inert(method.name)} ran out of work. Use a smaller source."
            )
        elif method.certified and method.verdict == "unclear":
            figure = "mean" if method.kind == "expectation" else "count"
            lines.append(
                f"The {figure} for {inert(method.name)} is in doubt. Run more trials to tell."
            )
    upheld = (m.kind == "probability" and m.verdict != "fails" for m in result.methods)
    lines += ["~ marks the mean of a bound that varies with the sample."] * any(
        method.varies for method in result.headlines
    )
    if result.trials * result.delta < 3 and any(upheld):
        lines.append("So few trials can catch only a bound that fails often.")
    return lines


def audit_text(result: "Audited", verbose: bool = False) -> str:
    table = columns(audit_table(result), "<>>>><" if result.only_ceilings else "<<<<")
    table = table if result.methods else []
    if result.headlines:
        table += columns(claims_table("Asked for", result.headlines), "<<<<")
    lines = [audit_heading(result), *("  " + line for line in table)]
    lines += audit_summary(result)
    if verbose:
        lines.append(
            f"Seed {result.seed}. A bound fails when a one-sided test rejects it at the level "
            "0.01%. Rates have exact tests and intervals; means have Student's, which are "
            "approximate."
        )
    return "\n".join([*lines, *(f"Note: {notice}" for notice in result.notices)])
