"""What `erm`, `mdl`, `closure` and `memorizer` print."""

import re
from collections.abc import Mapping
from fractions import Fraction
from typing import TYPE_CHECKING

from certlearn import bounds
from certlearn.bounds import Bound
from certlearn.display.words import Side, columns, exact_percent, percent, plural, rounded
from certlearn.lectures.classes.rule_text import rule_of
from certlearn.support.errors import inert

if TYPE_CHECKING:
    from certlearn.lectures.learners.result import Learned

ASSUMPTION = (
    "Holds if these rows and future ones are independent draws from one source,\n"
    "and the class was chosen before seeing them."
)
_WITHHELD = {
    "error_upper": "No ceiling on true error.",
    "excess_upper": "No bound on excess error.",
}
_SIDES: dict[str, tuple[str, Side]] = {"upper": ("at most", "up"), "lower": ("at least", "down")}


def figure(value: float, side: Side, as_share: bool) -> str:
    """An error rate as a percentage, or any other loss as a number."""
    return percent(value, side) if as_share else rounded(value, side)


def amount(quantity: str, value: float, side: Side, as_share: bool) -> str:
    """A figure of this quantity. A difference between two error rates is in percentage points."""
    text = figure(value, side, as_share)
    return text.replace("%", " points") if is_difference(quantity) else text


def is_difference(quantity: str) -> bool:
    return any(word in quantity for word in ("excess", "gap", "deviation", "|", "Rademacher"))


def bound_table(found: Mapping[str, Bound], as_share: bool) -> list[str]:
    """One line a bound: its name, what it says, and in what sense."""
    lines = []
    for name, bound in found.items():
        word, side = _SIDES[bound.side]
        sense = "on average only"
        if bound.delta is not None:
            sense = f"{exact_percent(1 - Fraction(repr(bound.delta)))} sure"
        quantity = bound.quantity if as_share else bound.quantity.replace("error", "loss")
        value = amount(bound.quantity, bound.value, side, as_share)
        lines.append([name, f"{quantity} {word}", value, sense])
    return ["  " + line for line in columns(lines, "<<><")]


def learning_text(result: "Learned", verbose: bool = False) -> str:
    as_share = result.errors is not None
    lines = [inert(result.description, keep="\n")]
    if re.fullmatch(r"model \d+", lines[0]) and (rule := rule_of(result.model)):
        lines[0] += ":" + ("\n" if "\n" in rule else " ") + rule
    if result.error_upper is not None:
        lines.append(
            f"True {'error' if as_share else 'loss'} is at most "
            f"{figure(result.error_upper, 'up', as_share)}, "
            f"with {exact_percent(1 - result.delta)} confidence."
        )
    if result.errors is None:
        seen = f"Mean loss {rounded(result.training_loss, 'nearest')}"
    else:
        seen = plural(result.errors, "error")
    details = [f"{seen} on {plural(result.rows, 'row')}.", *_DETAILS[result.learner](result)]
    lines += ["  " + line for line in details]
    lines += [f"  {_WITHHELD[name]} {reason}" for name, reason in result.reasons.items()]
    if result.bounds:
        if verbose:
            lines += ["Each of these is a separate claim:", *bound_table(result.bounds, as_share)]
        lines.append(ASSUMPTION)
    return "\n".join([*lines, *(f"Note: {notice}" for notice in result.data.notices)])


def _erm(result: "Learned") -> list[str]:
    assert result.family and result.gap is not None
    if result.excess_upper is None:
        return []
    as_share = result.errors is not None
    search = f"None of the {result.family.name} does better on these rows."
    if not result.optimal:
        gap = amount("gap", result.gap, "up", as_share)
        search = f"The search left a gap: another model may do up to {gap} better on these rows."
    excess = amount("excess", result.excess_upper, "up", as_share)
    return [search, f"On new rows it is at most {excess} worse than the best (a separate claim)."]


def _mdl(result: "Learned") -> list[str]:
    assert result.family
    if result.score is None:
        return []
    if result.tried[0].name:
        proof = "" if result.optimal else " A search was inexact, so another model may score less."
        among = f"Of {len(result.tried)} classes, it is from" if result.tried[1:] else "It is from"
        price = f"{result.bits:.1f} bits by their growth, and scores {rounded(result.score, 'up')}"
        return [f"{among} the {result.family.name}: it takes {price}.{proof}"]
    proof = (
        f"None of the {result.family.name} scores less."
        if result.optimal
        else "The search was cut short, so another model may score less."
    )
    return [f"It takes {result.bits:.1f} bits and scores {rounded(result.score, 'up')}. {proof}"]


def _closure(result: "Learned") -> list[str]:
    missed = percent(result.bounds["closure-tight"].value, "up")
    lines = [f"At most {missed} of new rows are positives outside the box (a separate claim)."]
    if result.rows_needed is None or result.max_error is None:
        return [
            "No box fits these rows: the smallest around the positives holds negatives.",
            *lines,
        ]
    return [
        *lines,
        "If some box is never wrong, those are its only errors, and "
        f"{plural(result.rows_needed, 'row')} ensure {exact_percent(result.max_error)}.",
    ]


def _memorizer(result: "Learned") -> list[str]:
    naive = min(bounds.hoeffding(result.training_loss, result.rows, result.delta).value, 1)
    return [
        f"That says nothing about new rows. Hoeffding's bound would claim {percent(naive, 'up')},",
        "but it is for a model fixed in advance, and this one is made of the rows.",
    ]


_DETAILS = {"erm": _erm, "mdl": _mdl, "closure": _closure, "memorizer": _memorizer}
