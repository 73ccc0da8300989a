"""What `fit` is asked to do. The command line reads it, so it imports nothing slow."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Literal, cast

from certlearn.families.registry import FAMILIES
from certlearn.support.errors import InputError
from certlearn.support.options import one_of, whole
from certlearn.tasks.options import ClaimOptions, above_zero, option

if TYPE_CHECKING:
    from certlearn.data.columns import Schema
    from certlearn.models.constraints import Constraints

METHODS = ("ladder", "occam", "holdout")
MAX_DEPTH, MAX_CONDITIONS = 8, 100


class _UsualFamily(str):
    """Equal to "auto", but known not to have been asked for."""


USUAL_FAMILY: str = _UsualFamily("auto")
"""The default of `family`: a points card for a risk, and else "auto"."""


def _names(given: object, option: str) -> tuple[str, ...]:
    """A check for no column, one, or several."""
    names = [] if given is None else [given] if isinstance(given, str) else given
    if not isinstance(names, Iterable):
        raise InputError(f"{option} takes a column's name, or several, got {given!r}.")
    return tuple(dict.fromkeys(map(str, names)))


@dataclass(frozen=True, kw_only=True)
class FitOptions(ClaimOptions):
    """All that a fit depends on, apart from the rows and their schema."""

    task: str = option(
        "classification",
        str,
        partial(one_of, choices=("classification", "regression", "risk")),
        "classification, regression, or risk (of a yes/no outcome).",
    )
    family: str = option(
        USUAL_FAMILY,
        str,
        lambda value, name: one_of(value, name, ("auto", *FAMILIES)),
        f"auto, or one of: {', '.join(FAMILIES)}. For a risk the default is score.",
    )
    method: Literal["ladder", "occam", "holdout"] = option(
        "ladder",
        str,
        partial(one_of, choices=METHODS),
        "ladder (usually tightest), occam (no rows set aside) or holdout.",
    )
    max_depth: int | None = option(
        None, int, partial(whole, most=MAX_DEPTH), "The deepest tree allowed. Default: 8."
    )
    max_conditions: int = option(
        15, int, partial(whole, most=MAX_CONDITIONS), "The most conditions or terms allowed."
    )
    increasing: tuple[str, ...] = option(
        (), list[str], _names, "A column with which the risk or the answer may only rise."
    )
    decreasing: tuple[str, ...] = option(
        (), list[str], _names, "A column with which the risk or the answer may only fall."
    )
    require: tuple[str, ...] = option((), list[str], _names, "A column that the model must use.")
    time_limit: float | None = option(
        None,
        float,
        partial(above_zero, meaning="in seconds"),
        "Stop searching after this many seconds.",
    )

    def __post_init__(self) -> None:
        if isinstance(self.family, _UsualFamily):
            object.__setattr__(self, "family", "score" if self.task == "risk" else "auto")
        super().__post_init__()

    def constraints(self, schema: "Schema") -> "Constraints":
        """What a model of this table must keep. Constraints that make no sense are refused."""
        from certlearn.certificate.spec import column_named, positive_label
        from certlearn.models.constraints import Constraints

        given = {"--increasing": self.increasing, "--decreasing": self.decreasing}
        rising, falling, required = (
            tuple(str(column_named(name, schema, flag)) for name in names)
            for flag, names in (given | {"--require": self.require}).items()
        )
        needs_positive = bool((rising or falling) and schema.labels)
        positive = positive_label(self.positive, schema, needed=True) if needs_positive else None
        constraints = Constraints(rising, falling, required, positive)
        constraints.check(schema)
        if len(set(required)) > self.max_conditions:
            raise InputError(
                f"Each of the {len(set(required))} required columns needs a condition of its own. "
                "Raise --max-conditions, or require fewer."
            )
        return constraints

    @property
    def depth_limit(self) -> int:
        return MAX_DEPTH if self.max_depth is None else self.max_depth

    def families(self, schema: "Schema") -> tuple[str, ...]:
        """The names of the families to search."""
        task = "regression" if schema.is_regression else self.task
        able = [name for name, family in FAMILIES.items() if task in family.tasks]
        if self.family == "auto":
            return tuple(name for name in able if FAMILIES[name].in_auto)
        if self.family not in able:
            raise InputError(
                f"{task.capitalize()} has no {self.family} family. "
                f"Use --family {' or '.join(able)}."
            )
        return (self.family,)

    def target_range(self, given: object) -> tuple[float, float] | None:
        """The `range` argument, which a mean error needs and no other task takes."""
        if self.task != "regression" and given is not None:
            raise InputError("--range is for regression. Add --task regression, or leave it out.")
        if self.task != "regression" and self.cover is not None:
            raise InputError("--cover is for regression. Add --task regression, or leave it out.")
        if self.task == "regression" and given is None and self.cover is None:
            raise InputError(
                "Regression needs --range LOW HIGH, the least and greatest that the target can "
                "ever be. Without a limit, one rare huge value could make the mean error anything; "
                "and a range read from these rows would not hold for future ones. An "
                "interval needs none: see --cover."
            )
        return cast(tuple[float, float] | None, given)
