"""What a class's labellings of some rows show: their number, shattering and the VC dimension."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from certlearn.lectures.classes.base import OutOfReach
from certlearn.lectures.classes.projection import Labelling, Projection
from certlearn.support.errors import InputError

MOST_LISTED, MOST_LISTED_ROWS = 64, 64


@dataclass(frozen=True, kw_only=True, eq=False)
class Shattering:
    """A figure that is out of reach is None. Rows are positions, from 0.

    The class's VC dimension lies from `vc_lower` to `vc_upper`. `shattered_rows` is the largest
    shattered set found among the rows; it never feeds a bound.
    """

    projection_size: int | None = None
    labellings: tuple[tuple[int, ...], ...] | None = None
    shattered: bool | None = None
    missing_labelling: Labelling | None = None
    vc_dimension: int | None = None
    vc_lower: int = 0
    vc_upper: int | None = None
    shattered_rows: tuple[int, ...] | None = None
    none_larger: bool = False
    growth: int | None = None
    growth_attained: bool = False


@contextmanager
def within_reach(reasons: dict[str, str], *figures: str) -> Iterator[None]:
    """Leave a block that is out of reach, and note why under the name of each of its figures."""
    try:
        yield
    except OutOfReach as reason:
        reasons.update(dict.fromkeys(figures, str(reason)))


def shattering(projection: Projection, reasons: dict[str, str]) -> dict[str, Any]:
    """The fields of `Shattering`."""
    family, data, size, missing = projection.family, projection.data, None, None
    with within_reach(reasons, "projection_size"):
        size = projection.size()
    growth, attained = family.growth(data, data.count) or (None, False)
    if growth is None:
        reasons["growth"] = "It follows from a VC dimension, and the class declares none."
    listed = None
    if size is not None and size <= MOST_LISTED and data.count <= MOST_LISTED_ROWS:
        listed = tuple(map(tuple, projection.labellings.astype(int).tolist()))

    with within_reach(reasons, "missing_labelling"):
        missing = projection.missing()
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
    if upper is not None and (len(witness) > upper or (size and growth and size > growth)):
        raise InputError(
            f"The {family.name} give these rows more labellings than a VC dimension of {upper} "
            f"allows; they shatter {len(witness)} of them. Correct vc_dimension, or make it None."
        )
    lower = max(lower, len(witness))
    if lower != upper:
        span = f"at least {lower}" if upper is None else f"{lower} to {upper}"
        reasons["vc_dimension"] = f"It is not known exactly, only that it is {span}."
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
        "growth_attained": attained or (size is not None and growth == size),
    }
