"""A comparison in words. The terminal and the report share these sentences."""

from __future__ import annotations

from fractions import Fraction
from math import ceil, floor, log10
from typing import TYPE_CHECKING

from certlearn.display.words import Side, columns, exact_percent, percent, plural
from certlearn.support.errors import inert
from certlearn.tasks.compare.gate import Challenger, Gate
from certlearn.tasks.compare.pairs import Gap

if TYPE_CHECKING:
    from certlearn.tasks.compare.result import Compared, Standing

_MOST_NAMED = 6


class Figures:
    """Scores as percentages and gaps as points, or both in the units of a declared range."""

    def __init__(self, comparison: Compared) -> None:
        low, high = comparison.range
        self.shares = (low, high) == (0, 1)
        self.places = (1 if self.shares else max(0, 3 - floor(log10(high - low) + 0.5))) + (
            comparison.units > 20_000
        )

    def score(self, value: float, side: Side = "nearest") -> str:
        return f"{self._number(value, side):,.{self.places}f}{'%' * self.shares}"

    def gap(self, value: float, side: Side = "nearest") -> str:
        return f"{self._number(value, side):+,.{self.places}f}"

    def ahead(self, value: float, side: Side = "nearest") -> str:
        size = self.gap(value, side)[1:] + " points" * self.shares
        return f"{size} {'behind' if value < 0 else 'ahead'}"

    def margin(self, value: float) -> str:
        points = exact_percent(value).removesuffix("%")
        return f"{points} point{'s' * (points != '1')}" if self.shares else f"{value:,.12g}"

    def score_span(self, model: Standing) -> str:
        return f"{self.score(model.lower, 'down')} to {self.score(model.upper, 'up')}"

    def gap_span(self, gap: Gap) -> str:
        return f"{self.gap(gap.lower, 'down')} to {self.gap(gap.upper, 'up')}"

    def _number(self, value: float, side: Side) -> float:
        steps = Fraction(repr(value)) * (100 if self.shares else 1) * 10**self.places
        whole = ceil(steps) if side == "up" else floor(steps) if side == "down" else round(steps)
        return whole / 10**self.places


def comparison_text(comparison: Compared, verbose: bool = False) -> str:
    lines = []
    if (gate := comparison.gate) is not None:
        lines += [gate_verdict(comparison, gate)]
        lines += [*(f"  {line}" for line in gate_details(comparison, gate)), ""]
    lines += [verdict(comparison)]
    lines += [f"  {line}" for line in (top_two(comparison), *quantity(comparison)) if line]
    if comparison.gaps:
        lines += [
            "",
            *columns(standing_table(comparison), "<>>>"),
            "",
            gap_title(comparison) + ":",
            *columns(gap_table(comparison), "<>>" + ">>" * comparison.binary + "<"),
            *filter(None, [cautious_leads(comparison)]),
            "",
        ]
    lines += [
        *joint_claims(comparison),
        assumption(comparison),
    ]
    if verbose:
        lines += ["", *(f"{claim}: {method}" for claim, method in methods(comparison))]
    lines += [f"Note: {inert(notice)}" for notice in comparison.notices]
    return "\n".join(lines)


def _sure(comparison: Compared) -> str:
    return f"with {exact_percent(comparison.confidence)} confidence"


def unit_noun(comparison: Compared) -> str:
    return "block" if comparison.tasks else _drawn(comparison)


def gate_verdict(comparison: Compared, gate: Gate) -> str:
    claim = f"no worse than {inert(gate.against)}"
    claim += f" by more than {Figures(comparison).margin(gate.margin)}" * bool(gate.margin)
    named = [model.name for model in gate.models if model.within_margin == gate.passed]
    who = f"{inert(named[0])} is" if len(named) == 1 else f"{len(named):,} models are"
    if gate.passed:
        return f"Passed: {'all ' * (len(named) > 1)}{who} {claim}, {_sure(comparison)}."
    return f"Not passed: {who} not shown to be {claim}, {_sure(comparison)}."


def gate_details(comparison: Compared, gate: Gate) -> list[str]:
    """A line for each new model, and what would help one that fails."""
    figures = Figures(comparison)
    lines = [
        f"{inert(model.name)} is {figures.ahead(model.lead)}, and truly at "
        f"{'most' if model.lower < 0 else 'least'} {figures.ahead(model.lower, 'down')}."
        + _gate_advice(comparison, gate, model)
        for model in gate.models
    ]
    if gate.cleared and not gate.passed:
        lines.append(
            "Shown to be within the margin, after paying for naming them: "
            f"{', '.join(map(inert, gate.cleared))}."
        )
    return lines


def _gate_advice(comparison: Compared, gate: Gate, model: Challenger) -> str:
    if model.within_margin:
        return ""
    if model.units_needed is None:
        if model.lead > -gate.margin and any(
            other.missing for other in comparison.models if other.name in (model.name, gate.against)
        ):
            return " Fill in the missing scores, which count against it."
        return " At these rates, more items would not help."
    needed = plural(model.units_needed, unit_noun(comparison))
    if comparison.tasks:
        needed = f"{model.units_needed / comparison.units:.2f} times as much of every task"
    return f" At these rates, a fresh test on {needed} would pass."


def verdict(comparison: Compared) -> str:
    best, total = comparison.could_be_best, len(comparison.models)
    sure, figures, top = _sure(comparison), Figures(comparison), comparison.models[0]
    if total == 1:
        return (
            f"The true score of {inert(top.name)} is {figures.score_span(top)}, {sure} "
            f"({figures.score(top.score)} on these items)."
        )
    if len(best) == 1:
        return f"{inert(best[0])} is the best of {total:,} models, {sure}."
    if len(best) == total:
        which = "Either model" if total == 2 else f"Any of the {total:,} models"
        return f"{which} could be the best: none is shown to beat another, {sure}."
    names = ": " + ", ".join(map(inert, best)) if len(best) <= _MOST_NAMED else ""
    return f"{len(best):,} of {total:,} models could be the best, {sure}{names}."


def top_two(comparison: Compared) -> str:
    if not comparison.gaps:
        return ""
    first, second = comparison.models[:2]
    gap, figures = comparison.pairs.gap(first.name, second.name), Figures(comparison)
    sentence = (
        f"The {'two' if len(comparison.models) == 2 else 'top two'} "
        f"({figures.score(first.score)} and {figures.score(second.score)}) "
        f"are {'separated' if gap.separated else 'not separated'}"
    )
    if gap.only_first is not None and gap.only_second is not None:
        sentence += (
            f": {plural(gap.only_first, 'item')} only the first gets right, "
            f"against {gap.only_second:,}"
        )
    if len(comparison.models) == 2:
        p_value = f"= {gap.p_value:.5g}" if gap.p_value >= 1e-12 else "< 1e-12"
        sentence += f" (paired two-sided p {p_value})"
    return sentence + "."


def quantity(comparison: Compared) -> list[str]:
    """Which mean a score is, beside the other one where there are two."""
    return _means(comparison) + ["Lower is better, so a model leads by scoring less."] * (
        comparison.lower_is_better and bool(comparison.gaps)
    )


def _means(comparison: Compared) -> list[str]:
    top, figures = comparison.models[0], Figures(comparison)
    items = plural(comparison.items, "item")
    if comparison.tasks:
        return [
            f"A score is the mean over {plural(comparison.tasks, 'task')}, each counting once "
            f"({items} in all).",
            f"The smallest task has {plural(comparison.units, _drawn(comparison))}, and that "
            "limits the precision.",
        ]
    if comparison.group is not None:
        return [
            f"A score is the mean over {plural(comparison.units, 'group')} by "
            f"{inert(comparison.group)}, each counting once ({items} in all).",
            f"For {inert(top.name)} this group mean is {figures.score(top.score)}; "
            f"the item mean, which is not bounded here, is {figures.score(top.item_mean)}.",
        ]
    if top.task_mean is None:
        return [f"A score is the mean over {items}."]
    return [
        f"A score is the mean over {items}, so larger tasks weigh more.",
        f"For {inert(top.name)} this item mean is {figures.score(top.score)}; "
        f"the task mean, which is not bounded here, is {figures.score(top.task_mean)}.",
        "If the tasks and their sizes were fixed in advance, use --task-mean task.",
    ]


def _drawn(comparison: Compared) -> str:
    return "item" if comparison.group is None else "group"


def standing_table(comparison: Compared) -> list[list[str]]:
    """A header, then a row a model."""
    figures, table = Figures(comparison), [["model", "score", "true score", "true rank"]]
    for model in comparison.models:
        best, worst = model.rank_best, model.rank_worst
        ranks = str(best) if best == worst else f"{best} to {worst}"
        table.append([model.name, figures.score(model.score), figures.score_span(model), ranks])
    return table


def gap_title(comparison: Compared) -> str:
    unit = ", in percentage points" if Figures(comparison).shares else ""
    return f"Lead of {inert(comparison.gaps[0].first)}{unit}"


def gap_table(comparison: Compared) -> list[list[str]]:
    """A header, then a row a gap."""
    figures = Figures(comparison)
    counts = ["items won", "lost"] if comparison.binary else []
    return [["over", "lead", "true lead", *counts, "separated"]] + [
        [
            gap.second,
            figures.gap(gap.gap),
            figures.gap_span(gap),
            *(f"{count:,}" for count in (gap.only_first, gap.only_second) if count is not None),
            "yes" if gap.separated else "no",
        ]
        for gap in comparison.gaps
    ]


def cautious_leads(comparison: Compared) -> str | None:
    if not any(gap.separated and gap.lower <= 0 <= gap.upper for gap in comparison.gaps):
        return None
    return "A separated pair's lead may reach 0: the leads' limits pay more for holding together."


def joint_claims(comparison: Compared) -> list[str]:
    """Which claims hold together, and the further ones."""
    if not comparison.gaps:
        return []
    confidence = exact_percent(comparison.confidence)
    lines = [
        f"Three separate claims, each with {confidence} confidence: "
        "all true scores at once; all ranks, separations and possible winners at once; "
        'all true leads at once. "Not separated" does not mean equal.'
    ]
    if comparison.gate is not None:
        lines.append(
            "The gate is a further claim. Its floors are one-sided and each for one model alone, "
            "so they are tighter than the table's."
        )
    if comparison.disagreement_upper is not None:
        lines.append(
            f"The two disagree on at most {percent(comparison.disagreement_upper, 'up')} of items "
            f"({confidence}, a further separate claim)."
        )
    return lines


def assumption(comparison: Compared) -> str:
    low, high = comparison.range
    source = "one source"
    if comparison.tasks:
        source = "their task, a digest of the scores deals them into blocks as if at random"
    return (
        f"Holds if these {_drawn(comparison)}s and future ones are independent draws from "
        f"{source}, every score lies from {low:g} to {high:g}, and no model was tuned on these "
        "items or listed for its score on them."
    )


def methods(comparison: Compared) -> list[tuple[str, str]]:
    """Each set of claims, with its theorem and level."""
    count, delta = len(comparison.models), f"{float(comparison.pairs.delta):g}"
    pairs, units = count * (count - 1), f"n = {plural(comparison.units, unit_noun(comparison))}"
    score, test = "Gaffke's limits (mean)", "tests by Gaffke's bound (mean)"
    if comparison.binary:
        score, test = "Clopper-Pearson limits (binomial)", "exact McNemar tests (paired)"
    paired = "Gaffke's bound (mean) on the paired differences"
    found = [("Scores", f"{score}, {units}, each side at {delta}/{2 * count:,}.")]
    if pairs:
        found += [
            ("Ranks", f"Holm's procedure (ranks) at {delta}, over {pairs:,} one-sided {test}."),
            ("Leads", f"{paired}, each side at {delta}/{pairs:,}."),
        ]
    if comparison.gate is not None:
        found.append(("Gate", f"{paired} (gate), one-sided at {delta} for each model."))
    return found
