"""A saved model on later rows: whether they are new, and whether they refute its old ceiling."""

from dataclasses import dataclass
from fractions import Fraction

from certlearn import bounds
from certlearn.certificate.contents import Saved
from certlearn.data.fingerprint import block_digest, fingerprint
from certlearn.data.options import FileOptions
from certlearn.data.reading import Source, read_rows_as
from certlearn.models.losses import is_binomial
from certlearn.support.errors import InputError
from certlearn.support.rounding import rounded_down


@dataclass(frozen=True, slots=True)
class Drift:
    """The old ceiling beside a floor on the true error of the later rows' source.

    The floor is a separate claim (`binomial-lower`, or its kl form). If nothing has changed and
    the old ceiling is true, it is refuted with a chance of at most δ.
    """

    old_upper: float
    error_lower: float

    @property
    def refuted(self) -> bool:
        return self.error_lower > self.old_upper


def drift_of(old: Saved, new: Saved) -> Drift:
    assert new.schema is not None
    claim = new.certificate.claims[0]
    delta = Fraction(repr(claim.delta))
    if is_binomial(new.schema):
        lower = bounds.binomial_lower(int(claim.errors), claim.rows, delta, claim.bits)
    else:
        lower = bounds.kl_lower(Fraction(claim.errors) / claim.rows, claim.rows, delta, claim.bits)
    return Drift(old.certificate.error_upper or 0.0, rounded_down(new.loss.in_units(lower)))


def refuse_old_rows(old: Saved, table: Source, file: FileOptions) -> None:
    """Refuse a table that is, or starts with, the one that the saved file was issued for.

    Old rows in another order cannot be told from new ones: the file keeps only a fingerprint.
    """
    assert old.schema is not None
    try:
        rows = read_rows_as(table, old.schema, file=file, new_labels=True)
    except InputError:  # It lacks a column of the old table, so there is nothing to compare.
        return
    count, digests = old.certificate.rows, []
    for block in rows.blocks():
        if block.start >= count:
            break
        digests.append(block_digest(block.take(slice(count - block.start))))
    if fingerprint(digests) == old.certificate.fingerprint:
        raise InputError(
            f"The first {count:,} rows of this table are the ones that the model was certified "
            "on, so they are no fresh test of it. Give only later rows, or check the old "
            "certificate with verify."
        )
