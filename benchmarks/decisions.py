"""Decisions made by `fit`, against their baselines, with true figures taken on unseen rows.

    python benchmarks/decisions.py DATA/risk --draws 20

Each draw takes `--rows` rows of a table to learn and certify on. All its other rows give the truth.
"""

import argparse
from functools import cache, partial
from pathlib import Path

import numpy as np
from scipy.stats import binom
from sklearn.linear_model import LogisticRegression

from certlearn.data.columns import Dataset
from certlearn.data.reading import in_memory, read_rows
from certlearn.models.forms import answers
from certlearn.support.parallel import Workers
from certlearn.tasks.fit.ladder import fit_rows
from certlearn.tasks.fit.options import FitOptions

DELTA, NPV, COST, SENSITIVITY = 0.05, 0.98, 18, 0.8
FAMILIES = ("auto", "stump", "tree", "rules", "score", "linear")
STARTS = (0.1, 0.2, 0.3, 0.4)
"""The shares of rows cleared at which the baseline's sequence starts. Each is reported."""


@cache
def table(path: Path) -> Dataset:
    return in_memory(read_rows(path, "label"))


def drawn(path: Path, rows: int, draw: int) -> tuple[Dataset, Dataset]:
    data = table(path)
    order = np.random.default_rng(draw).permutation(data.count)
    return data.take(order[:rows]), data.take(order[rows:])


def is_positive(data: Dataset) -> np.ndarray:
    return data.target.values == data.schema.labels.index("yes")


def ours(seen: Dataset, unseen: Dataset, **options: object) -> tuple[bool, np.ndarray]:
    """Whether the targets were met, and which unseen rows are called positive."""
    saved = fit_rows(seen, FitOptions(**options), Workers(1), floor=False)
    said = answers(saved.model.form, unseen.schema, unseen.by_name, unseen.count)
    return all(target.met for target in saved.targets), said == unseen.schema.labels.index("yes")


def logistic_scores(design: Dataset, *others: Dataset) -> list[np.ndarray]:
    def inputs(data: Dataset) -> np.ndarray:
        parts = []
        for column, known in zip(data.columns, design.columns, strict=True):
            if column.kind == "text":
                parts.append(column.values[:, None] == np.unique(known.values))
            else:
                scaled = (column.values - np.nanmean(known.values)) / (np.nanstd(known.values) or 1)
                parts.append(np.nan_to_num(scaled)[:, None])
        return np.hstack(parts, dtype=float)

    model = LogisticRegression(max_iter=1_000).fit(inputs(design), is_positive(design))
    return [model.decision_function(inputs(data)) for data in (design, *others)]


def npv_trial(path: Path, rows: int, draw: int) -> dict[str, tuple[bool, float]]:
    """The baseline learns on a third, and tests cuts a hundredth apart in a fixed sequence."""
    seen, unseen = drawn(path, rows, draw)
    met, alarms = ours(seen, unseen, min_npv=NPV)
    found = {"certlearn": (met, met * (~alarms).mean())}
    design, counted = seen.take(slice(rows // 3)), seen.take(np.arange(rows // 3, rows))
    own, tested, later = logistic_scores(design, counted, unseen)
    for start in STARTS:
        last = -np.inf
        for cut in np.quantile(own, np.arange(start, 1, 0.01)):
            cleared = is_positive(counted)[tested < cut]
            if binom.cdf(cleared.sum(), len(cleared), 1 - NPV) > DELTA:
                break
            last = cut
        found[f"logistic from {start:.0%}"] = last > -np.inf, (later < last).mean()
    return found


def cost_trial(path: Path, rows: int, draw: int) -> dict[str, tuple[bool, float]]:
    seen, unseen = drawn(path, rows, draw)
    positive, found = is_positive(unseen), {}
    for family in FAMILIES:
        met, alarms = ours(seen, unseen, cost=COST, family=family)
        found[family] = met, np.where(positive, COST * ~alarms, alarms).mean()
    return found


def sensitivity_trial(path: Path, rows: int, draw: int) -> dict[str, tuple[bool, float]]:
    seen, unseen = drawn(path, rows, draw)
    met, alarms = ours(seen, unseen, min_sensitivity=SENSITIVITY)
    return {"certlearn": (met, (~alarms[~is_positive(unseen)]).mean())}


CASES = {
    "npv": (npv_trial, "share cleared, 0 if not met", ("flchain", "lending")),
    "cost": (cost_trial, "true cost", ("lending",)),
    "sensitivity": (sensitivity_trial, "true specificity", ()),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cases", nargs="+", default=CASES, choices=CASES)
    parser.add_argument("--tables", nargs="+")
    parser.add_argument("--rows", type=int, default=2_000)
    parser.add_argument("--draws", type=int, default=20)
    parser.add_argument("--first-draw", type=int, default=0)
    parser.add_argument("--jobs", type=int)
    args = parser.parse_args()
    draws = range(args.first_draw, args.first_draw + args.draws)
    for case in args.cases:
        trial, figure, usual = CASES[case]
        print(f"\n| {case} | method | met | {figure} |\n|---|---|---|---|")
        for name in args.tables or usual or sorted(p.stem for p in args.folder.glob("*.csv")):
            run = partial(trial, args.folder / f"{name}.csv", args.rows)
            trials = list(Workers(args.jobs).map(run, draws, processes=True))
            for method in trials[0]:
                met, value = np.mean([each[method] for each in trials], axis=0)
                print(f"| {name} | {method} | {met:.0%} | {value:.3f} |", flush=True)


if __name__ == "__main__":
    main()
