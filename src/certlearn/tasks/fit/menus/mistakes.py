"""The losses of many models on the same rows."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from certlearn.data.columns import Dataset
from certlearn.models.condition import Condition
from certlearn.models.forms import Form, Leaf, Node, Sum, losses
from certlearn.support.arrays import Mask


def losses_of(forms: Sequence[Form], data: Dataset) -> NDArray[Any]:
    """Models by rows. Trees share most conditions, so each is tested once, and kept as bits."""
    columns = data.by_name

    def as_bits(mask: Mask) -> int:
        return int.from_bytes(np.packbits(mask, bitorder="little"), "little")

    @cache
    def holds(condition: Condition) -> int:
        return as_bits(condition.holds(columns))

    @cache
    def is_not(label: str) -> int:
        return as_bits(data.target.values != data.schema.labels.index(label))

    def wrong(node: Node) -> int:
        if isinstance(node, Leaf):
            return is_not(node.label)
        taken = -1
        for condition in node.when:
            taken &= holds(condition)
        return taken & wrong(node.then) | ~taken & wrong(node.otherwise)

    def by_row(form: Form) -> NDArray[Any]:
        if isinstance(form, Sum):
            return losses(form, data)
        packed = np.frombuffer(wrong(form).to_bytes((data.count + 7) // 8, "little"), np.uint8)
        return np.unpackbits(packed, count=data.count, bitorder="little").view(np.bool_)

    return np.array([by_row(form) for form in forms])
