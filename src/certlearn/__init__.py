"""Small models that a person can read, with a proven ceiling on how often they are wrong.

Only the names in `__all__` are public. Each is imported on first use, to keep start-up quick.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.1"

_MODULES = ("bounds", "classes", "covers", "plots")
_HOMES = {
    "CertifiedClassifier": "estimators.certified",
    "CertifiedRegressor": "estimators.certified",
    "InputError": "support.errors",
    "Monitor": "api.monitor",
    "OptimalTreeClassifier": "estimators.optimal_tree",
    "audit": "api.audit",
    "certify": "api.certify",
    "closure": "api.learners",
    "compare": "api.compare",
    "complexity": "api.complexity",
    "erm": "api.learners",
    "export": "api.export",
    "fit": "api.fit",
    "load": "api.certified",
    "mdl": "api.learners",
    "memorizer": "api.learners",
    "plan": "api.plan",
    "predict": "api.predict",
    "report": "api.report",
    "shrink": "api.certified",
    "verify": "api.verify",
}
__all__ = [*_MODULES, *_HOMES]


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"certlearn.{name}")
    if name in _HOMES:
        return getattr(import_module(f"certlearn.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'certlearn' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)
