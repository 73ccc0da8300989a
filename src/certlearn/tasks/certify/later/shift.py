"""How far the model's inputs, bands and rules have shifted. It is merely seen, and no claim."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from certlearn.certificate.claims.base import Claim
from certlearn.certificate.claims.risk.band import BandClaim
from certlearn.certificate.claims.rule import RuleClaim
from certlearn.certificate.contents import Saved
from certlearn.certificate.statistic import Statistic
from certlearn.data.columns import Rows


@dataclass(frozen=True, slots=True)
class Shift:
    """The population stability index of a "column", or of the model's "bands" or "rules".

    `chance` is about what it would be if nothing had changed.
    """

    of: str
    name: str
    psi: float
    chance: float


def shifts_of(old: Saved, rows: Rows, counts: Mapping[Claim, Statistic]) -> tuple[Shift, ...]:
    """The largest first. `counts` has the later units behind each of the old claims."""
    whole = [claim for claim in counts if claim.subgroup is None and claim.side == "upper"]
    bands = [claim for claim in whole if isinstance(claim, BandClaim)]
    rules = [claim for claim in whole if isinstance(claim, RuleClaim)]
    found = []
    for name, claims in (("bands", bands), ("rules", rules)):
        # Under a declared prevalence, a band's claims are about its share of each class.
        by_class = name == "bands" and old.certificate.prevalence is not None
        pairs = [
            (c.errors, counts[c].errors) if by_class else (c.rows, counts[c].rows) for c in claims
        ]
        if len(pairs) > 1 and any(later for _, later in pairs):
            found.append(_shift(name, name, *zip(*pairs, strict=True)))
    read = {field.name for field in rows.schema.columns if field.kind != "dropped"}
    spreads = [s for s in old.sketch.spreads if s.column in read] if old.sketch else []
    parts = [[s.rows_of(block.by_name[s.column]) for s in spreads] for block in rows.blocks()]
    for spread, *later in zip(spreads, *parts, strict=True):
        if len(spread.rows) == len(later[0]):
            found.append(_shift("column", spread.column, spread.rows, np.sum(later, axis=0)))
    return tuple(sorted(found, key=lambda shift: -shift.psi))


def _shift(of: str, name: str, before: Sequence[float], after: Sequence[float]) -> Shift:
    """Half a row is added to each bin in use, so that an empty one has a logarithm."""
    counts = np.array([before, after], float).clip(0)
    counts = counts[:, counts.any(axis=0)] + 0.5
    old, new = counts / counts.sum(axis=1, keepdims=True)
    chance = (len(old) - 1) * (1 / counts.sum(axis=1)).sum()
    return Shift(of, name, float((new - old) @ np.log(new / old)), float(chance))
