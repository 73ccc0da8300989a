"""What the estimators share to pickle: public names, plain values and the saved JSON.

Each public estimator sets `__module__ = "certlearn"`, so that its pickle names no private module.
"""

import inspect
from typing import Any

import msgspec
from sklearn.base import BaseEstimator


def restore(estimator: BaseEstimator, state: dict[str, Any]) -> None:
    """Set a pickle's attributes. A parameter that is newer than the pickle gets its default."""
    parameters = inspect.signature(type(estimator)).parameters.values()
    defaults = {p.name: p.default for p in parameters if p.default is not p.empty}
    BaseEstimator.__setstate__(estimator, defaults | state)


def with_model_as_json(state: dict[str, Any]) -> dict[str, Any]:
    """An estimator's attributes, with `model_` as text if it has one."""
    if "model_" not in state:
        return state
    return state | {"model_": msgspec.json.encode(state["model_"]).decode()}
