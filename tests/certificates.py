"""One small certificate of each sort, with its table, for tests of the format and the checker.

`python -m tests.certificates` rewrites the saved samples of a format that is not yet released.
"""

from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from functools import cache
from pathlib import Path

import msgspec
import numpy as np

from certlearn.bounds.betting import BettingTest
from certlearn.certificate import issue as issuing
from certlearn.certificate.candidate import Cut, fixed, spelled
from certlearn.certificate.claims.sequential import SequentialClaim
from certlearn.certificate.format.files import write_saved
from certlearn.certificate.format.registry import VERSION
from certlearn.certificate.sample import sample_of
from certlearn.certificate.shrink import shrunk
from certlearn.certificate.spec import ClaimSpec
from certlearn.certificate.statistic import Statistic
from certlearn.certificate.tally import losses_in_order
from certlearn.data.reading import read_rows
from certlearn.models.condition import Condition
from certlearn.models.forms import BlackBox, Branch, Leaf, Score, Scored, Sum, Term
from certlearn.support.parallel import Workers
from certlearn.tasks.fit.ladder import fit_rows
from certlearn.tasks.fit.options import FitOptions
from certlearn.tasks.options import ClaimOptions

ONE = Workers(1)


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


@cache
def score_columns():
    """A risk that is about right, with ties, for the sorts that need a score."""
    row = np.arange(400)
    risk = row * 37 % 101 / 100
    return {
        "risk": risk,
        "ward": np.array(["North", "south", ""])[row * 7 % 11 % 3],
        "weight": 1.0 + row % 3,
        "batch": row // 2,
        "outcome": np.where(
            row * 61 % 103 / 103 < risk**3 / (risk**3 + (1 - risk) ** 3), "yes", "no"
        ),
    }


def decimals(text):
    return tuple(map(Decimal, text.split()))


BANDS = {"edges": decimals("0.3 0.7"), "risks": decimals("0.05 0.5 0.95")}
COLUMN = Scored(BlackBox("scores", "risk"), "yes", "no", link="identity", **BANDS)
HIGH, HIGHER = (Condition("risk", ">", cut) for cut in decimals("0.4 0.6"))
POINTS = Sum((Score(Decimal(0), (Term(Decimal(1), when=HIGH), Term(Decimal(2), when=HIGHER))),))
CARD = Scored(POINTS, "yes", "no", link="logistic", intercept=Decimal(-2), edges=decimals("1 3"))
CUTS = tuple(Cut(threshold=Decimal(x) / 10, weight=2048 * (x in (7, 3))) for x in range(8, 1, -1))
REFERRALS = tuple(
    Cut(threshold=1 - Decimal(x) / 10, refer_from=Decimal(x) / 10, weight=4096 * (x == 2))
    for x in range(1, 5)
)

# A column of scores, tuned to each of these options among these cuts.
TUNED = {
    "sensitivity": ({"min_sensitivity": 0.8}, ()),
    "specificity": ({"min_specificity": 0.8}, ()),
    "two targets": ({"min_sensitivity": 0.7, "min_specificity": 0.7}, ()),
    "precision": ({"min_precision": 0.75}, CUTS),
    "npv missed": ({"min_npv": 0.99}, CUTS),
    "cost": ({"cost": 3}, CUTS),
    "referral": ({"max_error": 0.15, "abstain": True}, REFERRALS),
    "wards": ({"min_sensitivity": 0.7, "by": "ward"}, ()),
    "prevalence": ({"min_precision": 0.1, "prevalence": 0.05}, CUTS),
    "weights": ({"min_precision": 0.6, "weight": "weight", "max_weight": 4}, CUTS),
    "grouped target": ({"min_sensitivity": 0.7}, ()),
}
SCORED = (
    *TUNED,
    "risk",
    "risk bands",
    "spelled card",
    "tuned card",
    "fixed tree",
    "referring tree",
)
FITTED = {
    "ladder": FitOptions(family="tree", max_depth=3, seed=7),
    "groups": FitOptions(family="tree", max_depth=3, seed=7),
    "occam": FitOptions(family="tree", method="occam", max_depth=2),
    "holdout": FitOptions(family="rules", method="holdout", max_depth=2),
    "score": FitOptions(family="score", method="occam", max_conditions=3),
    "target": FitOptions(family="linear", min_sensitivity=0.7),
    "fitted risk": FitOptions(task="risk", family="score", min_precision=0.7),
    "regression": FitOptions(task="regression", method="occam"),
}
OF_NUMBERS = ("regression", "losses", "sequential losses", "cover")
OF_GUESSES = ("black box", "sequential", "lot")
NAMES = (*FITTED, "shrunk", "pointers", *OF_GUESSES, *OF_NUMBERS[1:], *SCORED)


def table_of(name):
    return score_columns() if name in SCORED else columns()


@cache
def rows_of(name):
    if name in SCORED:
        group = "batch" if name == "grouped target" else None
        return read_rows(score_columns(), "outcome", group=group)
    if name in OF_NUMBERS:
        rows = read_rows(columns(), "price", drop=["guess", "kind"], range=(0, 60))
        no_range = msgspec.structs.replace(rows.schema, range=None)
        return replace(rows, schema=no_range) if name == "cover" else rows
    if name in OF_GUESSES:
        return read_rows(columns(), "kind", text=["guess"])
    group = "batch" if name == "groups" else None
    return read_rows(columns(), "kind", drop=["guess", "price"], group=group)


def issue(rows, model, spec, workers=ONE):
    return issuing.issue(rows, model, spec, workers)[0]


@cache
def certificate(name):
    rows = rows_of(name)
    if name in FITTED:
        return fit_rows(rows, FITTED[name], ONE, floor=name not in ("score", "target"))
    if name == "shrunk":
        return shrunk(certificate("ladder"), 1)
    if name == "sequential":
        return sequential_test(rows, BlackBox("predictions", "guess"), Fraction(1, 5))
    if name == "sequential losses":
        return sequential_test(rows, BlackBox("losses"), Fraction(1, 2), 60)
    return issue(rows, *(scored(name, rows) if name in SCORED else unscored(name, rows)))


def unscored(name, rows):
    guess = fixed(BlackBox("predictions", "guess"))
    if name == "pointers":
        blue = Condition("colour", "in", categories=("ultramarine",))
        box = Branch((blue, Condition("size", ">=", Decimal(4))), Leaf("yes"), Leaf("no"))
        return spelled("box", box, sample_of(rows)), ClaimSpec("occam")
    if name == "cover":
        line = Sum((Score(Decimal(2), (Term(Decimal(2), "size"),)),))
        spec = ClaimOptions(cover=0.9).spec("occam", rows.schema)
        return replace(spelled("linear", line, sample_of(rows)), tuned=True), spec
    goals = {"error": Fraction(1, 20)}
    return {
        "black box": (guess, ClaimSpec("fixed", tried=3, positive="yes", by="colour", goals=goals)),
        "lot": (guess, ClaimSpec("fixed", lot_size=1000)),
        "losses": (fixed(BlackBox("losses")), ClaimSpec("fixed", task="regression")),
    }[name]


def scored(name, rows):
    def spec(method, risk=True, **options):
        return ClaimOptions(**options).spec(method, rows.schema, risk=risk)

    if name in TUNED:
        options, cuts = TUNED[name]
        is_risk = name in ("wards", "prevalence", "weights", "grouped target")
        model = replace(fixed(COLUMN), tuned=True, cuts=cuts)
        return model, spec("reserved" if is_risk or cuts else "fixed", is_risk, **options)
    if name == "referring tree":
        tree = Branch((HIGHER,), Leaf("yes"), Branch((HIGH,), Leaf(), Leaf("no")))
        return spelled("tree", tree, sample_of(rows)), spec("occam", risk=False)
    if name == "tuned card":
        card = replace(spelled("score", CARD, sample_of(rows)), tuned=True)
        return card, spec("occam", min_specificity=0.5)
    if name == "spelled card":
        card = msgspec.structs.replace(CARD, threshold=Decimal(3), refer_from=Decimal(1))
        return spelled("score", card, sample_of(rows)), spec("occam")
    if name == "fixed tree":
        tree = Branch((HIGH,), Leaf(value=Decimal("0.8")), Leaf(value=Decimal("0.1")))
        return fixed(Scored(tree, "yes", "no"), "tree"), spec("fixed")
    link = "bands" if name == "risk bands" else "identity"
    return fixed(msgspec.structs.replace(COLUMN, link=link)), spec("reserved")


def sequential_test(rows, form, most, width=1):
    """`most` is a share of the range, which has this `width`."""
    task = "classification" if rows.schema.labels else "regression"
    spec = ClaimSpec("sequential", goals={"error": most * width}, task=task)
    losses = losses_in_order(form, rows) + 0.0
    verdict, values, counts = BettingTest(most, spec.delta).first_decision([], [], losses)
    total = float(values @ counts)
    stop = Statistic(int(counts.sum()), int(total))
    if task == "regression":
        stop = Statistic(stop.rows, total, values, counts.astype(np.int64))
    claim = SequentialClaim(max_error=float(most), verdict=verdict)
    return issuing.issue_sequential(rows, fixed(form), claim, stop, spec, ONE)


def sample_path(name):
    return Path(__file__).parent / "saved" / f"v{VERSION}" / f"{name.replace(' ', '-')}.json"


if __name__ == "__main__":
    for name in NAMES:
        write_saved(sample_path(name), certificate(name))
