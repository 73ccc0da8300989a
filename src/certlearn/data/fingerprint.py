"""A hash of the typed rows, the same for every way of saving one table. Part of the format."""

import hashlib
import struct
from collections.abc import Iterable, Iterator

import numpy as np

from certlearn.data.columns import Column, Dataset, Part, Rows
from certlearn.support.parallel import Workers


def block_digest(block: Dataset) -> bytes:
    """SHA-256 of one block: each column in the schema's order, the target, then the groups."""
    digest = hashlib.sha256()
    for column in _encoded_columns(block):
        digest.update(column)
    return digest.digest()


def column_digests(rows: Rows, workers: Workers) -> list[bytes]:
    """For each column that a block's digest takes in, the SHA-256 of those of its blocks."""
    parts = rows.parts()
    found = [_of_part(parts[0])] if len(parts) == 1 else workers.map(_of_part, parts)
    blocks = (block for part in found for block in part)
    return [hashlib.sha256(b"".join(column)).digest() for column in zip(*blocks, strict=True)]


def fingerprint(block_digests: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(block_digests)).hexdigest()


def _of_part(part: Part) -> list[list[bytes]]:
    return [[hashlib.sha256(c).digest() for c in _encoded_columns(b)] for b in part.blocks()]


def _encoded_columns(block: Dataset) -> Iterator[bytes]:
    yield from map(_encoded, block.columns)
    is_text = block.target.kind == "text"
    yield block.target.values.astype("<i4").tobytes() if is_text else _encoded(block.target)
    if block.groups is not None:
        yield block.groups.astype("<i8").tobytes()


def _encoded(column: Column) -> bytes:
    if column.kind != "text":
        values = np.asarray(column.values + 0.0, "<f8")  # Adding zero turns -0 into 0.
        values[np.isnan(values)] = np.inf  # No value is infinite, and NaN has many spellings.
        return values.tobytes()
    held = column.compacted()
    keys = [key.encode() for key in held.categories]
    head = struct.pack("<i", len(keys)) + b"".join(struct.pack("<i", len(k)) + k for k in keys)
    return head + held.values.astype("<i4").tobytes()
