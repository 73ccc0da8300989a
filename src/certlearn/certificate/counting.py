"""One pass over a table: its fingerprint, its split, and a tally for each model."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from certlearn.certificate.candidate import Candidate, Subject
from certlearn.certificate.rungs import Rung, unit_hashes
from certlearn.certificate.tally import Tally, joined, tally_of
from certlearn.data.columns import Column, Dataset, Part, Rows
from certlearn.data.fingerprint import block_digest
from certlearn.support.arrays import Ints, Mask
from certlearn.support.errors import InputError, quoted
from certlearn.support.parallel import Workers

MAX_SUBGROUPS = 1_000


@dataclass(frozen=True, slots=True, eq=False)
class Counts:
    """What was found in some blocks. `subgroups` splits the first model's tally; None is missing.

    `design` has, for each rung, the number of its design rows and the sum of their positions.
    """

    digests: list[bytes]
    label_rows: Ints
    design: Ints
    tallies: list[Tally]
    subgroups: dict[str | None, Tally]


@dataclass(frozen=True, slots=True, eq=False)
class Counter:
    """Counts models on the rows that their rungs leave. It pickles, to run on any worker."""

    models: Sequence[Candidate | Subject]
    rungs: Sequence[Rung]
    seed: int = 0
    by: str | None = None

    def count(self, rows: Rows, workers: Workers) -> Counts:
        parts = rows.parts()
        if len(parts) == 1 and workers.scheduler is None:
            return self(parts[0])
        return self._joined(list(workers.map(self, parts)))

    def __call__(self, part: Part) -> Counts:
        return self._joined([self._of_block(block) for block in part.blocks()])

    def tallies(self, data: Dataset, positions: Ints) -> list[Tally]:
        """Each model's tally on the rows at these positions."""
        designs = self._designs(data, positions)
        return [tally_of(m.form, data, _counted(m, designs, positions)) for m in self.models]

    def _designs(self, data: Dataset, positions: Ints) -> list[Mask]:
        hashes = unit_hashes(self.seed, positions if data.groups is None else data.groups)
        return [rung.designs(hashes) for rung in self.rungs]

    def _of_block(self, block: Dataset) -> Counts:
        positions = np.arange(block.start, block.start + block.count)
        designs, labels = self._designs(block, positions), len(block.schema.labels)
        subgroups: dict[str | None, Tally] = {}
        if self.by is not None:
            column, model = block.by_name[self.by], self.models[0]
            values, places = np.unique(column.values, return_inverse=True)
            self._check_subgroups(len(values))
            counted = _counted(model, designs, positions)
            for place, value in enumerate(values.tolist()):
                inside = places == place
                tally = tally_of(model.form, block.take(inside), counted[inside])
                subgroups[_subgroup_name(column, value)] = tally
        return Counts(
            [block_digest(block)],
            np.bincount(block.target.values, minlength=labels) if labels else np.zeros(0, np.int64),
            np.array([(design.sum(), positions[design].sum()) for design in designs]),
            self.tallies(block, positions),
            subgroups,
        )

    def _joined(self, parts: list[Counts]) -> Counts:
        if len(parts) == 1:
            return parts[0]
        subgroups = defaultdict(list)
        for part in parts:
            for name, tally in part.subgroups.items():
                subgroups[name].append(tally)
        self._check_subgroups(len(subgroups))
        return Counts(
            [digest for part in parts for digest in part.digests],
            np.sum([part.label_rows for part in parts], axis=0),
            np.sum([part.design for part in parts], axis=0),
            [joined([part.tallies[index] for part in parts]) for index in range(len(self.models))],
            {name: joined(tallies) for name, tallies in subgroups.items()},
        )

    def _check_subgroups(self, count: int) -> None:
        if count > MAX_SUBGROUPS:
            raise InputError(
                f"Column {quoted(str(self.by))} has more than {MAX_SUBGROUPS:,} values, too many "
                "to bound one by one. Give --by a coarser column."
            )


def _subgroup_name(column: Column, value: Any) -> str | None:
    if column.kind == "text":
        return column.categories[value] if value >= 0 else None
    return None if math.isnan(value) else repr(value + 0.0).removesuffix(".0")


def _counted(model: Candidate | Subject, designs: list[Mask], positions: Ints) -> Mask:
    counted = ~designs[model.rung]
    if model.pointers:
        counted &= ~np.isin(positions, [pointer.row for pointer in model.pointers])
    return counted
