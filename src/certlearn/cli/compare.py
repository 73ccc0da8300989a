"""`certlearn compare`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from certlearn.cli.common import (
    NO_FLAGS,
    Confidence,
    FileFlags,
    Json,
    Report,
    SchemaFile,
    Verbose,
    show,
)
from certlearn.support.errors import InputError


def compare(
    *files: Annotated[str, Parameter(allow_leading_hyphen=True)],
    id: str | None = None,
    group: str | None = None,
    model_column: str | None = None,
    metric: str | None = None,
    filter: str | None = None,
    task: list[str] | None = None,
    drop: list[str] | None = None,
    range: tuple[float, float] | None = None,
    items: str | None = None,
    missing: str = "unknown",
    against: str | None = None,
    margin: str | None = None,
    lower_is_better: bool = False,
    task_mean: str | None = None,
    schema: SchemaFile = None,
    file: FileFlags = NO_FLAGS,
    confidence: Confidence = "0.95",
    plot: Path | None = None,
    report: Report = None,
    json: Json = False,
    verbose: Verbose = False,
) -> int:
    """Rank models scored on the same items, and say which could be the best.

    It reads the logs of lm-evaluation-harness, Inspect and promptfoo, and SWE-bench results.

    Args:
        files: Tables of scores, evaluation logs, or folders of either.
        id: The column or field that names the items.
        group: Items that share this column or field (or task, or id prefix) are one unit.
        model_column: The column that names the model, in a table with a row a model and item.
        metric: The column, metric or scorer to read.
        filter: The filter to read from logs of lm-evaluation-harness.
        task: Use only this task. May be repeated.
        drop: A column that is not a model. May be repeated.
        range: The lowest and highest possible score. Default: 0 1.
        items: How many items the benchmark has, or a file of their ids, one a line.
        missing: What a missing score is: unknown, zero (the worst), or drop (its item).
        against: List this model's lead over the others. Default: the top model's.
        margin: Exit with 1 unless every other model is shown to be no worse than the one named
            by --against by more than this, such as 0.01 or 1%.
        lower_is_better: The scores are losses, such as errors or costs.
        task_mean: Average over the fixed tasks in this column or field (or task, or id prefix).
        plot: Also draw the intervals to this .svg, .png or .pdf file.
    """
    options = locals() | asdict(file)
    del options["files"], options["file"], options["json"], options["verbose"]
    from certlearn.tasks.compare.run import compare as run

    if unknown := [word for word in files if word.startswith("--")]:
        raise InputError(f"Unknown option {unknown[0]}. See certlearn compare --help.")
    return show(run(*files, **options), json, verbose)
