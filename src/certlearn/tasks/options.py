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


def _as_written(value: object, _: str) -> str:
    """A check for a rate or an amount. Which it must be depends on the table."""
    return str(float(value) if isinstance(value, Fraction) else value)


def _amount(text: str, name: str) -> Fraction:
    try:
        return Fraction(repr(float(text)))
    except ValueError:
        raise InputError(f"{name} must be a number in the range's units, got {text!r}.") from None


def switch(value: object, name: str) -> bool:
    """A check for True or False."""
    if value not in (True, False):
        raise InputError(f"{name} must be True or False, got {value!r}.")
    return bool(value)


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
    min_npv: Fraction | None = option(
        None, str, rate, "Certify that this share of the rows cleared is truly negative."
    )
    cost: float | None = option(
        None,
        float,
        partial(above_zero, meaning="what a missed positive costs, in false alarms"),
        "What a missed positive costs, in false alarms.",
    )
    max_error: str | None = option(
        None, str, _as_written, "Certify this error: 0.05 or 5%, or with --range an amount."
    )
    abstain: bool = option(
        False, bool, switch, "Refer the hardest rows, so that the rest meet --max-error."
    )
    cover: Fraction | None = option(
        None, str, rate, "For a regression: an interval that covers this share of rows."
    )
    by: str | None = option(
        None, str, lambda name, _: str(name), "Also certify each subgroup of this column."
    )
    prevalence: Fraction | None = option(
        None, str, rate, "The true share of positives, if the classes were sampled unequally."
    )
    weight: str | None = option(
        None, str, lambda name, _: str(name), "The column of sampling weights."
    )
    max_weight: float | None = option(
        None,
        float,
        partial(above_zero, meaning="the most that any row's weight could be"),
        "The most that the way of sampling could give any row as its weight.",
    )
    seed: int = option(0, int, partial(whole, most=2**63 - 1), "Seed of every random choice.")
    tried: int = option(
        1, int, partial(whole, least=1), "Pay for this many runs of fit on the same rows."
    )

    @property
    def delta(self) -> Fraction:
        return 1 - self.confidence

    @property
    def class_goals(self) -> "dict[Figure, Fraction]":
        """The least value wanted of each figure that is about the positive label."""
        wanted: dict[Figure, Fraction | None] = {
            "sensitivity": self.min_sensitivity,
            "specificity": self.min_specificity,
            "precision": self.min_precision,
            "npv": self.min_npv,
        }
        return {figure: share for figure, share in wanted.items() if share is not None}

    @property
    def is_cost_sensitive(self) -> bool:
        """Whether a class target or a cost makes mistakes on one class matter more."""
        return bool(self.class_goals) or self.cost is not None

    def spec(self, method: "Method", schema: "Schema | None", *, risk: bool = False) -> "ClaimSpec":
        """The claims to make about a table with this schema, or about bare counts.

        With `risk`, they include those about a score: its bands, AUC and Brier score.
        """
        from certlearn.certificate.scope import refusal
        from certlearn.certificate.spec import ClaimSpec, column_named, positive_label

        has_labels = schema is not None and bool(schema.labels)
        is_about_positives = self.is_cost_sensitive or self.prevalence is not None or risk
        if not has_labels and (is_about_positives or self.positive is not None):
            raise InputError(
                "There are no classes here. Leave out --positive, --cost, --prevalence and the "
                "class targets."
            )
        positive = None
        if schema is not None and has_labels:
            if is_about_positives and len(schema.labels) < 2:
                raise InputError(
                    "A class target or a risk needs rows of two labels; these have one."
                )
            is_refused = risk and len(schema.labels) > 2  # Below, with the better reason.
            needed = is_about_positives and not is_refused
            positive = positive_label(self.positive, schema, needed=needed)
        spec = ClaimSpec(
            method,
            self.delta,
            self.tried,
            self.seed,
            positive,
            column_named(self.by, schema, "--by"),
            self._goals(schema),
            task="risk" if risk else "classification" if has_labels or not schema else "regression",
            cost=None if self.cost is None else Fraction(repr(self.cost)),
            prevalence=self.prevalence,
            weight=column_named(self.weight, schema, "--weight"),
            max_weight=self.max_weight,
        )
        if message := refusal(spec, schema):
            raise InputError(message)
        return spec

    def _goals(self, schema: "Schema | None") -> "dict[Figure, Fraction]":
        from certlearn.models.losses import loss_of

        goals = self.class_goals
        if self.abstain and self.max_error is None:
            raise InputError("--abstain needs --max-error, the error allowed among rows answered.")
        if self.max_error is not None:
            most = (_amount if loss_of(schema).has_units else rate)(self.max_error, "max_error")
            goals["answered error" if self.abstain else "error"] = most
        if self.cover is not None:
            goals["cover"] = self.cover
        return goals
