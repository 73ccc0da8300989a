"""The comparisons behind the pins notice each kind of break, and allow additions."""

import pytest

from tests.released.describe import shape, signature
from tests.released.promises import lost, shape_breaks, signature_breaks


@pytest.mark.parametrize(
    ("now", "breaks"),
    [
        (lambda a, b=1, *, d=3, c=2: 0, False),
        (lambda a, b=1: 0, True),
        (lambda a, b=2, *, c=2: 0, True),
        (lambda a, *, b=1, c=2: 0, True),
        (lambda a, d=0, b=1, *, c=2: 0, True),
        (lambda a, b=1, *, c=2, d: 0, True),
    ],
)
def test_signatures(now, breaks):
    assert bool(signature_breaks(signature(lambda a, b=1, *, c=2: 0), signature(now))) == breaks


@pytest.mark.parametrize(
    ("now", "breaks"),
    [
        ({"a": [{"b": 1, "c": 2}], "d": 3}, False),
        ({"a": [{"c": 1}]}, True),
        ({"a": [{"b": "1"}]}, True),
        ({"a": [{"b": None}]}, True),
        ({"a": []}, True),
    ],
)
def test_json(now, breaks):
    released = {"a": [{"b": 1}]}
    assert bool(shape_breaks(shape(released), shape(now))) == breaks
    assert bool(lost(released, now)) == breaks
