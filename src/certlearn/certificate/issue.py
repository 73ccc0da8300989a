"""Putting a certificate together: counts in, the saved record out."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from msgspec.structs import replace

from certlearn import __version__
from certlearn.certificate.assumptions import assumptions_of
from certlearn.certificate.candidate import Candidate, Subject, fixed, model_loss
from certlearn.certificate.claims.base import Claim, Issuing
from certlearn.certificate.claims.error import ErrorClaim
from certlearn.certificate.claims.floor import FloorClaim
from certlearn.certificate.claims.registry import KINDS
from certlearn.certificate.claims.sequential import SequentialClaim, Verdict
from certlearn.certificate.counting import Counter, Counts
from certlearn.certificate.figures import claim_behind, floor_of, targets_of
from certlearn.certificate.format.base import Format
from certlearn.certificate.format.registry import FORMATS, VERSION
from certlearn.certificate.rungs import Rung
from certlearn.certificate.saved import Baseline, Certificate, RungRecord, Saved
from certlearn.certificate.spec import ClaimSpec
from certlearn.certificate.tally import Count
from certlearn.data.columns import Rows, Schema
from certlearn.data.fingerprint import fingerprint
from certlearn.models.forms import BlackBox
from certlearn.support.parallel import Workers
from certlearn.support.rounding import rounded_up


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
    return format_of(spec).rungs(spec.method, rows.group_count or rows.count)


def issue_bare(count: Count, spec: ClaimSpec) -> Saved:
    """Certify a fixed model from its number of errors alone."""
    model, rungs = fixed(BlackBox("counts")), format_of(spec).rungs(spec.method, count.rows)
    claim = ErrorClaim(together="error", model=0).issued(
        Issuing(spec, None, rungs[0], model), count
    )
    records = (_record(rungs[0], 0, 0, ()),)
    return assemble(Seen(None, count.rows), [model.subject(None)], [claim], records, spec)


def issue_sequential(
    rows: Rows, model: Candidate, stop: Count, verdict: Verdict, spec: ClaimSpec, workers: Workers
) -> Saved:
    """Certify a sequential test of a fixed model that stopped after the first `stop.rows` rows."""
    rungs = rungs_for(rows, spec)
    digests = Counter([], rungs).count(rows, workers).digests
    wanted = float(spec.goals["error"])
    test = SequentialClaim(together="sequential", model=0, max_error=wanted, verdict=verdict)
    claim = test.issued(Issuing(spec, rows.schema, rungs[0], model), stop)
    seen = Seen(rows.schema, rows.count, None, fingerprint(digests))
    records = (_record(rungs[0], 0, 0, ()),)
    saved = assemble(seen, [model.subject(rows.schema)], [claim], records, spec)
    return replace(saved, notices=tuple(rows.notices))


def issue_counted(
    rows: Rows,
    models: Sequence[Candidate],
    counts: Counts,
    spec: ClaimSpec,
    menus: Sequence[Sequence[int]] = (),
    floor: tuple[int, Count] | None = None,
) -> Saved:
    """Certify the first model in full, and the others, its front, by their error alone.

    `menus` has each rung's menu weights; `floor` is a depth and the least errors at that depth.
    """
    schema, rungs = rows.schema, rungs_for(rows, spec)
    issuings = [
        Issuing(spec, schema, rungs[model.rung], model, index, counts.subgroups)
        for index, model in enumerate(models)
    ]
    claims = [
        claim.issued(issuing, claim.count(counts.tallies[issuing.index], counts.subgroups))
        for kind in KINDS
        for issuing in (issuings if kind is ErrorClaim else issuings[:1])
        for claim in kind.planned(issuing)
    ]
    if floor is not None:
        claims.append(FloorClaim(together="floor", depth=floor[0]).issued(issuings[0], floor[1]))
    records = tuple(
        _record(rungs[index], design_rows, position_sum, menus[index] if menus else ())
        for index, (design_rows, position_sum) in enumerate(counts.design.tolist())
    )
    seen = Seen(schema, rows.count, rows.group_count, fingerprint(counts.digests))
    saved = assemble(seen, [model.subject(schema) for model in models], claims, records, spec)
    baseline = None
    if schema.labels:
        commonest = int(counts.label_rows.argmax())
        others = rows.count - int(counts.label_rows[commonest])
        baseline = Baseline(label=schema.labels[commonest], errors=others)
    return replace(saved, notices=tuple(rows.notices), baseline=baseline)


def assemble(
    seen: Seen,
    models: Sequence[Subject],
    claims: Sequence[Claim],
    rungs: tuple[RungRecord, ...],
    spec: ClaimSpec,
) -> Saved:
    """The record of these claims, of which the first is the headline."""
    headline, loss = claims[0], model_loss(models[0], seen.schema)
    assert headline.upper is not None
    certificate = Certificate(
        method=spec.method,
        confidence=float(1 - spec.delta),
        rows=seen.rows,
        groups=seen.groups,
        rows_counted=headline.rows,
        errors=headline.errors,
        bits=headline.bits,
        error_upper=rounded_up(loss.in_units(headline.upper)),
        error_floor=next((claim.lower for claim in claims if claim.kind == "floor"), None),
        positive=spec.positive,
        sensitivity_lower=floor_of(claim_behind("sensitivity", claims, spec.positive)),
        specificity_lower=floor_of(claim_behind("specificity", claims, spec.positive)),
        precision_lower=floor_of(claim_behind("precision", claims, spec.positive)),
        by=spec.by,
        tried=spec.tried,
        seed=spec.seed if spec.method in ("ladder", "holdout") else None,
        fingerprint=seen.fingerprint,
        claims=tuple(claims),
        assumptions=assumptions_of(spec, seen.schema),
    )
    return Saved(
        version=format_of(spec).version,
        release=__version__,
        model=models[0],
        certificate=certificate,
        targets=targets_of(spec, claims, loss, seen.groups or seen.rows),
        schema=seen.schema,
        rungs=rungs,
        front=tuple(models[1:]),
    )


def spec_of(saved: Saved) -> ClaimSpec:
    """What a saved certificate was asked to claim."""
    certificate = saved.certificate
    return ClaimSpec(
        certificate.method,
        Fraction(repr(certificate.claims[0].delta)),
        certificate.tried,
        certificate.seed or 0,
        certificate.positive,
        certificate.by,
        {target.figure: Fraction(repr(target.wanted)) for target in saved.targets},
        saved.version,
    )


def _record(rung: Rung, design_rows: int, position_sum: int, menu: Sequence[int]) -> RungRecord:
    return RungRecord(
        code=rung.code,
        share=str(rung.share),
        weight=str(rung.weight),
        design_rows=design_rows,
        position_sum=position_sum,
        menu=tuple(menu),
    )
