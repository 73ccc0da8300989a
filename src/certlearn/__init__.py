"""Small models that a person can read, with a proven ceiling on how often they are wrong.

Only the names in `__all__` are public. Each is imported on first use, to keep start-up quick.
"""

from importlib import import_module
from typing import Any

from certlearn.support import old_pickles as _old_pickles

__version__ = "0.2.0.dev0"

_MODULES = ("bounds", "classes", "covers", "plots")
_HOMES = {
    "CertifiedClassifier": "estimators.certified",
    "CertifiedRegressor": "estimators.certified",
    "CertifiedRiskClassifier": "estimators.certified_risk",
    "InputError": "support.errors",
    "Monitor": "tasks.certify.sequential.monitor",
    "OptimalTreeClassifier": "estimators.optimal_tree.classifier",
    "RiskScoreClassifier": "estimators.risk_score",
    "audit": "tasks.audit.run",
    "certify": "tasks.certify.run",
    "closure": "lectures.learners.run",
    "compare": "tasks.compare.run",
    "complexity": "tasks.complexity.run",
    "erm": "lectures.learners.run",
    "export": "tasks.export.run",
    "fit": "tasks.fit.run",
    "load": "tasks.certified.result",
    "mdl": "lectures.learners.run",
    "memorizer": "lectures.learners.run",
    "plan": "tasks.plan.run",
    "predict": "tasks.predict.run",
    "report": "tasks.report.run",
    "shrink": "tasks.shrink.run",
    "verify": "tasks.verify.run",
}
__all__ = [*_MODULES, *_HOMES]

_old_pickles.install()


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"certlearn.{name}")
    if name in _HOMES:
        return getattr(import_module(f"certlearn.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'certlearn' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)
