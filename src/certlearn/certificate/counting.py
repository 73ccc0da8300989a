"""One pass over a table: its fingerprint, its split, and a tally for each model."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from certlearn.certificate.candidate import Candidate, Subject
from certlearn.certificate.rungs import Rung, unit_hashes
from certlearn.certificate.spec import ClaimSpec
from certlearn.certificate.tally import Tally, joined, tally_of
from certlearn.data.columns import Column, Dataset, Part, Rows
from certlearn.data.fingerprint import block_digest
from certlearn.support.arrays import Floats, Ints
from certlearn.support.errors import InputError, quoted
from certlearn.support.parallel import Workers

MAX_SUBGROUPS = 1_000


@dataclass(frozen=True, slots=True, eq=False)
class Counts:
    """What was found in some blocks. `subgroups` splits each model's tally; "" is missing.

    `design` has, for each rung, the number of its design rows and the sum of their positions.
    """

    digests: list[bytes]
    label_rows: Ints
    design: Ints
    tallies: list[Tally]
    subgroups: list[dict[str, Tally]]

    def of_models(self, places: Sequence[int]) -> "Counts":
        tallies, subgroups = [self.tallies[i] for i in places], [self.subgroups[i] for i in places]
        return Counts(self.digests, self.label_rows, self.design, tallies, subgroups)


@dataclass(frozen=True, slots=True, eq=False)
class Counter:
    """Counts models on the rows that their rungs leave. It pickles, to run on any worker."""

    models: Sequence[Candidate | Subject]
    rungs: Sequence[Rung]
    spec: ClaimSpec

    def count(self, rows: Rows, workers: Workers) -> Counts:
        parts = rows.parts()
        if len(parts) == 1 and workers.scheduler is None:
            return self(parts[0])
        return self._joined(list(workers.map(self, parts)))

    def __call__(self, part: Part) -> Counts:
        return self._joined([self._of_block(block) for block in part.blocks()])

    def tallies(self, data: Dataset, positions: Ints) -> list[Tally]:
        """Each model's tally on the rows at these positions."""
        spec, hashes = self.spec, self._hashes(data, positions)
        designs = [rung.designs(hashes) for rung in self.rungs]
        more: dict[str, NDArray[Any]] = {"draw": hashes} if spec.states_auc(data.schema) else {}
        if spec.weight is not None:
            more["weight"] = weights_of(data, spec, positions)
        if spec.method == "reserved":
            more["reserved"], designs = designs[0], [np.zeros(data.count, bool)]
        tallies = []
        for model in self.models:
            interval = "cover" in spec.goals or model.half_width is not None
            counted = ~designs[model.rung]
            if model.pointers:
                counted &= ~np.isin(positions, [pointer.row for pointer in model.pointers])
            tallies.append(
                tally_of(
                    model.form, data, counted, more, max_weight=spec.max_weight, interval=interval
                )
            )
        return tallies

    def subgroups(self, data: Dataset, positions: Ints) -> list[dict[str, Tally]]:
        """Each model's tally in each subgroup of the rows at these positions."""
        found: list[dict[str, Tally]] = [{} for _ in self.models]
        if self.spec.by is not None:
            column = data.by_name[self.spec.by]
            values, places = np.unique(column.values, return_inverse=True)
            self._check_subgroups(len(values))
            for place, value in enumerate(values.tolist()):
                inside = places == place
                tallies = self.tallies(data.take(inside), positions[inside])
                for of_model, tally in zip(found, tallies, strict=True):
                    of_model[_subgroup_name(column, value)] = tally.merged()
        return found

    def _hashes(self, data: Dataset, positions: Ints) -> NDArray[np.uint64]:
        units = positions if data.groups is None else data.groups
        return unit_hashes(self.spec.split_seed or 0, units)

    def _of_block(self, block: Dataset) -> Counts:
        positions = np.arange(block.start, block.start + block.count)
        hashes, labels = self._hashes(block, positions), len(block.schema.labels)
        designs = [rung.designs(hashes) for rung in self.rungs]
        return Counts(
            [block_digest(block)],
            np.bincount(block.target.values, minlength=labels) if labels else np.zeros(0, np.int64),
            np.array([(design.sum(), positions[design].sum()) for design in designs]),
            [tally.merged() for tally in self.tallies(block, positions)],
            self.subgroups(block, positions),
        )

    def _joined(self, parts: list[Counts]) -> Counts:
        if len(parts) == 1:
            return parts[0]
        models = range(len(self.models))
        return Counts(
            [digest for part in parts for digest in part.digests],
            np.sum([part.label_rows for part in parts], axis=0),
            np.sum([part.design for part in parts], axis=0),
            [joined([part.tallies[index] for part in parts]) for index in models],
            [self._joined_subgroups([part.subgroups[index] for part in parts]) for index in models],
        )

    def _joined_subgroups(self, parts: list[dict[str, Tally]]) -> dict[str, Tally]:
        pieces = defaultdict(list)
        for part in parts:
            for name, tally in part.items():
                pieces[name].append(tally)
        self._check_subgroups(len(pieces))
        return {name: joined(tallies) for name, tallies in pieces.items()}

    def _check_subgroups(self, count: int) -> None:
        if count > MAX_SUBGROUPS:
            raise InputError(
                f"Column {quoted(str(self.spec.by))} has more than {MAX_SUBGROUPS:,} values, too "
                "many to bound one by one. Give --by a coarser column."
            )


def weights_of(data: Dataset, spec: ClaimSpec, positions: Ints) -> Floats:
    """Each row's weight. One that is missing or outside the declared limits is refused."""
    assert spec.weight is not None and spec.max_weight is not None
    weights = data.by_name[spec.weight].values + 0.0
    if not (usable := (weights >= 0) & (weights <= spec.max_weight)).all():
        row = int(usable.argmin())
        value = "missing" if math.isnan(weights[row]) else f"{weights[row]:g}"
        raise InputError(
            f"In labelled row {positions[row] + 1:,}, the weight {quoted(spec.weight)} is {value}. "
            f"Each must be from 0 to --max-weight, {spec.max_weight:g}: the most that the way of "
            "sampling could give any row."
        )
    return weights


def _subgroup_name(column: Column, value: Any) -> str:
    if column.kind == "text":
        return column.categories[value] if value >= 0 else ""
    return "" if math.isnan(value) else repr(value + 0.0).removesuffix(".0")
