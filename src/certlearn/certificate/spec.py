"""What a certificate is asked to claim, and the preset part of δ that each claim gets."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal

from certlearn.certificate.rungs import Method
from certlearn.data.columns import Schema, text_key
from certlearn.support.errors import InputError, quoted, suggestion

Figure = Literal["error", "sensitivity", "specificity", "precision"]

_USUAL_POSITIVES = {
    frozenset(pair): pair[1]
    for pair in (
        ("0", "1"),
        ("0.0", "1.0"),
        ("-1", "1"),
        ("-1", "+1"),
        ("-1.0", "1.0"),
        ("no", "yes"),
        ("n", "y"),
        ("false", "true"),
        ("negative", "positive"),
    )
}


@dataclass(frozen=True, slots=True)
class ClaimSpec:
    """`goals` are the figures wanted: a most for "error", a least for the others.

    `version` is the format whose presets apply, if it is not the newest.
    """

    method: Method
    delta: Fraction = Fraction(1, 20)
    tried: int = 1
    seed: int = 0
    positive: str | None = None
    by: str | None = None
    goals: Mapping[Figure, Fraction] = field(default_factory=dict)
    version: int | None = None

    def class_kinds(self, labels: int) -> tuple[str, ...]:
        """The kinds of claim about classes that hold together, each with an equal part of δ."""
        kinds = ["class"]
        if labels > 2 and self.positive is not None:
            kinds.append("rest")
        if "precision" in self.goals and self.goals.keys() & {"sensitivity", "specificity"}:
            kinds.append("precision")
        return tuple(kinds)


def positive_label(asked: object, schema: Schema, *, needed: bool = False) -> str | None:
    """The label that `asked` names, or else the usual positive of two (1, yes, true)."""
    by_key = {text_key(label, schema.target.exact_case): label for label in schema.labels}
    if asked is None:
        usual = _USUAL_POSITIVES.get(frozenset(map(text_key, schema.labels)))
        label = next((label for label in schema.labels if text_key(label) == usual), None)
        if label is None and needed:
            raise InputError(
                "Say which label is the positive one with --positive. "
                + suggestion("", schema.labels)
            )
        return label
    text = str(asked).strip()
    if (key := text_key(text, schema.target.exact_case)) in by_key:
        return by_key[key]
    if schema.label_type in ("integer", "float"):
        for label in schema.labels:
            if (number := _number(label)) is not None and number == _number(text):
                return label
    raise InputError(
        f"No row has the label {quoted(text)} in {quoted(schema.target.name)}. "
        + suggestion(text, schema.labels)
    )


def _number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None
