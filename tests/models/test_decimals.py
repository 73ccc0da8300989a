from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from certlearn import checker_v1 as checker
from certlearn.models.decimals import shortest_cut, shortest_cuts

floats = st.floats(allow_nan=False, allow_infinity=False)


@pytest.mark.parametrize(
    ("low", "high", "cut"),
    [
        (3e-6, 7e-6, "5e-6"),
        (5, 5.000000001, "5"),
        (1700000000, 1700000001, "1700000000"),
        (21.7, 24.1, "23"),
        (91, 230, "200"),
        (0.29, 0.3, "0.29"),
        (-4, 0.5, "0"),
        (-4, 0, "-2"),
    ],
)
def test_the_roundest_cut_nearest_the_middle(low, high, cut):
    assert shortest_cut(low, high) == Decimal(cut)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(
        floats | st.integers(-300, 300).map(lambda k: k / 20), min_size=2, max_size=2, unique=True
    )
)
def test_a_cut_separates_its_neighbours_and_the_checker_finds_the_same(pair):
    low, high = sorted(pair)
    assert low <= float(shortest_cut(low, high)) < high
    assert low <= shortest_cuts(np.array([low, high]))[0] < high
    assert checker.shortest_cut(low, high) == shortest_cut(low, high)
