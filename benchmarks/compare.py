"""Time and peak memory of `certlearn compare` on 200 models by 100,000 items.

With --data, it also checks the known answers on that folder's leaderboard.csv.
"""

import argparse
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MODELS, ITEMS = 200, 100_000
SHAPES = {
    "wide.csv": "Wide CSV, scores of 0 or 1",
    "fractional.csv": "Wide CSV, fractional scores",
    "wide.parquet": "Wide Parquet",
    "long.csv": "Long CSV, 20 million rows",
    "long.parquet": "Long Parquet, 20 million rows",
}


def write_table(path: Path) -> None:
    import numpy as np
    import polars as pl

    rng = np.random.default_rng(0)
    ease, columns = rng.normal(size=ITEMS), {"item": [f"q{n}" for n in range(ITEMS)]}
    for model, skill in enumerate(np.linspace(0, 1.5, MODELS)):
        margin = skill + ease + rng.logistic(size=ITEMS)
        fractional = path.stem == "fractional"
        scores = (1 / (1 + np.exp(-margin))).round(3) if fractional else (margin > 0).astype("i1")
        columns[f"model{model}"] = scores
    table = pl.DataFrame(columns)
    if path.stem == "long":
        table = table.unpivot(index="item", variable_name="model", value_name="score")
    (table.write_csv if path.suffix == ".csv" else table.write_parquet)(path)


def measure(path: Path) -> str:
    """The whole command. This process must stay small, since a child inherits its peak."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "certlearn", "compare", str(path), "--json"]
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    seconds = time.perf_counter() - start
    if status:
        sys.exit(f"compare failed on {path.name}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return f"{seconds:.1f} | {usage.ru_utime + usage.ru_stime:.1f} | {peak / 1e6:,.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder that holds leaderboard.csv")
    parser.add_argument("--only", choices=SHAPES, action="append", help="run just this table")
    options = parser.parse_args()
    print("| Table | Seconds | CPU seconds | Peak MB |\n|---|---:|---:|---:|")
    for name in options.only or SHAPES:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, name)
            writer = multiprocessing.Process(target=write_table, args=(path,))
            writer.start()
            writer.join()
            print(f"| {SHAPES[name]} | {measure(path)} |", flush=True)
    if options.data:
        import certlearn

        print(
            "", *str(certlearn.compare(options.data / "leaderboard.csv")).split("\n")[:2], sep="\n"
        )


if __name__ == "__main__":
    main()
