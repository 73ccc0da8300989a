"""`verify`: the stand-alone checker's judgement, fed from any table that certlearn can read."""

from collections import Counter as Multiset

import numpy as np

from certlearn import __version__
from certlearn import checker_v1 as checker
from certlearn.certificate.candidate import Candidate
from certlearn.certificate.claims.base import Claim, Issuing
from certlearn.certificate.contents import Saved
from certlearn.certificate.counting import Counter, Counts
from certlearn.certificate.format.files import as_json
from certlearn.certificate.format.releases import can_replay, floor_may_be_too_high
from certlearn.certificate.issue import rungs_for, spec_of
from certlearn.certificate.plain_rows import plain_columns
from certlearn.certificate.sample import sample_of
from certlearn.certificate.statistic import Statistic
from certlearn.certificate.tally import losses_in_order
from certlearn.data.columns import Dataset, Rows
from certlearn.data.fingerprint import fingerprint
from certlearn.models.forms import BlackBox
from certlearn.models.text.parser import parse_rules
from certlearn.models.text.printing import model_text
from certlearn.support.errors import InputError, quoted
from certlearn.support.parallel import Workers
from certlearn.tasks.verify.result import Verification

CHECKER_CELLS = 200_000
"""Above this many cells, rows are hashed and counted by the package's vectorised code."""


def verify_rows(
    saved: Saved,
    rows: Rows | None,
    columns: list[str],
    workers: Workers,
    replay: bool = False,
) -> Verification:
    """Check a saved certificate against its rows, read under its schema, and its file's columns."""
    fast = rows is not None and rows.count * (len(rows.schema.columns) + 1) > CHECKER_CELLS
    try:
        judge, found = checker.Checker(as_json(saved)), None
        if rows is not None:
            found = fast_evidence(saved, rows, workers) if fast else plain_evidence(judge, rows)
            found.columns = columns
        judge.judge(found)
        checked, left = judge.account()
        confirmed = _confirm_text(saved)
        if replay and rows is not None:
            from certlearn.tasks.verify.replay import replayed  # The searches are slow to import.

            confirmed += replayed(saved, rows, left, workers)
    except checker.Rejected as reason:
        return Verification(saved, False, reason=str(reason), fast=fast)
    except InputError:
        raise
    except checker.MALFORMED as error:
        return Verification(saved, False, reason=f"its parts do not fit together ({error!r})")
    left = [item for item in left if item not in confirmed]
    hints = _hints(saved, left, replay and rows is not None)
    left += judge.trusted()
    return Verification(saved, True, (*checked, *confirmed), (*left,), None, fast, (*hints,))


def _hints(saved: Saved, left: list[str], replayed: bool) -> list[str]:
    """How to check what is `left`."""
    if not left or saved.search is None:
        return []
    doubted = checker.FLOOR_NOT_CHECKED in left and floor_may_be_too_high(saved)
    hints = []
    if saved.release == __version__ or (can_replay(saved) and not replayed):
        hints.append("Add --replay to redo the searches too.")
    elif len(left) > 1 or not doubted:  # The release that overstated a floor would confirm it.
        hints.append(
            f"Only certlearn {quoted(saved.release)}, which saved it, can replay its searches."
        )
    if doubted:
        hints.append(
            "If a column of numbers has missing values, certlearn 0.1.0 may have put the floor "
            "too high. Unless --replay confirms it, fit again. No ceiling is affected."
        )
    return hints


def plain_evidence(judge: checker.Checker, rows: Rows) -> checker.Evidence:
    """The checker's own pass over the rows."""
    header = [field.name for field in (*rows.schema.columns, rows.schema.target)]
    blocks = (zip(*plain_columns(block), strict=True) for block in rows.blocks())
    return judge.gather(header, (list(record) for block in blocks for record in block))


def fast_evidence(saved: Saved, rows: Rows, workers: Workers) -> checker.Evidence:
    """The same evidence from the code that `fit` counts with."""
    spec = spec_of(saved)
    rungs = rungs_for(rows, spec)
    counts = Counter(saved.subjects, rungs, spec).count(rows, workers)
    design_rows: list[list[checker.Row]] = [[] for _ in rungs]
    if edited := {s.rung for s in saved.subjects if s.base is not None and s.base != s.form}:
        sample = sample_of(rows, rungs, spec.split_seed or 0)
        design_rows = [_plain(sample.design(r)) if i in edited else [] for i, r in enumerate(rungs)]
    places = sorted({p.row for s in saved.subjects for p in s.pointers if 0 <= p.row < rows.count})
    pointed = _plain(rows.take(np.array(places))) if places else []
    found = [_count(saved, claim, counts, rows) for claim in saved.certificate.claims]
    return checker.Evidence(
        [],
        rows.count,
        rows.group_count,
        fingerprint(counts.digests),
        Multiset(dict(zip(rows.schema.labels, counts.label_rows.tolist(), strict=True))),
        {name or None for name in counts.subgroups[0]} or {None},
        counts.design.tolist(),
        design_rows,
        dict(zip(places, pointed, strict=True)),
        [None if count is None else (count.rows, count.errors) for count in found],
    )


def _count(saved: Saved, claim: Claim, counts: Counts, rows: Rows) -> Statistic | None:
    if claim.model is None:
        return None
    if claim.kind == "sequential":
        wrong = losses_in_order(saved.model.form, rows)[: claim.rows]
        return Statistic(len(wrong), int(wrong.sum()))
    spec, model = spec_of(saved), Candidate.to_count(saved.subjects[claim.model])
    rung, place = rungs_for(rows, spec)[model.rung], claim.model
    tally, subgroups = counts.tallies[place], counts.subgroups[place]
    return claim.count(Issuing(spec, rows.schema, rung, model, tally, subgroups, place))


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


def _confirm_text(saved: Saved) -> list[str]:
    """What a reader sees must be the model that was counted, in any release's words."""
    if saved.schema is None or isinstance(saved.model.form, BlackBox):
        return []
    for subject in saved.subjects:
        assert not isinstance(subject.form, BlackBox)
        text = model_text(subject.form, saved.schema, half_width=subject.half_width)
        try:
            agrees = subject.text == text or parse_rules(subject.text, saved.schema).text == text
        except InputError:
            agrees = False
        checker.require(agrees, "its printed text is not the model that was counted")
    return [checker.TEXT_NOT_CHECKED]
