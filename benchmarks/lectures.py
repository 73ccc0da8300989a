"""Time the lecture tools, and check the lectures' claims by simulation.

python benchmarks/lectures.py timings --data FOLDER
python benchmarks/lectures.py simulations
"""

import argparse
import resource
import time
from pathlib import Path

import numpy as np
from joblib.externals.loky import get_reusable_executor

import certlearn
from certlearn import bounds, classes, covers

TRUE_BOX = np.array([(0.2, 0.7), (0.3, 0.9)])
NOISE, TRUE_CUT = 0.1, 0.3


def closure_trials(rng, trials, rows=176):
    """The share of samples whose box errs more than 10%, and the boxes that leave the true one."""
    failures = false_positives = 0
    for _ in range(trials):
        points = rng.random((rows, 2))
        inside = ((TRUE_BOX[:, 0] <= points) & (points <= TRUE_BOX[:, 1])).all(axis=1)
        box = certlearn.closure(points, inside).model
        false_positives += (box.low < TRUE_BOX[:, 0]).any() or (box.high > TRUE_BOX[:, 1]).any()
        area = np.maximum(np.subtract(box.high, box.low), 0).prod()
        failures += np.diff(TRUE_BOX).prod() - area > 0.1
    return failures / trials, int(false_positives)


def memorizer_trials(rng, trials, rows=200, fresh_rows=20_000):
    """Mean training error, and mean error on fresh rows."""
    errors = []
    for _ in range(trials):
        x, fresh = rng.random(rows), rng.random(fresh_rows)
        memory = certlearn.memorizer(x, x > 0.5)
        errors.append((memory.training_loss, np.mean(memory.predict(fresh) != (fresh > 0.5))))
    return tuple(np.mean(errors, axis=0))


def binary_cuts(levels):
    """Cuts at odd multiples of 2^-j, their bits, and their true errors on `noisy_line`."""
    pairs = [(odd / 2**j, 2 * j - 1) for j in range(1, levels + 1) for odd in range(1, 2**j, 2)]
    cuts, bits = np.array(pairs).T
    return cuts, bits, NOISE + (1 - 2 * NOISE) * np.abs(cuts - TRUE_CUT)


def noisy_line(rng, rows):
    x = rng.random(rows)
    return x, (x > TRUE_CUT) ^ (rng.random(rows) < NOISE)


def mdl_claim(rng, trials, rows=1_000):
    cuts, bits, true_errors = binary_cuts(8)
    penalties = np.array([bounds.mdl_penalty(length, rows) for length in bits])
    beyond = []
    for _ in range(trials):
        x, y = noisy_line(rng, rows)
        seen = ((x > cuts[:, None]) != y).mean(axis=1)
        beyond.append((np.abs(true_errors - seen) - penalties).max())
    return np.mean(beyond), bounds.mdl_claim(rows).value


def mdl_oracle(rng, trials, rows=1_000):
    cuts, bits, true_errors = binary_cuts(6)
    models = [lambda x, cut=cut: x > cut for cut in cuts]
    family = classes.Countable(zip(models, bits, strict=True))
    chosen = (
        certlearn.mdl(*noisy_line(rng, rows), family=family, constant=1) for _ in range(trials)
    )
    mean = np.mean([true_errors[models.index(result.model)] for result in chosen])
    oracle = (bounds.mdl_oracle(e, rows, b).value for e, b in zip(true_errors, bits, strict=True))
    return mean, min(oracle)


def cover_line(rng, trials, rows=1_000):
    """With x = 1 and y a fair ±1, every w has true absolute loss 1."""
    family = classes.LinearBall(loss="absolute")
    fits = (
        certlearn.erm(np.ones(rows), rng.choice([-1, 1], rows), family=family)
        for _ in range(trials)
    )
    gap = np.mean([1 - fit.training_loss + fit.gap for fit in fits])
    return gap, bounds.cover_linear_1d(covers.choose_gamma(rows), rows).value


def cover_ball(rng, trials, rows=1_000, dimensions=5):
    """With y a fair ±1, every w has true linear loss 0."""
    gaps = []
    for _ in range(trials):
        points = rng.normal(size=(rows, dimensions))
        points /= np.linalg.norm(points, axis=1, keepdims=True)
        fit = certlearn.erm(points, rng.choice([-1, 1], rows), family=classes.LinearBall())
        gaps.append(-fit.training_loss)
    gamma = covers.choose_gamma(rows, dimensions)
    return np.mean(gaps), bounds.cover_linear_d(dimensions, gamma, rows).value


def symmetrization(rng, trials, rows=200):
    """On coin-flip labels every interval has true error ½."""
    gaps, complexities = [], []
    for seed in range(trials):
        x, y = rng.random(rows), rng.random(rows) < 0.5
        result = certlearn.complexity(x, y, family="interval", draws=10, seed=seed, jobs=1)
        gaps.append(0.5 - result.comparison.training_loss)
        complexities.append(result.rademacher)
    return np.mean(gaps), bounds.symmetrization(np.mean(complexities)).value


IN_THE_MEAN = {
    "`mdl-claim`: 255 thresholds, n = 1,000; largest deviation beyond the penalty": mdl_claim,
    "`mdl-oracle`: 63 thresholds, n = 1,000, c = 1; true error": mdl_oracle,
    "`cover-linear-1d`: n = 1,000; gap": cover_line,
    "`cover-linear-d`: d = 5, n = 1,000; gap": cover_ball,
    "`symmetrization`: intervals on noise, n = 200; gap": symmetrization,
}


def simulations():
    rng = np.random.default_rng(0)
    print("| Claim | Samples | Measured | Promised |\n|---|---:|---:|---:|")
    failures, false_positives = closure_trials(rng, 2_000)
    print(f"| `closure`: n = 176; samples with error above 10% | 2,000 | {failures:.2%} | <= 5% |")
    print(f"| `closure`: samples with any false positive | 2,000 | {false_positives} | 0 |")
    training, true = memorizer_trials(rng, 100)
    print(f"| `memorizer`: n = 200; training error | 100 | {training:g} | 0 |")
    print(f"| `memorizer`: error on 20,000 fresh rows | 100 | {true:.4f} | 0.5 |")
    for name, simulation in IN_THE_MEAN.items():
        mean, bound = simulation(rng, 200)
        print(f"| {name} | 200 | {mean:.4f} | <= {bound:.4f} |", flush=True)


def cpu_seconds():
    """Of this process and its workers, which count only once they have ended."""
    get_reusable_executor().shutdown(wait=True)
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def timings(data, jobs):
    rice, points = data / "numeric" / "rice.csv", np.random.default_rng(0).random(10**6)
    complexity, audit = certlearn.complexity, certlearn.audit

    def draws():
        result = complexity(rice, drop="label", family="tree", max_depth=2, draws=200, jobs=jobs)
        return f"R = {result.rademacher:.4f}, {result.draws.cut_short} cut short"

    def intervals():
        return f"{complexity(points, family='interval', jobs=jobs).projection_size:,} labellings"

    def stumps():
        options = {"rows": 1_000, "trials": 1_000, "family": "stump"}
        methods = audit(rice, "label", jobs=jobs, **options).methods
        return "violations: " + ", ".join(f"{m.name} {m.violations}" for m in methods)

    tasks = [
        ("200 exact Rademacher draws, depth-2 trees, rice", 10, draws),
        ("Projection of intervals on 10^6 points", 2, intervals),
        ("1,000 audit trials of stumps, n = 1,000, rice", 60, stumps),
    ]
    print("| Task | Target, s | Wall, s | CPU, s | Result |\n|---|---:|---:|---:|---|")
    for name, target, task in tasks:
        cpu, start = cpu_seconds(), time.perf_counter()
        outcome = task()
        wall = time.perf_counter() - start
        print(
            f"| {name} | {target} | {wall:.1f} | {cpu_seconds() - cpu:.1f} | {outcome} |",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=("timings", "simulations"))
    parser.add_argument("--data", type=Path, help="a folder that holds numeric/rice.csv")
    parser.add_argument("--jobs", type=int, help="workers; default: every core")
    arguments = parser.parse_args()
    if arguments.part == "simulations":
        simulations()
    elif arguments.data is None:
        parser.error("timings needs --data")
    else:
        timings(arguments.data, arguments.jobs)
