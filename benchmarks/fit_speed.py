"""The whole `certlearn fit` command against another version, and how it keeps a time limit.

The two versions take turns on the same files, and each time is the least of a few runs.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from tightness import print_table, read_table

from certlearn.data.reading import read_rows
from certlearn.support.parallel import Workers
from certlearn.tasks.fit.ladder import fit_rows
from certlearn.tasks.fit.options import FitOptions

TABLES = ("mixed/adult", "mixed/german", "numeric/magic", "numeric/eeg", "risk/lending")
SHAPES = ((200, 5_000), (1_000_000, 10))
FITS = {"label": {}, "threshold": {"min_sensitivity": 0.8}, "risk": {"task": "risk"}}
LIMIT = 2


def seconds(words: list[object], python: Path) -> tuple[float, float]:
    """Wall and CPU seconds of one command, in the certlearn that `python` has installed."""
    command = [str(python), "-m", "certlearn", *map(str, words)]
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    wall, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def print_commands(data: Path, other: Path, folder: Path, quick: bool) -> None:
    def fit(path: Path) -> list[object]:
        return ["fit", path, "--target", "label", "--out", folder / "model.json"]

    commands: dict[str, list[object]] = {"`--help`": ["--help"]}
    for name in TABLES[: 2 if quick else None]:
        path = folder / f"{Path(name).name}.csv"
        read_table(data / f"{name}.csv").sample(1_000, seed=0).write_csv(path)
        commands[f"{path.stem}, 1,000 rows"] = fit(path)
    if not quick:
        commands["adult, whole"] = fit(data / "mixed" / "adult.csv")
    rows, pythons = [], (Path(sys.executable), other)
    for name, words in commands.items():
        runs = [[seconds(words, python) for python in pythons] for _ in range(5)]
        (wall, cpu), (other_wall, other_cpu) = np.min(runs, axis=0)
        figures = wall, other_wall, wall / other_wall, cpu, other_cpu, cpu / other_cpu
        rows.append([name, *(f"{figure:.2f}" for figure in figures)])
    print_table(["Command", "Seconds", "Other", "Ratio", "CPU seconds", "Other", "Ratio"], rows)


def print_limits(folder: Path) -> None:
    """Two of the columns decide the label, and 5% of the labels are flipped."""
    random, lines = np.random.default_rng(0), []
    for shape in SHAPES:
        cells = random.normal(size=shape).round(3)
        label = ((cells[:, 3] > 0.2) | (cells[:, 7] > 1)) ^ (random.random(len(cells)) < 0.05)
        pl.DataFrame(cells).with_columns(label=label).write_parquet(folder / "table.parquet")
        rows = read_rows(folder / "table.parquet", "label")
        for name, options in FITS.items():
            started = time.perf_counter()
            saved = fit_rows(rows, FitOptions(time_limit=LIMIT, **options), Workers())
            taken, claims = time.perf_counter() - started, saved.certificate
            floors = claims.specificity_lower, claims.auc_lower
            figures = (f"{x:.3f}" if x else "" for x in (taken, claims.error_upper, *floors))
            lines.append([f"{shape[0]:,} × {shape[1]:,}", name, *figures])
    header = ["Table", "Fit", "Seconds after reading", "Error ≤", "Specificity ≥", "AUC ≥"]
    print_table(header, lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds mixed/, numeric/, risk/")
    parser.add_argument("--other", type=Path, help="the Python of an install of another version")
    parser.add_argument("--quick", action="store_true", help="two tables, and no time limits")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.other:
            print_commands(options.data, options.other, Path(scratch), options.quick)
        if not options.quick:
            print_limits(Path(scratch))


if __name__ == "__main__":
    main()
