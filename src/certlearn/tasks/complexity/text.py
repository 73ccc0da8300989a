"""What `complexity` prints. Rows are numbered from 1 here."""

import math
import textwrap
from collections.abc import Iterable
from typing import TYPE_CHECKING

from certlearn.display.words import capitalised, exact_percent, plural, rounded
from certlearn.lectures.classes.listed import Finite
from certlearn.lectures.classes.samples import given
from certlearn.lectures.complexity.bounds import BoundTable
from certlearn.lectures.learners.text import ASSUMPTION, bound_table, figure

if TYPE_CHECKING:
    from certlearn.tasks.complexity.result import Complexity

_INDENT = 23


def complexity_text(result: "Complexity", verbose: bool = False) -> str:
    facts = [
        ("Labellings", _projection(result), "projection_size"),
        ("Shattered", _shattered(result), "shattered"),
        ("VC dimension", _vc_dimension(result), "vc_dimension"),
        ("Growth function", _growth(result), "growth"),
        ("Rademacher", _rademacher(result, verbose), "rademacher"),
    ]
    lines = [f"{capitalised(result.family.name)} on {plural(result.rows, 'row')}"]
    told = set()
    for name, sentences, key in facts:
        reason = "" if sentences else result.reasons[key]
        refusal = (
            "Out of reach, for the same reason." if reason in told else f"Out of reach. {reason}"
        )
        lines += _entry(name, sentences or [refusal])
        told.add(reason)
    if result.comparison:
        lines += ["", *_comparison(result, result.comparison)]
        if not result.family.exact:
            lines.append("The routine is not exact, so only the VC bounds are given.")
    elif "bounds" in result.reasons:
        lines += _entry("Bounds", [f"Out of reach. {result.reasons['bounds']}"])
    return "\n".join([*lines, *(f"Note: {notice}" for notice in result.data.notices)])


def _entry(name: str, sentences: list[str]) -> list[str]:
    lines = [line for sentence in sentences for line in textwrap.wrap(sentence, 100 - _INDENT)]
    return [f"  {name}".ljust(_INDENT) + lines[0], *(" " * _INDENT + line for line in lines[1:])]


def _count(count: int) -> str:
    return f"{count:,}" if count < 10**18 else f"2^{math.ceil(10 * math.log2(count)) / 10:,}"


def _rows(rows: Iterable[int]) -> str:
    numbers = [str(row + 1) for row in rows]
    return f"row{'s' * (len(numbers) > 1)} {', '.join(numbers)}"


def _projection(result: "Complexity") -> list[str]:
    if result.projection_size is None:
        return []
    every = f"{2**result.rows:,}" if result.rows <= 20 else f"2^{result.rows:,}"
    listed = " ".join("".join(map(str, labels)) for labels in result.labellings or ())
    return [
        f"{_count(result.projection_size)} of the {every} possible{':' if listed else '.'}",
        listed,
    ]


def _shattered(result: "Complexity") -> list[str]:
    if missing := result.missing_labelling:
        labels = ", ".join(map(str, missing.labels))
        return [f"No: no model labels {_rows(missing.rows)} as {labels}."]
    if result.shattered is None:
        return []
    return ["Yes: every labelling can be had." if result.shattered else "No: there are too few."]


def _vc_dimension(result: "Complexity") -> list[str]:
    if result.shattered_rows is None:
        return []
    known = result.vc_dimension is not None
    dimension = f"{result.vc_dimension}." if known else f"{result.vc_lower} to {result.vc_upper}."
    if result.vc_upper is None:
        dimension = f"At least {result.vc_lower}."
    if not result.shattered_rows:
        verb = "can be" if result.none_larger else "was"
        return [f"{dimension} No row here {verb} given both labels."]
    witness = f"{dimension} It shatters {_rows(result.shattered_rows)}"
    if len(result.shattered_rows) == result.vc_dimension:
        return [f"{witness}."]
    return [f"{witness}; no larger set {'is here' if result.none_larger else 'was found here'}."]


def _growth(result: "Complexity") -> list[str]:
    if result.growth is None:
        return []
    count, rows = _count(result.growth), plural(result.rows, "row")
    if result.growth_attained:
        return [f"{count}: the most labellings of any {rows}."]
    return [f"At most {count} labellings of any {rows}."]


def _rademacher(result: "Complexity", verbose: bool) -> list[str]:
    draws, width = result.draws, result.family.loss.width
    if draws is None:
        return []
    if result.rademacher is None:
        least = (
            f"At least {rounded(draws.lower * width, 'down')}, over {plural(draws.count, 'draw')}."
        )
        return [f"{least} {result.reasons['rademacher']}"]
    value, count = rounded(result.rademacher, "up"), plural(draws.count, "draw")
    if draws.cut_short:
        lines = [
            f"At most {value}, and at least {rounded(draws.lower * width, 'down')}, over {count}: "
            f"{draws.cut_short:,} of the searches ran out of work. Raise --work, or use fewer rows."
        ]
    elif draws.all_signs:
        lines = [f"{value}, over all {draws.count:,} ways to flip the coins."]
    else:
        spread = draws.standard_error
        margin = "" if spread is None else f" ± {rounded(spread * width, 'up', 2)}"
        lines = [f"{value}{margin}, over {count} of coin flips."]
    unlabelled = isinstance(result.family, Finite) and given(result.data).targets is None
    if unlabelled and (result.projection_size is None or not result.family.loss.counts_errors):
        return [*lines, "(With no target, it is that of the answers: E sup (1/n)·Σ σ·h(x).)"]
    if result.family.loss.counts_errors:
        lines.append("(0 for a single model; 0.5 for a class that fits any labels.)")
    if verbose:
        lines.append("R = E sup (1/n)·Σ σ·(loss − mid-range), with no factor of 2.")
    return lines


def _comparison(result: "Complexity", comparison: BoundTable) -> list[str]:
    as_share = comparison.errors is not None
    if comparison.errors is None:
        seen = f"a mean loss of {rounded(comparison.training_loss, 'nearest')}"
    else:
        seen = plural(comparison.errors, "error")
    return [
        f"The best model {'on these rows' if comparison.optimal else 'found'} has {seen}:",
        textwrap.indent(comparison.model, "  "),
        "Each bound is a separate claim:",
        *bound_table(comparison.bounds, as_share),
        "To take the least ceiling, the chance of failure must be shared among all "
        f"{comparison.ceilings} that were tried:",
        f"True {'error' if as_share else 'loss'} is at most "
        f"{figure(comparison.shared_upper, 'up', as_share)}, "
        f"with {exact_percent(1 - result.delta)} confidence.",
        ASSUMPTION,
    ]
