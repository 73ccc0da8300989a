"""Time and memory on large generated tables, and how quickly the command starts.

Each measurement runs in a process of its own. The tables need about 7 GB in the temporary folder;
`--keep FOLDER` makes them there, once, and `--scale 0.02` gives a quick trial.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

FILE_ROWS = 2_500_000
TEXTS = {"region": 8, "product": 40, "channel": 3, "branch": 500}


def generated(rows, seed):
    """20 columns (8 of floats, 4 of prices, 4 of counts, 4 of text) and a noisy label."""
    import numpy as np
    import polars as pl

    rng = np.random.default_rng(seed)
    columns = {f"x{i}": rng.standard_normal(rows) for i in range(8)}
    columns |= {f"price{i}": rng.integers(0, 100_000, rows) / 100 for i in range(4)}
    columns |= {f"count{i}": rng.integers(0, 10 ** (i + 1), rows) for i in range(4)}
    codes = {name: rng.integers(0, size, rows) for name, size in TEXTS.items()}
    for name, size in TEXTS.items():
        columns[name] = pl.Series([f"{name} {i}" for i in range(size)]).gather(codes[name])
    risky = np.where(codes["channel"] == 0, columns["x0"] > 0.5, columns["price0"] > 700)
    risky |= (columns["count1"] < 10) & (codes["region"] == 1)
    columns["label"] = pl.Series(["no", "yes"]).gather((risky ^ (rng.random(rows) < 0.1)) * 1)
    return pl.DataFrame(columns).with_columns(pl.when(pl.col("x7") < 2).then("price3"))


def make_parquet(folder, rows):
    folder.mkdir()
    for index, first in enumerate(range(0, rows, FILE_ROWS)):
        frame = generated(min(FILE_ROWS, rows - first), index)
        frame.write_parquet(folder / f"part-{index}.parquet")


def make_csv(path, size):
    with path.open("wb") as stream:
        while (written := stream.tell()) < size:
            generated(50_000, written).write_csv(stream, include_header=not written)


def polars_read(path):
    import polars as pl

    start = time.perf_counter()
    pl.read_csv(path)
    return time.perf_counter() - start


def own_read(path):
    """From the file to typed columns of every row: the survey, then a pass over every block."""
    from certlearn.data.reading import read_rows
    from certlearn.support.parallel import Workers

    start = time.perf_counter()
    rows = read_rows(path, "label")
    counts = Workers().map(lambda part: sum(block.count for block in part.blocks()), rows.parts())
    assert sum(counts) == rows.count
    return time.perf_counter() - start


def predict_rates(model, rows):
    import certlearn

    certified, frame = certlearn.load(model), generated(rows, 99)

    def rate(table):
        start = time.perf_counter()
        certified.predict(table)
        return rows / (time.perf_counter() - start)

    frames = {"polars": frame, "pandas": frame.to_pandas()}
    return {name: statistics.median(rate(f) for _ in range(3)) for name, f in frames.items()}


def apart(function, *arguments):
    """Run in a new process, so that this one stays small: a child starts at its parent's peak."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_gigabytes: float
    output: bytes

    def __str__(self):
        return (
            f"{self.seconds:.1f} s ({self.cpu_seconds:.0f} s of CPU), {self.peak_gigabytes:.2f} GB"
        )


def command(*words):
    """One run of the command line."""
    start = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, "-m", "certlearn", *map(str, words)], stdout=subprocess.PIPE
    ) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"certlearn {words[0]} failed.")
    unit = 1 if sys.platform == "darwin" else 1024
    seconds, busy = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    return Run(seconds, busy, usage.ru_maxrss * unit / 1e9, output)


def show(what, measured, target=""):
    print(f"| {what} | {measured} | {target} |", flush=True)


def measure_fit(small, large, model):
    runs = []
    for folder, target in ((small, ""), (large, "under 180 s and 2 GB")):
        runs.append(run := command("fit", folder, "--target", "label", "--out", model, "--json"))
        found = json.loads(run.output)["certificate"]
        measured = f"{run}; ceiling {found['error_upper']:.2%}"
        show(f"`fit`, {found['rows']:,} rows of Parquet", measured, target)
    times, cpu, memory = (more / less for less, more in zip(runs[0][:3], runs[1][:3], strict=True))
    growth = f"{times:.1f}× the time ({cpu:.1f}× the CPU), {memory:.2f}× the memory"
    show("Ten times the rows", growth, "at most 11× and 1.5×")


def measure_csv(path):
    pairs = [(apart(polars_read, path), apart(own_read, path)) for _ in range(3)]
    theirs, ours = map(statistics.median, zip(*pairs, strict=True))
    measured = f"{ours:.1f} s against {theirs:.1f} s for polars: {ours / theirs:.1f}×"
    show(f"Reading {path.stat().st_size / 1e9:.2f} GB of CSV", measured, "at most 3×")


def measure_predict(small, model, rows):
    for name, rate in apart(predict_rates, model, rows).items():
        show(f"`predict` on a {name} frame", f"{rate / 1e6:.1f} million rows a second", "5 million")
    run = command("predict", model, small, "--out", model.with_name("out.parquet"))
    show("`predict` from the smaller table to Parquet", run)


def measure_start():
    for words, target in ((["--help"], "0.5 s"), (["plan", "--max-error", "0.02"], "1 s")):
        seconds = statistics.median(command(*words).seconds for _ in range(5))
        show(f"`certlearn {' '.join(words)}`", f"{seconds:.2f} s", f"under {target}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies every size")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the tables")
    parser.add_argument("--data", help="not used: the tables are generated")
    options = parser.parse_args()
    rows, size = int(5e6 * options.scale), int(1e9 * options.scale)
    with tempfile.TemporaryDirectory() as scratch:
        home, model = options.keep or Path(scratch), Path(scratch) / "scale.model.json"
        home.mkdir(parents=True, exist_ok=True)
        small, large, text = home / f"{rows}", home / f"{10 * rows}", home / f"{size}.csv"
        for make, path, amount in (
            (make_parquet, small, rows),
            (make_parquet, large, 10 * rows),
            (make_csv, text, size),
        ):
            if not path.exists():
                apart(make, path, amount)
        print("| What | Measured | Target |\n|---|---|---|")
        measure_fit(small, large, model)
        measure_csv(text)
        measure_predict(small, model, rows)
        measure_start()
        show("`verify` on the larger table", command("verify", model, large))


if __name__ == "__main__":
    main()
