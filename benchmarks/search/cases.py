"""What each section runs. Results are appended to a file, so that a run can be resumed."""

import json
import sys

import numpy as np
from tables import binned, load, tenfold, unchanged

OURS = "certlearn"
PRICE = 0.005
MEMORY_CAP = 8 * 2**30
ANYTIME_SECONDS = 10
ANYTIME_SOLVERS = (OURS, "contree", "pytrees", "cart")
STOP_SECONDS = 1.0
DEPTH_4_SECONDS = 300
SHORTEST_CAP = 2
LARGE_SECONDS = 2
LARGE_DEPTHS = (3, 6, 20)
YES_NO_PEERS = ["streed", "dl85"]


def read_results(path):
    """The last result for each (case, table, solver)."""
    lines = path.read_text().splitlines() if path.exists() else []
    return {(r["case"], r["table"], r["solver"]): r for r in map(json.loads, lines)}


class Bench:
    def __init__(self, data, scratch, solvers, again, without, longest, enough):
        self._data, self._scratch, self._solvers = data, scratch, solvers
        self._without, self._longest, self._enough = without, longest, enough
        self._path = scratch / "results.jsonl"
        self._known = {k: r for k, r in read_results(self._path).items() if k[2] not in again}

    def run(self, case, table, solver, depth, *, cap, rows=unchanged, **options):
        """Fit one solver on one table, unless that was done. `cap` is in CPU seconds."""
        key, cap = (case, table, solver), min(cap, self._longest)
        known = self._known.get(key)
        if known and not (known["status"] == "stopped" and known["cpu"] < cap):
            return known
        job = {"depth": depth, "price": 0, "stop": None, "threads": 1, "interrupt": None}
        job |= options | self._arrays(table, rows) | {"cap": cap, "memory_cap": MEMORY_CAP}
        result = {"case": case, "table": table, "solver": solver} | self._solvers.run(solver, job)
        result |= {"rows": len(np.load(job["y"])), "stop": job["stop"] or job["interrupt"]}
        with self._path.open("a") as file:
            print(json.dumps(result), file=file)
        seconds = result.get("cpu", result.get("wall", 0))
        print(*key, result["status"], f"{seconds:.4g} s", result.get("errors", ""), file=sys.stderr)
        self._known[key] = result
        return result

    def known(self, case, table):
        return self._known.get((case, table, OURS))

    def race(self, case, table, peers, depth, *, cap, **options):
        """Only the fastest peer matters, so each is stopped once it is clearly not the fastest."""
        ours = self.run(case, table, OURS, depth, cap=cap, **options)
        cap = min(cap, max(SHORTEST_CAP, self._enough * ours.get("cpu", cap)))
        for peer in (peer for peer in peers if peer not in self._without):
            result = self.run(case, table, peer, depth, cap=cap, **options)
            if result["status"] == "finished":
                cap = min(cap, result["cpu"] + 0.5)

    def _arrays(self, table, rows):
        stem = f"{table.replace('/', '.')}.{rows.__name__}"
        paths = {name: self._scratch / f"{stem}.{name}.npy" for name in "Xy"}
        if not paths["y"].exists():
            X, y = rows(*load(self._data, table))
            np.save(paths["X"], X)
            np.save(paths["y"], y)
        return {name: str(path) for name, path in paths.items()}


def binary(bench, table):
    for depth in (3, 4):
        bench.race(f"binary {depth}", table, YES_NO_PEERS, depth, cap=120)


def binary5(bench, table):
    bench.race("binary 5", table, YES_NO_PEERS, 5, cap=120)


def mixed(bench, table):
    for depth in (3, 4):
        bench.race(f"mixed {depth}", table, YES_NO_PEERS, depth, cap=120)


def depth2(bench, table):
    bench.race("depth 2", table, ["contree", "pytrees"], 2, cap=120)


def depth3(bench, table):
    bench.race("depth 3", table, ["contree", "pytrees"], 3, cap=120)


def depth4(bench, table):
    bench.run("depth 4", table, OURS, 4, cap=620, stop=DEPTH_4_SECONDS, threads=2)


def baseline(bench, table):
    for depth in (2, 3):
        bench.race(f"baseline {depth}", table, ["baseline"], depth, cap=120)


def baseline4(bench, table):
    bench.race("baseline 4", table, ["baseline"], 4, cap=300)


def priced(bench, table):
    for depth in (3, 4):
        peers = ["streed", "imodels", "gosdt"]
        bench.race(f"priced {depth}", table, peers, depth, cap=120, rows=binned, price=PRICE)


def anytime(bench, table):
    for depth in (5, 6):
        for solver in ANYTIME_SOLVERS:
            bench.run(f"anytime {depth}", table, solver, depth, cap=60, stop=ANYTIME_SECONDS)


def threads(bench, table):
    """The searches that take one thread over a second, and no longer than 30, in other sections."""
    priced = {"rows": binned, "price": PRICE}
    for case, depth, options in (("depth", 3, {}), ("depth", 4, {}), ("priced", 4, priced)):
        earlier = bench.known(f"{case} {depth}", table)
        if not (earlier and earlier.get("optimal") and 1 < earlier["cpu"] < 30):
            continue
        for count in (1, 2):
            name = f"{case} {depth} on {count}"
            bench.run(name, table, OURS, depth, cap=120, threads=count, **options)


def scaling(bench, table):
    for depth in (2, 3):
        bench.run(f"onefold {depth}", table, OURS, depth, cap=120)
        bench.run(f"tenfold {depth}", table, OURS, depth, cap=300, rows=tenfold)


def stopping(bench, table):
    for depth, count in ((4, 1), (6, 2)):
        options = {"cap": 30, "threads": count}
        bench.run(f"time limit {depth}", table, OURS, depth, stop=STOP_SECONDS, **options)
        bench.run(f"ctrl-c {depth}", table, OURS, depth, interrupt=STOP_SECONDS, **options)


def large(bench, table):
    for depth in LARGE_DEPTHS:
        bench.run(f"large {depth}", table, OURS, depth, cap=30, stop=LARGE_SECONDS)


SECTIONS = {
    section.__name__: (section, folder)
    for folder, sections in (
        ("binary", (binary, binary5)),
        ("mixed", (mixed,)),
        ("numeric", (depth2, depth3, priced, scaling, anytime, stopping, depth4, threads)),
        ("numeric", (baseline, baseline4)),
        ("generated", (large,)),
    )
    for section in sections
}
"""By name: what to run on a table, and the folder of its tables."""
