"""`certify --score` against MAPIE's risk control on the same rows, and its "more rows" advice.

    python benchmarks/thresholds.py FOLDER [--quick]

FOLDER holds CSV tables whose column `label` is "yes" or "no". It needs `mapie` 1.6 and pandas. A
logistic model is fitted on each table's first rows. The other rows are the population: samples are
drawn from them with replacement, so the true figures at any threshold are known. A missed target
counts as a true recall, or specificity, of 0. The cuts were tuned on caravan, flchain and wilms.
"""

import argparse
import warnings
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from mapie.risk_control import BinaryClassificationController
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from certlearn import certify

FITTED_ROWS, ROWS, ADVISED_FROM, MOST_ADVISED = 1_500, 2_000, 500, 100_000
# For each target: MAPIE's name for it, what MAPIE then minimises or maximises, and our figure.
FIGURES = {
    "precision": ("precision", "recall", "sensitivity"),
    "npv": ("negative_predictive_value", "fpr", "specificity"),
    "sensitivity": ("recall", "fpr", "specificity"),
}


def population(path: Path) -> tuple[Any, Any]:
    table = pd.read_csv(path)
    y = (table.pop("label") == "yes").to_numpy()
    X = pd.get_dummies(table, dummy_na=True).astype(float)
    X = X.fillna(X.median())
    model = make_pipeline(StandardScaler(), LogisticRegression(C=0.1, max_iter=500))
    model.fit(X[:FITTED_ROWS], y[:FITTED_ROWS])
    return model.predict_proba(X[FITTED_ROWS:])[:, 1], y[FITTED_ROWS:]


def targets(base_rate: float) -> Iterator[tuple[str, float]]:
    yield from (("precision", round(times * base_rate, 3)) for times in (1.5, 3))
    yield from (("npv", round(1 - part * base_rate, 4)) for part in (0.5, 0.75))
    yield from (("sensitivity", share) for share in (0.8, 0.95))


def truth(scores: Any, y: Any, threshold: float) -> dict[str, float]:
    alarm = scores >= threshold
    return {
        "precision": y[alarm].sum() / max(alarm.sum(), 1),
        "npv": (~y[~alarm]).sum() / max((~alarm).sum(), 1),
        "sensitivity": alarm[y].mean(),
        "specificity": 1 - alarm[~y].mean(),
    }


def certified(scores: Any, y: Any, figure: str, wanted: float) -> Any:
    return certify({"s": scores, "y": y}, "y", score="s", jobs=1, **{f"min_{figure}": wanted})


def ours(scores: Any, y: Any, figure: str, wanted: float) -> float | None:
    result = certified(scores, y, figure, wanted)
    return result.saved.model.threshold if result.ok else None


def mapie(scores: Any, y: Any, figure: str, wanted: float) -> float | None:
    """Its default test and grid, less the thresholds at which the figure has no rows.

    Left in, those get p-values of NaN, which stop its test before anything passes.
    """
    risk, then, _ = FIGURES[figure]
    grid = np.linspace(0, 0.99, 100)
    grid = grid[grid > scores.min()] if figure == "npv" else grid[grid <= scores.max()]
    controller = BinaryClassificationController(
        lambda s: np.column_stack([1 - s, s]), risk, float(wanted), 0.95, then, grid
    )
    with warnings.catch_warnings(action="ignore"):
        return controller.calibrate(scores, y.astype(int)).best_predict_param


def race(tables: dict[str, tuple[Any, Any]], draws: int) -> None:
    print("| table | target | met: ours | MAPIE | true recall or specificity: ours | MAPIE |")
    print("|---|---|---|---|---|---|")
    totals, wrong = defaultdict(list), np.zeros(2, int)
    for name, (scores, y) in tables.items():
        for figure, wanted in targets(y.mean()):
            rng, found = np.random.default_rng(0), np.zeros((draws, 2, 2))
            for draw in range(draws):
                rows = rng.integers(len(y), size=ROWS)
                for side, method in enumerate((ours, mapie)):
                    if (threshold := method(scores[rows], y[rows], figure, wanted)) is not None:
                        true = truth(scores, y, threshold)
                        found[draw, :, side] = 1, true[FIGURES[figure][2]]
                        wrong[side] += true[figure] < wanted
            totals[figure].append(found.mean(axis=0).ravel())
            print(line(name, f"{figure} {wanted:g}", totals[figure][-1]))
    for figure, means in totals.items():
        print(line("**all**", figure, np.mean(means, axis=0)))
    runs = draws * sum(map(len, totals.values()))
    print(f"\nMet but false, in {runs} runs: ours {wrong[0]}, MAPIE {wrong[1]}.\n")


def line(table: str, target: str, shares: Any) -> str:
    return f"| {table} | {target} | " + " | ".join(f"{share:.1%}" for share in shares) + " |"


def follow_advice(tables: dict[str, tuple[Any, Any]], draws: int) -> None:
    """A missed target is tried again on the advised number of rows, in the same proportions."""
    print("| target | advice followed | passed |\n|---|---|---|")
    passed = defaultdict(list)
    for scores, y in tables.values():
        rng = np.random.default_rng(1)
        for figure, wanted in list(targets(y.mean())) * draws:
            rows = rng.integers(len(y), size=ADVISED_FROM)
            (target,) = certified(scores[rows], y[rows], figure, wanted).saved.targets
            if target.rows_needed is not None and target.rows_needed <= MOST_ADVISED:
                rows = rows[np.lexsort((scores[rows], y[rows]))]
                places = (np.arange(target.rows_needed) + 0.5) * len(rows) / target.rows_needed
                rows = rng.permutation(rows[places.astype(int)])
                passed[figure].append(certified(scores[rows], y[rows], figure, wanted).ok)
    for figure, outcomes in passed.items():
        print(f"| {figure} | {len(outcomes)} | {sum(outcomes)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--quick", action="store_true", help="2 draws in place of 20")
    arguments = parser.parse_args()
    tables = {path.stem: population(path) for path in sorted(arguments.folder.glob("*.csv"))}
    race(tables, 2 if arguments.quick else 20)
    follow_advice(tables, 1 if arguments.quick else 5)


if __name__ == "__main__":
    main()
