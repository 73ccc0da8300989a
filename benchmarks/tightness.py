"""Default `fit`'s ceiling against cross-validated CART with a holdout, on the same draws.

Each table of at least 3,000 rows in numeric/ and mixed/ stands for a distribution: samples are
drawn from it with replacement, and a model's true error is its error on the whole table.
Finished draws are kept in --cache, so a stopped run goes on where it was. Those of `fit` are
kept under a digest of the package, so a changed package starts afresh.
"""

import argparse
import hashlib
import json
import time
import warnings
import zlib
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import polars as pl
from joblib import Parallel, delayed
from tightness_baselines import HOLDOUTS, baselines, clopper_pearson, one_hot

import certlearn

SIZES = (300, 1_000, 3_000)
LEAST_ROWS = 3_000
Draw = dict[str, dict[str, float]]
Results = dict[tuple[str, int], list[Draw]]


def read_table(path: Path) -> pl.DataFrame:
    table = pl.read_csv(path, infer_schema=False).drop_nulls("label")
    columns = [column.str.strip_chars() for column in table]
    numbers = [column.cast(pl.Float64, strict=False) for column in columns]
    return pl.DataFrame(
        text if text.name == "label" or number.null_count() > text.null_count() else number
        for text, number in zip(columns, numbers, strict=True)
    )


def drawn_rows(name: str, table: pl.DataFrame, size: int, draw: int) -> np.ndarray:
    """Two samples: one to learn from, and a fresh one for the limit."""
    random = np.random.default_rng([zlib.crc32(name.encode()), size, draw])
    return random.integers(len(table), size=(2, size))


def run_baselines(table: pl.DataFrame, rows: np.ndarray) -> Draw:
    return baselines(*one_hot(table), rows[0])


def run_fit(table: pl.DataFrame, rows: np.ndarray) -> Draw:
    started = time.process_time()
    result = certlearn.fit(table[rows[0]], target="label", jobs=1)
    seconds = time.process_time() - started
    with warnings.catch_warnings(action="ignore"):  # The whole table has values that a draw lacks.
        wrong = np.asarray(result.predict(table)).astype(str) != table["label"].to_numpy()
    rules = (c for c in result.to_dict()["certificate"]["claims"] if c["kind"] == "rule")
    figures = {
        "losing rule": any(2 * claim["errors"] > claim["rows"] for claim in rules),
        "ceiling": result.certificate.error_upper,
        "error": float(wrong.mean()),
        "conditions": result.model.conditions,
        "seconds": seconds,
        "family": result.model.family,
    }
    return {"fit": figures, "limit": {"ceiling": clopper_pearson(wrong[rows[1]])}}


def cached_runs(
    run: Callable[[pl.DataFrame, np.ndarray], Draw] | None,
    tables: dict[str, pl.DataFrame],
    draws: int,
    cache: Path,
    jobs: int,
) -> dict[tuple[str, int, int], Draw]:
    lines = cache.read_text().splitlines() if cache.exists() else []
    done = {tuple(key): figures for key, figures in map(json.loads, lines)}
    keys = [(name, size, draw) for draw in range(draws) for name in tables for size in SIZES]
    todo = [key for key in keys if key not in done]
    if todo and run is None:
        raise SystemExit(f"{cache} lacks some draws. Run that version with --only fits.")
    tasks = (
        delayed(run)(tables[name], drawn_rows(name, tables[name], size, draw))
        for name, size, draw in todo
    )
    with cache.open("a") as stream:
        for key, figures in zip(todo, Parallel(jobs, return_as="generator")(tasks), strict=True):
            print(json.dumps([key, figures]), file=stream, flush=True)
            done[key] = figures
    return {key: done[key] for key in keys}


def package_digest() -> str:
    digest = hashlib.sha256()
    for path in sorted(Path(certlearn.__file__).parent.rglob("*")):
        if path.suffix in (".py", ".so", ".pyd"):
            digest.update(path.read_bytes())
    return digest.hexdigest()[:12]


def mean(draws: list[Draw], method: str, figure: str = "ceiling") -> float:
    return float(np.mean([draw[method][figure] for draw in draws]))


def best_cart(draws: list[Draw]) -> float:
    return min(mean(draws, f"cart{holdout}") for holdout in HOLDOUTS)


def print_table(header: Iterable[object], rows: Iterable[Iterable[object]]) -> None:
    header = list(header)
    for row in (header, ["---", *["---:"] * (len(header) - 1)], *rows):
        print("| " + " | ".join(map(str, row)) + " |")
    print()


def print_summary(results: Results) -> None:
    def ratio(method: str, figure: str = "ceiling") -> Callable[[list[Draw]], float]:
        more = figure == "conditions"  # A constant has none, so one is added to each side.
        return lambda d: (mean(d, method, figure) + more) / (mean(d, "cart20", figure) + more)

    ratios = {
        "Ceiling: default `fit`": ratio("fit"),
        "Ceiling: CART, best holdout in hindsight": lambda d: best_cart(d) / mean(d, "cart20"),
        "Ceiling: logistic regression, 20% holdout": ratio("logistic"),
        "Ceiling: gradient boosting, 20% holdout": ratio("boosting"),
        "Ceiling: the limit (`fit`'s model on n fresh rows)": ratio("limit"),
        "True error: default `fit`": ratio("fit", "error"),
        "Conditions + 1: default `fit`": ratio("fit", "conditions"),
    }
    columns = [[d for (_, size), d in results.items() if size == wanted] for wanted in SIZES]
    columns.append(list(results.values()))
    rows = [
        [title, *(f"{np.exp(np.log([of(d) for d in pairs]).mean()):.3f}" for pairs in columns)]
        for title, of in ratios.items()
    ]
    wins = [f"{sum(mean(d, 'fit') < best_cart(d) for d in p)} of {len(p)}" for p in columns]
    rows.append(["Pairs where `fit` is below CART's best holdout", *wins])
    print_table(["Over CART with a 20% holdout", *(f"n = {n:,}" for n in SIZES), "All"], rows)


def print_pairs(results: Results) -> None:
    def row(name: str, size: int, draws: list[Draw]) -> list[str]:
        ceilings = [mean(draws, method) for method in ("fit", "cart20")] + [best_cart(draws)]
        ceilings += [mean(draws, method) for method in ("logistic", "boosting", "limit")]
        errors = [mean(draws, method, "error") for method in ("fit", "cart20")]
        sizes = [f"{mean(draws, method, 'conditions'):.1f}" for method in ("fit", "cart20")]
        return [name, f"{size:,}", *(f"{100 * x:.2f}" for x in ceilings + errors), *sizes]

    header = ["Table", "n", "`fit`", "CART 20%", "CART best", "Logistic", "Boosting", "Limit"]
    header += ["Error, `fit`", "Error, CART", "Conditions, `fit`", "Conditions, CART"]
    print_table(header, (row(*key, draws) for key, draws in results.items()))
    fits = [draw["fit"] for draws in results.values() for draw in draws]
    above = sum(fit["error"] > fit["ceiling"] for fit in fits)
    families = Counter(fit["family"] for fit in fits).most_common()
    print(f"True error above the ceiling: {above} of {len(fits)} fits.")
    print(f"Families chosen: {', '.join(f'{name} {count}' for name, count in families)}.")
    for size in SIZES:
        seconds = [d["fit"]["seconds"] for (_, n), ds in results.items() if n == size for d in ds]
        print(f"CPU seconds at n = {size:,}: mean {np.mean(seconds):.1f}, most {max(seconds):.1f}.")
    print()


def print_against(results: Results) -> None:
    def ratio(figure: str, size: int) -> str:
        pairs = (draws for (_, rows), draws in results.items() if rows == size)
        logs = [np.log(mean(d, "fit", figure) / mean(d, "other", figure)) for d in pairs]
        return f"{np.exp(np.mean(logs)):.3f}"

    def losing(method: str, size: int) -> str:
        draws = [draw for (_, rows), draws in results.items() if rows == size for draw in draws]
        return f"{sum(draw[method]['losing rule'] for draw in draws)} of {len(draws)}"

    rows = [
        [name, *(ratio(name, size) for size in SIZES)] for name in ("ceiling", "error", "seconds")
    ]
    for method in ("fit", "other"):
        title = f"{method}: a rule is wrong on most of its counted rows"
        rows.append([title, *(losing(method, size) for size in SIZES)])
    print_table(["Over the other version", *(f"n = {n:,}" for n in SIZES)], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds numeric/ and mixed/")
    parser.add_argument("--cache", type=Path, default=Path("build/tightness"))
    parser.add_argument("--draws", type=int, default=20)
    parser.add_argument("--jobs", type=int, default=1, help="draws to run side by side")
    parser.add_argument("--tables", nargs="+", help="by name; risk/ and binary/ may be named too")
    parser.add_argument("--only", choices=("baselines", "fits"), help="just fill the cache")
    parser.add_argument("--against", help="the digest that --only fits printed in another version")
    options = parser.parse_args()
    paths = [p for kind in ("numeric", "mixed") for p in sorted(options.data.glob(f"{kind}/*.csv"))]
    if options.tables:
        paths = [path for name in options.tables for path in options.data.glob(f"*/{name}.csv")]
    tables = {p.stem: table for p in paths if len(table := read_table(p)) >= LEAST_ROWS}
    options.cache.mkdir(parents=True, exist_ok=True)

    def runs(run: Callable[[pl.DataFrame, np.ndarray], Draw] | None, name: str) -> dict:
        return cached_runs(
            run, tables, options.draws, options.cache / f"{name}.jsonl", options.jobs
        )

    if options.only != "fits":
        theirs = runs(run_baselines, "baselines")
    if options.only != "baselines":
        ours = runs(run_fit, f"fit-{package_digest()}")
        print(f"Digest of this version: {package_digest()}\n")
    if options.only is None:
        others = runs(None, f"fit-{options.against}") if options.against else {}
        results: Results = {}
        for key, figures in ours.items():
            other = {"other": others[key]["fit"]} if others else {}
            results.setdefault(key[:2], []).append(figures | theirs[key] | other)
        print_summary(results)
        if others:
            print_against(results)
        print_pairs(results)


if __name__ == "__main__":
    main()
