"""Format 1."""

import msgspec

from certlearn.certificate.format.base import Format
from certlearn.certificate.rungs import Ladders
from certlearn.certificate.saved import Saved

LADDERS: Ladders = (
    (30, 48, ((40, 16),)),
    (150, 4, ((35, 30), (50, 30))),
    (600, 1, ((33, 21), (33, 21), (33, 21))),
    (2_000, 1, ((33, 21), (33, 21), (50, 21))),
    (20_000, 1, ((33, 23), (50, 22), (65, 18))),
    (100_000, 1, ((20, 21), (33, 22), (55, 20))),
    (float("inf"), 1, ((10, 21), (40, 42))),
)

FORMAT_1 = Format(
    1, LADDERS, lambda json: msgspec.convert(json, Saved), msgspec.to_builtins, "certlearn.checker"
)
