from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

def rank_column(
    cells: NDArray[np.float64],
) -> tuple[NDArray[np.uint32], NDArray[np.float64], NDArray[np.uint32]]:
    """Each cell's rank (NaN ranks last), the distinct values in order, and the count of each."""

def grow(
    cells: NDArray[np.uint8],
    is_text: NDArray[np.bool_],
    places: NDArray[np.float64],
    labels: NDArray[np.int32],
    weights: NDArray[np.int32],
    label_count: int,
    unit: int,
    for_risk: bool,
    directions: Sequence[int],
    positive: int,
    first_columns: Sequence[int],
    max_depth: int,
    max_splits: int,
    rivals: int,
    work: int,
    stopped: Callable[[], bool],
) -> list[list[tuple[int, int, float, float, bool, list[int]]]]: ...
def votes(
    cells: NDArray[np.uint8],
    is_text: NDArray[np.bool_],
    places: NDArray[np.float64],
    labels: NDArray[np.int32],
    weights: NDArray[np.int32],
    label_count: int,
    unit: int,
    trees: int,
) -> NDArray[np.float32]: ...
