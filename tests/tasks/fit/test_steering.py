"""Label and regression fits under constraints, and the choice among paid-for models."""

import numpy as np
import polars as pl
import pytest

import certlearn
from certlearn.models.constraints import Constraints
from certlearn.models.forms import conditions, terms
from certlearn.tasks.fit import objective

RANDOM = np.random.default_rng(0)
A, B, C = RANDOM.uniform(-1, 1, (3, 500)).round(3)
HUMP = 2 * A + 1.5 * (B > -0.4) - 2.5 * (B > 0.6) + RANDOM.normal(0, 0.2, len(A))
"""It rises with `a`, rises and then falls with `b`, and ignores `c`."""
KEPT = {"increasing": ("a", "b"), "require": "c"}


def fitted(target, **options):
    return certlearn.fit({"a": A, "b": B, "c": C, "y": target}, "y", jobs=1, **options)


def keeps(result, positive=None, increasing=("a", "b"), decreasing=()):
    wanted = Constraints(increasing, decreasing, ("c",), positive)
    return wanted.allows(result.model.form, result.model.schema)


@pytest.mark.parametrize("family", ["auto", "tree", "rules", "box", "score", "linear"])
def test_each_family_keeps_constraints_and_beats_the_constant(family):
    result = fitted(np.where(HUMP > 0.5, "yes", "no"), family=family, **KEPT)
    assert keeps(result, "yes") and result.certificate.error_upper < 0.3


@pytest.mark.parametrize("family", ["rules", "linear"])
def test_a_direction_is_about_the_positive_label(family):
    labels = np.array(["low", "middle", "high"])[np.digitize(HUMP, [-0.3, 1.3])]
    options = {"positive": "low", "decreasing": ("a", "b"), "require": "c"}
    result = fitted(labels, family=family, **options)
    assert keeps(result, "low", (), ("a", "b")) and result.certificate.error_upper < 0.45


def test_a_regression_keeps_constraints_and_beats_the_constant():
    result = fitted(HUMP, task="regression", range=(-4, 4), **KEPT)
    assert keeps(result) and result.certificate.error_upper < np.abs(HUMP - np.median(HUMP)).mean()


def test_a_family_that_cannot_keep_a_constraint_says_so():
    with pytest.raises(certlearn.InputError, match="keeps every constraint"):
        fitted(HUMP > 0.5, family="stump", require=["a", "c"])


def test_a_linear_model_cuts_ordered_categories_in_their_order():
    order = list("gfedcba")
    grade = pl.Series(np.array(order)[((A + 1) * 3.49).astype(int)], dtype=pl.Enum(order))
    table = pl.DataFrame({"grade": grade, "b": B, "y": np.sin(4 * A) + B > 0})
    form = certlearn.fit(table, "y", family="linear", jobs=1).model.form
    sets = [set(c.categories) for c in conditions(form) if c.column == "grade"]
    assert sets and all(named == set(order[: len(named)]) for named in sets)
    assert all(term.column != "grade" for term in terms(form))


def test_a_rule_that_is_mostly_wrong_loses_a_near_tie(monkeypatch):
    def losing_fits():
        count = 0
        for seed in range(8):
            y = np.random.default_rng(seed).random(len(A)) < 0.35 + 0.2 * A * B + 0.15 * C
            rules = fitted(y, family="rules").to_dict()["certificate"]["claims"]
            count += any(2 * c["errors"] > c["rows"] for c in rules if c["kind"] == "rule")
        return count

    usual = losing_fits()
    monkeypatch.setattr(objective, "_FOR_LOSING_RULE", 0.0)
    assert usual <= 1 and usual < losing_fits()
