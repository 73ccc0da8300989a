"""What `fit` is asked to do. The command line reads it, so it imports nothing slow."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Literal, cast

from certlearn.families.registry import FAMILIES
from certlearn.support.errors import InputError
from certlearn.support.options import one_of, whole
from certlearn.tasks.options import ClaimOptions, above_zero, option

if TYPE_CHECKING:
    from certlearn.data.columns import Schema

METHODS = ("ladder", "occam", "holdout")
MAX_DEPTH, MAX_CONDITIONS = 8, 100


@dataclass(frozen=True, kw_only=True)
class FitOptions(ClaimOptions):
    """All that a fit depends on, apart from the rows and their schema."""

    task: str = option(
        "classification",
        str,
        partial(one_of, choices=("classification", "regression")),
        "classification or regression.",
    )
    family: str = option(
        "auto",
        str,
        lambda value, name: one_of(value, name, ("auto", *FAMILIES)),
        f"auto, or one of: {', '.join(FAMILIES)}.",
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
    time_limit: float | None = option(
        None,
        float,
        partial(above_zero, meaning="in seconds"),
        "Stop searching after this many seconds.",
    )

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
                f"{task.capitalize()} has no {self.family} family. Use --family {able[0]}."
            )
        return (self.family,)

    def target_range(self, given: object) -> tuple[float, float] | None:
        """The `range` argument, which regression needs and no other task takes."""
        if self.task != "regression" and given is not None:
            raise InputError("--range is for regression. Add --task regression, or leave it out.")
        if self.task == "regression" and given is None:
            raise InputError(
                "Regression needs --range LOW HIGH, the least and greatest that the target can "
                "ever be. Without a limit, one rare huge value could make the mean error anything; "
                "and a range read from these rows would not hold for future ones."
            )
        return cast(tuple[float, float] | None, given)
