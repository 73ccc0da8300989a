from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

def bin_numbers(
    numbers: NDArray[np.float64], labels: NDArray[np.int32]
) -> tuple[NDArray[np.uint8], NDArray[np.float64], NDArray[np.float64], NDArray[np.float64], bool]:
    """The cells, places, bottoms, tops and wholeness of native/grow/bins.hpp."""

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
    set_charge: float,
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
