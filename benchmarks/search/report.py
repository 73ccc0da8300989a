"""The results as Markdown tables, and as a plot."""

from dataclasses import dataclass
from statistics import geometric_mean

from cases import OURS, PRICE, STOP_SECONDS

RACES = {
    "depth 2": "Depth 2, one thread",
    "depth 3": "Depth 3, one thread",
    "priced 3": "Price 0.005·n a split, 16 cuts a column, depth 3",
    "priced 4": "Price 0.005·n a split, 16 cuts a column, depth 4",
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
        return self.fastest["status"] == "finished"


def races(results, tables, case):
    for table in tables:
        entries = {s: r for (c, t, s), r in results.items() if (c, t) == (case, table)}
        ours = entries.pop(OURS, None)
        if ours and ours["status"] == "finished" and any("cpu" in r for r in entries.values()):
            yield Race(table, ours, entries)


def grid(title, header, rows, summary):
    if not rows:
        return ""
    lines = [header, ["---"] * len(header), *rows]
    body = "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)
    return f"### {title}\n\n{body}\n\n{summary}\n"


def seconds(result, clock="cpu"):
    if result is None or result["status"] == "failed":
        return "failed" if result else "not run"
    return f"> {result['cpu']:.3g}" if result["status"] == "stopped" else f"{result[clock]:.3g}"


def race_table(results, tables, case):
    found = list(races(results, tables, case))
    peers = list(dict.fromkeys(peer for race in found for peer in race.peers))

    def cost(result):
        price = PRICE * result["rows"] if case.startswith("priced") else 0
        return round(result["errors"] + price * (result["splits"] or 0), 3)

    def cell(race, result):
        differs = result and result["status"] == "finished" and cost(result) != cost(race.ours)
        return seconds(result) + (f" (cost {cost(result):g})" if differs else "")

    rows = [
        [race.table, f"{cost(race.ours):g}", seconds(race.ours)]
        + [cell(race, race.peers.get(peer)) for peer in peers]
        + [f"{'' if race.decided else '> '}{race.ratio:.0f}×"]
        for race in found
    ]
    summary = "CPU seconds of the whole `fit` call; a peer's cost is shown if it differs."
    if ratios := [race.ratio for race in found if race.decided]:
        summary += (
            f" Over the {len(ratios)} tables that a peer finished: geometric mean"
            f" **{geometric_mean(ratios):.1f}×**, least {min(ratios):.1f}×."
            f" Our slowest: {max(race.ours['cpu'] for race in found):.3g} s."
        )
    return grid(RACES[case], ["table", "optimum", OURS, *peers, "ratio"], rows, summary)


def contree_line(results, tables):
    ratios = [
        peer["cpu"] / race.ours["cpu"]
        for case in ("depth 2", "depth 3")
        for race in races(results, tables, case)
        if (peer := race.peers.get("contree"))
        and peer["status"] == "finished"
        and peer["cpu"] <= 60
    ]
    if not ratios:
        return ""
    return (
        f"Against ConTree alone, over the {len(ratios)} cases of depth 2 and 3 that it finishes in"
        f" 60 s: **{geometric_mean(ratios):.1f}×**.\n"
    )


def depth4_table(results, tables):
    runs = [r for t in tables if "errors" in (r := results.get(("depth 4", t, OURS), {}))]
    rows = [[r["table"], r["errors"], f"{r['lower']:g}", seconds(r, "wall")] for r in runs]
    summary = f"**{sum(r['optimal'] for r in runs)}** of the {len(runs)} run were proved optimal."
    return grid("Depth 4, two threads", ["table", "errors", "bound", "seconds"], rows, summary)


def anytime_table(results, tables):
    solvers, rows, wins = (OURS, "contree", "pytrees", "cart"), [], {5: [], 6: []}
    for table in tables:
        row = []
        for depth, won in wins.items():
            runs = [results.get((f"anytime {depth}", table, solver)) for solver in solvers]
            row += [run.get("errors", run["status"]) if run else "not run" for run in runs]
            if all(runs) and "errors" in runs[0]:
                won.append(runs[0]["errors"] == min(r["errors"] for r in runs if "errors" in r))
        if set(row) != {"not run"}:
            rows.append([table, *row])
    header = ["table", *(f"{solver}, {depth}" for depth in wins for solver in solvers)]
    counts = [f"**{sum(won)}** of {len(won)} at depth {depth}" for depth, won in wins.items()]
    summary = f"No more errors than any peer on {' and '.join(counts)}."
    return grid("Errors at depths 5 and 6 after 10 s, one thread", header, rows, summary)


def pairs(results, tables, first, second, depths):
    for table in tables:
        for depth in depths:
            pair = [results.get((f"{case} {depth}", table, OURS), {}) for case in (first, second)]
            if all(result.get("status") == "finished" for result in pair):
                yield table, depth, *pair


def threads_table(results, tables):
    rows, gains = [], []
    for table, depth, one, two in pairs(results, tables, "one thread", "two threads", (3, 4)):
        gains.append(one["wall"] / two["wall"])
        times = [seconds(one, "wall"), seconds(two, "wall"), f"{gains[-1]:.2f}×"]
        rows.append([table, depth, *times, "yes" if one["tree"] == two["tree"] else "NO"])
    header = ["table", "depth", "one thread", "two threads", "gain", "same tree"]
    summary = gains and f"Geometric mean **{geometric_mean(gains):.2f}×**, least {min(gains):.2f}×."
    return grid("Two threads against one", header, rows, summary)


def scaling_table(results, tables):
    rows, growth = {}, {}
    for table, depth, small, large in pairs(results, tables, "depth", "tenfold", (2, 3)):
        for name, key in (("time", "cpu"), ("memory", "memory")):
            column, factor = f"{name}, depth {depth}", large[key] / small[key]
            growth.setdefault(column, []).append(factor)
            rows.setdefault(table, {})[column] = f"{factor:.1f}×"
    lines = [[table, *(row.get(c, "not run") for c in growth)] for table, row in rows.items()]
    means = "; ".join(f"{column} **{geometric_mean(f):.1f}×**" for column, f in growth.items())
    summary = f"Memory is the input plus the growth of the peak in `fit`. Geometric means: {means}."
    return grid("Ten times the rows", ["table", *growth], lines, summary)


def stopping_table(results, _tables):
    rows = []
    for case in ("time limit 1", "time limit 2", "ctrl-c 1", "ctrl-c 2"):
        runs = [r for (c, _, _), r in results.items() if c == case and not r.get("optimal")]
        if delays := [run.get("wall", float("inf")) - STOP_SECONDS for run in runs]:
            rows.append([*case.rsplit(" ", 1), len(delays), f"{max(delays):.3f}"])
    header = ["signal", "threads", "tables", "longest delay, seconds"]
    return grid("Stopping", header, rows, "Depth 4, stopped after one second.")


def markdown(results, tables):
    parts = [race_table(results, tables, case) for case in RACES]
    parts.insert(2, contree_line(results, tables))
    others = (depth4_table, anytime_table, threads_table, scaling_table, stopping_table)
    parts += [make(results, tables) for make in others]
    return "\n".join(part for part in parts if part)


def plot(results, tables, path):
    from matplotlib.figure import Figure

    figure = Figure((16, 5), layout="constrained")
    for axes, (case, title) in zip(figure.subplots(1, len(RACES)), RACES.items(), strict=True):
        found = list(races(results, tables, case))
        for race in found:
            times = [race.ours["cpu"], race.fastest["cpu"]]
            axes.plot(times, [race.table] * 2, color="0.8")
            axes.plot(times[0], race.table, "o", color="C0")
            axes.plot(times[1], race.table, "o" if race.decided else ">", color="C1")
        axes.set_title(title, fontsize=10)
        axes.set(xscale="log" if found else "linear", xlabel="CPU seconds")
        axes.invert_yaxis()
    figure.suptitle("certlearn (blue) and the fastest peer (orange; an arrow was stopped)")
    figure.savefig(path, dpi=100)
