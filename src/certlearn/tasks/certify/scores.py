"""Giving a score that was made elsewhere what it lacks: its bands, and cuts for a threshold."""

from dataclasses import replace as with_fields

import numpy as np
from msgspec.structs import replace

from certlearn.certificate.bands import banded
from certlearn.certificate.candidate import Candidate, spelled
from certlearn.certificate.claims.base import bits_up
from certlearn.certificate.contents import Saved
from certlearn.certificate.counting import weights_of
from certlearn.certificate.cuts import needs_cuts, preset_cuts
from certlearn.certificate.issue import issue, rungs_for, seeded
from certlearn.certificate.sample import Sample, sample_of
from certlearn.certificate.spec import ClaimSpec
from certlearn.data.columns import Dataset, Rows
from certlearn.models.forms import BlackBox, Scored, Sum, scores_of
from certlearn.models.model import Model
from certlearn.support.arrays import Floats, Mask
from certlearn.support.errors import InputError, quoted
from certlearn.support.parallel import Workers
from certlearn.tasks.certify.options import CertifyOptions

FEWEST_OF_A_LABEL = 5
"""With fewer, not even a perfect score is shown to rank better than chance at 95% confidence."""
_REVERSED_AUC = 0.4


def column_score(scorer: BlackBox, rows: Rows, options: CertifyOptions) -> Scored:
    """Scores from 0 to 1 are taken for risks, and others for a mere ranking.

    That choice only adds claims and moves no other, so every row may have a say in it.
    """
    positive = str(options.spec("reserved", rows.schema, risk=True).positive)
    (otherwise,) = (label for label in rows.schema.labels if label != positive)
    columns = (block.by_name[str(scorer.column)].values for block in rows.blocks())
    is_ranking = any(((scores < 0) | (scores > 1)).any() for scores in columns)
    return Scored(scorer, positive, otherwise, link="none" if is_ranking else "identity")


def fixed_score(
    rows: Rows, model: Candidate, options: CertifyOptions, workers: Workers
) -> tuple[Candidate, ClaimSpec]:
    """A fixed score and its claims. Rows are reserved only if it needs bands or cuts."""
    form, spec = model.form, options.spec("fixed", rows.schema, risk=True)
    assert isinstance(form, Scored)
    is_tuned = _is_tuned(form, spec)
    if _has_bands(form) and not (is_tuned and needs_cuts(spec)):
        return with_fields(model, tuned=is_tuned), spec
    spec = seeded(with_fields(spec, method="reserved"), rows, workers)
    return designed(rows, model, spec), spec


def designed(rows: Rows, model: Candidate, spec: ClaimSpec) -> Candidate:
    """A fixed score with the bands and cuts that it lacks, from the reserved rows alone."""
    form = model.form
    assert isinstance(form, Scored)
    is_tuned = _is_tuned(form, spec)
    (rung,) = rungs_for(rows, spec)
    sample = sample_of(rows, [rung], spec.split_seed or 0)
    design, units = _outcomes(form, sample, sample.design(rung), spec), sample.counted_units(rung)
    if not _has_bands(form):
        form = banded(form, *design, units, spec.prevalence)
    cuts = preset_cuts(*design, spec, units) if is_tuned else ()
    return with_fields(model, form=form, tuned=is_tuned, cuts=cuts)


def spelled_score(
    rows: Rows, sample: Sample, model: Model, spec: ClaimSpec, workers: Workers
) -> Candidate:
    """A score that these rows may have shaped. They place what it lacks, and all is spelled."""
    form = model.form
    assert isinstance(form, Scored)
    if not isinstance(form.scorer, Sum):
        raise InputError(
            "Only a score that is a card or a sum can be paid for by its length. Add --fixed if "
            "it was fixed before these rows were seen."
        )
    seen = _outcomes(form, sample, sample.data, spec)
    if not _has_bands(form):
        form = banded(form, *seen, sample.units, spec.prevalence)
    candidate = spelled(model.family, form, sample)
    if not (_is_tuned(form, spec) and needs_cuts(spec)):
        return with_fields(candidate, tuned=_is_tuned(form, spec))
    # These cuts are not preset, so they start no test, and only serve to find the one to spell.
    cuts = preset_cuts(*seen, spec, sample.units, bits_up(candidate.mass))
    forms = (replace(form, threshold=cut.threshold, refer_from=cut.refer_from) for cut in cuts)
    dearest = min(spelled(model.family, at_cut, sample).mass for at_cut in forms)
    trial = with_fields(
        candidate,
        mass=dearest * len(cuts),
        tuned=True,
        cuts=tuple(replace(cut, weight=0) for cut in cuts),
    )
    chosen = issue(rows, trial, spec, workers)[0].model.form
    assert isinstance(chosen, Scored)
    return spelled(model.family, chosen, sample)


def refuse_too_few(saved: Saved) -> None:
    assert saved.schema is not None and saved.baseline is not None
    if (count := saved.baseline.errors) < FEWEST_OF_A_LABEL:
        (rare,) = (label for label in saved.schema.labels if label != saved.baseline.label)
        raise InputError(
            f"The label {quoted(rare)} is on only {count} of these rows, too few to say anything "
            f"of a score. Give rows with at least {FEWEST_OF_A_LABEL}, and better 100."
        )


def direction_notice(saved: Saved) -> str | None:
    seen = next((curve.auc for curve in saved.curves if curve.subgroup is None), None)
    if seen is None or seen > _REVERSED_AUC:
        return None
    return (
        f"This score ranks {quoted(str(saved.certificate.positive))} below the other label. A "
        "higher score must mean the positive one: check --positive, or negate the score."
    )


def _has_bands(form: Scored) -> bool:
    return bool(form.edges or form.risks)


def _is_tuned(form: Scored, spec: ClaimSpec) -> bool:
    return form.threshold is None and (bool(spec.goals) or spec.cost is not None)


def _outcomes(
    form: Scored, sample: Sample, data: Dataset, spec: ClaimSpec
) -> tuple[Floats, Mask, Floats | None]:
    """The scores of some rows of the sample, which are positive, and any weights."""
    weights = None
    if spec.weight is not None:
        weights_of(sample.data, spec, sample.positions)  # It names the row of a bad one.
        weights = data.by_name[spec.weight].values
    elif data.groups is not None:
        weights = 1 / np.bincount(data.groups)[data.groups]
    positive = data.target.values == data.schema.labels.index(form.positive)
    return scores_of(form.scorer, data.by_name, data.count), positive, weights
