"""The bits that each possible split adds to a tree, under the spelled code."""

from decimal import Decimal

import numpy as np

from certlearn import _tree
from certlearn.families.tree.encoding import Encoding
from certlearn.models.code import SpelledCode
from certlearn.models.condition import Condition
from certlearn.models.decimals import shortest_cut, shortest_cuts
from certlearn.models.forms import Branch, Leaf
from certlearn.models.spelling import bits_of, number_bits, number_mass
from certlearn.support.arrays import Floats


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


def gap_bits(values: Floats) -> Floats:
    """The bits of `cheapest_cut` between each pair of neighbours in sorted distinct values."""
    cuts = shortest_cuts(values)
    sizes = np.abs(values)
    near, far = np.minimum(sizes[:-1], sizes[1:]), np.maximum(sizes[:-1], sizes[1:])
    for gap in np.flatnonzero((np.abs(cuts) >= 10) & (near < 0.95 * far)):
        cuts[gap] = float(cheapest_cut(float(values[gap]), float(values[gap + 1])))
    return number_bits(cuts) if len(cuts) else cuts


def split_bits(encoding: Encoding, code: SpelledCode) -> list[Floats]:
    """For each axis and threshold, the bits of one more split and the leaf that comes with it."""
    leaf = Leaf(code.schema.labels[0])
    leaf_bits = code.bits("tree", leaf)
    gaps: dict[int, Floats] = {}

    def added(condition: Condition) -> float:
        return code.bits("tree", Branch((condition,), leaf, leaf)) - leaf_bits

    def along(axis: _tree.RankAxis) -> Floats:
        name, passes = encoding.names[axis.column], axis.missing_passes
        asks = [added(Condition.is_missing(name))]
        if (categories := encoding.categories.get(axis.column)) is not None:
            if not categories:
                return np.array(asks)
            own = np.array([bits_of(code.category_mass(name, text)) for text in categories])
            first = added(Condition(name, "in", categories=categories[:1], missing=passes))
            return np.concatenate([asks, own + (first - own[0])])
        if axis.column not in gaps:
            gaps[axis.column] = gap_bits(encoding.distinct_values(axis))
        zero = Decimal(0)
        rest = added(Condition(name, "<=", zero, missing=passes)) - bits_of(number_mass(zero))
        cuts = gaps[axis.column] + rest
        # A column with no missing value has no threshold for "is missing".
        return np.concatenate([asks, cuts] if passes else [cuts, asks])[: axis.thresholds]

    return [along(encoding.table.axis(index)) for index in range(encoding.table.axis_count)]
