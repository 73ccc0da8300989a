"""One small certificate of each shape, with its table, for tests of the format and the checker."""

from decimal import Decimal
from fractions import Fraction
from functools import cache
from pathlib import Path

import numpy as np

from certlearn import load
from certlearn.certificate import issue as issuing
from certlearn.certificate.candidate import fixed, spelled
from certlearn.certificate.claims.sequential import SequentialClaim
from certlearn.certificate.sample import sample_of
from certlearn.certificate.spec import ClaimSpec
from certlearn.certificate.statistic import Statistic
from certlearn.certificate.tally import losses_in_order
from certlearn.data.reading import read_rows
from certlearn.models.condition import Condition
from certlearn.models.forms import BlackBox, Branch, Leaf
from certlearn.support.parallel import Workers
from certlearn.tasks.certify.sequential.betting import sequential
from certlearn.tasks.fit.ladder import fit_rows
from certlearn.tasks.fit.options import FitOptions

ONE = Workers(1)
NAMES = (
    "ladder",
    "edited",
    "occam",
    "pointers",
    "holdout",
    "score",
    "target",
    "groups",
    "regression",
    "black box",
    "sequential",
)


@cache
def columns():
    """Arithmetic, not a generator, makes these rows: saved samples depend on them for good."""
    row = np.arange(400)
    size = np.where(row % 13 == 5, np.nan, row * 37 % 101 / 4)
    colour = np.array(["Vermilion", "ultramarine", "ochre"])[row * 7 % 11 % 3]
    large = (size > 15) | (colour == "ultramarine") & (size > 4)
    kind = np.where(large ^ (row % 17 == 3), "yes", "no")
    return {
        "size": size,
        "colour": colour,
        "shelf": row * 5 % 7,
        "batch": row // 4,
        "guess": np.where(large, "yes", "no"),
        "price": np.round(np.nan_to_num(size) * 2 + row * 3 % 5, 1),
        "kind": kind,
    }


def rows_of(name):
    if name == "regression":
        return read_rows(columns(), "price", drop=["guess", "kind"], range=(0, 60))
    if name in ("black box", "sequential"):
        return read_rows(columns(), "kind", text=["guess"])
    group = "batch" if name == "groups" else None
    return read_rows(columns(), "kind", drop=["guess", "price"], group=group)


def issue(rows, model, spec, workers=ONE):
    return issuing.issue(rows, model, spec, workers)[0]


@cache
def certificate(name):
    rows, guess = rows_of(name), fixed(BlackBox("predictions", "guess"))
    if name == "edited":  # `fit` makes no edits of a menu model, but format 1 allows them.
        return load(Path(__file__).parent / "saved" / "v1" / "edited.json").saved
    if name == "pointers":
        blue = Condition("colour", "in", categories=("ultramarine",))
        box = Branch((blue, Condition("size", ">=", Decimal(4))), Leaf("yes"), Leaf("no"))
        return issue(rows, spelled("box", box, sample_of(rows)), ClaimSpec("occam"), ONE)
    if name == "black box":
        spec = ClaimSpec(
            "fixed", tried=3, positive="yes", by="colour", goals={"error": Fraction(1, 20)}
        )
        return issue(rows, guess, spec, ONE)
    if name == "sequential":
        spec = ClaimSpec("sequential", goals={"error": Fraction(1, 5)})
        test = sequential(losses_in_order(guess.form, rows), spec.goals["error"], spec.delta)
        claim = SequentialClaim(max_error=0.2, verdict=test.decision)
        stop = Statistic(test.rows, test.errors)
        return issuing.issue_sequential(rows, guess, claim, stop, spec, ONE)
    options = {
        "occam": FitOptions(family="tree", method="occam", max_depth=2),
        "holdout": FitOptions(family="rules", method="holdout", max_depth=2),
        "score": FitOptions(family="score", method="occam", max_conditions=3),
        "target": FitOptions(family="linear", min_sensitivity=0.7),
        "regression": FitOptions(task="regression", method="occam"),
    }.get(name, FitOptions(family="tree", max_depth=3, seed=7))
    return fit_rows(rows, options, ONE, floor=name not in ("score", "target"))
