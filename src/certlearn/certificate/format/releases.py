"""What this release knows about the files that earlier ones saved."""

from certlearn import __version__
from certlearn.certificate.claims.floor import FloorClaim
from certlearn.certificate.contents import Saved

_SAME_OPTIONS = {"0.1.0", "0.1.1"}
"""Releases whose searches this one can run again, though it may find other models."""


def can_replay(saved: Saved) -> bool:
    return saved.release == __version__ or saved.release in _SAME_OPTIONS


def floor_may_be_too_high(saved: Saved) -> bool:
    """From depth 3, release 0.1.0 could miss a tree on a column of numbers with missing values."""
    deep = any((claim.depth or 0) >= 3 for claim in saved.certificate.of_kind(FloorClaim))
    return saved.release == "0.1.0" and deep
