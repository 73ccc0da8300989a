"""A comparison in words. The terminal and the report share these sentences."""

from __future__ import annotations

from fractions import Fraction
from math import ceil, floor, log10
from typing import TYPE_CHECKING

from certlearn.display.words import Side, columns, exact_percent, percent, plural
from certlearn.support.errors import inert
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

    def score_span(self, model: Standing) -> str:
        return f"{self.score(model.lower, 'down')} to {self.score(model.upper, 'up')}"

    def gap_span(self, gap: Gap) -> str:
        return f"{self.gap(gap.lower, 'down')} to {self.gap(gap.upper, 'up')}"

    def _number(self, value: float, side: Side) -> float:
        steps = Fraction(repr(value)) * (100 if self.shares else 1) * 10**self.places
        whole = ceil(steps) if side == "up" else floor(steps) if side == "down" else round(steps)
        return whole / 10**self.places


def comparison_text(comparison: Compared, verbose: bool = False) -> str:
    lines = [
        verdict(comparison),
        *(f"  {line}" for line in (top_two(comparison), *quantity(comparison))),
        "",
        *columns(standing_table(comparison), "<>>>"),
        "",
        gap_title(comparison) + ":",
        *columns(gap_table(comparison), "<>>" + ">>" * comparison.binary + "<"),
        *filter(None, [cautious_leads(comparison)]),
        "",
        joint_claims(comparison),
        *filter(None, [disagreement(comparison)]),
        assumption(comparison),
    ]
    if verbose:
        lines += ["", *(f"{claim}: {method}" for claim, method in methods(comparison))]
    lines += [f"Note: {inert(notice)}" for notice in comparison.notices]
    return "\n".join(lines)


def verdict(comparison: Compared) -> str:
    best, total = comparison.could_be_best, len(comparison.models)
    sure = f"with {exact_percent(comparison.confidence)} confidence"
    if len(best) == 1:
        return f"{inert(best[0])} is the best of {total:,} models, {sure}."
    if len(best) == total:
        which = "Either model" if total == 2 else f"Any of the {total:,} models"
        return f"{which} could be the best: none is shown to beat another, {sure}."
    names = ": " + ", ".join(map(inert, best)) if len(best) <= _MOST_NAMED else ""
    return f"{len(best):,} of {total:,} models could be the best, {sure}{names}."


def top_two(comparison: Compared) -> str:
    first, second = comparison.models[:2]
    gap, figures = comparison.tests.gap(first.name, second.name), Figures(comparison)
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
    top, figures = comparison.models[0], Figures(comparison)
    items = plural(comparison.items, "item")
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
    ]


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
    return "A separated pair's lead may reach 0: proving its size takes more items than its sign."


def joint_claims(comparison: Compared) -> str:
    return (
        f"Three separate claims, each with {exact_percent(comparison.confidence)} confidence: "
        "all true scores at once; all ranks, separations and possible winners at once; "
        'all true leads at once. "Not separated" does not mean equal.'
    )


def disagreement(comparison: Compared) -> str | None:
    if comparison.disagreement_upper is None:
        return None
    return (
        f"The two disagree on at most {percent(comparison.disagreement_upper, 'up')} of items "
        f"({exact_percent(comparison.confidence)}, a further separate claim)."
    )


def assumption(comparison: Compared) -> str:
    units = "items" if comparison.group is None else "groups"
    low, high = comparison.range
    scores = f"is {low:g} or {high:g}" if comparison.binary else f"lies from {low:g} to {high:g}"
    return (
        f"Holds if these {units} and future ones are independent draws from one source, every "
        f"score {scores}, and no model was tuned on these items or listed for its score on them."
    )


def methods(comparison: Compared) -> list[tuple[str, str]]:
    """Each set of claims, with its theorem and level."""
    count, delta = len(comparison.models), f"{float(comparison.tests.delta):g}"
    pairs, units = count * (count - 1), f"n = {comparison.units:,}"
    if comparison.binary:
        score, test = "Clopper-Pearson limits (binomial)", "exact McNemar tests (paired)"
        gap = "differences of two Clopper-Pearson limits (paired)"
    else:
        score = f"kl limits ({'occam-kl' if comparison.group is None else 'grouped'})"
        test = "betting tests on the paired differences"
        gap = "the gaps that those betting tests do not reject"
    return [
        ("Scores", f"{score}, {units}, each side at {delta}/{2 * count:,}."),
        ("Ranks", f"Holm's procedure (ranks) at {delta}, over {pairs:,} one-sided {test}."),
        ("Leads", f"{gap}, each side at {delta}/{pairs:,}."),
    ]
