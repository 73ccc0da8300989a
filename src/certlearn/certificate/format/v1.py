"""Format 1, frozen. Its split is seeded by the user's seed alone.

Its JSON is a part of format 2's. The keys listed here say which part: a file is read only if it has
no other key, and is written back with no other.
"""

from typing import Any

import msgspec

from certlearn.certificate.contents import Saved
from certlearn.certificate.format.base import Format
from certlearn.certificate.rungs import Ladders

LADDERS: Ladders = (
    (30, 48, ((40, 16),)),
    (150, 4, ((35, 30), (50, 30))),
    (600, 1, ((33, 21), (33, 21), (33, 21))),
    (2_000, 1, ((33, 21), (33, 21), (50, 21))),
    (20_000, 1, ((33, 23), (50, 22), (65, 18))),
    (100_000, 1, ((20, 21), (33, 22), (55, 20))),
    (float("inf"), 1, ((10, 21), (40, 42))),
)

# For each kind of object, its keys; after a colon, the kind of the objects that a key holds.
_KEYS = {
    "file": "format version release model:model certificate:certificate targets:target notices "
    "baseline:baseline search:search schema:schema rungs:rung front:model",
    "model": "family conditions text form:form rung entry base:form pointers:pointer",
    "form": "form label when:condition then:form otherwise:form scores:score known_by column",
    "condition": "column op cut categories missing",
    "score": "intercept terms:term label",
    "term": "weight column fill when:condition",
    "pointer": "column category row",
    "certificate": "method confidence rows groups rows_counted errors bits error_upper error_floor "
    "positive sensitivity_lower specificity_lower precision_lower by tried seed fingerprint "
    "claims:claim assumptions",
    "claim": "kind together theorem model label rule subgroup depth max_error verdict rows errors "
    "delta weight bits upper lower",
    "target": "figure wanted reached met rows_needed",
    "baseline": "label errors",
    "search": "family max_depth max_conditions cost optimal stopped",
    "schema": "columns:field target:field labels label_type range group",
    "field": "name kind exact_case written",
    "rung": "code share weight design_rows position_sum menu",
}
_HOLDS = {
    kind: dict(word.partition(":")[::2] for word in words.split()) for kind, words in _KEYS.items()
}


def _decode(content: dict[str, Any]) -> Saved:
    if _own_part(content, "file") != content:
        raise msgspec.ValidationError("it has a key that format 1 does not have")
    certificate, schema = content.get("certificate"), content.get("schema")
    if isinstance(certificate, dict):
        is_regression = isinstance(schema, dict) and "range" in schema
        seed = certificate.get("seed")
        certificate = certificate | {
            "task": "regression" if is_regression else "classification",
            "split_seed": f"{seed:016x}" if type(seed) is int and seed >= 0 else None,
        }
    added = {"certificate": certificate, "model": _with_threshold(content.get("model"))}
    if isinstance(front := content.get("front"), list):
        added["front"] = list(map(_with_threshold, front))
    return msgspec.convert(content | added, Saved)


def _with_threshold(model: Any) -> Any:
    return model | {"threshold": None} if isinstance(model, dict) else model


def _own_part(value: Any, kind: str) -> Any:
    """A JSON value without the keys that later formats added."""
    if isinstance(value, list | tuple) and kind:
        return [_own_part(item, kind) for item in value]
    if not (isinstance(value, dict) and kind):
        return value
    holds = _HOLDS[kind]
    return {key: _own_part(item, holds[key]) for key, item in value.items() if key in holds}


FORMAT_1 = Format(
    1,
    dict.fromkeys(("classification", "regression", "run of cuts"), LADDERS),
    lambda seed, _rows, _workers: seed,
    _decode,
    lambda saved: _own_part(msgspec.to_builtins(saved), "file"),
)
