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
    "long.csv": "Long CSV, a row a model and item",
    "long.parquet": "Long Parquet",
}


def write_table(path: Path, items: int) -> None:
    import numpy as np
    import polars as pl

    rng = np.random.default_rng(0)
    ease, columns = rng.normal(size=items), {"item": [f"q{n}" for n in range(items)]}
    for model, skill in enumerate(np.linspace(0, 1.5, MODELS)):
        margin = skill + ease + rng.logistic(size=items)
        fractional = path.stem == "fractional"
        scores = (1 / (1 + np.exp(-margin))).round(3) if fractional else (margin > 0).astype("i1")
        columns[f"model{model}"] = scores
    table = pl.DataFrame(columns)
    if path.stem == "long":
        table = table.unpivot(index="item", variable_name="model", value_name="score")
    (table.write_csv if path.suffix == ".csv" else table.write_parquet)(path)


def measure(path: Path) -> tuple[float, float, float]:
    """The whole command's seconds, CPU seconds and peak MB.

    This process must stay small, since a child inherits its peak.
    """
    start = time.perf_counter()
    command = [sys.executable, "-m", "certlearn", "compare", str(path), "--json"]
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    seconds = time.perf_counter() - start
    if status:
        sys.exit(f"compare failed on {path.name}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return seconds, usage.ru_utime + usage.ru_stime, peak / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder that holds leaderboard.csv")
    parser.add_argument("--only", choices=SHAPES, action="append", help="run just this table")
    parser.add_argument("--quick", action="store_true", help="a tenth of the items")
    options = parser.parse_args()
    items, found = ITEMS // 10 if options.quick else ITEMS, {}
    print("| Table | Seconds | CPU seconds | Peak MB |\n|---|---:|---:|---:|")
    for name in options.only or SHAPES:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, name)
            writer = multiprocessing.Process(target=write_table, args=(path, items))
            writer.start()
            writer.join()
            found[name] = measure(path)
            print(
                "| {} | {:.1f} | {:.1f} | {:,.0f} |".format(SHAPES[name], *found[name]), flush=True
            )
    for kind in ("csv", "parquet"):
        if (long := found.get(f"long.{kind}")) and (wide := found.get(f"wide.{kind}")):
            ratios = " | ".join(f"{a / b:.2f}" for a, b in zip(long, wide, strict=True))
            print(f"| Long over wide, {kind} | {ratios} |")
    if options.data:
        import certlearn

        print(
            "", *str(certlearn.compare(options.data / "leaderboard.csv")).split("\n")[:2], sep="\n"
        )


if __name__ == "__main__":
    main()
