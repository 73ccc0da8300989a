"""How often each kind of claim fails, by family and method, on sources whose truth is known.

    python benchmarks/violations.py --trials 2000

A source is a small table taken as the whole distribution. Each trial draws rows (or groups) from
it with replacement, runs `fit`, and compares every claim with the exact figure on that table. A
set of claims fails if any claim in it does.
"""

import argparse
from collections import Counter
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from certlearn.certificate.claims.base import Claim
from certlearn.certificate.contents import Saved
from certlearn.certificate.tally import Tally, tally_of
from certlearn.data.columns import Dataset
from certlearn.data.reading import dataset_of
from certlearn.display.words import plural
from certlearn.families.problem import Budget, Problem
from certlearn.families.tree import DecisionTree
from certlearn.support.parallel import Workers
from certlearn.tasks.fit.ladder import fit_rows
from certlearn.tasks.fit.options import FitOptions
from certlearn.tasks.fit.weights import group_weights

FAMILIES = ("stump", "tree", "rules", "box", "score", "linear", "auto")
METHODS = ("ladder", "occam", "holdout")
SETS = ("error", "classes", "precision", "rules", "floor")
SOURCES = ("noise", "near-ties", "categories", "groups", "target")


@dataclass(frozen=True, eq=False)
class Source:
    table: Dataset
    units: int
    min_sensitivity: float | None = None

    def draw(self, rng: np.random.Generator) -> Dataset:
        table = self.table
        if table.groups is None:
            return table.take(rng.integers(table.count, size=self.units))
        drawn = rng.integers(table.group_count, size=self.units)
        members = [np.flatnonzero(table.groups == group) for group in drawn]
        groups = np.repeat(np.arange(self.units), [len(rows) for rows in members])
        return replace(table.take(np.concatenate(members)), groups=groups)


@cache
def source(name: str) -> Source:
    rng = np.random.default_rng(11)
    if name == "noise":  # Every point has both labels, so every model is wrong on exactly half.
        points = np.tile(rng.integers(4, size=(300, 30)), (2, 1))
        return Source(dataset_of(points, np.repeat([0, 1], 300)), 60)
    if name == "near-ties":  # Eight columns that are each right about as often as the others.
        labels = rng.integers(2, size=800)
        points = labels[:, None] ^ (rng.random((800, 8)) < 0.25)
        return Source(dataset_of(points.astype(float), labels), 160)
    size = np.where(rng.random(600) < 0.1, np.nan, rng.integers(12, size=600))
    colour = rng.choice(["vermilion", "ultramarine", "ochre", "sienna"], 600)
    columns = {"size": size, "colour": colour, "shelf": rng.integers(5, size=600)}
    chance = np.where((size > 7) | (colour == "ochre"), 0.85, 0.12)
    if name == "regression":
        price = np.clip(np.nan_to_num(size) / 2 + rng.exponential(1, 600), 0, 10)
        return Source(dataset_of(columns, price, range=(0, 10)), 100)
    if name == "groups":  # The rows of a group share their luck.
        groups = np.sort(rng.integers(150, size=600))
        labels = rng.random(150)[groups] < chance
        return Source(dataset_of(columns, labels, groups=groups), 60)
    labels = (rng.random(600) < chance).astype(int)
    if name == "target":
        return Source(dataset_of(columns, labels), 160, 0.6)
    return Source(dataset_of(columns, labels + (size < 2) * (2 - labels)), 120)


@cache
def least_error(name: str, depth: int) -> float:
    """The true error of the best tree of this depth, or a figure just below it."""
    table = source(name).table
    if name == "noise":
        return 0.5
    weights, unit = (None, 1) if table.groups is None else group_weights(table.groups)
    found = DecisionTree().search(Problem(table, weights, depth, 2**depth - 1), None, Budget())
    return found.lower_bound / unit / (table.group_count or table.count)


def fails(claim: Claim, saved: Saved, tallies: list[Tally], name: str) -> bool:
    if claim.kind == "floor":
        return claim.lower > least_error(name, claim.depth)
    tally = tallies[claim.model]
    if claim.label is not None:
        count_of = {"class": tally.of_class, "rest": tally.of_rest, "precision": tally.of_answer}
        truth = count_of[claim.kind](claim.label)
    else:
        truth = tally.count() if claim.rule is None else tally.count(tally.rule == claim.rule)
    return truth.errors > claim.upper * truth.rows


def trial(name: str, options: FitOptions, seed: int) -> tuple[set[str], set[str]]:
    """The sets of claims that one fit made, and those that failed."""
    known = source(name)
    rows = known.draw(np.random.default_rng(seed))
    options = replace(options, min_sensitivity=known.min_sensitivity)
    saved = fit_rows(rows, options, Workers(1), floor=options.family == "tree")
    everyone = np.ones(known.table.count, bool)
    tallies = [tally_of(model.form, known.table, everyone) for model in saved.subjects]
    claims = [claim for claim in saved.certificate.claims if claim.together in SETS]
    failed = {claim.together for claim in claims if fails(claim, saved, tallies, name)}
    return {claim.together for claim in claims}, failed


def cell(trials: int, case: tuple[str, str, tuple[str, ...]]) -> str:
    """One row of the table. The floor does not depend on the family, so only trees state it."""
    family, method, names = case
    options = FitOptions(family=family, method=method, max_depth=2, max_conditions=3)
    made, failed = Counter(), Counter()
    for seed in range(trials):
        name = names[seed % len(names)]
        claimed, wrong = trial(name, options, seed)
        made.update((kind, name) for kind in claimed)
        failed.update((kind, name) for kind in wrong)
    cells = []
    for kind in SETS:
        rates = [failed[kind, name] / made[kind, name] for name in names if made[kind, name]]
        cells.append(f"{np.mean(rates):.1%} ({max(rates):.1%})" if rates else "")
    title = "regression" if names == ("regression",) else family
    return f"| {title} | {method} | {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--trials", type=int, default=2000)
    parser.add_argument("--families", nargs="+", default=[*FAMILIES, "regression"])
    parser.add_argument("--methods", nargs="+", default=METHODS)
    parser.add_argument("--jobs", type=int)
    args = parser.parse_args()
    cases = [
        ("linear", method, (family,)) if family == "regression" else (family, method, SOURCES)
        for family in args.families
        for method in args.methods
    ]
    print(f"Failures in {plural(args.trials, 'trial')} a row; in brackets, on the worst source.\n")
    print(f"| family | method | {' | '.join(SETS)} |\n|{'---|' * (len(SETS) + 2)}")
    for line in Workers(args.jobs).map(partial(cell, args.trials), cases, processes=True):
        print(line, flush=True)


if __name__ == "__main__":
    main()
