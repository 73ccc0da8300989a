"""The cuts and categories that a rung's design rows offer to an edit, coarse cuts cheaper."""

from bisect import bisect_left, bisect_right
from decimal import Decimal
from fractions import Fraction

import numpy as np

from certlearn.data.columns import Dataset, text_key
from certlearn.models.code import upright
from certlearn.models.condition import Condition
from certlearn.models.decimals import shortest_cut
from certlearn.models.spelling import condition_mass, count_mass

LEVELS = 6


class Grid:
    """Built from design rows alone, a column at a time as it is asked for."""

    def __init__(self, design: Dataset) -> None:
        self.schema = design.schema
        self._columns = design.by_name
        self._cuts: dict[str, dict[Decimal, Fraction]] = {}
        self._splits: dict[Condition, Fraction] = {}
        self._categories: dict[str, tuple[str, ...]] = {}

    def cuts(self, column: str) -> dict[Decimal, Fraction]:
        """Increasing cuts and their masses: the median, the quartiles, the odd eighths and so on.

        Each level shares one part in `LEVELS`. A cut lies just above its quantile.
        """
        if column not in self._cuts:
            values = self._columns[column].values
            ordered = np.sort(values[~np.isnan(values)]).tolist()
            parts: dict[Decimal, int] = {}
            for step in range(1, 2**LEVELS if ordered else 0):
                low = ordered[(len(ordered) - 1) * step >> LEVELS]
                if (above := bisect_right(ordered, low)) < len(ordered):
                    cut = shortest_cut(low, ordered[above])
                    parts[cut] = parts.get(cut, 0) + (step & -step)
            whole = LEVELS * 2 ** (LEVELS - 1)
            self._cuts[column] = {cut: Fraction(part, whole) for cut, part in parts.items()}
        return self._cuts[column]

    def categories(self, column: str) -> tuple[str, ...]:
        """The keys of the categories that the design rows hold. They are equally likely."""
        if column not in self._categories:
            self._categories[column] = self._columns[column].compacted().categories
        return self._categories[column]

    def split_mass(self, condition: Condition) -> Fraction:
        """A new split, or 0 if it is not on the grid."""
        if condition not in self._splits:
            prices = len(self.schema.columns), self._cut_mass, self._category_mass
            self._splits[condition] = condition_mass(upright(condition), *prices)
        return self._splits[condition]

    def move_mass(self, column: str, old: Decimal, new: Decimal) -> Fraction:
        """A cut moved to the grid: half by its coarseness, half by the steps that it moves."""
        cuts = self.cuts(column)
        if new not in cuts or new == old:
            return Fraction(0)
        order = list(cuts)
        place = bisect_left(order, new)
        up = place + 1 - bisect_right(order, old)
        steps = up if new > old else bisect_left(order, old) - place
        return cuts[new] / 2 + count_mass(steps) / 4

    def _cut_mass(self, column: str, cut: Decimal) -> Fraction:
        return self.cuts(column).get(cut, Fraction(0))

    def _category_mass(self, column: str, category: str) -> Fraction:
        known = self.categories(column)
        key = text_key(category, self._columns[column].exact_case)
        return Fraction(1, len(known)) if key in known else Fraction(0)
