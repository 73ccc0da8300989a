"""certlearn complexity"""

from dataclasses import asdict
from typing import Annotated

from cyclopts import Parameter

from certlearn.cli import common


def complexity(
    table: common.Table,
    /,
    *,
    family: Annotated[
        str,
        Parameter(
            help="threshold, threshold-below, two-way-threshold, interval, 3-intervals (or another "
            "number), box, halfspace, stump or tree."
        ),
    ],
    max_depth: Annotated[int | None, Parameter(help="Depth of the trees. Default: 2.")] = None,
    target: Annotated[
        str | None, Parameter(help="The column of labels. Adds a table of bounds.")
    ] = None,
    column: Annotated[
        list[str] | None, Parameter(help="Use only this column. May be repeated.")
    ] = None,
    drop: common.Drop = None,
    positive: Annotated[
        str | None, Parameter(help="The label inside a box, or above a threshold.")
    ] = None,
    draws: Annotated[
        int | None, Parameter(help="Sets of coin flips. Default: 200, fewer on large tables.")
    ] = None,
    work: Annotated[
        int | None, Parameter(help="Limit on each search; 1000000000 is roughly a second.")
    ] = None,
    seed: common.Seed = 0,
    confidence: common.Confidence = "0.95",
    schema: common.SchemaFile = None,
    file: common.FileFlags = common.NO_FLAGS,
    jobs: common.Jobs = None,
    scheduler: common.Scheduler = None,
    report: common.Report = None,
    json: common.Json = False,
    verbose: common.Verbose = False,
) -> int:
    """Measure how rich a class of models is on your rows."""
    given = {name: value for name, value in locals().items() if value is not None}
    from certlearn.tasks.complexity.run import complexity as measure

    options = {name: given[name] for name in given.keys() - {"file", "json", "verbose"}}
    with common.progress("Fitting coin flips") as progress:
        result = measure(**options, **asdict(file), progress=progress)
    return common.show(result, json, verbose)
