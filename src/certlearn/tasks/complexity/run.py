"""`complexity`: is this class too rich for these rows?"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

from certlearn.data.options import file_options
from certlearn.data.reading import Declared
from certlearn.display.result import Result
from certlearn.lectures.classes.base import HypothesisClass
from certlearn.lectures.classes.names import class_of
from certlearn.lectures.classes.samples import Reading, other_columns
from certlearn.lectures.complexity.richness import Effort, Richness, measure
from certlearn.support.files import PathLike, check_output
from certlearn.support.options import Share, delta_of, whole
from certlearn.support.parallel import Progress, Workers
from certlearn.tasks.complexity.text import complexity_text

_MOST_BITS_WRITTEN = 1000
"""A longer count would overflow the floats that JSON readers use; `growth_bits` gives its size."""


class Complexity(Richness, Result):
    """How rich a class is on some rows."""

    def to_dict(self) -> dict[str, Any]:
        plain = ("rows", "projection_size", "labellings", "shattered", "vc_dimension", "vc_lower")
        more = ("vc_upper", "shattered_rows", "none_larger", "growth_attained", "rademacher")
        growth, missing = self.growth, self.missing_labelling
        return {
            "family": self.family.name,
            **{name: getattr(self, name) for name in (*plain, *more)},
            "missing_labelling": missing and asdict(missing),
            "growth": growth if growth and growth.bit_length() <= _MOST_BITS_WRITTEN else None,
            "growth_bits": growth and math.log2(growth),
            "draws": self.draws and asdict(self.draws),
            "comparison": self.comparison and asdict(self.comparison),
            "confidence": float(1 - self.delta),
            "reasons": dict(self.reasons),
            "notices": list(self.data.notices),
        }

    def text(self, verbose: bool = False) -> str:
        return complexity_text(self, verbose)


def complexity(
    table: Any,
    target: Any = None,
    *,
    family: str | HypothesisClass[Any],
    max_depth: int | None = None,
    column: Sequence[str] = (),
    drop: Sequence[str] = (),
    positive: object = None,
    draws: int | None = None,
    work: int | None = None,
    seed: int = 0,
    confidence: Share = 0.95,
    schema: Declared = None,
    sheet: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    header_row: int | None = None,
    missing_value: str | Iterable[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    report: PathLike | None = None,
    progress: Progress | None = None,
) -> Complexity:
    """Count the labellings that `family` gives these rows, and how well it follows coin flips.

    `family` is "threshold", "interval", "box", "halfspace", "stump", "tree" (of `max_depth`,
    default 2) or a class from `certlearn.classes`. `column` keeps only the columns named. With a
    `target`, every bound that applies to the class's best model is given too. `draws` is the
    number of sign vectors, and `work` the limit on each search. Rows are numbered from 0.
    """
    file = file_options(sheet, encoding, separator, header_row, missing_value)
    chosen, delta = class_of(family, max_depth), delta_of(confidence)
    effort = Effort(
        None if draws is None else whole(draws, "draws", 1, 10**7),
        whole(seed, "seed"),
        None if work is None else whole(work, "work", 1),
    )
    workers = Workers(jobs, scheduler)
    check_output(report, table)
    dropped = [*_names(drop), *other_columns(table, _names(column), target, file)]
    data = chosen.read(Reading(table, target, positive, list(dict.fromkeys(dropped)), schema, file))
    labelled = target is not None or not chosen.needs_target
    result = Complexity._of(measure(chosen, data, labelled, delta, effort, workers, progress))
    if report is not None:
        result.report(report)
    return result


def _names(names: Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)
