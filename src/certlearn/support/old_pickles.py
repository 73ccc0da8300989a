"""Stand-ins for the private classes that pickles of release 0.1.1 name.

A stand-in only holds the fields that it was pickled with. The estimators turn those into format 1
JSON and open that. The tables here describe that release, so they never change.
"""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

_MODULES = {
    "certlearn.api": "",
    "certlearn.api.certified": "Certified",
    "certlearn.api.monitor": "",
    "certlearn.bounds.peeking": "SequentialTest",
    "certlearn.certificate.saved": "Baseline Certificate Claim Pointer RungRecord Saved Search "
    "Subject Target",
    "certlearn.conditions": "",
    "certlearn.conditions.condition": "Condition",
    "certlearn.families.forms": "Branch Leaf Score Sum Term",
    "certlearn.families.model": "Model",
    "certlearn.jobs": "",
    "certlearn.jobs.sequential": "Tally",
    "certlearn.table": "",
    "certlearn.table.columns": "Field Schema",
}
_FIELDS = {
    "Baseline": "label errors",
    "Branch": "when then otherwise",
    "Certificate": "method confidence rows groups rows_counted errors bits error_upper error_floor "
    "positive sensitivity_lower specificity_lower precision_lower by tried seed fingerprint claims "
    "assumptions",
    "Claim": "kind together theorem model? label? rule? subgroup? depth? max_error? verdict? rows "
    "errors delta weight bits upper? lower?",
    "Condition": "column op cut? categories? missing?",
    "Field": "name kind exact_case? written?",
    "Leaf": "label",
    "Model": "family form schema",
    "Pointer": "column category row",
    "RungRecord": "code share weight design_rows position_sum menu",
    "Saved": "format version release model certificate targets notices baseline search schema "
    "rungs front",
    "Schema": "columns target labels? label_type range? group?",
    "Score": "intercept terms label?",
    "Search": "family max_depth max_conditions cost optimal stopped",
    "Subject": "family conditions text form rung entry? base? pointers?",
    "Sum": "scores otherwise?",
    "Target": "figure wanted reached met rows_needed",
    "Term": "weight column? fill? when?",
}
"""Each class's fields in order. The JSON leaves out one with a question mark if it is empty."""


class _StandIn:
    def __init__(self, *values: Any, **named: Any) -> None:
        self.__setstate__(named or values)

    def __setstate__(self, state: Any) -> None:
        names = _FIELDS.get(type(self).__name__, "").replace("?", "").split()
        vars(self).update(state if isinstance(state, dict) else zip(names, state, strict=False))


def old_json(value: Any) -> Any:
    """Part of an old pickle, as format 1 spells it."""
    if isinstance(value, tuple):
        return [old_json(item) for item in value]
    if (name := type(value).__name__) not in _FIELDS:
        return str(value) if name == "Decimal" else value
    content: dict[str, Any] = {"form": name.lower()} if name in ("Leaf", "Branch", "Sum") else {}
    for field in _FIELDS[name].split():
        key = field.removesuffix("?")
        item = getattr(value, key)
        empty = value.column is None if key == "fill" else item is False or item in (None, (), "")
        if key == field or not empty:
            content[key] = old_json(item)
    return content


class _Importer:
    """Supplies the modules that are gone. It is asked last, so it hides no real one."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name not in _MODULES:
            return None
        return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, _: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        _add_stand_ins(module)
        # A pickle names this one before a module that still exists but may have lost a class.
        if module.__name__ == "certlearn.api.monitor":
            _add_stand_ins(import_module("certlearn.bounds.peeking"))
            vars(module)["Monitor"] = import_module("certlearn").Monitor


def _add_stand_ins(module: ModuleType) -> None:
    for name in _MODULES[module.__name__].split():
        vars(module).setdefault(name, type(name, (_StandIn,), {}))


def install() -> None:
    """Let `pickle` import the old modules."""
    sys.meta_path.append(_Importer())
