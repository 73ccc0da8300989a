"""How an option is declared, and the options that shape claims. It imports nothing slow.

An option is one field of one dataclass. Its flag, its check and its saved form follow from that.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from fractions import Fraction
from functools import partial
from math import inf
from typing import TYPE_CHECKING, Any, Self

from certlearn.support.errors import InputError, quoted
from certlearn.support.options import delta_of, rate, whole

if TYPE_CHECKING:
    from certlearn.certificate.rungs import Method
    from certlearn.certificate.spec import ClaimSpec, Figure
    from certlearn.data.columns import Schema


def option(default: object, flag_type: type, check: Callable[[Any, str], object], help: str) -> Any:
    """Declare a field of an `Options` class.

    Args:
        default: The default of the keyword and of the flag. If it is None, None is not checked.
        flag_type: What the command line turns the flag's text into.
        check: Given a value and the option's name, it returns the field's value or raises
            `InputError`. It must accept what it returns.
        help: What `--help` says.
    """
    return field(default=default, metadata={"flag_type": flag_type, "check": check, "help": help})


def above_zero(value: float, name: str, meaning: str) -> float:
    """A check for a finite number above 0."""
    if isinstance(value, str | bool) or not 0 < value < inf:
        raise InputError(f"{name} must be a number above 0 ({meaning}), got {value!r}.")
    return float(value)


@dataclass(frozen=True, kw_only=True)
class Options:
    """Fields made by `option`. They are checked whenever an instance is made."""

    def __post_init__(self) -> None:
        for each in fields(self):
            if (value := getattr(self, each.name)) is not None or each.default is not None:
                object.__setattr__(self, each.name, each.metadata["check"](value, each.name))

    @classmethod
    def among(cls, arguments: Mapping[str, Any]) -> Self:
        """The options among a public function's arguments. Those that it lacks keep defaults."""
        return cls(**{f.name: arguments[f.name] for f in fields(cls) if f.name in arguments})

    def to_saved(self) -> dict[str, Any]:
        """Every option, as JSON values. A fraction is exact, written as "19/20"."""
        import msgspec

        saved: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(self, enc_hook=str))
        return saved

    @classmethod
    def from_saved(cls, saved: Mapping[str, Any]) -> Self:
        """The inverse of `to_saved`. An option newer than the file takes its default."""
        import msgspec

        if unknown := saved.keys() - {each.name for each in fields(cls)}:
            raise InputError(f"The saved option {quoted(min(unknown))} is unknown to this release.")
        try:
            return msgspec.convert(saved, cls, dec_hook=_fraction)
        except (msgspec.ValidationError, ZeroDivisionError) as error:
            raise InputError(f"The saved options are damaged: {error}") from None


def _fraction(_: type, text: object) -> Fraction:
    numerator, _slash, denominator = str(text).partition("/")
    return Fraction(int(numerator), int(denominator or 1))


@dataclass(frozen=True, kw_only=True)
class ClaimOptions(Options):
    """What to certify, whoever made the model."""

    confidence: Fraction = option(
        0.95,
        str,
        lambda value, _: 1 - delta_of(value),
        "How sure each claim must be: 0.95, 95 or 95%.",
    )
    positive: str | None = option(
        None, str, lambda label, _: str(label), "The label that sensitivity is about."
    )
    min_sensitivity: Fraction | None = option(
        None, str, rate, "Certify that this share of positives is found."
    )
    min_specificity: Fraction | None = option(
        None, str, rate, "Certify that this share of the rest is cleared."
    )
    min_precision: Fraction | None = option(
        None, str, rate, "Certify that this share of alarms is right."
    )
    cost: float | None = option(
        None,
        float,
        partial(above_zero, meaning="what a missed positive costs, in false alarms"),
        "What a missed positive costs, in false alarms.",
    )
    seed: int = option(0, int, partial(whole, most=2**63 - 1), "Seed of every random choice.")
    tried: int = option(
        1, int, partial(whole, least=1), "Pay for this many runs of fit on the same rows."
    )

    @property
    def delta(self) -> Fraction:
        return 1 - self.confidence

    @property
    def goals(self) -> "dict[Figure, Fraction]":
        """The least value wanted of each figure."""
        wanted: dict[Figure, Fraction | None] = {
            "sensitivity": self.min_sensitivity,
            "specificity": self.min_specificity,
            "precision": self.min_precision,
        }
        return {figure: share for figure, share in wanted.items() if share is not None}

    @property
    def is_cost_sensitive(self) -> bool:
        """Whether a class target or a cost makes mistakes on one class matter more."""
        return bool(self.goals) or self.cost is not None

    def spec(self, method: "Method", schema: "Schema") -> "ClaimSpec":
        """The claims to make about a table with this schema."""
        from certlearn.certificate.spec import ClaimSpec, positive_label

        if schema.is_regression and (self.is_cost_sensitive or self.positive is not None):
            raise InputError(
                "Regression has no classes. Leave out --positive, --cost and the class targets."
            )
        if self.is_cost_sensitive and len(schema.labels) < 2:
            raise InputError("A class target needs rows of at least two labels; these have one.")
        positive = positive_label(self.positive, schema, needed=self.is_cost_sensitive)
        return ClaimSpec(method, self.delta, self.tried, self.seed, positive, goals=self.goals)
