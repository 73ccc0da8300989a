"""What `compare` does about missing scores, and the risks that it points out."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from certlearn.support.errors import InputError, quoted
from certlearn.tasks.compare.logs.align import Scores, only_items, prefix_of
from certlearn.tasks.compare.logs.runs import listed

MISSING_POLICIES = {
    "unknown": (
        "The score shown counts them as the worst, and every claim holds whatever they are. "
        "For tighter claims, count them as failures (--missing zero) or use only the items that "
        "every model has (--missing drop)."
    ),
    "zero": "They count as the worst score.",
    "drop": "Only the items that every model has are used, and the claims are about such items.",
}


def settle_missing(scores: Scores, absent: Sequence[int], policy: str) -> Scores:
    """Apply a policy for missing scores, and say so. `absent` counts them by model."""
    if not any(absent):
        return replace(scores, high=scores.low)
    complete = np.all(scores.low == scores.high, axis=0)
    short = [
        f"{quoted(name)} lacks {n:,}" for name, n in zip(scores.models, absent, strict=True) if n
    ]
    others = f"; {len(short) - 4:,} other models lack some" if len(short) > 4 else ""
    named = [scores.items[place].id for place in np.flatnonzero(~complete)[:3]]
    examples = f", such as {listed(filter(None, named))}" if any(named) else ""
    notice = (
        f"Scores are missing on {np.sum(~complete):,} of {len(complete):,} items{examples}: "
        f"{', '.join(short[:4])}{others}. {MISSING_POLICIES[policy]}"
    )
    scores = replace(scores, notices=(*scores.notices, notice))
    if policy == "unknown":
        return scores
    if policy == "drop" and not complete.any():
        raise InputError("No item has a score for every model, so --missing drop leaves nothing.")
    scores = replace(scores, high=scores.low)
    return only_items(scores, complete) if policy == "drop" else scores


def notices_about(
    scores: Scores, group: str | None, identical: Sequence[tuple[str, str]]
) -> list[str]:
    """Signs that items are related, or that a run was given twice."""
    notices = []
    by_id = {item.id: prefix_of(item) for item in scores.items if item.id}
    prefixes = set(by_id.values())
    if group is None and 1 < len(prefixes) <= len(by_id) / 2:
        notices.append(
            f"The ids share {len(prefixes):,} prefixes, such as {listed(sorted(prefixes)[:2])}. "
            "If those are passages or repositories, and the claims should cover new ones, "
            "use --group prefix."
        )
    if identical:
        first, second = map(quoted, identical[0])
        more = f", as do {len(identical) - 1:,} other pairs" if len(identical) > 1 else ""
        notices.append(
            f"{first} and {second} score the same throughout{more}. Is one run here twice?"
        )
    return notices
