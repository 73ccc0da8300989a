"""The filter that tells old rows from fresh ones."""

import numpy as np
import pytest

from certlearn.certificate.sketch import row_hashes, sketch_of
from certlearn.data.columns import Column, Dataset, Field, Schema

SCHEMA = Schema((Field("x", "number"),), Field("y", "number"))


def table(values):
    values = np.asarray(values, float)
    return Dataset(SCHEMA, (Column("x", "number", values),), Column("y", "number", values % 2))


def recognises(old, new):
    (kept,) = sketch_of(table(old), ["x"]).filters
    return kept.recognises(row_hashes([table(new)], ["x"]))


@pytest.mark.parametrize("kinds", [3, 30, 300, 3_000, 30_000, 10**9])
def test_chance_repeats_are_allowed(kinds):
    rng = np.random.default_rng(kinds)
    for old, new in rng.choice([20, 200, 1_000, 5_000], (40, 2)):
        uneven = (np.floor(kinds * rng.random(size) ** 3) for size in (old, new))
        assert not recognises(*uneven)


@pytest.mark.parametrize("rows", [200, 5_000, 50_000])
def test_a_third_of_the_old_rows_is_found_among_as_many_fresh_ones(rows):
    old, fresh = np.random.default_rng(0).random((2, rows))
    assert recognises(old, np.append(fresh, old[: rows // 3 + 30]))
    assert not recognises(old, fresh)


def test_no_row_can_be_told_to_be_in_it():
    old, others = np.random.default_rng(0).random((2, 500))
    (kept,) = sketch_of(table(old), ["x"]).filters
    bits = np.unpackbits(np.frombuffer(kept.bits, np.uint8))
    assert bits[row_hashes([table(others)], ["x"]) % np.uint64(len(bits))].mean() > 0.08
    assert len(kept.bits) <= 600
