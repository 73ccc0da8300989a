"""The base of every part of a saved file."""

import msgspec


class Record(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """A key that this release does not know is refused, never skipped."""
