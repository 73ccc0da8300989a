"""How often the default fit's ceiling is wrong on sorted tables, under the default seed.

    python benchmarks/sorted_files.py --trials 200

Positives are 30% of the source, and its one yes/no column is useless. So a model's true error
follows from what it answers for each value of that column.
"""

import argparse
from functools import partial
from itertools import product

import numpy as np

from certlearn.data.reading import dataset_of
from certlearn.models.forms import losses
from certlearn.support.parallel import Workers
from certlearn.tasks.fit.ladder import fit_rows
from certlearn.tasks.fit.options import FitOptions

SIZES = (100, 170, 300, 500, 800, 1_300, 2_000, 3_500, 5_000, 10_000)
ORDERS = ("label up", "label down", "column")
SOURCE = dataset_of({"flag": np.tile([0, 1], 10)}, np.repeat([0, 1], [14, 6]))


def failures(trials: int, case: tuple[str, str, int]) -> int:
    method, order, size = case
    label, flag = SOURCE.target.values, SOURCE.columns[0].values
    key, wrong = {"label up": label, "label down": -label, "column": flag}[order], 0
    for trial in range(trials):
        rows = np.random.default_rng([size, trial]).integers(SOURCE.count, size=size)
        table = SOURCE.take(rows[np.argsort(key[rows], kind="stable")])
        saved = fit_rows(table, FitOptions(method=method), Workers(1), floor=False)
        wrong += losses(saved.model.form, SOURCE).mean() > saved.certificate.error_upper
    return int(wrong)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--jobs", type=int)
    args = parser.parse_args()
    lines = list(product(("ladder", "holdout"), ORDERS))
    cases = [(*line, size) for line in lines for size in SIZES]
    found = iter(Workers(args.jobs).map(partial(failures, args.trials), cases, processes=True))
    print(f"Wrong ceilings in {args.trials} tables of each size; 5% are allowed.\n")
    print(f"| method | sorted by | {' | '.join(map(str, SIZES))} | all |")
    print("|" + "---|" * (len(SIZES) + 3))
    for method, order in lines:
        counts = [next(found) for _ in SIZES]
        share = sum(counts) / (args.trials * len(SIZES))
        print(f"| {method} | {order} | {' | '.join(map(str, counts))} | {share:.1%} |", flush=True)


if __name__ == "__main__":
    main()
