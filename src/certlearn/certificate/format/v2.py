"""Format 2. Its structs are those of `contents`, and its split is seeded by the table itself."""

import hashlib

import msgspec

from certlearn.certificate.contents import Saved
from certlearn.certificate.format.base import Format
from certlearn.certificate.rungs import Ladders
from certlearn.data.columns import Rows
from certlearn.data.fingerprint import column_digests
from certlearn.support.parallel import Workers

LADDERS: Ladders = (
    (30, 48, ((40, 16),)),
    (150, 4, ((35, 30), (50, 30))),
    (600, 1, ((33, 21), (33, 21), (33, 21))),
    (2_000, 1, ((33, 21), (33, 21), (50, 21))),
    (20_000, 1, ((33, 23), (50, 22), (65, 18))),
    (100_000, 1, ((20, 21), (33, 22), (55, 20))),
    (float("inf"), 1, ((10, 21), (40, 42))),
)
RUN_LADDERS: Ladders = (*LADDERS[:3], (20_000, 1, ((33, 42), (33, 21))), *LADDERS[5:])
RISK_LADDERS: Ladders = (
    (20_000, 1, ((60, 21), (60, 21), (60, 21))),
    (float("inf"), 1, ((50, 63),)),
)


def split_seed(seed: int, rows: Rows, workers: Workers) -> int:
    """A digest of the user's seed and every typed cell, whatever the columns' names and order.

    A fixed seed would tie the split to the rows' positions, and so to the labels of a sorted file.
    """
    digests = b"".join(sorted(column_digests(rows, workers)))
    digest = hashlib.sha256(seed.to_bytes(8, "little") + digests).digest()
    return int.from_bytes(digest[:8], "little")


FORMAT_2 = Format(
    2,
    {
        "classification": LADDERS,
        "regression": LADDERS,
        "run of cuts": RUN_LADDERS,
        "risk": RISK_LADDERS,
    },
    split_seed,
    lambda content: msgspec.convert(content, Saved),
    msgspec.to_builtins,
)
