"""Seeded coverage of `fit`, on small tables that are taken as the whole distribution.

Each test has a control: the same fits with a part of the bound left out must be caught.
"""

from collections import Counter
from functools import cache

import numpy as np
import pytest
from scipy.stats import binom

from certlearn.bounds import binomial_upper
from certlearn.data.reading import dataset_of
from certlearn.models.forms import answers, losses, route
from certlearn.support.parallel import Workers
from certlearn.tasks.audit.sources import Population
from certlearn.tasks.certified.result import Certified
from certlearn.tasks.fit.ladder import fit_rows
from certlearn.tasks.fit.options import FitOptions

DELTA, TRIALS = 0.05, 100
ALLOWED = binom.isf(1e-3, TRIALS, DELTA)
"""13 of 100. A sound bound fails more often than this on one seed in a thousand at most."""


@cache
def population(name):
    rng = np.random.default_rng(11)
    if name == "noise":  # Every point has both labels, so every model is wrong on exactly half.
        points = np.tile(rng.integers(4, size=(300, 30)), (2, 1))
        return Population(dataset_of(points, np.repeat([0, 1], 300)))
    size = np.where(rng.random(600) < 0.1, np.nan, rng.integers(12, size=600))
    colour = rng.choice(["vermilion", "ultramarine", "ochre", "sienna"], 600)
    columns, chance = {"size": size, "colour": colour}, np.where(size > 6, 0.75, 0.2)
    if name == "regression":  # Prices lie at the ends of the range, where the bound is tightest.
        return Population(dataset_of(columns, 10.0 * (rng.random(600) < chance), range=(0, 10)))
    if name == "groups":  # The rows of a group share their luck.
        groups = np.sort(rng.integers(150, size=600))
        return Population(dataset_of(columns, rng.random(150)[groups] < chance, groups=groups))
    return Population(dataset_of(columns, (rng.random(600) < chance).astype(int)))


def true_rate(claim, saved, source):
    """The figure that a claim bounds, worked out on the whole population."""
    data, form = source.data, saved.subjects[claim["model"]].form
    wrong = losses(form, data)
    if claim["kind"] == "error":
        return source.true_error(wrong)
    if claim["kind"] == "rule":
        among = route(form, data.by_name, data.count) == claim["rule"]
    else:
        said = answers(form, data.schema, data.by_name, data.count)
        labels = said if claim["kind"] == "precision" else data.target.values
        among = labels == data.schema.labels.index(claim["label"])
    return wrong[among].mean() if among.any() else 0.0


def failures(name, control, **options):
    """For each set of claims that hold together: the fits with one wrong, and so for `control`."""
    source, real, weakened = population(name), Counter(), Counter()
    for seed in range(TRIALS):
        rows, _ = source.draw(np.random.default_rng(seed), 60, by_label=False)
        fit = FitOptions(confidence=1 - DELTA, max_depth=2, **options)
        saved = fit_rows(rows, fit, Workers(1), floor=False)
        claims = Certified(saved).to_dict()["certificate"]["claims"]
        # With groups a class's rate is a mean over groups, which benchmarks/violations.py checks.
        kinds = {"error"} if name == "groups" else {"error", "class", "precision", "rule"}
        claims = [claim for claim in claims if claim["rows"] and claim["kind"] in kinds]
        truths = [(claim, true_rate(claim, saved, source)) for claim in claims]
        real.update({claim["together"] for claim, true in truths if true > claim["upper"]})
        weakened.update({claim["together"] for claim, true in truths if true > control(claim)})
    return real, weakened


def without_bits(claim):
    return binomial_upper(claim["errors"], claim["rows"], DELTA)


def with_a_tenth_of_the_margin(claim):
    seen = claim["errors"] / claim["rows"]
    return seen + (claim["upper"] - seen) / 10


@pytest.mark.parametrize("method", ["ladder", "occam"])
def test_on_noise_the_ceiling_holds_only_because_the_choice_is_paid_for(method):
    real, weakened = failures("noise", without_bits, family="stump", method=method)
    assert max(real.values(), default=0) <= ALLOWED < weakened["error"]


@pytest.mark.parametrize(
    ("name", "options", "sets"),
    [
        ("plain", {"family": "tree"}, {"error", "classes", "precision", "rules"}),
        ("plain", {"family": "stump", "method": "holdout"}, {"error", "classes", "rules"}),
        ("plain", {"family": "stump", "min_sensitivity": 0.4}, {"error", "classes"}),
        ("groups", {"family": "stump"}, {"error"}),
        ("regression", {"task": "regression"}, {"error"}),
    ],
)
def test_every_set_of_claims_holds_and_would_not_with_a_narrow_margin(name, options, sets):
    real, weakened = failures(name, with_a_tenth_of_the_margin, **options)
    assert max(real.values(), default=0) <= ALLOWED < min(weakened[each] for each in sets)


def test_the_floor_holds_and_the_least_error_seen_would_not():
    source, options = population("plain"), FitOptions(family="stump", method="holdout")

    def floor_of(rows):
        claims = Certified(fit_rows(rows, options, Workers(1))).to_dict()["certificate"]["claims"]
        return next(claim for claim in claims if claim["kind"] == "floor")

    least = floor_of(source.data)["errors"] / source.units
    draws = (source.draw(np.random.default_rng(seed), 60, False)[0] for seed in range(TRIALS))
    floors = [floor_of(rows) for rows in draws]
    assert sum(floor["lower"] > least for floor in floors) <= ALLOWED
    assert sum(floor["errors"] / floor["rows"] > least for floor in floors) > ALLOWED
