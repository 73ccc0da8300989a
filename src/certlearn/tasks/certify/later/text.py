"""The retests and the shifts in plain words, for the terminal and the page."""

from collections.abc import Sequence

from certlearn.display.words import Side, columns, exact_percent, percent, plural, rounded
from certlearn.support.errors import inert
from certlearn.tasks.certify.later.retest import Retest, Revalidation
from certlearn.tasks.certify.later.shift import Shift

SHIFTS_TITLE = "Shifts since then (PSI; merely seen, with no guarantee)"
_MOST_RETESTS, _MOST_SHIFTS = 24, 8
_LARGE, _MODERATE = 0.25, 0.1


def revalidation_lines(found: Revalidation, confidence: float, verbose: bool) -> list[list[str]]:
    """The paragraphs, each as its lines. Every refuted claim is shown."""
    most = len(found.retests) if verbose else _MOST_RETESTS
    shown = [retest for at, retest in enumerate(found.retests) if at < most or retest.refuted]
    first, *rest = verdict(found, confidence)
    lines = [*columns(retest_table(shown), "<>>><"), *_more(len(found.retests) - len(shown)), *rest]
    paragraphs = [[first, *(f"  {line}" for line in lines)]]
    if shifts := found.shifts[: None if verbose else _MOST_SHIFTS]:
        lines = [*columns(shift_table(shifts), "<>><"), *_more(len(found.shifts) - len(shifts))]
        paragraphs.append([f"{SHIFTS_TITLE}:", *(f"  {line}" for line in lines)])
    return paragraphs


def verdict(found: Revalidation, confidence: float) -> list[str]:
    tested = plural(sum(retest.limit is not None for retest in found.retests), "old claim")
    together = f"These limits hold all at once ({exact_percent(confidence)}, a separate claim)"
    together += "." if found.drift is None else "; that on the overall error holds on its own."
    if not (refuted := len(found.refuted)):
        return [
            f"Of {tested} retested, none is refuted.",
            together,
            "Not refuted does not mean shown again: the figures above are what these rows show.",
        ]
    return [
        f"Of {tested} retested, {refuted:,} {'is' if refuted == 1 else 'are'} refuted.",
        together,
        "The source of the rows has changed, or the old assumptions failed. Refit on recent rows.",
    ]


def retest_table(retests: Sequence[Retest]) -> list[tuple[str, ...]]:
    """A header, and a row for each retest."""
    return [("", "was certified", "seen now", "is now", ""), *map(_retest_row, retests)]


def shift_table(shifts: Sequence[Shift]) -> list[tuple[str, ...]]:
    return [("", "PSI", "by chance", ""), *map(_shift_row, shifts)]


def _retest_row(retest: Retest) -> tuple[str, ...]:
    def shown(value: float, side: Side) -> str:
        return percent(value, side) if retest.is_share else rounded(value, side, 4)

    is_ceiling, name = retest.bound == "at most", inert(retest.name)
    old = f"{retest.bound} {shown(retest.old, 'up' if is_ceiling else 'down')}"
    if retest.name.startswith("target") and retest.is_share:
        old = f"{retest.bound} {exact_percent(retest.old)}"
    if retest.seen is None or retest.limit is None:
        return name, old, "-", "-", "not tested"
    limit = shown(retest.limit, "down" if is_ceiling else "up")
    now = f"{'at least' if is_ceiling else 'at most'} {limit}"
    return name, old, shown(retest.seen, "nearest"), now, "refuted" * retest.refuted


def _shift_row(shift: Shift) -> tuple[str, ...]:
    name = inert(shift.name) if shift.of == "column" else f"(the model's {shift.name})"
    beyond = shift.psi - 2 * shift.chance
    size = "large" if beyond >= _LARGE else "moderate" if beyond >= _MODERATE else ""
    return name, f"{shift.psi:.3f}", f"{shift.chance:.3f}", size


def _more(hidden: int) -> list[str]:
    return [f"... and {hidden:,} more; --verbose lists them all."] if hidden else []
