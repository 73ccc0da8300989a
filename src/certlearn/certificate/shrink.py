"""Taking a smaller model from a certificate's front. Its claim was made with all the others."""

from dataclasses import replace as with_fields

from msgspec.structs import replace

from certlearn.certificate.claims.floor import FloorClaim
from certlearn.certificate.contents import Saved
from certlearn.certificate.issue import Seen, assemble, spec_of
from certlearn.support.errors import InputError


def shrunk(saved: Saved, max_conditions: int) -> Saved:
    """The best model of at most so many conditions. Class and rule claims do not carry over."""
    if saved.model.conditions <= max_conditions:
        return saved
    certificate, subjects = saved.certificate, saved.subjects
    fitting = [
        claim
        for claim in certificate.claims
        if claim.kind == "error" and subjects[claim.model or 0].conditions <= max_conditions
    ]
    if not fitting:
        raise InputError(
            f"This file holds no model of {max_conditions} conditions or fewer. Run fit with "
            f"--max-conditions {max_conditions}, and pay for the second run with --tried 2."
        )
    fitting.sort(key=lambda claim: claim.upper or 0.0)
    claims = [replace(claim, model=place) for place, claim in enumerate(fitting)]
    smaller = assemble(
        Seen(saved.schema, certificate.rows, certificate.groups, certificate.fingerprint),
        [subjects[claim.model or 0] for claim in fitting],
        [*claims, *certificate.of_kind(FloorClaim)],
        saved.rungs,
        with_fields(spec_of(saved), goals={}, cost=None, by=None),
    )
    search = saved.search and replace(saved.search, optimal=False)
    kept = {"release": saved.release, "notices": saved.notices, "baseline": saved.baseline}
    return replace(smaller, search=search, file=saved.file, sketch=saved.sketch, **kept)
