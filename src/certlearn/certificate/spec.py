"""What a certificate is asked to claim, and the preset part of δ that each claim gets."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from fractions import Fraction
from typing import Literal

from certlearn.certificate.rungs import Method
from certlearn.data.columns import Schema, text_key
from certlearn.data.read.raw import match_name
from certlearn.support.errors import InputError, quoted, suggestion
from certlearn.support.rounding import rounded_down

Task = Literal["classification", "regression", "risk"]
Figure = Literal[
    "error",
    "sensitivity",
    "specificity",
    "precision",
    "npv",
    "f1",
    "cost",
    "answered error",
    "coverage",
    "cover",
]
CEILINGS: tuple[Figure, ...] = ("error", "cost", "answered error")
"""The figures for which lower is better. Each other is 1 − a mean loss, or rises with that."""
MONOTONE: tuple[Figure, ...] = ("sensitivity", "specificity", "cover")
"""The figures that move one way as the threshold or the half-width grows."""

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
    """All that is fixed about a certificate before its rows are counted.

    Attributes:
        seed: The user's seed.
        goals: The figures wanted: a most for those in `CEILINGS`, a least for the others.
        version: The format whose presets apply, if it is not the newest.
        cost: What a missed positive costs, in false alarms.
        prevalence: The true share of positives, if the classes were sampled at different rates.
        weight: The column of sampling weights, none of which can exceed `max_weight`.
        lot_size: The size of the finite lot that the rows were drawn from.
        split_seed: The seed of the units' hashes. `issue.seeded` works it out from the table.
    """

    method: Method
    delta: Fraction = Fraction(1, 20)
    tried: int = 1
    seed: int = 0
    positive: str | None = None
    by: str | None = None
    goals: Mapping[Figure, Fraction] = field(default_factory=dict)
    _: KW_ONLY
    version: int | None = None
    task: Task = "classification"
    cost: Fraction | None = None
    prevalence: Fraction | None = None
    weight: str | None = None
    max_weight: float | None = None
    lot_size: int | None = None
    split_seed: int | None = None

    @property
    def is_seeded(self) -> bool:
        """Whether the units' hashes matter: for a split, or to deal the blocks of an AUC."""
        return self.method in ("ladder", "holdout", "reserved") or self.task == "risk"

    @property
    def tested(self) -> tuple[Figure, ...]:
        """The goals that get claims of their own. The others are read off the usual claims.

        Under a declared prevalence a precision or an NPV follows from the two classes' claims,
        and then so do all the goals, so that they hold together.
        """
        figures = tuple(figure for figure in self.goals if figure != "error")
        is_derived = self.prevalence is not None and not set(self.goals) <= set(MONOTONE)
        return () if is_derived else figures

    @property
    def ladder(self) -> str:
        """Which of a format's ladders applies. A test along cuts needs rows to count, and δ."""
        has_run = self.task != "risk" and bool({"precision", "npv"} & set(self.tested))
        return "run of cuts" if has_run else self.task

    @property
    def has_threshold(self) -> bool:
        """Whether a class target, a cost or a referral says where to cut a score."""
        return bool(self.goals.keys() - {"error", "cover"}) or self.cost is not None

    @property
    def is_decision(self) -> bool:
        """Whether models are judged by something other than a claim on their own error."""
        return self.has_threshold or "cover" in self.goals or self.prevalence is not None

    @property
    def to_lower(self) -> tuple[Figure, ...]:
        """The figures whose losses are to be least, once the targets are met.

        That is the cost, the share referred, or the error on the class that no target protects.
        """
        if self.cost is not None or "answered error" in self.goals:
            return ("coverage" if self.cost is None else "cost",)
        given_up: dict[Figure, Figure] = {
            "sensitivity": "specificity",
            "npv": "specificity",
            "specificity": "sensitivity",
            "precision": "sensitivity",
        }
        return tuple({given_up[f]: None for f in self.goals if f in given_up}) or ("error",)

    def allowed(self, figure: Figure) -> float:
        """The most mean loss that meets a goal, whether that is read as a decimal or a float."""
        readings = self.goals[figure], Fraction(float(self.goals[figure]))
        return rounded_down(min(readings) if figure in CEILINGS else 1 - max(readings))

    def states_auc(self, schema: Schema) -> bool:
        """`auc` is proven for independent rows of equal weight only."""
        return self.task == "risk" and schema.group is None and self.weight is None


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


def column_named(asked: str | None, schema: Schema | None, flag: str) -> str | None:
    """The schema's spelling of a column that a claim reads."""
    if asked is None:
        return None
    fields = schema.columns if schema else ()
    kept = [f.name for f in fields if f.kind != "dropped" and schema and f.name != schema.group]
    if (name := match_name(asked, kept)) is None:
        raise InputError(
            f"{flag} needs a column that is neither dropped, the group nor the target, and there "
            f"is none named {quoted(asked)}. " + suggestion(asked, kept)
        )
    return name


def _number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None
