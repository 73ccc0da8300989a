"""The split is seeded by the table, so one seed serves every file, sorted or not."""

from dataclasses import replace

import numpy as np
import pytest

import certlearn
from certlearn.certificate.format import registry
from certlearn.certificate.format.v1 import FORMAT_1
from certlearn.certificate.format.v2 import split_seed
from certlearn.data.reading import read_rows
from certlearn.support.parallel import Workers

USELESS = {"flag": np.tile([0, 1], 10), "y": np.repeat([0, 1], [14, 6])}
"""Positives are 30%, whatever the flag says."""


def sorted_audit():
    options = {"family": "stump", "method": ["ladder", "holdout"], "jobs": 1}
    return certlearn.audit(USELESS, "y", rows=300, trials=60, sort_by_label=True, **options)


def test_sorted_files_keep_the_promise_and_an_audit_catches_a_split_by_position(monkeypatch):
    assert [m.verdict for m in sorted_audit().methods[:2]] == ["holds", "holds"]
    by_position = replace(registry.FORMATS[2], split_seed=FORMAT_1.split_seed)
    monkeypatch.setitem(registry.FORMATS, 2, by_position)
    assert not sorted_audit().ok


def seed_of(table, seed=0, target="y", **options):
    return split_seed(seed, read_rows(table, target, **options), Workers(1))


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    return {
        "a": rng.random(70_000),
        "b": rng.choice(["p", "q"], 70_000),
        "y": np.arange(70_000) % 2,
    }


def test_the_seed_follows_the_users_seed_and_every_row(table):
    last_changed = table | {"a": np.append(table["a"][:-1], 2.0)}
    assert len({seed_of(table), seed_of(table, 1), seed_of(last_changed)}) == 3


def test_the_seed_ignores_names_order_and_dropped_columns(table):
    renamed = {
        "outcome": table["y"],
        "second": table["b"],
        "extra": table["a"] * 2,
        "x": table["a"],
    }
    assert seed_of(renamed, target="outcome", drop=["extra"]) == seed_of(table)
