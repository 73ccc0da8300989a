"""The built-in classes, by the names that `--family` takes."""

import re
from typing import Any

from certlearn.lectures.classes.base import SearchableClass
from certlearn.lectures.classes.boxes import Boxes
from certlearn.lectures.classes.halfspaces import Halfspaces
from certlearn.lectures.classes.line import Intervals, Thresholds
from certlearn.lectures.classes.own import EstimatorClass, HypothesisClass, OwnClass
from certlearn.lectures.classes.trees import Stumps, Trees
from certlearn.support.errors import InputError
from certlearn.support.options import one_of

_NAMED: dict[str, SearchableClass[Any]] = {
    "threshold": Thresholds(),
    "threshold-below": Thresholds("below"),
    "two-way-threshold": Thresholds("both"),
    "interval": Intervals(),
    "box": Boxes(),
    "halfspace": Halfspaces(),
    "stump": Stumps(),
    "tree": Trees(),
}


def class_of(family: object, max_depth: int | None = None) -> SearchableClass[Any]:
    """A class from `certlearn.classes` or its name, a subclass's instance, or an estimator."""
    if max_depth is not None and family != "tree" and (family, max_depth) != ("stump", 1):
        raise InputError("max_depth is for the family 'tree'. Leave it out, or choose that family.")
    if isinstance(family, SearchableClass):
        return family
    if isinstance(family, HypothesisClass):
        return OwnClass(family)
    if hasattr(family, "fit") and hasattr(family, "predict") and not isinstance(family, type):
        return OwnClass(EstimatorClass(family))
    if not isinstance(family, str):
        raise InputError(
            "family must be a name such as 'box', or an object such as classes.Boxes(), "
            f"MyHypothesisClass() or a scikit-learn classifier; got {family!r:.60}."
        )
    if union := re.fullmatch(r"(\d{1,9})-intervals", family):
        return Intervals(int(union[1]))
    return (
        _NAMED[one_of(family, "family", tuple(_NAMED))] if max_depth is None else Trees(max_depth)
    )
