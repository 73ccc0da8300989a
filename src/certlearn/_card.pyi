from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

MOST_CONDITIONS: int
MOST_POINTS: int

CardTerm: TypeAlias = tuple[int, int, tuple[float, float] | None, list[float], bool]
"""Points, a column's index, the values on both sides of a cut (it holds at or below), the
categories named, and whether it holds for a missing value."""

def instruction_sets() -> list[str]:
    """Those that this processor can run, fastest first. All give the same cards."""

def search(
    columns: Sequence[tuple[NDArray[np.float64], bool, int, bool]],
    targets: NDArray[np.float64],
    weights: NDArray[np.float64],
    *,
    max_conditions: int,
    max_points: int,
    breadth: int,
    per_slide: float,
    least_bin: float,
    ridge: float,
    per_choice: float,
    per_set: float,
    per_turn: float,
    work: int,
    stopped: Callable[[], bool],
    instruction_set: str | None = None,
) -> list[tuple[list[CardTerm], float, float, float]]:
    """Cards of growing size: terms, scale, intercept and mean log loss. See native/card/search.hpp.

    A column is its cells (NaN if missing), whether they are categories, the way that risk must go
    with them (-1, 1, or 0 for any), and whether it is required.
    """
