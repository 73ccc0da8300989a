"""The exact tree search; the headers under native/tree explain each part."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from certlearn.support.arrays import Codes, Floats, Ints

DEEPEST: int
LARGEST_COST: int

def instruction_sets() -> list[str]:
    """The kernels that this processor runs, fastest first. All give the same answers."""

class RankAxis:
    column: int
    missing_passes: bool
    thresholds: int

class Tree:
    class_weights: list[int]
    label: int
    cost: int
    sides: list[Tree]
    axis: int
    row_below: int
    row_above: int

class RankedTable:
    axis_count: int
    def __init__(self, rows: int) -> None: ...
    def add_numbers(self, columns: Floats) -> None:
        """Add each column of a 2-D array. NaN is missing."""
    def add_categories(self, codes: Codes, categories: int) -> None:
        """Add a column of codes. -1 is missing."""
    def axis(self, index: int) -> RankAxis: ...
    def ranks(self, axis: RankAxis) -> NDArray[np.uint32]:
        """Each row's rank on one of this table's axes."""
    def search(
        self,
        labels: Codes,
        classes: int,
        depth: int,
        *,
        weights: Ints | None = None,
        unit: int = 1,
        base: int = 0,
        cut_costs: Sequence[Ints] = (),
        most_splits: int | None = None,
        work: int | None = None,
        threads: int = 1,
        cache_bytes: int | None = None,
        instructions: str | None = None,
        poll: Callable[[int, int], bool] | None = None,
    ) -> tuple[Tree, int, int]:
        """The best tree found, a lower bound on the cost of every tree, and the work done.

        A tree costs `unit` for each unit of weight that it gets wrong and, for each split, `base`
        plus its entry in `cut_costs`, by axis and threshold.
        `poll(cost, lower bound)` stops it by being true.
        """
