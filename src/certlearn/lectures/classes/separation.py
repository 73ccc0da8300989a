"""Whether a hyperplane separates labelled points, decided in whole numbers with no tolerance."""

from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
from flint import fmpz_mat
from numpy.typing import NDArray

from certlearn.families.problem import Budget
from certlearn.support.arrays import Floats, Ints, Mask

BigInts = NDArray[Any]
"""An array of Python integers, which never overflow."""

WORK_PER_CELL = 8_000
"""The work of making one value a whole number."""

_WORK_PER_PRODUCT, _WORK_PER_PIVOT = 400, 200_000
_WINDOW = 32


def lifted(points: Floats) -> tuple[BigInts, list[int]]:
    """The points as whole numbers with a last coordinate of 1, and each column's power of ten.

    A value is read as its shortest decimal, so 0.1, 0.2 and 0.3 are evenly spaced, as written.
    """
    vectors = np.ones((len(points), points.shape[1] + 1), object)
    powers = []
    for place, column in enumerate(points.T):
        numbers = [Decimal(repr(value)) for value in column.tolist()]
        powers.append(max(-int(number.as_tuple().exponent) for number in numbers))
        scale = Fraction(10) ** powers[-1]
        vectors[:, place] = [int(Fraction(number) * scale) for number in numbers]
    return vectors, [*powers, 0]


def independent_rows(vectors: BigInts) -> list[int]:
    """The first largest set of linearly independent rows."""
    chosen: list[int] = []
    step = 4 * vectors.shape[1]
    for first in range(0, len(vectors), step):
        rows = [*chosen, *range(first, min(first + step, len(vectors)))]
        echelon, _, rank = fmpz_mat(vectors[rows].T.tolist()).rref()
        chosen = [
            rows[np.flatnonzero(np.array(line, object))[0]] for line in echelon.tolist()[:rank]
        ]
        if rank == vectors.shape[1]:
            break
    return chosen


@dataclass(frozen=True, slots=True)
class SeparationResult:
    """A `normal` that separates, or `inseparable` rows (their hulls meet), or neither."""

    work: int
    normal: BigInts | None = None
    inseparable: Ints | None = None


def separate(vectors: BigInts, positive: Mask, work: int | None = None) -> SeparationResult:
    """Find w with w·v > 0 on the positive rows and w·v < 0 on the others, within `work`.

    By Gordan's theorem there is none exactly when 0 is a convex combination of the signed rows.
    Phase one of the simplex method finds that combination, or w as its dual. Pivots are
    fraction-free, and the lexicographic rule prevents cycling.
    """
    signed = np.column_stack([np.where(positive[:, None], vectors, -vectors), vectors[:, -1]])
    size = signed.shape[1]
    inverse, determinant = np.identity(size, object), 1  # The basis inverse times its determinant.
    basis, spent = np.full(size, -1), 0
    while work is None or spent <= work:
        spent += _WORK_PER_PIVOT + _WORK_PER_PRODUCT * (signed.size + 5 * inverse.size)
        dual = inverse[basis < 0].sum(axis=0)
        if dual[-1] == 0:
            return SeparationResult(spent, inseparable=np.sort(basis[inverse[:, -1] > 0]))
        gains = signed @ dual
        entering = int(gains.argmax())
        if gains[entering] <= 0:
            return SeparationResult(spent, normal=-dual[:-1])
        column = inverse @ signed[entering]
        leaving = _leaving(inverse, column)
        kept = inverse[leaving].copy()
        inverse = (inverse * column[leaving] - np.outer(column, kept)) // determinant
        inverse[leaving], determinant, basis[leaving] = kept, column[leaving], entering
    return SeparationResult(spent)


def drop_inseparable(
    vectors: BigInts, gains: Ints, budget: Budget
) -> tuple[int, Ints, BigInts | None]:
    """Remove sets that no halfspace gets wholly right, until the rest is separable or work ends.

    Each set costs every halfspace a mistake. Gives that floor, the rest, and its normal. The
    simplex method sees a few rows at a time, and those that its answer gets wrong are added.
    """
    left, lost, work = np.abs(gains), 0, budget.work
    rows = np.flatnonzero(left)[:1]
    while len(rows) and not budget.stop.is_set():
        result = separate(vectors[rows], gains[rows] > 0, work)
        spent, kept = result.work, np.flatnonzero(left)
        if result.inseparable is not None:
            least = int(left[rows[result.inseparable]].min())
            left[rows[result.inseparable]] -= least
            lost, rows = lost + least, np.flatnonzero(left)[:: len(kept) // _WINDOW + 1]
        elif result.normal is not None:
            wrong = kept[(vectors[kept] @ result.normal) * np.sign(gains[kept]) <= 0]
            if not len(wrong):
                return lost, kept, result.normal
            rows = np.append(rows, wrong[:: len(wrong) // _WINDOW + 1])
            spent += _WORK_PER_PRODUCT * len(kept) * vectors.shape[1]
        else:
            break
        work = None if work is None else work - spent
    return lost, np.flatnonzero(left), None


def _leaving(inverse: BigInts, column: BigInts) -> int:
    """The least ratio. The inverse's last column is the solution; the others break ties."""
    rows = np.flatnonzero(column > 0).tolist()
    for values in inverse.T[::-1]:
        ratios = [Fraction(values[row], column[row]) for row in rows]
        least = min(ratios)
        rows = [row for row, ratio in zip(rows, ratios, strict=True) if ratio == least]
        if len(rows) == 1:
            break
    return rows[0]
