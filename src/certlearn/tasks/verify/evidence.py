"""What the checker needs to know of the rows: by its own pass, or by the package's faster one."""

from collections import Counter as Multiset
from dataclasses import dataclass
from dataclasses import replace as with_fields
from decimal import Decimal
from typing import Any

import numpy as np

from certlearn import checker, checker_v1
from certlearn.bounds.histograms import rounded_up_losses
from certlearn.certificate.candidate import Candidate, Cut
from certlearn.certificate.claims.base import Issuing
from certlearn.certificate.contents import Saved
from certlearn.certificate.counting import Counter
from certlearn.certificate.issue import rungs_for, seeded, spec_of
from certlearn.certificate.plain_rows import plain_columns
from certlearn.certificate.sample import sample_of
from certlearn.certificate.statistic import Statistic
from certlearn.certificate.tally import losses_in_order
from certlearn.data.columns import Dataset, Rows, text_key
from certlearn.data.fingerprint import fingerprint
from certlearn.models.forms import BlackBox
from certlearn.support.parallel import Workers


def plain_evidence(judge: checker.Checker, rows: Rows) -> checker.Evidence:
    """The checker's own pass over the rows."""
    header = [field.name for field in (*rows.schema.columns, rows.schema.target)]
    blocks = (zip(*plain_columns(block), strict=True) for block in rows.blocks())
    return judge.gather(header, (list(record) for block in blocks for record in block))


def fast_evidence(saved: Saved, rows: Rows, workers: Workers) -> Any:
    """The same evidence from the code that `fit` counts with, for the checker of its format."""
    spec = seeded(with_fields(spec_of(saved), split_seed=None), rows, workers)
    rungs = rungs_for(rows, spec)
    counts = Counter(saved.subjects, rungs, spec).count(rows, workers)
    models = [
        Issuing(spec, rows.schema, rungs[m.rung], m, counts.tallies[i], counts.subgroups[i], i)
        for i, m in enumerate(map(Candidate.to_count, saved.subjects))
    ]
    counted = _Counted(saved, rows, models)
    places = sorted({p.row for s in saved.subjects for p in s.pointers if 0 <= p.row < rows.count})
    pointed = _plain(rows.take(np.array(places))) if places else []
    shared: dict[str, Any] = {
        "columns": [],
        "rows": rows.count,
        "groups": rows.group_count,
        "fingerprint": fingerprint(counts.digests),
        "label_rows": Multiset(
            dict(zip(rows.schema.labels, counts.label_rows.tolist(), strict=True))
        ),
        "design": counts.design.tolist(),
        "pointed": dict(zip(places, pointed, strict=True)),
    }
    exact_case = any(field.exact_case for field in rows.schema.columns if field.name == spec.by)
    subgroups = {text_key(name, exact_case) for name in counts.subgroups[0]}
    if saved.version == 1:
        return _for_format_1(counted, subgroups, shared)
    _require_predictions_in_range(saved, rows)
    return checker.Evidence(
        **shared,
        losses=counted.losses,
        scores=counted.scores,
        split_seed=spec.split_seed,
        subgroups=subgroups,
    )


@dataclass(frozen=True, eq=False)
class _Counted:
    """Each saved model beside its tallies, from which any claim's units follow."""

    saved: Saved
    rows: Rows
    models: list[Issuing]

    def statistic(self, place: int, stop: int, cut: checker.Cut | None = None) -> Statistic:
        """The units of the claim at `place`. A sequential one counts the first `stop` rows."""
        claim = self.saved.certificate.claims[place]
        issuing = self.models[claim.model or 0]
        if claim.kind == "sequential":
            losses = losses_in_order(issuing.model.form, self.rows)[:stop] + 0.0
            values, repeats = np.unique(losses, return_counts=True)
            return Statistic(len(losses), float(losses.sum()), values, repeats)
        if cut is not None and issuing.model.cuts:
            preset = Cut(threshold=cut.threshold or Decimal(0), refer_from=cut.refer_from)
            issuing = issuing.with_model(issuing.model.at(preset))
        return claim.count(issuing)

    def losses(self, claim: checker.Claim, model: checker.Model, *_: object) -> checker.Losses:
        count = self.statistic(claim.place, claim.rows, model.cut)
        if count.weights is None or count.losses is None:
            values, repeats = count.histogram()
            pairs = values + 1j
        else:
            pairs = rounded_up_losses(count.losses) + 1j * count.weights
            pairs, places = np.unique(pairs, return_inverse=True)
            repeats = np.bincount(places, count.repeats, len(pairs)).astype(float)
        cells = zip(pairs.tolist(), repeats.tolist(), strict=True)
        histogram = {(pair.real, pair.imag): int(units) for pair, units in cells if units}
        return checker.Losses(count.rows, count.errors, histogram)

    def scores(self, label: str, subgroup: str | None) -> list[float]:
        tally = self.models[0].tally_in(subgroup)
        tally = tally.take(tally.truth == tally.labels.index(label))
        if "draw" in tally.facts:
            tally = tally.take(np.argsort(tally.facts["draw"]))
        scores: list[float] = np.repeat(tally.score, tally.rows).tolist()
        return scores


def _for_format_1(
    counted: _Counted, subgroups: set[str], shared: dict[str, Any]
) -> checker_v1.Evidence:
    """Format 1 prices an edit of a menu model by the design rows, and its claims by sums alone."""
    saved, spec = counted.saved, counted.models[0].spec
    rungs = rungs_for(counted.rows, spec)
    design_rows: list[list[checker.Row]] = [[] for _ in rungs]
    if edited := {s.rung for s in saved.subjects if s.base is not None and s.base != s.form}:
        sample = sample_of(counted.rows, rungs, spec.split_seed or 0)
        design_rows = [_plain(sample.design(r)) if i in edited else [] for i, r in enumerate(rungs)]
    found = (
        None if claim.model is None else counted.statistic(place, claim.rows)
        for place, claim in enumerate(saved.certificate.claims)
    )
    return checker_v1.Evidence(
        **shared,
        subgroups={name or None for name in subgroups} or {None},
        design_rows=design_rows,
        counts=[None if count is None else (count.rows, count.errors) for count in found],
    )


def _require_predictions_in_range(saved: Saved, rows: Rows) -> None:
    """The package's count would clip them, and so speak of another model."""
    form, limits = saved.model.form, rows.schema.range
    if isinstance(form, BlackBox) and form.column is not None and limits is not None:
        for block in rows.blocks():
            answers = block.by_name[form.column].values
            outside = (answers < limits[0]) | (answers > limits[1])
            checker.require(not outside.any(), checker.OUT_OF_RANGE)


def _plain(data: Dataset) -> list[checker.Row]:
    """Rows as the checker holds them."""
    cells: dict[str, list[object]] = {}
    for column in (column.compacted() for column in data.columns):
        values, keys = column.values.tolist(), (*column.categories, None)
        if column.kind == "text":
            cells[column.name] = [keys[code] for code in values]
        else:
            cells[column.name] = [None if value != value else value for value in values]
    return [dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)]
