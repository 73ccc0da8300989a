"""Local workers give results in order, pass errors on, and do not run far ahead."""

import itertools

import pytest

from certlearn import InputError
from certlearn.support.parallel import Workers


@pytest.mark.parametrize("jobs", [1, 3, None])
def test_results_come_in_order(jobs):
    assert list(Workers(jobs).map(abs, range(0, -100, -1))) == list(range(100))


def test_an_error_arrives_in_its_place():
    results = Workers(2).map(int, ["1", "x", "3"])
    assert next(results) == 1
    with pytest.raises(ValueError, match="'x'"):
        next(results)


def test_items_are_taken_only_as_results_are():
    items = itertools.count()
    assert next(Workers(2).map(abs, items)) == 0 and next(items) < 100


def test_no_workers_is_refused():
    with pytest.raises(InputError, match="jobs must be"):
        Workers(0)
