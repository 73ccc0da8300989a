"""Class targets: the figure that must meet them is the certified one."""

import numpy as np
import pytest

import certlearn


def rare(copies=1):
    """x = 0: 80 negatives. x = 1: 12 negatives and 8 positives."""
    order = np.random.default_rng(0).permutation(100 * copies)
    x, y = np.repeat([0, 1, 1], [80, 12, 8]), np.repeat([0, 0, 1], [80, 12, 8])
    return {"x": np.tile(x, copies)[order], "y": np.tile(y, copies)[order]}


def graded(rows=3000, labels=("well", "ill")):
    rng = np.random.default_rng(1)
    y = rng.choice(len(labels), rows, p=[0.8, 0.2] if len(labels) == 2 else [0.5, 0.2, 0.3])
    a, b = (np.round(rng.normal(size=rows) + shift, 2) for shift in (2 * (y == 1), 1.0 * y))
    return {"a": a, "b": b, "y": np.array(labels)[y]}


def test_a_constant_that_wins_on_accuracy_points_to_a_sensitivity_target():
    result = certlearn.fit(rare(), "y")
    assert result.model.conditions == 0
    assert (
        "8.00%" in result.text()
        and "finds no" in result.text()
        and "--min-sensitivity" in result.text()
    )


@pytest.mark.parametrize("method", ["ladder", "occam"])
def test_too_few_positives_miss_the_target_and_say_how_many_rows_it_takes(method):
    result = certlearn.fit(rare(), "y", min_sensitivity=0.9, method=method)
    assert result.predict({"x": [0, 1]}).tolist() == [0, 1]
    (target,) = result.saved.targets
    assert not result.ok and target.reached == result.certificate.sensitivity_lower < 0.9
    assert 400 < target.rows_needed < 3000 and "more rows" in result.text()


def test_enough_positives_meet_it():
    result = certlearn.fit(rare(30), "y", min_sensitivity=0.9)
    assert result.ok and result.predict({"x": [0, 1]}).tolist() == [0, 1]
    assert 0.8 < result.certificate.specificity_lower < 80 / 92


@pytest.mark.parametrize("family", ["tree", "rules", "box", "score", "linear"])
def test_each_family_meets_a_sensitivity_target_and_still_clears_many(family):
    table = graded()
    result = certlearn.fit(
        table,
        "y",
        family=family,
        positive="ill",
        min_sensitivity="90%",
        max_depth=3,
        max_conditions=4,
    )
    assert result.ok and result.certificate.sensitivity_lower >= 0.9
    assert result.certificate.specificity_lower > 0.35
    assert certlearn.verify(result, table).valid


@pytest.mark.parametrize(
    "goals",
    [
        {"specificity": 0.95},
        {"precision": 0.8},
        {"sensitivity": 0.7, "specificity": 0.8, "precision": 0.5},
    ],
)
@pytest.mark.parametrize("labels", [("well", "ill"), ("well", "ill", "unsure")])
def test_other_targets_are_met_by_a_model_that_finds_positives(goals, labels):
    table, options = graded(labels=labels), {f"min_{name}": goal for name, goal in goals.items()}
    result = certlearn.fit(table, "y", family="linear", positive="ill", max_depth=1, **options)
    assert all(getattr(result.certificate, f"{name}_lower") >= goal for name, goal in goals.items())
    assert result.certificate.sensitivity_lower > 0.2
    assert certlearn.verify(result, table).valid


def test_a_higher_cost_finds_more_positives():
    found = [
        certlearn.fit(
            graded(), "y", family="stump", positive="ill", cost=cost
        ).certificate.sensitivity_lower
        for cost in (0.2, 20)
    ]
    assert found[0] < 0.5 < 0.85 < found[1]


def test_the_positive_label_must_be_named_unless_it_is_plain():
    with pytest.raises(certlearn.InputError, match="--positive"):
        certlearn.fit(graded(50), "y", min_sensitivity=0.9)
    with pytest.raises(certlearn.InputError, match='Did you mean "ill"'):
        certlearn.fit(graded(50), "y", positive="il")
