"""Risk cards against their peers, on the tables of risk/ and on mixed/adult.csv.

`cards`: AUC on unseen rows, and its certified floor. `search`: the time and the training loss of
the bare search. `time`: the default command's seconds and memory.

The peer is imodels' FastRiskScoreClassifier, which needs numba and six. With --reference,
FasterRisk and optbinning are run too. All take the same frames and at most 7 conditions, but for
logistic regression and optbinning, which use every column.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import warnings
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from risk_peers import PEER, REFERENCES, logistic, peer
from sklearn.metrics import log_loss, roc_auc_score

import certlearn

CONDITIONS, MOST_UNSEEN = 7, 10_000
Table = tuple[str, pd.DataFrame, np.ndarray]


def tables(folder: Path) -> Iterator[Table]:
    for path in (*sorted((folder / "risk").glob("*.csv")), folder / "mixed" / "adult.csv"):
        frame = pd.read_csv(path, skipinitialspace=True)
        yield (
            path.stem,
            frame.drop(columns="label"),
            frame["label"].isin(["yes", ">50K"]).to_numpy(),
        )


def shuffled(name: str, rows: int, size: int, draw: int) -> np.ndarray:
    return np.random.default_rng([zlib.crc32(name.encode()), size, draw]).permutation(rows)


def auc_floor(scores: np.ndarray, y: np.ndarray) -> float:
    """The `auc` bound at 95% for a fixed score, on rows in random order."""
    few, many = scores[y], scores[~y]
    if len(few) > len(many):
        few, many = -many, -few
    blocks = np.arange(len(many)) % len(few)
    wrong = np.bincount(blocks, (few[blocks] < many) + (few[blocks] == many) / 2)
    return min(
        1 - certlearn.bounds.mean_upper(wrong / np.bincount(blocks), 0.05), roc_auc_score(y, scores)
    )


def one_draw(table: Table, size: int, draw: int, references: bool) -> dict[str, float]:
    name, X, y = table
    order = shuffled(name, len(y), size, draw)
    seen, unseen = order[:size], order[size : size + MOST_UNSEEN]
    first, second = seen[: size // 2], seen[size // 2 :]
    ours = certlearn.CertifiedRiskClassifier(max_conditions=CONDITIONS).fit(X.iloc[seen], y[seen])
    half = peer(X.iloc[first], y[first], CONDITIONS)
    scores = {"certlearn": ours.predict_proba(X.iloc[unseen])[:, 1]}
    for learner, fitted in {
        PEER: peer,
        "logistic": logistic,
        **(REFERENCES if references else {}),
    }.items():
        scores[learner] = fitted(X.iloc[seen], y[seen], CONDITIONS)(X.iloc[unseen])
    return {
        **{f"AUC {learner}": roc_auc_score(y[unseen], own) for learner, own in scores.items()},
        "floor certlearn": ours.certificate_.auc_lower,
        f"floor {PEER}": auc_floor(half(X.iloc[second]), y[second]),
        "conditions": ours.model_.conditions,
    }


def cards(options: argparse.Namespace) -> None:
    for size in (500,) if options.quick else (500, 2_000):
        found = {
            table[0]: pd.DataFrame(
                one_draw(table, size, draw, options.reference) for draw in range(options.draws)
            ).mean()
            for table in tables(options.data)
        }
        means = pd.DataFrame(found).T
        means.loc["mean"] = means.mean()
        print(f"\n{size:,} rows, {options.draws} draws\n{means.round(3).to_string()}")


def least_seconds(model, X: pd.DataFrame, y: np.ndarray) -> float:
    """The CPU time of the quickest of a few whole fits."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < 0.15:
        started = time.process_time()
        model.fit(X, y)
        times.append(time.process_time() - started)
    return min(times)


def search(options: argparse.Namespace) -> None:
    from imodels import FastRiskScoreClassifier

    found = defaultdict(list)
    for name, X, y in tables(options.data):
        FastRiskScoreClassifier(3).fit(X[:300], y[:300])  # Compiles or loads its search.
        for size in (500,) if options.quick else (500, 2_000, len(y)):
            rows = shuffled(name, len(y), size, 0)[:size]
            given = X.iloc[rows], y[rows]
            for most in (3, 5, 7, 10):
                pair = certlearn.RiskScoreClassifier(most), FastRiskScoreClassifier(most)
                ours, theirs = (least_seconds(model, *given) for model in pair)
                losses = [log_loss(given[1], model.predict_proba(given[0])) for model in pair]
                print(
                    f"{name:8} {size:6,} rows  k={most:<2} {1000 * ours:7.1f} ms "
                    f"{1000 * theirs:7.1f} ms {theirs / ours:5.1f}x  "
                    f"loss {losses[0]:.5f} {losses[1]:.5f}"
                )
                for key in (name, "all"):
                    found[key].append((theirs / ours, losses[0] <= losses[1] + 1e-6))
    for key, cases in sorted(found.items(), key=lambda item: item[0] == "all"):
        ratios, no_worse = np.transpose(cases)
        print(
            f"{key:8} {np.exp(np.log(ratios).mean()):4.1f}x as fast; "
            f"no higher loss in {no_worse.sum():.0f} of {len(cases)}"
        )


def command_time(options: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name, X, y in tables(options.data):
            for size in (1_000, len(y)) if name == "adult" else (1_000,):
                X.assign(label=y)[:size].to_csv(path := Path(folder, "rows.csv"), index=False)
                words = ["-m", "certlearn", "fit", path, "--target", "label", "--task", "risk"]
                words += ["--out", Path(folder, "model.json")]
                started = time.perf_counter()
                child = subprocess.Popen([sys.executable, *words], stdout=subprocess.DEVNULL)
                _, status, used = os.wait4(child.pid, 0)
                assert status == 0
                print(
                    f"{name:8} {size:6,} rows {time.perf_counter() - started:5.1f} s, "
                    f"{used.ru_utime + used.ru_stime:.1f} s of CPU, {used.ru_maxrss / 1024:.0f} MB"
                )


def main() -> None:
    parts = {"cards": cards, "search": search, "time": command_time}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("data", type=Path, help="The folder that holds risk/ and mixed/.")
    parser.add_argument("--draws", type=int, default=10)
    parser.add_argument("--reference", action="store_true", help="Add the slow peers.")
    parser.add_argument("--quick", action="store_true", help="500 rows, and two draws.")
    options = parser.parse_args()
    options.draws = 2 if options.quick else options.draws
    warnings.showwarning = lambda *_: None  # Some peers reset the filters.
    parts[options.part](options)


if __name__ == "__main__":
    main()
