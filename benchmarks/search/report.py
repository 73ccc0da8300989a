"""The results as Markdown tables, and as a plot."""

import math
from dataclasses import dataclass
from itertools import product
from statistics import geometric_mean
from textwrap import fill

from cases import ANYTIME_SOLVERS, LARGE_DEPTHS, LARGE_SECONDS, OURS, PRICE
from tables import GENERATED, NOISE

RACES = {
    "binary 3": "Yes/no columns, depth 3",
    "binary 4": "Yes/no columns, depth 4",
    "binary 5": "Yes/no columns, depth 5",
    "mixed 3": "Mixed tables, one-hot and 16 cuts a column, depth 3",
    "mixed 4": "Mixed tables, one-hot and 16 cuts a column, depth 4",
    "depth 2": "Real cuts, depth 2",
    "depth 3": "Real cuts, depth 3",
    "priced 3": "Price 0.005·n a split, 16 cuts a column, depth 3",
    "priced 4": "Price 0.005·n a split, 16 cuts a column, depth 4",
}
BASELINES = {f"baseline {d}": f"Real cuts, depth {d}, beside another version" for d in (2, 3, 4)}
STOPS = {
    "ctrl-c 4": "Ctrl-C at 1 s, depth 4, one thread",
    "ctrl-c 6": "Ctrl-C at 1 s, depth 6, two threads",
    "time limit 4": "`time_limit=1`, depth 4, one thread",
    "time limit 6": "`time_limit=1`, depth 6, two threads",
    "anytime 6": "`time_limit=10`, depth 6, one thread",
    "depth 4": "`time_limit=300`, depth 4, two threads",
}


@dataclass(frozen=True)
class Race:
    table: str
    ours: dict
    peers: dict

    @property
    def fastest(self):
        """The peer that did not fail and has the least time, finished or not."""
        timed = [result for result in self.peers.values() if "cpu" in result]
        return min(timed, key=lambda result: (result["cpu"], result["status"] != "finished"))

    @property
    def ratio(self):
        return self.fastest["cpu"] / self.ours["cpu"]

    @property
    def decided(self):
        return self.fastest["status"] == self.ours["status"] == "finished"

    @property
    def verdict(self):
        if self.ours["status"] == "finished":
            return f"{'' if self.decided else '> '}{self.ratio:.{0 if self.ratio > 10 else 1}f}×"
        return f"< {self.ratio:.2f}×" if self.fastest["status"] == "finished" else "unknown"


def races(results, tables, case):
    for table in tables:
        entries = {s: r for (c, t, s), r in results.items() if (c, t) == (case, table)}
        ours = entries.pop(OURS, None)
        if ours and "cpu" in ours and any("cpu" in r for r in entries.values()):
            yield Race(table, ours, entries)


def grid(title, header, rows, summary):
    if not rows:
        return ""
    lines = [header, ["---"] * len(header), *rows]
    body = "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)
    return f"### {title}\n\n{body}\n\n{summary}\n"


def seconds(result, clock="cpu"):
    if result is None:
        return "not run"
    if result["status"] == "failed":
        return "out of memory" if "MemoryError" in result["reason"] else "failed"
    return f"> {result['cpu']:.3g}" if result["status"] == "stopped" else f"{result[clock]:.3g}"


def race_table(results, tables, case):
    found = list(races(results, tables, case))
    peers = list(dict.fromkeys(peer for race in found for peer in race.peers))

    def cost(result):
        if not result or result["status"] != "finished":
            return None
        price = PRICE * result["rows"] if case.startswith("priced") else 0
        return f"{result['errors'] + price * (result['splits'] or 0):.6g}"

    def cell(race, result):
        differs = cost(result) not in (None, cost(race.ours))
        return seconds(result) + (f" (cost {cost(result)})" if differs else "")

    rows = [
        [race.table, cost(race.ours) or "unknown", seconds(race.ours)]
        + [cell(race, race.peers.get(peer)) for peer in peers]
        + [race.verdict]
        for race in found
    ]
    summary = ""
    if ratios := [race.ratio for race in found if race.decided]:
        summary = (
            f"Over the {len(ratios)} tables that a peer finished: geometric mean"
            f" **{geometric_mean(ratios):.1f}×**, least {min(ratios):.1f}×."
        )
    bounds = [race.ratio for race in found if race.ours["status"] == "finished"]
    if len(bounds) > len(ratios):
        summary += (
            f" Counting stopped peers at their time so far, over {len(bounds)} tables: geometric"
            f" mean above {geometric_mean(bounds):.1f}×, least {min(bounds):.1f}×."
        )
    summary = fill(summary.strip(), 100)
    return grid(
        (RACES | BASELINES)[case], ["table", "optimum", OURS, *peers, "ratio"], rows, summary
    )


def depth4_table(results, tables):
    runs = [r for t in tables if "errors" in (r := results.get(("depth 4", t, OURS), {}))]
    rows = [[r["table"], r["errors"], f"{r['lower']:g}", seconds(r, "wall")] for r in runs]
    summary = f"**{sum(r['optimal'] for r in runs)}** of the {len(runs)} run were proved optimal."
    return grid("Depth 4, two threads", ["table", "errors", "bound", "seconds"], rows, summary)


def anytime_table(results, tables):
    rows, wins = [], {5: [], 6: []}
    for table in tables:
        cells = []
        for solver in ANYTIME_SOLVERS:
            runs = [results.get((f"anytime {depth}", table, solver)) for depth in wins]
            cells.append([run.get("errors", run["status"]) if run else "not run" for run in runs])
        for won, errors in zip(wins.values(), zip(*cells, strict=True), strict=True):
            if "not run" not in errors:
                won.append(errors[0] == min((e for e in errors if isinstance(e, int)), default=-1))
        if any(cell != ["not run"] * 2 for cell in cells):
            rows.append([table, *(" / ".join(map(str, cell)) for cell in cells)])
    counts = [f"**{sum(won)}** of {len(won)} at depth {depth}" for depth, won in wins.items()]
    summary = f"No more errors than any peer on {' and '.join(counts)}."
    title = "Errors after 10 s on one thread, at depth 5 / depth 6"
    return grid(title, ["table", *ANYTIME_SOLVERS], rows, summary)


def finished_pair(results, table, first, second):
    pair = [results.get((case, table, OURS), {}) for case in (first, second)]
    return pair if all(result.get("status") == "finished" for result in pair) else None


def threads_table(results, tables):
    rows, gains = [], []
    for case, table in product(("depth 3", "depth 4", "priced 4"), tables):
        if pair := finished_pair(results, table, f"{case} on 1", f"{case} on 2"):
            one, two = pair
            gains.append(one["wall"] / two["wall"])
            times = [seconds(one, "wall"), seconds(two, "wall"), f"{gains[-1]:.2f}×"]
            rows.append([table, case, *times, "yes" if one["tree"] == two["tree"] else "NO"])
    header = ["table", "case", "one thread", "two threads", "gain", "same tree"]
    summary = gains and f"Geometric mean **{geometric_mean(gains):.2f}×**, least {min(gains):.2f}×."
    return grid("Two threads against one", header, rows, summary)


def scaling_table(results, tables):
    rows, growth = {}, {}
    for table, depth in product(tables, (2, 3)):
        if pair := finished_pair(results, table, f"onefold {depth}", f"tenfold {depth}"):
            for name, key in (("time", "cpu"), ("memory", "memory")):
                column, factor = f"{name}, depth {depth}", pair[1][key] / pair[0][key]
                growth.setdefault(column, []).append(factor)
                rows.setdefault(table, {})[column] = f"{factor:.1f}×"
    lines = [[table, *(row.get(c, "not run") for c in growth)] for table, row in rows.items()]
    if lines:
        lines.append(
            ["geometric mean", *(f"**{geometric_mean(f):.1f}×**" for f in growth.values())]
        )
    summary = "Memory is the input plus the growth of the peak in `fit`."
    return grid("Ten times the rows", ["table", *growth], lines, summary)


def stopping_table(results, _tables):
    rows = []
    for case, name in STOPS.items():
        runs = [r for (c, _, s), r in results.items() if (c, s) == (case, OURS)]
        if delays := [r.get("wall", math.inf) - r["stop"] for r in runs if not r.get("optimal")]:
            rows.append([name, len(delays), f"{max(delays):.3f}"])
    header = ["stopped by", "tables", "longest delay, seconds"]
    return grid("Stopping", header, rows, "Searches that had already finished are left out.")


def large_table(results, _tables):
    rows = []
    for (table, shape), depth in product(GENERATED.items(), LARGE_DEPTHS):
        if run := results.get((f"large {depth}", table, OURS)):
            error = f"{run['errors'] / run['rows']:.1%}" if "errors" in run else ""
            size = "{:,} × {:,}".format(*shape)
            rows.append([size, depth, seconds(run, "wall"), seconds(run), error, run.get("splits")])
    header = ["table", "depth", "seconds", "CPU seconds", "training error", "splits"]
    summary = f"The labels follow a tree of depth 3, but for {NOISE:.0%} that are flipped."
    return grid(f"Large tables, `time_limit={LARGE_SECONDS}`", header, rows, summary)


def markdown(results, tables):
    parts = [race_table(results, tables, case) for case in RACES | BASELINES]
    others = (depth4_table, anytime_table, threads_table, scaling_table, stopping_table)
    parts += [make(results, tables) for make in (*others, large_table)]
    return "\n".join(part for part in parts if part)


def plot(results, tables, path):
    from matplotlib.figure import Figure

    def marker(result):
        return "o" if result["status"] == "finished" else ">"

    figure = Figure((15, 13), layout="constrained")
    for axes, (case, title) in zip(figure.subplots(3, 3).flat, RACES.items(), strict=True):
        found = list(races(results, tables, case))
        for race in found:
            times = [race.ours["cpu"], race.fastest["cpu"]]
            axes.plot(times, [race.table] * 2, color="0.8")
            axes.plot(times[0], race.table, marker(race.ours), color="C0")
            axes.plot(times[1], race.table, marker(race.fastest), color="C1")
        axes.set_title(fill(title, 32), fontsize=10)
        axes.set(xscale="log" if found else "linear", xlabel="CPU seconds")
        axes.invert_yaxis()
    figure.suptitle("certlearn (blue) and the fastest peer (orange). An arrow was stopped.")
    figure.savefig(path, dpi=100)
