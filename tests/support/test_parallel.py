"""Local workers give results in order, pass errors on, and stop when the caller does."""

import threading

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


def test_tasks_not_yet_begun_are_dropped_with_the_results():
    begun, gate = [], threading.Event()

    def task(item):
        begun.append(item)
        return item and gate.wait(5)

    results = Workers(2).map(task, range(100))
    assert next(results) == 0
    results.close()
    gate.set()
    assert len(begun) <= 3


def test_no_workers_is_refused():
    with pytest.raises(InputError, match="jobs must be"):
        Workers(0)
