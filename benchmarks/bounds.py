"""Time the bounds, set `mean` beside the t-interval, and measure the gate and the sequential test.

python benchmarks/bounds.py [--only mean] [--trials 100]
"""

import argparse
import random
import statistics
import time
import timeit
from collections.abc import Callable
from fractions import Fraction

import numpy as np
from scipy.stats import binom, sem, t

from certlearn import bounds, compare
from certlearn.bounds.histograms import rounded_up_losses
from certlearn.bounds.mean import mean_ceiling
from certlearn.bounds.stopping import stops
from certlearn.tasks.certify.sequential.betting import sequential

DELTA = Fraction(1, 20)
TARGET = Fraction(1, 50)
LOOKS = 5000
Draw = Callable[[np.random.Generator, int], np.ndarray]


def brier(rng: np.random.Generator, n: int) -> np.ndarray:
    risks = rng.beta(1, 3, n)
    return (risks - (rng.random(n) < risks)) ** 2


SOURCES: dict[str, Draw] = {
    "A 1 to 5 rubric": lambda rng, n: rng.choice(5, n, p=[0.35, 0.35, 0.17, 0.08, 0.05]) / 4,
    "Brier score": brier,
    "Groups of 10": lambda rng, n: rng.binomial(10, rng.beta(2, 10, n)) / 10,
    "A paired gap": lambda rng, n: rng.choice(3, n, p=[0.05, 0.9, 0.05]) / 2,
    "Absolute error, 6% of its range": lambda rng, n: np.abs(rng.normal(0, 0.075, n)),
}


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


def margins(draws: int = 20) -> None:
    """Each ceiling's height above the sample mean, over that of the one-sided t-interval."""
    rng, rows = np.random.default_rng(2), []
    for name, draw in SOURCES.items():
        cells = []
        for n in (300, 3000):
            ratios = []
            for losses in (draw(rng, n) for _ in range(draws)):
                ceilings = (
                    bounds.mean_upper(losses, DELTA),
                    bounds.kl_upper(losses.mean(), n, DELTA),
                )
                usual = t.isf(float(DELTA), n - 1) * sem(losses)
                ratios.append((np.array(ceilings) - losses.mean()) / usual)
            cells.append("{:.2f} ({:.1f})".format(*np.mean(ratios, axis=0)))
        rows.append((name, *cells, *million_units(draw(rng, 10**6))))
    heads = "300 units", "3,000 units", "10^6 units: ms once counted", "ms with counting"
    table(("margin of `mean` (and `occam-kl`) over the t-interval's", *heads), *rows)


def million_units(losses: np.ndarray) -> tuple[str, ...]:
    """Median CPU time from a histogram such as a certificate saves, and from the losses."""
    values, counts = np.unique(rounded_up_losses(losses), return_counts=True)
    calls = lambda: mean_ceiling(values, counts, DELTA), lambda: bounds.mean_upper(losses, DELTA)
    times = (timeit.repeat(call, timer=time.process_time, repeat=5, number=1) for call in calls)
    return tuple(f"{1000 * statistics.median(taken):.1f}" for taken in times)


def gate(trials: int, items: int = 2000) -> None:
    """How often `compare --margin 1%` passes, beside the paired t-test, which has no guarantee."""
    rng, rows = np.random.default_rng(3), []
    for chances in ((0.02, 0.02), (0.015, 0.025), (0, 0.01)):
        draws = rng.multinomial(items, [*chances, 1 - sum(chances)], trials)
        passed = np.zeros(2)
        for counts, times in zip(*np.unique(draws, axis=0, return_counts=True), strict=True):
            old, new = np.repeat([0, 1, 1], counts), np.repeat([1, 0, 1], counts)
            ours = compare({"old": old, "new": new}, against="old", margin="1%").ok
            floor = (new - old).mean() - t.isf(float(DELTA), items - 1) * sem(new - old)
            passed += times * np.array([ours, floor >= -0.01])
        rows.append(tuple(f"{share:.1%}" for share in (*chances, *passed / trials)))
    heads = "only the new model right", "only the old", f"the gate passes, of {trials:,} runs"
    table((*heads, "the t-test passes"), *rows)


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
    parts: dict[str, Callable[[int], None]] = {
        "timings": lambda _: timings(),
        "mean": lambda _: margins(),
        "gate": lambda trials: gate(2 * trials),
        "stops": median_stops,
        "peeking": lambda trials: peeking(20 * trials),
    }
    parser.add_argument("--only", choices=parts, action="append", help="Run just this part.")
    options = parser.parse_args()
    for name in options.only or parts:
        parts[name](options.trials)


if __name__ == "__main__":
    main()
