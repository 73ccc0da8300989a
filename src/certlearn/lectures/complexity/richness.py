"""How rich a class is on the user's rows: labellings, shattering, VC dimension, Rademacher."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, TypeVar

from certlearn.data.columns import Dataset
from certlearn.families.family import Budget
from certlearn.lectures.classes.base import HypothesisClass, OutOfReach
from certlearn.lectures.classes.countable import Countable
from certlearn.lectures.classes.projection import Labelling, Projection
from certlearn.lectures.complexity.bounds import Comparison, compare_bounds
from certlearn.lectures.complexity.rademacher import DEFAULT_WORK, Draws, draw_signs
from certlearn.support.errors import InputError
from certlearn.support.parallel import Progress, Workers

MOST_LISTED, MOST_LISTED_ROWS = 64, 64
_SEARCHES_PER_FIT = 20
Answer = TypeVar("Answer")


@dataclass(frozen=True, slots=True)
class Effort:
    """`work` is for one search; None leaves it, and `draws`, to the defaults."""

    draws: int | None = None
    seed: int = 0
    work: int | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Richness:
    """A figure that is out of reach is None, and `reasons` says why, under the figure's name.

    The class's VC dimension lies from `vc_lower` to `vc_upper`. `shattered_rows` is the largest
    shattered set found among the rows (positions from 0); it never feeds a bound. `rademacher` is
    in the units of the loss, and is a ceiling if some of the `draws` were cut short.
    """

    family: HypothesisClass[Any]
    rows: int
    projection_size: int | None
    labellings: tuple[tuple[int, ...], ...] | None
    shattered: bool | None
    missing_labelling: Labelling | None
    vc_dimension: int | None
    vc_lower: int
    vc_upper: int | None
    shattered_rows: tuple[int, ...] | None
    none_larger: bool
    growth: int | None
    growth_attained: bool
    rademacher: float | None
    draws: Draws | None
    comparison: Comparison | None
    delta: Fraction
    reasons: Mapping[str, str]
    data: Dataset = field(repr=False)


class _Reasons(dict[str, str]):
    def attempt(self, question: Callable[[], Answer], *names: str) -> Answer | None:
        """The answer, or None with the reason noted under each name."""
        try:
            return question()
        except OutOfReach as reason:
            self.update(dict.fromkeys(names, str(reason)))
            return None


def measure(
    family: HypothesisClass[Any],
    data: Dataset,
    labelled: bool,
    delta: Fraction,
    effort: Effort,
    workers: Workers,
    progress: Progress | None = None,
) -> Richness:
    """Everything that can be had within the limits. `labelled` rows also get the bounds."""
    if isinstance(family, Countable):
        raise InputError(
            "An endless class cannot be measured. Make a Finite class of a part of it."
        )
    reasons, budget = _Reasons(), Budget(effort.work or DEFAULT_WORK)
    names = ("projection_size", "shattered", "vc_dimension", "growth")
    projection = reasons.attempt(lambda: family.projection(data, budget), *names)
    counts = _labellings(projection, reasons) if projection else _NO_LABELLINGS

    def rademacher() -> Draws:
        if len(data.schema.labels) > 2:
            raise OutOfReach("Coin flips stand in for two labels, and the target has more.")
        return draw_signs(family, data, effort.draws, effort.seed, effort.work, workers, progress)

    def compared() -> Comparison:
        if len(data.schema.labels) > 2 and not family.many_labels:
            raise OutOfReach(f"The target has more labels than the two that {family.name} give.")
        roomy = Budget(_SEARCHES_PER_FIT * (effort.work or DEFAULT_WORK))
        return compare_bounds(family, data, delta, roomy, counts["projection_size"], draws)

    draws = reasons.attempt(rademacher, "rademacher")
    return Richness(
        family=family,
        rows=data.count,
        **counts,
        rademacher=None if draws is None else draws.upper * family.loss.width,
        draws=draws,
        comparison=reasons.attempt(compared, "bounds") if labelled else None,
        delta=delta,
        reasons=dict(reasons),
        data=data,
    )


_NO_LABELLINGS: dict[str, Any] = {
    **dict.fromkeys(("projection_size", "labellings", "shattered", "missing_labelling")),
    **dict.fromkeys(("vc_dimension", "vc_upper", "shattered_rows", "growth")),
    "vc_lower": 0,
    "none_larger": False,
    "growth_attained": False,
}


def _labellings(projection: Projection, reasons: _Reasons) -> dict[str, Any]:
    family, data = projection.family, projection.data
    size = reasons.attempt(projection.size, "projection_size")
    growth, attained = family.growth(data, data.count) or (None, False)
    listed = None
    if size is not None and size <= MOST_LISTED and data.count <= MOST_LISTED_ROWS:
        listed = tuple(map(tuple, projection.labellings.astype(int).tolist()))

    missing = reasons.attempt(projection.missing, "missing_labelling")
    shattered: bool | None = missing is None
    if "missing_labelling" in reasons:
        most = size or growth
        shattered = False if most is not None and most.bit_length() <= data.count else None
        if shattered is None:
            reasons["shattered"] = reasons["missing_labelling"]

    lower, upper = family.vc_limits(data)
    ceiling = min(
        data.count if upper is None else upper, size.bit_length() - 1 if size else data.count
    )
    witness, none_larger = (
        (tuple(range(data.count)), True) if shattered else projection.largest_shattered(ceiling)
    )
    lower = max(lower, len(witness))
    if lower != upper:
        reasons["vc_dimension"] = f"It is not known exactly, only that it is {lower} to {upper}."
    return {
        "projection_size": size,
        "labellings": listed,
        "shattered": shattered,
        "missing_labelling": missing,
        "vc_dimension": lower if lower == upper else None,
        "vc_lower": lower,
        "vc_upper": upper,
        "shattered_rows": witness,
        "none_larger": none_larger,
        "growth": growth,
        "growth_attained": attained or growth == size,
    }
