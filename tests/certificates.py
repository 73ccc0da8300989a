"""One small certificate of each shape, with its table, for tests of the format and the checker."""

from decimal import Decimal
from fractions import Fraction
from functools import cache

import numpy as np

from certlearn.certificate.candidate import Candidate, fixed, spelled
from certlearn.certificate.counting import Counter
from certlearn.certificate.edits import EditCode
from certlearn.certificate.grid import Grid
from certlearn.certificate.issue import issue_counted, issue_sequential, rungs_for
from certlearn.certificate.menu import MENU_TOTAL
from certlearn.certificate.sample import sample_of
from certlearn.certificate.spec import ClaimSpec
from certlearn.certificate.tally import Count, mistakes
from certlearn.data.reading import read_rows
from certlearn.models.condition import Condition
from certlearn.models.forms import BlackBox, Branch, Leaf
from certlearn.support.parallel import Workers
from certlearn.tasks.certify.sequential.betting import sequential
from certlearn.tasks.fit.ladder import FitOptions, fit_rows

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
    counts = Counter([model], rungs_for(rows, spec), spec.seed, spec.by).count(rows, workers)
    return issue_counted(rows, [model], counts, spec)


def edited(rows):
    """A menu stump whose cut is moved, and one of whose leaves is grown."""
    spec = ClaimSpec("ladder", positive="yes")
    rungs = rungs_for(rows, spec)
    grid = Grid(sample_of(rows).design(rungs[1]))
    cuts = list(grid.cuts("size"))
    base = Branch((Condition("size", ">", Decimal("13.1")),), Leaf("yes"), Leaf("no"))
    blue = Branch((Condition("colour", "in", categories=("ultramarine",)),), base.then, Leaf("no"))
    form = Branch((Condition("size", ">", min(c for c in cuts if c > 14)),), Leaf("yes"), blue)
    model = Candidate("tree", form, EditCode(grid).mass(form, base) / 4, 1, 1, base)
    menus = [(), (MENU_TOTAL * 3 // 4, MENU_TOTAL // 4), *[()] * len(rungs)]
    return issue_counted(rows, [model], Counter([model], rungs).count(rows, ONE), spec, menus)


@cache
def certificate(name):
    rows, guess = rows_of(name), fixed(BlackBox("predictions", "guess"))
    if name == "edited":
        return edited(rows)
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
        test = sequential(mistakes(guess.form, rows), spec.goals["error"], spec.delta)
        return issue_sequential(
            rows, guess, Count(test.rows, test.errors), test.decision, spec, ONE
        )
    options = {
        "occam": FitOptions("tree", "occam", max_depth=2),
        "holdout": FitOptions("rules", "holdout", max_depth=2),
        "score": FitOptions("score", "occam", max_conditions=3, floor=False),
        "target": FitOptions("linear", goals={"sensitivity": Fraction(7, 10)}, floor=False),
        "regression": FitOptions(method="occam"),
    }
    return fit_rows(rows, options.get(name, FitOptions("tree", max_depth=3, seed=7)), ONE)
