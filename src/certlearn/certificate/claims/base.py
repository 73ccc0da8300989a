"""What all claims share: some units, a loss in [0, 1] on each, and a share of δ."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from dataclasses import replace as with_fields
from decimal import Context, Decimal
from fractions import Fraction
from functools import lru_cache
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import msgspec
from msgspec.structs import replace

from certlearn.bounds.inverses import binomial_lower
from certlearn.certificate.candidate import Candidate
from certlearn.certificate.rungs import Rung
from certlearn.certificate.spec import ClaimSpec
from certlearn.certificate.statistic import SavedWitness, Statistic
from certlearn.certificate.tally import Tally
from certlearn.data.columns import Schema
from certlearn.models.forms import Scored
from certlearn.support.errors import quoted
from certlearn.support.rounding import rounded_down

Side = Literal["upper", "lower"]
_RELEASED_FIELDS = {"label", "rule", "depth", "max_error", "verdict"}


@dataclass(frozen=True, slots=True, eq=False)
class Issuing:
    """A model and its counted rows, about which claims are being made.

    `schema` and `tally` are None when only counts are known. `index` is 0 for the saved model and
    i for the i-th of its front. The subgroup of rows with a missing value is named "".
    """

    spec: ClaimSpec
    schema: Schema | None
    rung: Rung
    model: Candidate
    tally: Tally | None = None
    subgroups: Mapping[str, Tally] = field(default_factory=dict)
    index: int = 0

    @property
    def labels(self) -> tuple[str, ...]:
        return self.schema.labels if self.schema else ()

    @property
    def has_answers(self) -> bool:
        """Whether the model gives labels. A mere ranking with no threshold gives none."""
        form = self.model.form
        return bool(self.labels) and (not isinstance(form, Scored) or form.has_answers)

    @property
    def scopes(self) -> list[str | None]:
        """None, for all rows, and then each subgroup, that of missing values last."""
        return [None, *sorted(self.subgroups, key=lambda name: (not name, name))]

    def tally_in(self, subgroup: str | None) -> Tally:
        if subgroup is None:
            assert self.tally is not None
            return self.tally
        if subgroup not in self.subgroups:  # A table saved again may spell it in another case.
            subgroup = next((s for s in self.subgroups if s.lower() == subgroup.lower()), subgroup)
        return self.subgroups[subgroup]

    def with_model(self, model: Candidate) -> "Issuing":
        """The same scores or numbers under another threshold or half-width."""
        assert self.tally is not None
        subgroups = {name: with_fields(t, form=model.form) for name, t in self.subgroups.items()}
        tally = with_fields(self.tally, form=model.form)
        return with_fields(self, model=model, tally=tally, subgroups=subgroups)


class Claim(
    msgspec.Struct,
    frozen=True,
    kw_only=True,
    omit_defaults=True,
    forbid_unknown_fields=True,
    tag_field="kind",
):
    """A bound on a true mean loss, at level `delta` × 2^-`bits`. A subclass is a kind of claim.

    `bits` is the whole price: the preset `weight` of its kind and rung, and the model's length.
    Claims with the same `together` hold all at once; the others each hold separately. `model` is
    0 for the saved model and i for the i-th of the front. `rows` counts units, and `errors` is
    their summed loss; `weighted_mean` is the mean loss by weight, in a weighted sample. The bound
    is `upper` or `lower`, as `side` says. A claim that is only planned has no figures yet.
    """

    together: str = ""
    theorem: str = ""
    model: int | None = None
    subgroup: str | None = None
    side: Side = "upper"
    rows: int = -1
    errors: int | float = -1
    weighted_mean: float | None = None
    delta: float = -1.0
    weight: str = ""
    bits: float = -1.0
    upper: float | None = None
    lower: float | None = None
    witness: SavedWitness | None = None

    binomial_theorem: ClassVar[str] = "per-leaf"

    # ---- What a kind says for itself ----

    @property
    def about(self) -> str:
        """What it bounds, in a few words."""
        raise NotImplementedError

    @property
    def among(self) -> str:
        """The units that it is about."""
        return "all"

    @classmethod
    def planned(cls, issuing: Issuing) -> Iterable[Self]:
        """The claims of this kind to make. No count may enter the choice."""
        return ()

    def statistic(self, tally: Tally, issuing: Issuing) -> Statistic:
        """Its units and their losses; for a floor, 1 − each loss."""
        raise NotImplementedError

    def share(self, issuing: Issuing) -> Fraction:
        """Its part of its rung's δ. In one set, share × mass must sum to at most 1."""
        return Fraction(1)

    def mass(self, issuing: Issuing) -> Fraction:
        """2^-bits of all that it depends on: by default the model, and its threshold."""
        return issuing.model.mass * issuing.model.cut_mass

    def rests_on_design(self, issuing: Issuing) -> bool:
        """Whether rows reserved beside a fixed score shaped what it is about, and cannot count."""
        form = issuing.model.form
        by_bands = isinstance(form, Scored) and form.link == "bands" and form.threshold is None
        return bool(issuing.model.cuts) or by_bands

    # ---- What follows from that ----

    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag)

    @property
    def name(self) -> str:
        if self.subgroup is None:
            return self.about
        return f"{self.about} in {quoted(self.subgroup) if self.subgroup else '(missing)'}"

    @property
    def seen(self) -> float:
        """The mean loss on its counted units."""
        return self.errors / max(self.rows, 1) if self.weighted_mean is None else self.weighted_mean

    @classmethod
    def all_issued(cls, issuing: Issuing) -> list[Self]:
        return [claim.issued(issuing, claim.count(issuing)) for claim in cls.planned(issuing)]

    def count(self, issuing: Issuing) -> Statistic:
        tally = issuing.tally_in(self.subgroup)
        return self.statistic(tally.unreserved if self.rests_on_design(issuing) else tally, issuing)

    def price(self, issuing: Issuing) -> tuple[Fraction, float]:
        """Its preset weight, and its whole price in bits."""
        weight = self.share(issuing) * issuing.rung.weight / issuing.spec.tried
        return weight, bits_up(weight * self.mass(issuing))

    def bounded(self, count: Statistic, issuing: Issuing, bits: float) -> Self:
        delta = issuing.spec.delta
        if self.side == "lower" and count.is_binomial:
            errors = count.rows - int(count.errors)
            return replace(self, lower=binomial_lower(errors, count.rows, delta, bits))
        upper, witness = count.ceiling(delta, bits)
        if self.side == "lower":
            return replace(self, lower=rounded_down(1 - Fraction(upper)), witness=witness)
        return replace(self, upper=upper, witness=witness)

    def issued(self, issuing: Issuing, count: Statistic) -> Self:
        """The planned claim, with its counts, its price and its bound."""
        weight, bits = self.price(issuing)
        errors, seen = count.errors, None if count.weights is None else count.seen
        if self.side == "lower":
            rest = count.rows - Fraction(errors)
            errors = int(rest) if isinstance(errors, int) else max(rounded_down(rest), 0.0)
            seen = None if seen is None else 1 - seen
        theorem = "mean" if count.weights is None else "ratio"
        if issuing.schema is not None and issuing.schema.group is not None:
            theorem = "grouped"
        counted = replace(
            self,
            theorem=self.binomial_theorem if count.is_binomial else theorem,
            rows=count.rows,
            errors=errors,
            weighted_mean=seen,
            delta=float(issuing.spec.delta),
            weight=str(weight),
            bits=bits,
        )
        return counted.bounded(count, issuing, bits)

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            """Programs may ask any claim for these fields, which only some kinds have."""
            if name in _RELEASED_FIELDS:
                return None
            raise AttributeError(name)


@lru_cache(maxsize=64)
def bits_up(mass: Fraction) -> float:
    """-log2(mass), never below the truth; exact for a power of two."""
    if mass.numerator == 1 and mass.denominator.bit_count() == 1:
        return float(mass.denominator.bit_length() - 1)
    exact = Context(prec=40, Emax=10**9, Emin=-(10**9))
    ratio = exact.divide(Decimal(mass.denominator), Decimal(mass.numerator))
    return math.nextafter(float(exact.divide(exact.ln(ratio), _LN_2)), math.inf)


_LN_2 = Context(prec=40).ln(2)
