"""The exact tree search beside its peers: python benchmarks/search --data FOLDER

Installs the peers into a scratch folder, runs what that folder holds no result for yet, prints
Markdown tables and draws a plot. A whole run takes about two hours on two cores, and `--quick`
a few minutes. It needs fork. results.md, beside this file, has the current results.
"""

import argparse
import math
from contextlib import closing
from pathlib import Path

from cases import SECTIONS, Bench, read_results
from report import markdown, plot
from solvers import Solvers
from tables import names_in

QUICK = {
    "sections": ["binary", "mixed", "depth2", "depth3", "priced"],
    "without": ["imodels", "gosdt"],  # Compiling and installing them takes minutes.
    "longest": 2,
    "smallest": 5,
    "scratch": Path("build/search-benchmark-quick"),
}


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--data", type=Path, required=True, help="holds numeric/, binary/ and mixed/, of CSV files")
    add("--quick", action="store_true", help="a short race, run afresh, with the peers")
    add("--scratch", type=Path, default=Path("build/search-benchmark"))
    add("--sections", nargs="*", choices=SECTIONS, default=list(SECTIONS))
    add("--tables", nargs="+", help="names of files, without .csv; default: all")
    add("--smallest", type=int, help="only so many tables of each folder")
    add("--without", nargs="+", default=[], help="peers to leave out of races")
    add("--baseline", help="a Python with another version of certlearn, to race on real cuts")
    add("--again", nargs="+", default=[], help="solvers whose results are stale")
    add("--longest", type=float, default=math.inf, help="CPU seconds a fit")
    add("--enough", type=float, default=math.inf, help="stop a peer at this multiple of our time")
    if parser.parse_args().quick:
        parser.set_defaults(**QUICK)
    options = parser.parse_args()
    if not options.baseline:
        options.sections = [name for name in options.sections if not name.startswith("baseline")]
    if not any(names_in(options.data, folder) for folder in ("numeric", "binary", "mixed")):
        parser.error(f"{options.data} has no CSV file in numeric/, binary/ or mixed/")
    return options


def main():
    options = parse_options()
    scratch = options.scratch.resolve()
    scratch.mkdir(parents=True, exist_ok=True)
    if options.quick:
        (scratch / "results.jsonl").unlink(missing_ok=True)
    tables = {folder: names_in(options.data, folder) for _, folder in SECTIONS.values()}
    with closing(Solvers(scratch, options.baseline)) as solvers:
        limits = options.again, options.without, options.longest, options.enough
        bench = Bench(options.data, scratch, solvers, *limits)
        for run, folder in map(SECTIONS.get, options.sections):
            for table in tables[folder][: options.smallest]:
                if not options.tables or Path(table).name in options.tables:
                    run(bench, table)

    results = read_results(scratch / "results.jsonl")
    names = [name for folder in tables.values() for name in folder]
    text = markdown(results, names)
    (scratch / "results.md").write_text(text)
    plot(results, names, scratch / "results.png")
    print(text)


if __name__ == "__main__":
    main()
