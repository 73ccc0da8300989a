"""Labels: when two spellings are one label, and how labels return to their own type."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from certlearn.data.columns import LabelType, Schema, text_key

LabelKey = Decimal | str

NUMBER = re.compile(r"[-+]?(?!0[0-9])([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,3})?")
_INTEGER = re.compile(r"[-+]?[0-9]{1,20}")
_TRUTHS: dict[LabelKey, LabelKey] = {"false": Decimal(0), "true": Decimal(1)}


def label_key(cell: str, exact_case: bool = False) -> LabelKey:
    """What is compared between labels: `1` is `1.0`, and `Yes` is `yes`."""
    if NUMBER.fullmatch(cell) and not exact_case:
        return Decimal(cell)
    return text_key(cell, exact_case)


def in_order(labels: Sequence[str], exact_case: bool = False) -> tuple[str, ...]:
    """Numbers by value, then text by the alphabet: never by the order of rows."""
    keys = {label: label_key(label, exact_case) for label in labels}
    return tuple(sorted(labels, key=lambda label: (isinstance(keys[label], str), keys[label])))


def label_places(labels: Sequence[str], exact_case: bool = False) -> dict[LabelKey, int]:
    """Each label's index by its key. `true` and `1` stand for each other, as `false` and `0` do."""
    places = {label_key(label, exact_case): place for place, label in enumerate(labels)}
    if places.keys() <= _TRUTHS.keys():
        return places | {_TRUTHS[key]: place for key, place in places.items()}
    if places.keys() <= set(_TRUTHS.values()):
        return places | {word: places[key] for word, key in _TRUTHS.items() if key in places}
    return places


def written_type(labels: Sequence[str]) -> LabelType:
    """The type of labels that a file spells out."""
    if all(label.lower() in _TRUTHS for label in labels):
        return "boolean"
    if not all(NUMBER.fullmatch(label) for label in labels):
        return "text"
    return "integer" if all(_INTEGER.fullmatch(label) for label in labels) else "float"


def label_values(schema: Schema) -> NDArray[Any]:
    """The labels in their own type. Index it with label indices to get predictions."""
    labels, written = schema.labels, written_type(schema.labels)
    if schema.label_type == written == "boolean":
        return np.array([label.lower() == "true" for label in labels])
    if schema.label_type == written == "integer":
        return np.array([int(label) for label in labels])
    if schema.label_type == "float" and written in ("integer", "float"):
        return np.array([float(label) for label in labels])
    return np.array(labels, object)
