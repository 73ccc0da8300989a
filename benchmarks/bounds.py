"""Time the bounds, and measure the sequential test. It needs no data.

python benchmarks/bounds.py
"""

import argparse
import random
import statistics
import time
from collections.abc import Callable
from fractions import Fraction

import numpy as np
from scipy.stats import binom

from certlearn import bounds
from certlearn.bounds.stopping import stops
from certlearn.tasks.certify.sequential.betting import sequential

DELTA = Fraction(1, 20)
TARGET = Fraction(1, 50)
LOOKS = 5000


def table(*rows: tuple[str, ...]) -> None:
    for row in (rows[0], ("---",) * len(rows[0]), *rows[1:]):
        print(f"| {' | '.join(row)} |")
    print()


def milliseconds(bound: Callable[..., float], least: int, most: int, bits: int) -> str:
    """Median and 99th percentile of CPU time, on distinct counts so that no cache helps."""
    rng, times = random.Random(0), []
    sizes = (round(least * (most / least) ** rng.random()) for _ in range(1000))
    for k, n in sorted({(int(n * rng.uniform(0, 0.5)), n) for n in sizes}):
        start = time.process_time()
        bound(k, n, DELTA, bits)
        times.append(1000 * (time.process_time() - start))
    return f"{statistics.median(times):.2f} ({np.quantile(times, 0.99):.2f})"


def timings() -> None:
    functions = {
        "binomial_upper": bounds.binomial_upper,
        "binomial_lower": bounds.binomial_lower,
        "kl_upper": lambda k, n, *level: bounds.kl_upper(k / n, n, *level),
        "kl_lower": lambda k, n, *level: bounds.kl_lower(k / n, n, *level),
    }
    settings = {
        "20 to 30,000 rows": (20, 30_000, 0),
        "10^8 to 10^9 rows": (10**8, 10**9, 0),
        "the same, 5,000 bits": (10**8, 10**9, 5000),
    }
    table(
        ("ms a call: median (99th percentile)", *settings),
        *(
            (f"`{name}`", *(milliseconds(bound, *setting) for setting in settings.values()))
            for name, bound in functions.items()
        ),
    )


def median_stops(trials: int) -> None:
    rng, rows = np.random.default_rng(0), []
    for error, most in ((0, 250), (0.01, 1000), (0.015, 4800)):
        runs = [sequential(rng.random(20_000) < error, TARGET, DELTA) for _ in range(trials)]
        seen = statistics.median(run.rows if run.decision == "shown" else np.inf for run in runs)
        law = stops(error, TARGET, DELTA)
        figures = law.rows_for(0.5), seen, most, law.mean
        rows.append((f"{error:.1%}", *(f"{figure:,.0f}" for figure in figures)))
    heads = "median stop, computed", f"median of {trials:,} runs", "target", "mean stop"
    table(("true error, to show 2%", *heads), *rows)


def peeking(trials: int) -> None:
    """The true error equals the target, the worst case for either decision."""
    rng, n, rows = np.random.default_rng(1), np.arange(1, LOOKS + 1), []
    for target in (0.02, 0.1, 0.3):
        test = bounds.SequentialTest(target, DELTA)
        to_show = [test.rows_to_show(k) for k in range(LOOKS)]
        shown_below = np.searchsorted(to_show, n, side="right")
        refuted_from = np.array([test.errors_to_refute(size) for size in n.tolist()])
        naive_below = binom.ppf(float(DELTA), n, target)
        wrong = np.zeros(3)
        for _ in range(trials):
            k = np.cumsum(rng.random(LOOKS) < target)
            wrong += [(k < shown_below).any(), (k >= refuted_from).any(), (k < naive_below).any()]
        rows.append((f"{target:.0%}", *(f"{count / trials:.1%}" for count in wrong)))
    heads = "ever shown", "ever refuted", "plain binomial ceiling ever passes"
    table((f"true error = target; {trials:,} runs of {LOOKS:,} looks", *heads), *rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", help="Not used: this benchmark draws its own counts.")
    parser.add_argument("--trials", type=int, default=1000, help="Runs for each median stop.")
    trials = parser.parse_args().trials
    timings()
    median_stops(trials)
    peeking(20 * trials)


if __name__ == "__main__":
    main()
