"""What the readers refuse, set well above real use. docs/files.md lists the same figures."""

from certlearn.support.errors import InputError

COLUMNS = 50_000
CELL_BYTES = 1_000_000
LINE_BYTES = 64 << 20
CATEGORIES = 1_000_000
LABELS = 1_000

ORDERED = 1_000
"""A type with more categories than this is read without their order."""

HELD_BYTES = 2 << 30
"""The unpacked size of a workbook or a JSON file. These are read whole."""

PACKING_RATIO = 500
PACKING_ALLOWANCE = 256 << 20
"""A packed file may unpack to this much, or to `PACKING_RATIO` times its size if that is more."""


def check_columns(count: int, title: str) -> None:
    if count > COLUMNS:
        raise InputError(
            f"{title} has {count:,} columns, and the limit is {COLUMNS:,}. "
            "Check that it has one row a line."
        )


def check_unpacked(size: int, packed: int, title: str) -> None:
    if size > max(PACKING_ALLOWANCE, PACKING_RATIO * packed):
        raise InputError(
            f"{title} unpacks to more than {PACKING_RATIO} times its size, which is the limit. "
            "If it is a real table, unpack it first or save it as CSV."
        )


def check_held(size: int, title: str) -> None:
    if size > HELD_BYTES:
        raise InputError(
            f"{title} holds more than {HELD_BYTES >> 30} GB, the limit for its format. "
            "Save it as CSV or Parquet, which are streamed."
        )
