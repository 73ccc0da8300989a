"""The bits that each possible split adds to a tree, under the spelled code."""

from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import cache
from itertools import takewhile

import numpy as np

from certlearn import _tree
from certlearn.families.tree.encoding import Encoding
from certlearn.models.code import SpelledCode
from certlearn.models.condition import Condition
from certlearn.models.decimals import shortest_cut, shortest_cuts_between
from certlearn.models.forms import Branch, Leaf
from certlearn.models.spelling import bits_of, number_bits, number_mass
from certlearn.support.arrays import Floats

BATCH = 2**15


def cheapest_cut(low: float, high: float) -> Decimal:
    """The decimal c of fewest bits with low <= float(c) < high.

    That is the roundest, unless the gap also holds a one-digit number nearer to the units' place:
    9 is cheaper than 10.
    """
    roundest = shortest_cut(low, high)
    for place in range(roundest.adjusted()):
        nine = float(f"9e{place}")
        if 0 < low <= nine:
            return shortest_cut(low, float(f"1e{place + 1}"))
        if -nine < high <= 0:
            return shortest_cut(-nine, high)
    return roundest


def gap_bits(columns: Sequence[Floats]) -> list[Floats]:
    """For each column of sorted distinct values, the bits of `cheapest_cut` in each of its gaps.

    The columns are priced together, because on a wide table the calls cost more than the sums.
    """
    low = np.concatenate([values[:-1] for values in columns])
    high = np.concatenate([values[1:] for values in columns])
    cuts = shortest_cuts_between(low, high)
    near, far = np.minimum(np.abs(low), np.abs(high)), np.maximum(np.abs(low), np.abs(high))
    for gap in np.flatnonzero((np.abs(cuts) >= 10) & (near < 0.95 * far)):
        cuts[gap] = float(cheapest_cut(float(low[gap]), float(high[gap])))
    ends = np.cumsum([len(values[1:]) for values in columns])
    return np.split(number_bits(cuts) if len(cuts) else cuts, ends[:-1])


def split_bits(
    encoding: Encoding, code: SpelledCode, stopped: Callable[[], bool]
) -> list[Floats] | None:
    """For each axis and threshold, the bits of one more split and the leaf that comes with it.

    None if `stopped`, which is asked now and then, becomes true first.
    """
    axes = [encoding.table.axis(index) for index in range(encoding.table.axis_count)]
    gaps: dict[int, Floats] = {}
    for batch in _batches(encoding, axes):
        if stopped():
            return None
        gaps.update(zip(batch, gap_bits(list(batch.values())), strict=True))

    leaf = Leaf(code.schema.labels[0])
    leaf_bits = code.bits("tree", leaf)

    def added(condition: Condition) -> float:
        return code.bits("tree", Branch((condition,), leaf, leaf)) - leaf_bits

    @cache
    def of_numbers(passes: bool) -> tuple[float, float]:
        """Of "is missing", and of a cut less its number. The code prices every column alike."""
        name, zero = encoding.names[next(iter(gaps))], Decimal(0)
        cut = added(Condition(name, "<=", zero, missing=passes))
        return added(Condition.is_missing(name)), cut - bits_of(number_mass(zero))

    def along(axis: _tree.RankAxis) -> Floats:
        name, passes = encoding.names[axis.column], axis.missing_passes
        if (categories := encoding.categories.get(axis.column)) is not None:
            asks = [added(Condition.is_missing(name))]
            if not categories:
                return np.array(asks)
            own = np.array([bits_of(code.category_mass(name, text)) for text in categories])
            first = added(Condition(name, "in", categories=categories[:1], missing=passes))
            return np.concatenate([asks, own + (first - own[0])])
        missing, rest = of_numbers(passes)
        cuts = gaps[axis.column] + rest
        # A column with no missing value has no threshold for "is missing".
        return np.concatenate([[missing], cuts] if passes else [cuts, [missing]])[: axis.thresholds]

    bits = [along(axis) for axis in takewhile(lambda _: not stopped(), axes)]
    return bits if len(bits) == len(axes) else None


def _batches(encoding: Encoding, axes: Sequence[_tree.RankAxis]) -> Iterator[dict[int, Floats]]:
    """The distinct values of each column of numbers, about `BATCH` of them at a time."""
    batch, size = dict[int, Floats](), 0
    for axis in axes:
        if axis.column not in encoding.categories and not axis.missing_passes:
            batch[axis.column] = encoding.distinct_values(axis)
            size += axis.thresholds
        if batch and (size >= BATCH or axis is axes[-1]):
            yield batch
            batch, size = {}, 0
