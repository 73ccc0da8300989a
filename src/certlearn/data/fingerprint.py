"""A hash of the typed rows, the same for every way of saving one table. Part of the format."""

import hashlib
import struct
from collections.abc import Iterable

import numpy as np

from certlearn.data.columns import Column, Dataset


def block_digest(block: Dataset) -> bytes:
    """SHA-256 of one block: each column in the schema's order, the target, then the groups."""
    digest = hashlib.sha256()
    for column in block.columns:
        digest.update(_encoded(column))
    is_text = block.target.kind == "text"
    digest.update(
        block.target.values.astype("<i4").tobytes() if is_text else _encoded(block.target)
    )
    if block.groups is not None:
        digest.update(block.groups.astype("<i8").tobytes())
    return digest.digest()


def fingerprint(block_digests: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(block_digests)).hexdigest()


def _encoded(column: Column) -> bytes:
    if column.kind != "text":
        values = np.asarray(column.values + 0.0, "<f8")  # Adding zero turns -0 into 0.
        values[np.isnan(values)] = np.inf  # No value is infinite, and NaN has many spellings.
        return values.tobytes()
    held = column.compacted()
    keys = [key.encode() for key in held.categories]
    head = struct.pack("<i", len(keys)) + b"".join(struct.pack("<i", len(k)) + k for k in keys)
    return head + held.values.astype("<i4").tobytes()
