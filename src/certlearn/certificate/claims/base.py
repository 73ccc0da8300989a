"""What all claims share: some units, a loss in [0, 1] on each, and a share of δ."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from decimal import Context, Decimal
from fractions import Fraction
from functools import lru_cache
from typing import TYPE_CHECKING, Any, ClassVar, Self

import msgspec
from msgspec.structs import replace

from certlearn import bounds
from certlearn.certificate.candidate import Candidate
from certlearn.certificate.rungs import Rung
from certlearn.certificate.spec import ClaimSpec
from certlearn.certificate.tally import Count, Tally
from certlearn.data.columns import Schema
from certlearn.models.losses import is_binomial

_RELEASED_FIELDS = {"label", "rule", "subgroup", "depth", "max_error", "verdict"}


@dataclass(frozen=True, slots=True, eq=False)
class Issuing:
    """What claims are being made about. `schema` is None when only counts are known.

    `index` is 0 for the saved model and i for the i-th of its front.
    """

    spec: ClaimSpec
    schema: Schema | None
    rung: Rung
    model: Candidate
    index: int = 0
    subgroups: Mapping[str | None, Tally] = field(default_factory=dict)

    @property
    def labels(self) -> tuple[str, ...]:
        return self.schema.labels if self.schema else ()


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
    their summed loss. A claim that is only planned has none of these figures yet.
    """

    together: str = ""
    theorem: str = ""
    model: int | None = None
    rows: int = -1
    errors: int | float = -1
    delta: float = -1.0
    weight: str = ""
    bits: float = -1.0
    upper: float | None = None
    lower: float | None = None

    binomial_theorem: ClassVar[str] = "per-leaf"

    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag)

    @property
    def name(self) -> str:
        """What it bounds, as a table of claims lists it."""
        raise NotImplementedError

    @property
    def among(self) -> str:
        """The units that it is about."""
        return "all"

    @classmethod
    def planned(cls, issuing: Issuing) -> Iterable[Self]:
        """The claims of this kind to make about the saved model. No count may enter the choice."""
        return ()

    def count(self, tally: Tally, subgroups: Mapping[str | None, Tally]) -> Count:
        """Its units and their losses, from its model's tally."""
        raise NotImplementedError

    def share(self, issuing: Issuing) -> Fraction:
        """Its part of δ. Over the claims of one set, share × mass must sum to at most 1."""
        return issuing.rung.weight

    def mass(self, issuing: Issuing) -> Fraction:
        return issuing.model.mass

    def bounded(self, count: Count, delta: Fraction, bits: float, binomial: bool) -> Self:
        if binomial:
            return replace(
                self, upper=bounds.binomial_upper(int(count.errors), count.rows, delta, bits)
            )
        return replace(self, upper=bounds.kl_upper(count.mean, count.rows, delta, bits))

    def issued(self, issuing: Issuing, count: Count) -> Self:
        """The planned claim, with its counts, its price and its bound."""
        spec, schema = issuing.spec, issuing.schema
        weight, binomial = self.share(issuing) / spec.tried, is_binomial(schema)
        bits = bits_up(weight * self.mass(issuing))
        theorem = "grouped" if schema and schema.group else "occam-kl"
        return replace(
            self.bounded(count, spec.delta, bits, binomial),
            theorem=self.binomial_theorem if binomial else theorem,
            rows=count.rows,
            errors=count.errors,
            delta=float(spec.delta),
            weight=str(weight),
            bits=bits,
        )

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
    return math.nextafter(float(exact.divide(exact.ln(ratio), exact.ln(2))), math.inf)
