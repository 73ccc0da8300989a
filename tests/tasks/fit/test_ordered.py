"""Cuts on an ordered column follow its order, also for categories that no row holds."""

import numpy as np
import polars as pl
import pytest

import certlearn

PAIN = ["none", "slight", "mild", "moderate", "severe", "critical"]


def table(rows):
    rng = np.random.default_rng(0)
    ranks = rng.integers(1, 5, rows)
    pain = pl.Series(PAIN, dtype=pl.Enum(PAIN)).gather(ranks).scatter([0, 1], None)
    return pl.DataFrame(
        {"pain": pain, "n": rng.random(rows), "y": np.where(ranks > 2, "in", "out")}
    )


@pytest.mark.parametrize(
    ("family", "method"),
    [("auto", "ladder"), ("tree", "occam"), ("rules", "holdout"), ("score", "holdout")],
)
def test_unseen_ends_of_the_scale_go_with_their_neighbours(family, method):
    result = certlearn.fit(table(300), "y", family=family, method=method)
    later = certlearn.predict(result, {"pain": PAIN, "n": [0.5] * 6}, strict=True)
    assert later.prediction.tolist() == ["out"] * 3 + ["in"] * 3
    plain = table(300).with_columns(pl.col("pain").cast(pl.String))
    assert certlearn.verify(result, plain, replay=method == "holdout").valid


def test_a_linear_model_takes_the_categories_as_they_are():
    result = certlearn.fit(table(300), "y", family="linear", method="holdout")
    assert result.predict({"pain": PAIN[1:5], "n": [0.5] * 4}).tolist() == [
        "out",
        "out",
        "in",
        "in",
    ]
