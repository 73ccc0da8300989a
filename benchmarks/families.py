"""True error and speed of each family's quick path, and how far the exact box search reaches.

Each table stands for a distribution: rows are drawn with replacement, and a model's true error is
its error on the whole table. Every learner picks its size on a second draw of as many rows.
"""

import argparse
import time
import warnings
import zlib
from collections import defaultdict
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.linear_model import LogisticRegression, QuantileRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from tightness import read_table
from tightness_baselines import cart_path, one_hot

from certlearn.data.reading import dataset_of
from certlearn.families.problem import Budget, Problem
from certlearn.families.registry import FAMILIES
from certlearn.models.forms import losses

NAMES = ("rules", "box", "score", "linear")
WORK_A_ROW = 50_000
BOX_WORK = 10**9


def draws(path: Path, rows: int, size: int, count: int) -> np.ndarray:
    return np.random.default_rng([zlib.crc32(path.stem.encode()), size]).integers(
        rows, size=(count, 2, size)
    )


def picked(path_losses: np.ndarray, check: np.ndarray) -> float:
    """The true loss of the model that does best on the second draw."""
    return float(path_losses[path_losses[:, check].mean(axis=1).argmin()].mean())


def proposed(name, data, learn, check) -> tuple[float, float]:
    """A family's true loss, and the milliseconds that its path took."""
    problem, started = Problem(data.take(learn)), time.process_time()
    path = FAMILIES[name].propose(problem, Budget(WORK_A_ROW * max(len(learn), 500)))
    took = 1000 * (time.process_time() - started)
    return picked(np.array([losses(form, data) for form in path]), check), took


def print_table(header: list[str], lines: list[list[str]]) -> None:
    for cells in [header, ["---"] * len(header), *lines]:
        print("|", " | ".join(cells), "|")
    print()


def classification(paths: list[Path], sizes: list[int], count: int) -> None:
    errors, times = defaultdict(list), defaultdict(list)
    for path in paths:
        table = read_table(path)
        data, (x, y) = dataset_of(table.drop("label"), table["label"]), one_hot(table)
        for size in sizes:
            for learn, check in draws(path, len(table), size, count):
                wrong = cart_path(x[learn], y[learn], x) != y
                errors[size, path, "CART"].append(picked(wrong, check))
                dense = make_pipeline(StandardScaler(), LogisticRegression(max_iter=300))
                errors[size, path, "logistic"].append(1 - dense.fit(x[learn], y[learn]).score(x, y))
                for name in NAMES:
                    error, took = proposed(name, data, learn, check)
                    errors[size, path, name].append(error)
                    times[size, name].append(took)

    def ratio(size: int, name: str) -> str:
        ratios = [np.mean(errors[size, p, name]) / np.mean(errors[size, p, "CART"]) for p in paths]
        return f"{np.exp(np.log(ratios).mean()):.2f}"

    def cell(size: int, name: str) -> str:
        return f"{ratio(size, name)} ({np.median(times[size, name]):.0f} ms)"

    lines = [[f"{n:,}", *(cell(n, name) for name in NAMES), ratio(n, "logistic")] for n in sizes]
    print_table(["Rows", *NAMES, "dense logistic"], lines)


def regression(paths: list[Path], size: int, count: int) -> None:
    lines = []
    for path in paths:
        table = read_table(path).with_columns(pl.col("label").cast(float))
        x, y = one_hot(table)[0], table["label"].to_numpy()
        data = dataset_of(table.drop("label"), y, range=(y.min(), y.max()))
        found = []
        for learn, check in draws(path, len(table), size, count):
            dense = QuantileRegressor(alpha=0).fit(x[learn], y[learn]).predict(x)
            sparse = proposed("linear", data, learn, check)[0] * np.ptp(y)
            clipped = dense.clip(y.min(), y.max())
            found.append([sparse, *(np.abs(y - g).mean() for g in (clipped, np.median(y[learn])))])
        lines.append([path.stem, *(f"{error:.3f}" for error in np.mean(found, axis=0))])
    print_table([f"Absolute error, {size:,} rows", "linear", "dense L1", "median"], lines)


def boxes(paths: list[Path], sizes: list[int]) -> None:
    tables = [read_table(path) for path in paths]
    lines = []
    for most in (2, 3, 15):
        line = [str(most)]
        for size in sizes:
            proven = 0
            for path, table in zip(paths, tables, strict=True):
                rows = table[draws(path, len(table), size, 1)[0, 0]]
                problem = Problem(
                    dataset_of(rows.drop("label"), rows["label"]), max_conditions=most
                )
                proven += FAMILIES["box"].search(problem, None, Budget(BOX_WORK)).optimal
            line.append(f"{proven} of {len(paths)}")
        lines.append(line)
    print_table(["Boxes proven: conditions", *(f"{size:,} rows" for size in sizes)], lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--draws", type=int, default=5)
    arguments = parser.parse_args()
    numeric, mixed, numbers = (
        sorted((arguments.data / folder).glob("*.csv"))
        for folder in ("numeric", "mixed", "regression")
    )
    warnings.simplefilter("ignore")
    classification(numeric + mixed, [100, 500, 2_000], arguments.draws)
    regression(numbers, 500, arguments.draws)
    boxes(numeric, [100, 1_000])


if __name__ == "__main__":
    main()
