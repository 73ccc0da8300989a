"""Putting a certificate together: counts in, the saved record out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from dataclasses import replace as with_fields
from fractions import Fraction

from msgspec.structs import replace

from certlearn import __version__
from certlearn.certificate.assumptions import assumptions_of
from certlearn.certificate.candidate import Candidate, Subject, fixed, model_loss
from certlearn.certificate.claims.base import Claim, Issuing
from certlearn.certificate.claims.error import ErrorClaim
from certlearn.certificate.claims.floor import FloorClaim
from certlearn.certificate.claims.registry import KINDS
from certlearn.certificate.claims.sequential import CONTRADICTED, SequentialClaim
from certlearn.certificate.contents import Baseline, Certificate, RungRecord, Saved
from certlearn.certificate.counting import Counter, Counts
from certlearn.certificate.curves import curves_of
from certlearn.certificate.figures import claims_behind, summary_of, targets_of
from certlearn.certificate.format.base import Format
from certlearn.certificate.format.registry import FORMATS, VERSION
from certlearn.certificate.needed import growth_needed, growth_of
from certlearn.certificate.rungs import Rung
from certlearn.certificate.sketch import sketch_of
from certlearn.certificate.spec import ClaimSpec, Figure
from certlearn.certificate.statistic import Statistic
from certlearn.certificate.tuning import tuned
from certlearn.data.columns import Rows, Schema
from certlearn.data.fingerprint import fingerprint
from certlearn.data.profiles import recorded
from certlearn.models.forms import BlackBox, used_columns
from certlearn.support.parallel import Workers


@dataclass(frozen=True, slots=True)
class Seen:
    """What a certificate records of its table. Bare counts have no schema or fingerprint."""

    schema: Schema | None
    rows: int
    groups: int | None = None
    fingerprint: str | None = None


def format_of(spec: ClaimSpec) -> Format:
    return FORMATS[spec.version or VERSION]


def rungs_for(rows: Rows, spec: ClaimSpec) -> tuple[Rung, ...]:
    return format_of(spec).rungs(spec.method, rows.group_count or rows.count, spec.ladder)


def seeded(spec: ClaimSpec, rows: Rows, workers: Workers) -> ClaimSpec:
    """The spec with the seed of its split, if it has a split and that is not pinned already."""
    if spec.split_seed is not None or not spec.is_seeded:
        return spec
    return with_fields(spec, split_seed=format_of(spec).split_seed(spec.seed, rows, workers))


def issue(rows: Rows, model: Candidate, spec: ClaimSpec, workers: Workers) -> tuple[Saved, Counts]:
    """Count one model on a table, and certify it."""
    spec = seeded(spec, rows, workers)
    counts = Counter([model], rungs_for(rows, spec), spec).count(rows, workers)
    return issue_counted(rows, [model], counts, spec), counts


def issue_bare(count: Statistic, spec: ClaimSpec) -> Saved:
    """Certify a fixed model from its number of errors alone."""
    model = fixed(BlackBox("counts"))
    (rung,) = format_of(spec).rungs(spec.method, count.rows, spec.task)
    claim = ErrorClaim(together="error", model=0).issued(Issuing(spec, None, rung, model), count)
    seen, records = Seen(None, count.rows), (_record(rung, 0, 0, ()),)
    return assemble(
        seen,
        [model.subject(None)],
        [claim],
        records,
        spec,
        lambda figure: growth_of(count, spec.goals[figure], spec, claim.bits),
    )


def issue_sequential(
    rows: Rows,
    model: Candidate,
    test: SequentialClaim,
    stop: Statistic,
    spec: ClaimSpec,
    workers: Workers,
) -> Saved:
    """Certify a sequential `test` of a fixed model that stopped after `stop.rows` rows."""
    rungs = rungs_for(rows, spec)
    digests = Counter([], rungs, spec).count(rows, workers).digests
    test = replace(test, together="sequential", model=0)
    claim = test.issued(Issuing(spec, rows.schema, rungs[0], model), stop)
    seen = Seen(recorded(rows, used_columns(model.form)), rows.count, None, fingerprint(digests))
    saved = assemble(
        seen, [model.subject(seen.schema)], [claim], (_record(rungs[0], 0, 0, ()),), spec
    )
    return replace(saved, notices=tuple(rows.notices))


def issue_counted(
    rows: Rows,
    models: Sequence[Candidate],
    counts: Counts,
    spec: ClaimSpec,
    menus: Sequence[Sequence[int]] = (),
    floor: tuple[int, Statistic] | None = None,
) -> Saved:
    """Certify the first model in full, and the others, its front, by their error alone.

    `menus` has each rung's menu weights; `floor` is a depth and the least errors at that depth.
    """
    schema, rungs = rows.schema, rungs_for(rows, spec)
    first, *front = (
        tuned(Issuing(spec, schema, rungs[m.rung], m, counts.tallies[i], counts.subgroups[i], i))
        for i, m in enumerate(models)
    )
    errors = [claim for issuing in (first, *front) for claim in ErrorClaim.all_issued(issuing)]
    kinds = () if spec.lot_size else KINDS[1:]  # The other bounds assume independent draws.
    claims = [*errors, *(claim for kind in kinds for claim in kind.all_issued(first))]
    if floor is not None:
        claims.append(FloorClaim(together="floor", depth=floor[0]).issued(first, floor[1]))
    records = tuple(
        _record(rungs[index], design_rows, position_sum, menus[index] if menus else ())
        for index, (design_rows, position_sum) in enumerate(counts.design.tolist())
    )
    used = {name for model in models for name in used_columns(model.form)}
    seen = Seen(recorded(rows, used), rows.count, rows.group_count, fingerprint(counts.digests))
    saved = assemble(
        seen,
        [issuing.model.subject(seen.schema) for issuing in (first, *front)],
        claims,
        records,
        spec,
        lambda figure: growth_needed(figure, first),
    )
    baseline = None
    if schema.labels:
        commonest = int(counts.label_rows.argmax())
        others = rows.count - int(counts.label_rows[commonest])
        baseline = Baseline(label=schema.labels[commonest], errors=others)
    sketch = None if saved.version == 1 else sketch_of(rows, used_columns(first.model.form))
    return replace(
        saved,
        notices=tuple(rows.notices),
        baseline=baseline,
        curves=curves_of(first),
        sketch=sketch,
    )


def assemble(
    seen: Seen,
    models: Sequence[Subject],
    claims: Sequence[Claim],
    rungs: tuple[RungRecord, ...],
    spec: ClaimSpec,
    growth: Callable[[Figure], Fraction | None] | None = None,
) -> Saved:
    """The record of these claims. `growth` is that of `targets_of`, for its advice."""
    model, loss = models[0], model_loss(models[0], seen.schema)
    error = claims_behind(claims, spec.positive).get("error")
    is_undone = any(isinstance(claim, SequentialClaim) and claim.contradicted for claim in claims)
    certificate = Certificate(
        method=spec.method,
        task=spec.task,
        confidence=float(1 - spec.delta),
        rows=seen.rows,
        groups=seen.groups,
        rows_counted=error.rows if error else _rows_counted(claims),
        errors=None if error is None else error.errors,
        bits=None if error is None else error.bits,
        positive=spec.positive,
        cost=_number(spec.cost),
        half_width=None if model.half_width is None else float(model.half_width),
        by=spec.by,
        prevalence=_number(spec.prevalence),
        weight=spec.weight,
        max_weight=spec.max_weight,
        lot_size=spec.lot_size,
        tried=spec.tried,
        seed=spec.seed if spec.is_seeded else None,
        split_seed=None if spec.split_seed is None else f"{spec.split_seed:016x}",
        fingerprint=seen.fingerprint,
        claims=tuple(claims),
        assumptions=assumptions_of(spec, seen.schema),
        warnings=(CONTRADICTED,) * is_undone,
        **summary_of(claims, model.form, spec, loss),
    )
    return Saved(
        version=format_of(spec).version,
        release=__version__,
        model=model,
        certificate=certificate,
        targets=targets_of(spec, claims, loss, seen.groups or seen.rows, growth),
        schema=seen.schema,
        rungs=rungs,
        front=tuple(models[1:]),
    )


def spec_of(saved: Saved) -> ClaimSpec:
    """What a saved certificate was asked to claim. Its split's seed is as saved, not redone."""
    certificate = saved.certificate
    return ClaimSpec(
        certificate.method,
        Fraction(repr(certificate.claims[0].delta)),
        certificate.tried,
        certificate.seed or 0,
        certificate.positive,
        certificate.by,
        {target.figure: Fraction(repr(target.wanted)) for target in saved.targets},
        version=saved.version,
        task=certificate.task,
        cost=_written(certificate.cost),
        prevalence=_written(certificate.prevalence),
        weight=certificate.weight,
        max_weight=certificate.max_weight,
        lot_size=certificate.lot_size,
        split_seed=None if certificate.split_seed is None else int(certificate.split_seed, 16),
    )


def _rows_counted(claims: Sequence[Claim]) -> int:
    """With no claim on the error: the units of the class claims, the bands or the target."""
    whole = [claim for claim in claims if claim.subgroup is None and claim.side == "upper"]
    parts = next(filter(None, ([c for c in whole if c.kind == kind] for kind in _COUNTING)))
    per_label = {getattr(claim, "label", None): claim.rows for claim in parts}
    return sum(claim.rows for claim in parts) if None in per_label else sum(per_label.values())


_COUNTING = ("class", "band", "target", "figure")


def _number(value: Fraction | None) -> float | None:
    return None if value is None else float(value)


def _written(value: float | None) -> Fraction | None:
    return None if value is None else Fraction(repr(value))


def _record(rung: Rung, design_rows: int, position_sum: int, menu: Sequence[int]) -> RungRecord:
    return RungRecord(
        code=rung.code,
        share=str(rung.share),
        weight=str(rung.weight),
        design_rows=design_rows,
        position_sum=position_sum,
        menu=tuple(menu),
    )
