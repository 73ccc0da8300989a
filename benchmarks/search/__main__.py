"""The exact tree search beside its peers: python benchmarks/search --data FOLDER

Installs the peers into a scratch folder, runs what that folder holds no result for yet, prints
Markdown tables and draws a plot. A whole run takes about two hours on two cores. It needs fork.
"""

import argparse
import math
from contextlib import closing
from pathlib import Path

from cases import SECTIONS, Bench, read_results
from report import markdown, plot
from solvers import Solvers


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds numeric/*.csv")
    parser.add_argument("--scratch", type=Path, default=Path("build/search-benchmark"))
    parser.add_argument("--sections", nargs="*", choices=SECTIONS, default=list(SECTIONS))
    parser.add_argument("--tables", nargs="+", help="default: all, smallest first")
    parser.add_argument("--without", nargs="+", default=[], help="peers to leave out of races")
    parser.add_argument("--again", nargs="+", default=[], help="solvers whose results are stale")
    parser.add_argument("--longest", type=float, default=math.inf, help="CPU seconds a fit")
    options = parser.parse_args()

    folder, scratch = options.data / "numeric", options.scratch.resolve()
    files = sorted(folder.glob("*.csv"), key=lambda path: path.stat().st_size)
    if not files:
        parser.error(f"{folder} holds no CSV files")
    scratch.mkdir(parents=True, exist_ok=True)
    with closing(Solvers(scratch)) as solvers:
        bench = Bench(folder, scratch, solvers, options.again, options.without, options.longest)
        for section in options.sections:
            for table in options.tables or [path.stem for path in files]:
                SECTIONS[section](bench, table)

    results = read_results(scratch / "results.jsonl")
    text = markdown(results, [path.stem for path in files])
    (scratch / "results.md").write_text(text)
    plot(results, [path.stem for path in files], scratch / "results.png")
    print(text)


if __name__ == "__main__":
    main()
